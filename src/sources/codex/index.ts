import type { Source } from '../source';
import { codexCli } from './cli';
import { CodexFinder } from './finder';

export const codex: Source = {
  id: 'codex',
  label: 'Codex',
  hasTurns: true,
  open: (scope) => new CodexFinder(scope),
  cli: codexCli,
};

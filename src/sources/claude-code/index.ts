import type { Source } from '../source';
import { claudeCli } from './cli';
import { ClaudeFinder } from './finder';
import { SOURCE_ID } from './layout';

export const claudeCode: Source = {
  id: SOURCE_ID,
  label: 'Claude Code',
  hasTurns: true,
  open: (scope) => new ClaudeFinder(scope),
  cli: claudeCli,
};

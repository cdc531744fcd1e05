import type { Source } from '../source';
import { geminiAgent } from './cli';
import { GeminiFinder } from './finder';

export const geminiCli: Source = {
  id: 'gemini-cli',
  label: 'Gemini CLI',
  hasTurns: true,
  open: (scope) => new GeminiFinder(scope),
  cli: geminiAgent,
};

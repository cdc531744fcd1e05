import type { Source } from '../source';
import { SOURCE_ID } from './files';
import { TraceFinder } from './finder';

export const agentTrace: Source = {
  id: SOURCE_ID,
  label: 'agent-trace',
  hasTurns: false,
  open: (scope) => new TraceFinder(scope.root),
};

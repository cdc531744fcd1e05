import type { Source } from '../source';
import { LeanCtxFinder } from './finder';

/** lean-ctx keeps notes beside an agent: it has no transcript, and no agent of its own to start. */
export const leanCtx: Source = {
  id: 'lean-ctx',
  label: 'lean-ctx',
  hasTurns: false,
  revisesEntries: true,
  open: (scope) => new LeanCtxFinder(scope),
};

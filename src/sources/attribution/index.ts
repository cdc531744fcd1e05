import type { Source } from '../source';
import { AttributionFinder } from './finder';
import { SOURCE_ID } from './traceSession';

export const attribution: Source = {
  id: SOURCE_ID,
  label: 'Agent Trace records',
  hasTurns: false,
  open: (scope) => new AttributionFinder(scope),
};

import type { Source } from '../source';
import { g3Cli } from './cli';
import { currentLink, G3Finder, linkPlaces } from './finder';

export const g3: Source = {
  id: 'g3',
  label: 'g3',
  hasTurns: false,
  revisesEntries: true,
  open: (scope) => new G3Finder(scope),
  cli: g3Cli,
  currentMarker: { find: currentLink, places: linkPlaces },
};

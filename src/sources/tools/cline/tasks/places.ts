import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { isAbsolutePath, realPath } from '../../../../disk/paths';
import { readText } from '../../../../disk/read';
import { asObject, asString } from '../../../../base/json';
import { ALL_EDITORS, userFolders } from '../../../editorFolders';
import type { FileKind, Files } from '../../../files';
import type { Scope } from '../../../scope';
import type { Found } from '../../../source';
import { dataFolder } from '../folders';

/** A folder that holds `tasks`, with the agent that writes there. */
export interface Place {
  folder: string;
  agent: string;
}

/** `setting` moves the extension's storage. Zoo Code is a fork of Roo Code. */
const EXTENSIONS = [
  { id: 'saoudrizwan.claude-dev', agent: 'cline' },
  { id: 'rooveterinaryinc.roo-cline', agent: 'roo', setting: 'roo-cline.customStoragePath' },
  { id: 'zoocodeorganization.zoo-code', agent: 'roo' },
  { id: 'kilocode.kilo-code', agent: 'kilo', setting: 'kilo-code.customStoragePath' },
];

/** Only the storage paths are taken from the editor's settings. */
const MOVED_STORAGE: FileKind<Place[]> = {
  read(path) {
    const text = readText(path) ?? '';
    const settings = asObject(text.includes('customStoragePath') ? parse(text) : undefined);
    return EXTENSIONS.flatMap(({ agent, setting }) => {
      const folder = setting && asString(settings[setting]);
      return folder && isAbsolutePath(folder) ? [{ folder: realPath(folder), agent }] : [];
    });
  },
};

/** Lists where the extensions would keep their tasks in the editors at these `User` folders. */
export const extensionPlaces = (editors: readonly string[]): Place[] =>
  editors.flatMap((user) => EXTENSIONS.map(({ id, agent }) => ({ folder: join(user, 'globalStorage', id), agent })));

/** Lists the places of Cline's CLI and of the editors that are installed, and has the other editors awaited. */
export function placesOf(scope: Scope, files: Files, { problems, watch }: Found): Place[] {
  const editors: string[] = [];
  for (const folder of userFolders(scope, ALL_EDITORS)) {
    if (files.stat(folder, problems)) editors.push(folder);
    else watch.push({ folder, depth: 0 });
  }
  const moved = editors.flatMap(
    (user) => files.read(MOVED_STORAGE, join(user, 'settings.json'), problems)?.value ?? [],
  );
  const places = [{ folder: realPath(dataFolder(scope)), agent: 'cline' }, ...extensionPlaces(editors), ...moved];
  return places.filter(({ folder }, index) => places.findIndex((place) => place.folder === folder) === index);
}

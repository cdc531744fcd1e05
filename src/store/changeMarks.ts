import { quickWrite } from '../disk/quickWrite';
import type { SessionRef } from '../session/session';
import { sessionFolderName, storePath } from './layout';

/** Holds an empty file for each session, named like its folder. Watching it spares a watch on every session. */
export const CHANGE_MARKS = 'changed';

/** Tells the open windows to look at a session again. Call it after the write. */
export function markChanged(root: string, session: SessionRef): void {
  quickWrite(storePath(root, CHANGE_MARKS, sessionFolderName(session)), '');
}

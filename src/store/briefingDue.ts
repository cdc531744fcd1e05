import { existsSync, rmSync } from 'node:fs';
import { onFile } from '../disk/fileError';
import { quickWrite } from '../disk/quickWrite';
import type { SessionRef } from '../session/session';
import { sessionFolderName, storePath } from './layout';

// A session that was compacted is owed its briefing until a hook comes that can deliver it.

const marker = (root: string, session: SessionRef): string =>
  storePath(root, 'sessions', sessionFolderName(session), 'briefing-due');

export const isBriefingDue = (root: string, session: SessionRef): boolean => existsSync(marker(root, session));

export function setBriefingDue(root: string, session: SessionRef, due: boolean): void {
  const file = marker(root, session);
  if (due) quickWrite(file, '');
  else onFile(file, () => rmSync(file, { force: true }));
}

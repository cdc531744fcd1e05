import { existsSync } from 'node:fs';
import { remove, writeAtomic } from '../disk/write';
import type { SessionRef } from '../session/session';
import { sessionFolderName, storePath } from './layout';

// A session that was compacted is owed its briefing until a hook comes that can deliver it.

const marker = (root: string, session: SessionRef): string =>
  storePath(root, 'sessions', sessionFolderName(session), 'briefing-due');

export const isBriefingDue = (root: string, session: SessionRef): boolean => existsSync(marker(root, session));

export function setBriefingDue(root: string, session: SessionRef, due: boolean): void {
  if (due) writeAtomic(marker(root, session), '');
  else remove(marker(root, session));
}

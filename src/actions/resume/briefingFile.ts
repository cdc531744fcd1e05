import { join } from 'node:path';
import { digest, randomHex } from '../../disk/digest';
import { listFolder, readText } from '../../disk/read';
import { createExclusive, makeFolder } from '../../disk/write';
import { handoffTag } from '../../session/handoff';
import type { Session } from '../../session/session';
import { checkFormat } from '../../store/layout';
import { sessionDigest } from '../../workspace/listing';
import type { Workspace } from '../../workspace/workspace';
import { cacheFolder } from './cacheFolder';

/**
 * Writes a briefing where an agent can be pointed to it, and returns the file. It goes outside the workspace on request,
 * and where the workspace is not enabled. A file that the user has edited is never replaced.
 */
export function saveBriefing(workspace: Workspace, session: Session, text: string, outside = false): string {
  const inStore = workspace.store.isEnabled() && !outside;
  if (inStore) checkFormat(workspace.root);
  const tag = handoffTag(sessionDigest(session.key));
  // An agent may be given the whole folder, so each session has its own.
  const folder = inStore
    ? workspace.store.path('briefings')
    : join(cacheFolder(workspace.scope), 'briefings', sessionDigest(session.key));
  makeFolder(folder, 0o700);
  for (let suffix = digest(text, 6); ; suffix = randomHex(6)) {
    const name = `${tag}-${suffix}.md`;
    const file = inStore ? workspace.store.path('briefings', name) : join(folder, name);
    if (createExclusive(file, text) || readText(file) === text) return file;
  }
}

/** The briefings of a session that lie in the store. */
export function savedBriefings(workspace: Workspace, session: Session): string[] {
  const folder = workspace.store.path('briefings');
  const tag = handoffTag(sessionDigest(session.key));
  return listFolder(folder).flatMap(({ name }) => (name.startsWith(tag) ? join(folder, name) : []));
}

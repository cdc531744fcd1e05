import type { Workspace } from '../../catalog/workspace';
import type { Session } from '../../model/session';
import { readExchanged } from '../../store/sharedFileStore';
import type { SharedFile } from '../../store/sharedRecord';

// Shared files come with one session, and concern the whole chain, whichever of its sessions is resumed.

/** Every session that one is joined to, however the work went back and forth, oldest first. */
export function wholeChain(workspace: Workspace, session: Session): Session[] {
  const first = workspace.chain(session.key).earlier[0] ?? session;
  return [first, ...workspace.chain(first.key).later];
}

/** The versions of files that the sessions of a chain have sent from here or brought in, newest first. */
export const exchangedIn = (workspace: Workspace, chain: readonly Session[]): SharedFile[] =>
  chain.toReversed().flatMap((link) => readExchanged(workspace.store.session(link)));

/** The sessions of a chain with which files arrived, by when those were shared, newest first. */
export function sessionsWithFiles(workspace: Workspace, session: Session): Session[] {
  const sharedAt = ({ key }: Session): string => workspace.listing(key)?.stored?.record?.incoming?.at ?? '';
  return wholeChain(workspace, session)
    .filter(sharedAt)
    .sort((a, b) => sharedAt(b).localeCompare(sharedAt(a)));
}

/** The newest files of a chain, if they still wait to be brought in. They outdate all that came before. */
export function waitingFiles(workspace: Workspace, session: Session): Session['incomingFiles'] {
  const files = sessionsWithFiles(workspace, session)[0]?.incomingFiles;
  return files?.count ? files : undefined;
}

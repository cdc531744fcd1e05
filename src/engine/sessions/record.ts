import { FileError } from '../../disk/fileError';
import type { FileAction } from '../../model/entry';
import { UsageError } from '../../base/problem';
import type { Session } from '../../model/session';
import { pathInCheckout } from '../../catalog/sessionStream';
import type { Workspace } from '../../catalog/workspace';
import { bestEffort } from '../bestEffort';
import { upkeep } from '../checkpoints/upkeep';
import { unattributed } from './find';
import { newSharedEvent } from '../traceBridge/eventLog';
import type { TraceLock } from '../traceBridge/lock';
import { storeTransaction, type Transaction } from '../transaction';
import { checkAgentName } from './connect';
import { releaseStaleLock } from './ownSession';

export interface RecordRequest {
  action: FileAction;
  /** The path is absolute, or relative to the workspace. */
  path: string;
  summary?: string;
  /** This names the caller. While a lock is live, the event is credited to the lock's agent instead. */
  agent?: string;
  /** With no session, the event goes to the live lock's session, else to Unattributed. */
  session?: Session;
  transport?: 'cli' | 'mcp';
}

/** A path relative to `checkout`, with forward slashes. */
export function workspacePath(checkout: string, path: string): string {
  const relative = pathInCheckout({ cwd: checkout, checkout }, path);
  if (!relative) throw new UsageError(`${path} is not a file in ${checkout}`);
  return relative;
}

/** Logs a file event. Returns the session that it went to. */
export async function recordEvent(workspace: Workspace, request: RecordRequest): Promise<Session> {
  const { action, summary, agent: caller, transport = 'cli' } = request;
  const path = workspacePath(request.session?.checkout ?? workspace.root, request.path);
  if (caller !== undefined) checkAgentName(caller);

  const session = await storeTransaction(workspace, async (tx) => {
    const held = await releaseStaleLock(tx);
    if (held instanceof FileError) workspace.warn?.(`${held.message}. The event is not credited to that session.`);
    const lock = held instanceof FileError ? undefined : held;
    const target = await sessionToCredit(tx, request.session, lock);
    const event = newSharedEvent(tx, target, { action, path, summary, caller, transport });
    tx.saveHead(target, { activeAt: event.entry.at });
    // The journal is the record; the shared log can lose an append to the other program's rewrite.
    const journalPath = target.cwd === target.checkout ? path : `${target.checkout}/${path}`;
    tx.writer(target).appendToJournal([{ ...event.entry, summary, path: journalPath }]);
    await bestEffort(workspace, 'Updating the files shared with agent-trace', () => {
      lock?.heartbeat(tx, target, caller);
      event.mirror();
    });
    return tx.reload(target);
  });

  await bestEffort(workspace, 'The automatic checkpoint', () => upkeep(workspace, session));
  return session;
}

async function sessionToCredit(tx: Transaction, named: Session | undefined, lock?: TraceLock): Promise<Session> {
  if (named) return tx.reload(named);
  return lock ? lock.loadSession(tx.workspace) : unattributed(tx.workspace);
}

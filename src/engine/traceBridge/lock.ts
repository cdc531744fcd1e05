import { FileError } from '../../disk/fileError';
import { remove } from '../../disk/write';
import { OWN_SOURCE, sessionKey, type Session, type SessionRef } from '../../model/session';
import { lockFile } from '../../sources/tools/agent-trace/files';
import {
  isLockLive,
  readSettledLock,
  refreshHeartbeat,
  takeLock,
  type Lock,
} from '../../sources/tools/agent-trace/lock';
import type { TrashBatch } from '../../store/trash';
import type { Workspace } from '../../catalog/workspace';
import type { Transaction } from '../transaction';

/** The program's session lock, as it was when it was read. The methods that change it take a transaction. */
export class TraceLock {
  readonly agent: string;
  readonly transport: string;
  readonly session: SessionRef;

  private constructor(private readonly lock: Lock) {
    this.agent = lock.name;
    this.transport = lock.transport;
    this.session = { source: OWN_SOURCE, id: lock.session_id };
  }

  /** Gives an error for a lock that cannot be read, and undefined where there is no lock. */
  static async read({ root }: Workspace): Promise<TraceLock | FileError | undefined> {
    const lock = await readSettledLock(root);
    return lock === undefined || lock instanceof FileError ? lock : new TraceLock(lock);
  }

  /** Gives undefined where somebody else was first. */
  static take(tx: Transaction, agent: string, transport: string): TraceLock | undefined {
    const lock = takeLock(tx.workspace.root, agent, transport);
    return lock && new TraceLock(lock);
  }

  isLive(): boolean {
    return isLockLive(this.lock);
  }

  isFor({ id }: SessionRef): boolean {
    return id === this.session.id;
  }

  /** The workspace lists the lock's session only once it has read the lock too. */
  async loadSession(workspace: Workspace): Promise<Session> {
    await workspace.refresh(workspace.ownPaths(this.session));
    const session = workspace.session(sessionKey(this.session));
    if (!session) throw new FileError(lockFile(workspace.root), 'another program has just changed it; try again');
    return session;
  }

  /** A call shows that the lock's agent is alive only if it is about that session and comes from that agent. */
  heartbeat(tx: Transaction, session: SessionRef, caller = this.agent): void {
    if (this.isFor(session) && caller === this.agent) refreshHeartbeat(tx.workspace.root, this.lock);
  }

  /** Removes the lock unless the program has replaced it meanwhile. */
  async release({ workspace }: Transaction): Promise<void> {
    const now = await TraceLock.read(workspace);
    if (now instanceof TraceLock && now.isFor(this.session)) remove(lockFile(workspace.root));
  }
}

/** Moves the lock to the trash. A lock that cannot be read has no session. */
export function trashLock(tx: Transaction, session?: Session): TrashBatch {
  const description = session ? `the session lock of ${session.agent}` : 'the unreadable session lock';
  const sessions = session ? [{ source: session.source, id: session.id }] : [];
  return tx.trash.put({ kind: 'current', description, sessions, checkpoints: [] }, [lockFile(tx.workspace.root)]);
}

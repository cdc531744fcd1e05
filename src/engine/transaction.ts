import { relativeInside } from '../disk/paths';
import { attempt, formatProblem, type Problem } from '../base/problem';
import { sessionKey, UNTITLED, type Session, type SessionRef } from '../model/session';
import type { SessionRecord } from '../store/schemas';
import type { SessionWriter } from '../store/sessionFolder';
import type { LockedStore } from '../store/store';
import type { Trash } from '../store/trash';
import type { Workspace } from '../catalog/workspace';
import { bestEffort } from './bestEffort';
import { afterWrite, beforeWrite, prepareTraceFolder } from './traceBridge/aroundWrite';

export type { SessionTransaction, Transaction };

/** A transaction holds the store's lock, and has the only methods that write. A function that writes takes one. */
class Transaction {
  private readonly checkpointChanges = new Map<string, Session>();

  /** Every refresh reads `subject` again, whether or not it was written to. */
  constructor(
    readonly workspace: Workspace,
    private readonly locked: LockedStore,
    private readonly subject?: SessionRef,
  ) {}

  get trash(): Trash {
    return this.locked.trash;
  }

  writer(session: SessionRef): SessionWriter {
    return this.locked.writer(session);
  }

  /** Shows the workspace what was written so far, and what other processes wrote for these sessions. */
  refresh(...sessions: SessionRef[]): Promise<void> {
    const { workspace } = this;
    const others = sessions.map((session) => workspace.store.session(session).path());
    return workspace.refresh([...workspace.ownPaths(this.subject), ...others, ...this.locked.takeWritten()]);
  }

  /** Reads a session again, with what was written so far. */
  async find(session: SessionRef): Promise<Session | undefined> {
    await this.refresh(session);
    return this.workspace.session(sessionKey(session));
  }

  async reload(session: Session): Promise<Session> {
    await this.refresh(session);
    return this.latest(session);
  }

  /** Updates a session's record, with enough to list the session after its tool has forgotten it. */
  saveHead(session: Session, changes: Partial<SessionRecord> = {}): void {
    const { workspace } = this;
    const writer = this.writer(session);
    const unreadable: Problem[] = [];
    const record = attempt(unreadable, writer.folder.path(), () => writer.folder.record());
    if (!record) {
      // A damaged record is never overwritten, and the session's journal and checkpoints work without it.
      for (const problem of unreadable) workspace.warn?.(formatProblem(problem));
      return;
    }
    const head = workspace.listing(session.key)?.head;
    const hasOwnTitle = record.name === undefined && session.title !== UNTITLED;
    writer.update({
      continues: session.continues ?? record.continues,
      head: {
        agent: session.agent,
        title: hasOwnTitle ? session.title : (record.head?.title ?? null),
        cwd: session.cwd,
        startedAt: session.startedAt,
        updatedAt: session.updatedAt,
        stop: session.stop,
        transport: head?.transport ?? record.head?.transport,
        startStamp: head?.startStamp ?? record.head?.startStamp,
      },
      ...changes,
    });
  }

  /** Notes that the session's newest checkpoint may be another now, so that `afterWrite` exports it. */
  noteCheckpointChange(session: Session): void {
    this.checkpointChanges.set(session.key, session);
  }

  takeCheckpointChanges(): Session[] {
    const sessions = [...this.checkpointChanges.values()];
    this.checkpointChanges.clear();
    return sessions;
  }

  /**
   * Returns the session as it is listed now, or else the caller's copy. A session with no content is not listed, such
   * as Unattributed before its first write.
   */
  protected latest(session: Session): Session {
    return this.workspace.session(session.key) ?? session;
  }
}

class SessionTransaction extends Transaction {
  constructor(
    workspace: Workspace,
    locked: LockedStore,
    private readonly given: Session,
  ) {
    super(workspace, locked, given);
  }

  /** The session is as the last refresh found it, and the first refresh runs under the lock. */
  get session(): Session {
    return this.latest(this.given);
  }
}

type Work<Tx, T> = (tx: Tx) => Promise<T> | T;

/** Runs `work` on one session as the workspace's only writer. It enables the workspace, and is not re-entrant. */
export function transaction<T>(workspace: Workspace, session: Session, work: Work<SessionTransaction, T>): Promise<T> {
  return underLock(
    workspace,
    (locked) => new SessionTransaction(workspace, locked, session),
    (tx) => withBridge(tx, work),
  );
}

/** Runs a transaction that is about several sessions, or about one that is not listed yet. */
export function storeTransaction<T>(workspace: Workspace, work: Work<Transaction, T>): Promise<T> {
  return underLock(
    workspace,
    (locked) => new Transaction(workspace, locked),
    (tx) => withBridge(tx, work),
  );
}

/** Copies into the store what the `agent-trace` program has written. Every transaction starts with the same step. */
export function archiveSharedFiles(workspace: Workspace, session?: SessionRef): Promise<void> {
  return underLock(workspace, (locked) => new Transaction(workspace, locked, session), beforeWrite);
}

/** Creates the store, which turns checkpoints on. Returns where it lies, as seen from the workspace. */
export async function enable(workspace: Workspace): Promise<string> {
  await prepareStore(workspace, { isAskedFor: true });
  await archiveSharedFiles(workspace);
  await prepareTraceFolder(workspace);
  await workspace.refresh([workspace.store.folder]);
  return shownFolder(workspace);
}

const shownFolder = ({ root, store }: Workspace): string => relativeInside(root, store.folder) ?? store.folder;

/** Every write starts here. It creates or upgrades the store, and merges those that lie in checkouts into it. */
export async function prepareStore(workspace: Workspace, { isAskedFor = false } = {}): Promise<void> {
  const { store } = workspace;
  const before = { folder: store.folder, wasEnabled: store.isEnabled(), wasSplit: store.isSplit() };
  for (const problem of await store.prepare({ looksBelow: isAskedFor }))
    workspace.warn?.(`A store was not merged: ${formatProblem(problem)}`);
  if (!before.wasEnabled) await prepareTraceFolder(workspace);
  if (!before.wasEnabled && !isAskedFor) workspace.onEnabled?.(shownFolder(workspace));
  if (isAskedFor || !before.wasEnabled || before.wasSplit || before.folder !== store.folder) await workspace.refresh();
}

/** Only one store can be read, so a look has to merge the stores first where there are several. */
export async function joinStores(workspace: Workspace): Promise<void> {
  const { store } = workspace;
  if (!store.isSplit()) return;
  await bestEffort(workspace, 'Merging the stores', async () => {
    if (store.mayWriteInRepository()) await prepareStore(workspace);
  });
}

async function withBridge<Tx extends Transaction, T>(tx: Tx, work: Work<Tx, T>): Promise<T> {
  await beforeWrite(tx);
  const result = await work(tx);
  await afterWrite(tx);
  return result;
}

async function underLock<Tx extends Transaction, T>(
  workspace: Workspace,
  begin: (locked: LockedStore) => Tx,
  work: Work<Tx, T>,
): Promise<T> {
  await prepareStore(workspace);
  const done = await workspace.store.exclusive(async (locked) => {
    const tx = begin(locked);
    return { tx, result: await work(tx) };
  });
  await done.tx.refresh();
  return done.result;
}

import { FileError } from '../../disk/fileError';
import { sessionKey, type Session, type SessionRef } from '../../session/session';
import { isLive } from '../../session/status';
import { isoTime } from '../../session/time';
import { SOURCE_ID } from '../../sources/agent-trace/files';
import { isLockLive, readSettledLock, refreshHeartbeat } from '../../sources/agent-trace/lock';
import { writeSignal } from '../../store/signals';
import type { Workspace } from '../../workspace/workspace';
import { recordBaseline } from '../checkpoints/baseline';
import { captureFiles, TOO_LATE } from '../checkpoints/capture';
import { closeSession } from './close';
import { CONTINUES_VARIABLE } from './connect';
import { storedFolder } from '../remember';
import { transaction } from '../transaction';

/** A session that needs no lock, so that many can be live. It lives as long as this process. */
export async function startOwnSession(
  workspace: Workspace,
  { id, agent, checkout }: Pick<Session, 'id' | 'agent' | 'checkout'>,
): Promise<Session> {
  const ref = { source: SOURCE_ID, id };
  const now = isoTime(Date.now());
  await transaction(workspace, ref, () => {
    const head = {
      agent,
      title: null,
      cwd: storedFolder(workspace, checkout),
      startedAt: now,
      updatedAt: now,
      stop: null,
      transport: 'mcp',
    };
    workspace.store.session(ref).update({ head, continues: workspace.scope.variable(CONTINUES_VARIABLE) });
    signalAlive(workspace, ref);
  });
  const session = workspace.session(sessionKey(ref));
  if (!session) throw new Error(`Session ${id} could not be started.`);
  await recordBaseline(workspace, session, { turn: false });
  return session;
}

/** A sign of life for a session that this process connected or started. */
export async function heartbeat(workspace: Workspace, session: Session): Promise<void> {
  if (workspace.listing(session.key)?.stored?.signal?.presence === 'held') {
    signalAlive(workspace, session);
    return;
  }
  await transaction(workspace, session, async () => {
    const lock = await readSettledLock(workspace.root);
    if (!(lock instanceof FileError) && lock?.session_id === session.id && isLockLive(lock))
      refreshHeartbeat(workspace.root, lock);
  });
}

export async function endOwnSession(workspace: Workspace, session: Session): Promise<void> {
  const capture = isLive(session.status) ? await captureFiles(workspace, session.checkout) : TOO_LATE;
  await transaction(workspace, session, async () => {
    await closeSession(workspace, workspace.session(session.key) ?? session, 'ended', capture);
    writeSignal(workspace.root, session, { turn: 'finished', presence: 'closed', at: isoTime(Date.now()) });
  });
}

function signalAlive({ root }: Workspace, session: SessionRef): void {
  writeSignal(root, session, { turn: 'unknown', presence: 'held', at: isoTime(Date.now()), pid: process.pid });
}

import type { Checkpoint } from '../../model/checkpoint';
import { UsageError } from '../../base/problem';
import { sessionKey, UNATTRIBUTED, type Session } from '../../model/session';
import { isLive } from '../../model/status';
import { isoTime } from '../../base/time';
import { checkpointIdPrefix } from '../../store/checkpointStore';
import type { Workspace } from '../../catalog/workspace';

const LISTED_MATCHES = 20;
const WHERE_TO_LOOK =
  'baton list shows this project’s sessions. For a session of another project, add -C and its folder.';

export interface Found {
  session: Session;
  checkpoint?: Checkpoint;
}

/** The Unattributed session, whether or not anything is in it yet. */
export function unattributed(workspace: Workspace): Session {
  const key = sessionKey(UNATTRIBUTED);
  const { root } = workspace;
  const now = isoTime(Date.now());
  return (
    workspace.session(key) ?? {
      ...UNATTRIBUTED,
      key,
      agent: 'user',
      status: 'ended',
      startedAt: now,
      updatedAt: now,
      cwd: root,
      checkout: root,
      worktree: null,
      activity: null,
      stop: null,
      current: false,
      pinned: false,
      continues: null,
      transcriptGone: false,
      problems: [],
    }
  );
}

/** The id is exact, a unique prefix or `source:id`. With no id, this finds the live session, else the newest. */
export function findSession(workspace: Workspace, id: string | undefined, purpose: 'read' | 'write' = 'read'): Session {
  const sessions = workspace.sessions();
  if (id === undefined) {
    const live = sessions.filter((session) => isLive(session.status));
    if (purpose === 'write' && live.length > 1)
      throw new UsageError(`Several sessions are live. Name one:\n${listed(live)}`);
    const session = live[0] ?? sessions[0];
    if (!session) throw new Error(`There are no sessions in ${workspace.root}. baton doctor tells where Baton looked.`);
    return session;
  }
  const exact = sessions.filter((session) => session.id === id || session.key === id);
  const byPrefix = (session: Session): boolean =>
    session.id.startsWith(id) || (id.includes(':') && session.key.startsWith(id));
  const matches = exact.length > 0 ? exact : sessions.filter(byPrefix);
  if (matches.length > 1) throw new Error(`"${id}" matches several sessions:\n${listed(matches)}`);
  if (!matches[0]) throw new Error(`No session matches "${id}". ${WHERE_TO_LOOK}`);
  return matches[0];
}

/** Finds the session to save something in. Where there is no session at all, that is Unattributed. */
export function findSessionToSaveIn(workspace: Workspace, id: string | undefined): Session {
  const none = id === undefined ? workspace.listings().length === 0 : id === UNATTRIBUTED.id;
  return none ? unattributed(workspace) : findSession(workspace, id, 'write');
}

export function findCheckpoint(workspace: Workspace, id: string): Required<Found> {
  const mayHold = (session: Session): boolean => {
    const prefix = checkpointIdPrefix(session);
    return id.startsWith(prefix) || prefix.startsWith(id);
  };
  const matches = workspace
    .sessions()
    .filter(mayHold)
    .flatMap((session) => workspace.checkpoints(session).map((checkpoint) => ({ session, checkpoint })))
    .filter(({ checkpoint }) => checkpoint.id.startsWith(id));
  if (matches.length > 1) {
    const lines = matches.map(({ checkpoint }) => `${checkpoint.id}  ${checkpoint.label ?? checkpoint.title}`);
    throw new Error(`"${id}" matches several checkpoints:\n${indented(lines)}`);
  }
  if (!matches[0]) throw new Error(`No checkpoint matches "${id}". baton checkpoints shows a session’s.`);
  return matches[0];
}

export function findSessionOrCheckpoint(
  workspace: Workspace,
  id: string | undefined,
  purpose: 'read' | 'write' = 'read',
): Found {
  const isCheckpoint = id?.startsWith('cp-') && !workspace.listings().some(({ head }) => head.id === id);
  return id !== undefined && isCheckpoint
    ? findCheckpoint(workspace, id)
    : { session: findSession(workspace, id, purpose) };
}

const listed = (sessions: readonly Session[]): string =>
  indented(sessions.map((session) => `${session.key}  ${session.agent}  ${session.title}`));

function indented(lines: readonly string[]): string {
  const more = lines.length > LISTED_MATCHES ? [`and ${lines.length - LISTED_MATCHES} more`] : [];
  return [...lines.slice(0, LISTED_MATCHES), ...more].map((line) => `  ${line}`).join('\n');
}

import { FileError } from '../../disk/fileError';
import { appendLines } from '../../disk/write';
import type { FileAction } from '../../session/entry';
import { UsageError } from '../../session/problem';
import { UNATTRIBUTED, type Session } from '../../session/session';
import { eventRecord, parseEvent } from '../../sources/agent-trace/events';
import { eventFile, SOURCE_ID } from '../../sources/agent-trace/files';
import { refreshHeartbeat } from '../../sources/agent-trace/lock';
import { stampNow } from '../../sources/agent-trace/stamps';
import { pathInCheckout } from '../../workspace/sessionStream';
import type { Workspace } from '../../workspace/workspace';
import { bestEffort } from '../bestEffort';
import { releaseStaleLock, sessionOfLock } from './close';
import { checkAgentName } from './connect';
import { unattributed } from '../find';
import { remember } from '../remember';
import { transaction } from '../transaction';
import { upkeep } from '../checkpoints/upkeep';

export interface RecordRequest {
  action: FileAction;
  /** Absolute, or relative to the workspace. */
  path: string;
  summary?: string;
  /** Who is calling. A live lock's agent comes first. */
  agent?: string;
  /** Left out, the event goes to the live lock's session, else to Unattributed. */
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

  const session = await transaction(workspace, request.session, async () => {
    const held = await releaseStaleLock(workspace);
    if (held instanceof FileError) workspace.warn?.(`${held.message}. The event is not credited to that session.`);
    const lock = held instanceof FileError ? undefined : held;
    const target = request.session ?? (lock ? await sessionOfLock(workspace, lock) : unattributed(workspace));
    const anonymous = target.id === UNATTRIBUTED.id;
    const line = eventRecord({
      stamp: stampNow(),
      sessionId: anonymous ? null : target.id,
      agent: anonymous ? (caller ?? null) : target.agent,
      docType: workspace.trace.settings.documentTypes.get(path) ?? 'scratch',
      ...{ action, path, summary, transport },
    });
    const { entry } = parseEvent(line);
    const folder = workspace.store.session(target);
    remember(workspace, target, { activeAt: entry.at });
    // The journal is the record; the shared log can lose an append to the other program's rewrite.
    folder.journal.append([
      { ...entry, summary, path: target.cwd === target.checkout ? path : `${target.checkout}/${path}` },
    ]);
    await bestEffort(workspace, 'Updating the files shared with agent-trace', () => {
      if (lock?.session_id === target.id && (caller ?? lock.name) === lock.name) refreshHeartbeat(workspace.root, lock);
      if (target.source === SOURCE_ID && action !== 'read')
        appendLines(eventFile(workspace.root), [JSON.stringify(line)]);
    });
    return target;
  });

  await workspace.refresh(workspace.ownPaths(session));
  const current = workspace.session(session.key) ?? session;
  await bestEffort(workspace, 'The automatic checkpoint', () => upkeep(workspace, current));
  return current;
}

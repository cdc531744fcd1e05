import { findRoot } from '../../disk/gitFolders';
import type { StopReason } from '../../model/entry';
import type { Json } from '../../base/json';
import { maskAndClip } from '../../analysis/secrets/mask';
import { messageOf } from '../../base/problem';
import type { SessionRef } from '../../model/session';
import type { Signal } from '../../model/status';
import { isoTime } from '../../base/time';
import { commonIdentity, hookReply, type HookEvent, type HookHost, type Reach } from '../../sources/connector';
import { connectorFor } from '../../sources/connectors';
import type { StoreFolder } from '../../store/layout';
import { isBriefingDue, noteProject, readSignal, setBriefingDue, signalFile, writeSignal } from '../../store/signals';
import { findEnabledRoot, type EnabledRoot } from './enabledRoot';
import { claimEvent } from './hookClaim';

// The agent waits for this on every tool call, so it imports little and reads no session. hookJob.ts does the rest.

/** The part of a hook that needs the whole workspace. Plain data, for another process. */
export interface HookJob {
  root: string;
  session: SessionRef;
  cwd: string;
  kind: HookEvent['kind'];
  stop?: StopReason;
  brief: boolean;
  /** The job may start much later than its hook did. */
  startedAt: number;
  /** At this time, in milliseconds since 1970, the agent goes on without waiting for the job. */
  deadline: number;
  /** The agent did not wait for the hook at all. */
  isDetached?: boolean;
}

export interface HookRunner extends HookHost {
  cwd: string;
  /** The hook was started from these settings. */
  reach: Reach;
  /** When the hook began. */
  startedAt: number;
  readPayload(): Promise<Json>;
  /** Resolves with the text for the model. Rejects at the job's deadline, and lets the job go on. */
  runJob(job: HookJob): Promise<string>;
  warn(message: string): void;
}

const LIMIT_MS = 4000;
/** Agents wait less long while they stop. */
const STOPPING_LIMIT_MS = 2500;
/** A briefing gets more time, because it is lost if it is late, while other work can finish in the background. */
const BRIEFING_LIMIT_MS = 10_000;
const DETAIL_CHARS = 300;

const TURN_AFTER: Partial<Record<HookEvent['kind'], Signal['turn']>> = {
  opened: 'finished',
  turn_started: 'open',
  working: 'open',
  waiting: 'waiting',
  turn_ended: 'finished',
  closed: 'finished',
};
const NEED_A_JOB: readonly HookEvent['kind'][] = ['turn_started', 'turn_ended', 'compacting', 'closed'];

/** Resolves with the hook's output. It never rejects: a failure is kept for `doctor`. */
export async function answerHook(agent: string, runner: HookRunner): Promise<Json> {
  const known: { folders: string[]; event?: string } = { folders: [runner.cwd] };
  const findEnabled = (): EnabledRoot | undefined =>
    known.folders.reduce<EnabledRoot | undefined>(
      (found, folder) => found ?? findEnabledRoot(folder, runner.home),
      undefined,
    );
  try {
    const payload = await runner.readPayload();
    const connector = connectorFor(agent);
    const { id, source = connector.source, ...identity } = connector.identify?.(payload) ?? commonIdentity(payload);
    const cwd = identity.cwd ?? runner.cwd;
    known.folders = [cwd];
    known.event = identity.event;
    if (connector.isBorrowed?.(payload, runner)) return {};
    if (!id || !known.event) throw new Error('its input has no "session_id" or no "hook_event_name"');
    const event = connector.readHook(payload, runner);
    if (!event) return {};
    if (event.projectFolder) known.folders.unshift(event.projectFolder);
    const enabled = findEnabled();
    if (!enabled) return {};
    enabled.store.checkFormat();
    const place = { ...enabled, session: { source, id }, cwd };
    const context = await act(place, event, payload, runner);
    return connector.reply?.(payload, context) ?? hookReply(payload, context);
  } catch (error) {
    const during = maskAndClip(['Hook', agent, known.event].filter(Boolean).join(' '), DETAIL_CHARS);
    runner.warn(`${during}: ${messageOf(error)}`);
    try {
      const { logProblem } = await import('../../store/problemLog');
      const enabled = findEnabled();
      if (enabled) logProblem(enabled.store, during, messageOf(error));
    } catch (logError) {
      runner.warn(messageOf(logError));
    }
    return {};
  }
}

async function act(
  { store, ...place }: EnabledRoot & Pick<HookJob, 'session' | 'cwd'>,
  event: HookEvent,
  payload: Json,
  runner: HookRunner,
): Promise<string> {
  const { session } = place;
  const { kind, stop } = event;
  if (event.subagent) {
    // A sub-agent can outlive the turn, so its events only start or end the session's wait for the user.
    const answered = kind === 'working' && readSignal(signalFile(store, session))?.turn === 'waiting';
    if (kind === 'waiting' || answered) signal(store, session, event);
    return '';
  }
  signal(store, session, event);
  if (kind === 'compacting') setBriefingDue(store, session, true);
  const brief = event.takesContext === true && (kind === 'compacted' || isBriefingDue(store, session));
  const hasMoved = noteProject(store, session, findRoot(place.cwd)) && kind === 'working';
  if (!brief && !hasMoved && !NEED_A_JOB.includes(kind)) return '';
  if (!claimEvent(store, session, payload, runner.reach)) return '';
  // A briefing gets one attempt, or one that cannot be made would delay every tool call.
  if (brief) setBriefingDue(store, session, false);
  const stopping = kind === 'closed' || stop === 'interrupted';
  const limit = stopping ? STOPPING_LIMIT_MS : brief ? BRIEFING_LIMIT_MS : LIMIT_MS;
  const { startedAt } = runner;
  const isDetached = event.firedAt !== undefined;
  return runner.runJob({ ...place, kind, stop, brief, isDetached, startedAt, deadline: startedAt + limit });
}

function signal(store: StoreFolder, session: SessionRef, { kind, detail, contextWindow, firedAt }: HookEvent): void {
  const turn = TURN_AFTER[kind];
  if (!turn) return;
  writeSignal(store, session, {
    turn,
    presence: kind === 'closed' ? 'closed' : 'unknown',
    at: firedAt ?? isoTime(Date.now()),
    detail: detail && maskAndClip(detail, DETAIL_CHARS),
    contextWindow,
  });
}

import type { Checkpoint, FileDiff } from '../model/checkpoint';
import type { Counters, Stop } from '../model/entry';
import type { AgentLimit } from '../model/limits';
import { canGoOn, isBlocked } from '../model/ranking';
import { hasRoom, isSpent, type RankedWay } from '../model/resumeWays';
import { STOP_LABELS, type ContextUse, type Session } from '../model/session';
import type { TestRun } from '../model/state';
import { clip, listOf, oneLine, plural } from '../base/text';
import { utcTime } from '../base/time';

// The checkpoint, the tree, the status bar and the command line share these phrases.

const NAME_CHARS = 48;

const thousands = (count: number): string => count.toLocaleString('en-US');

const BLOCKED_WORDS: Record<string, string> = { rate_limit: 'at its limit', context_full: 'out of context' };

/** A session's status in one to three words. */
export function statusWord(session: Session): string {
  if (canGoOn(session)) return 'can go on';
  if (!isBlocked(session)) return session.status;
  return BLOCKED_WORDS[session.stop?.reason ?? ''] ?? 'failed';
}

/** Says what is gone and what is left of a session that was shared, or whose tool has deleted its transcript. */
export function describeLoss(
  session: Pick<Session, 'transcriptGone' | 'unread' | 'copiedThrough' | 'sharedBy'>,
): string | undefined {
  const { name, from } = session.sharedBy ?? {};
  if (name !== undefined)
    return `${name} shared this session, through ${from ?? ''}. It holds their words and notes, and no commands.`;
  if (!session.transcriptGone) return undefined;
  if (session.unread) return `This is only what Baton saved, because it could not read ${session.unread}.`;
  const left = session.copiedThrough
    ? `Baton kept a masked copy up to ${utcTime(session.copiedThrough)}, from which a new session can go on.`
    : 'Its commands and their output are gone. A new session can go on from any checkpoints and notes that it has.';
  return `Its tool no longer has the transcript, so the agent cannot reopen it. ${left}`;
}

export function describeTest({ result, passed, failed, total }: Omit<TestRun, 'command'>): string {
  const counts = total === undefined ? '' : ` (${passed ?? total - (failed ?? 0)} of ${total} passed)`;
  return (result === 'pass' ? 'passed' : 'failed') + counts;
}

export function describeContext({ used, total, percent }: ContextUse): string {
  if (used === null) return percent === null ? 'use unknown' : `${Math.floor(percent)}%`;
  if (total === null || percent === null) return `${thousands(used)} tokens, window size unknown`;
  return `${Math.floor(percent)}% (${thousands(used)} of ${thousands(total)} tokens)`;
}

export function describeCounters(counters: Counters): string[] {
  const { toolCalls, commands, filesRead, tokensIn, tokensSaved, cacheHits } = counters;
  return [
    toolCalls && plural(toolCalls, 'tool call'),
    commands && plural(commands, 'command'),
    filesRead && plural(filesRead, 'file read'),
    tokensIn && `${thousands(tokensIn)} tokens in`,
    tokensSaved && `${thousands(tokensSaved)} tokens saved`,
    cacheHits && plural(cacheHits, 'cache hit'),
  ].filter((phrase) => typeof phrase === 'string');
}

/** Describes a stop for people, in their own time zone. */
export function describeStop({ reason, resetsAt }: Stop, now: number): string {
  if (!resetsAt) return STOP_LABELS[reason];
  return `${STOP_LABELS[reason]}, ${Date.parse(resetsAt) > now ? 'resets' : 'lifted'} ${localTime(resetsAt, now)}`;
}

/** Follows an agent's name, as in "codex: 93% of its weekly limit used, resets Jan 2, 9:00 AM". */
export function describeLimit(
  { state, usedPercent, resetsAt, seenAt, windowMinutes }: AgentLimit,
  now: number,
): string {
  if (state === 'reset') return `can go on; its limit reset ${localTime(resetsAt ?? seenAt, now)}`;
  const limit = `its ${windowName(windowMinutes)}limit`;
  const use = state === 'spent' ? `at ${limit}` : `${Math.floor(usedPercent ?? 0)}% of ${limit} used`;
  if (resetsAt !== null) return `${use}, resets ${localTime(resetsAt, now)}`;
  return `${use} as of ${localTime(seenAt, now)}`;
}

/** Says which agents Resume has passed over for their limits. Undefined where a limit decided nothing. */
export function whyPreferred(chosen: RankedWay, ways: readonly RankedWay[], now: number): string | undefined {
  const isWorse = (way: RankedWay): boolean => (isSpent(way) && !isSpent(chosen)) || (!hasRoom(way) && hasRoom(chosen));
  const passedOver = new Set(ways.filter(isWorse).flatMap(({ limit }) => limit ?? []));
  const reasons = Array.from(passedOver, (limit) => `${limit.agent} (${describeLimit(limit, now)})`);
  return reasons.length > 0 ? `preferred to ${[...new Set(reasons)].join(' and ')}` : undefined;
}

function windowName(minutes: number | null): string {
  if (minutes === null) return '';
  const hours = Math.round(minutes / 60);
  if (hours === 0) return `${minutes}-minute `;
  if (hours === 7 * 24) return 'weekly ';
  return hours < 48 ? `${hours}-hour ` : `${Math.round(hours / 24)}-day `;
}

/** The day is left out where it is today. */
function localTime(time: string, now: number): string {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date(now).toDateString();
  const day = isToday ? {} : ({ month: 'short', day: 'numeric' } as const);
  return date.toLocaleString(undefined, { ...day, hour: 'numeric', minute: '2-digit' });
}

export const CHANGE_LETTERS: Record<FileDiff['change'], string> = { added: 'A', modified: 'M', deleted: 'D' };

/** What a restore, a revert or an undo does to a file. */
export const CHANGE_VERBS: Record<FileDiff['change'], string> = {
  added: 'create',
  modified: 'change',
  deleted: 'delete',
};

export const describeLines = ({ added, removed }: Pick<FileDiff, 'added' | 'removed'>): string =>
  added === null || removed === null ? 'binary' : `+${added} −${removed}`;

/** "a (why) and b (why)". */
export const listReasons = (files: readonly { path: string; reason: string }[], most: number): string =>
  listOf(
    files.map(({ path, reason }) => `${oneLine(path)} (${reason})`),
    most,
  );

/** The name is cut short enough for a title. */
export const quotedName = ({ label, title }: Pick<Checkpoint, 'label' | 'title'>): string =>
  `“${clip(oneLine(label ?? title), NAME_CHARS)}”`;

export const checkpointsAreOn = (storeFolder: string): string =>
  `Checkpoints are on. Baton keeps them in ${storeFolder}, which git never commits.`;

/** Names the settings through which an agent is connected, to follow "connected for". */
export const describeReaches = (reaches: readonly ('user' | 'project')[]): string =>
  reaches.map((reach) => (reach === 'user' ? 'all projects' : 'this project')).join(' and for ');

export const describeProgress = (done: number, total: number): string =>
  `${done.toLocaleString('en')} of ${total.toLocaleString('en')} files read`;

/** Ends the sentence that says how many files a restore has changed. */
export function howManyLeft(
  preview: Record<'files' | 'conflicts' | 'left', readonly unknown[]>,
  changed: number,
): string {
  const left = preview.files.length + preview.conflicts.length + preview.left.length - changed;
  return left > 0 ? `, and left ${left} as ${left === 1 ? 'it was' : 'they were'}` : '';
}

export const describeOwner = ({ label }: { label: string }): string => `Changed by ${label}`;

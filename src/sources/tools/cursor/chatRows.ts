import type { Database } from '../../../disk/database';
import { maskAll } from '../../../analysis/secrets/mask';
import { asArray, asCount, asObjects, asString } from '../../../base/json';
import { latest, parseTime } from '../../../base/time';
import type { EntryBody } from '../../../model/entry';
import { isBareCommand } from '../../../model/prompts';
import { listedText } from '../../files';
import { BUBBLE, callOf, cutOffBy, isUsers, textOf, timeOf, turnsOf, type Bubble } from './bubbles';
import { progressDuring, todosOf } from './calls';
import { IN_RANGE, pick, pickFromList, rangeOf, WITH_KEY, type Picked } from './rows';
import { COMPLETED, finished, OPEN, turnOf, UNKNOWN, type Progress, type Turn, type TurnStart } from './turns';

/** A list looks at this many bubbles at each end of a chat. */
const END_BUBBLES = 5;

const CHAT = {
  name: 'name',
  createdAt: 'createdAt',
  updatedAt: 'lastUpdatedAt',
  status: 'status',
  unfinishedRunAt: 'unfinishedRunAt',
  generating: 'generatingBubbleIds',
  order: 'fullConversationHeadersOnly',
  todos: 'todos',
  used: 'contextTokensUsed',
  total: 'contextTokenLimit',
  usedInPrompt: 'promptTokenBreakdown.totalUsedTokens',
  totalInPrompt: 'promptTokenBreakdown.maxTokens',
  percent: 'contextUsagePercent',
};
type Chat = Picked<typeof CHAT>;
const FAILURE = { createdAt: BUBBLE.createdAt, failure: BUBBLE.failure };

export const chatKey = (id: string): string => `composerData:${id}`;
export const bubbleRange = (id: string): [string, string] => rangeOf(`bubbleId:${id}`);
export const unreadable = (key: string): string => `its row ${key} is not valid JSON`;

/** How a chat ends in the database, which tells whether that is ahead of the transcript. */
export interface ChatEnd {
  turn: TurnStart;
  /** The time of its last bubble. */
  lastAt: string | null;
  progress: Progress;
}

export interface ChatOutline extends ChatEnd {
  title: string | null;
  firstPrompt: string | null;
  startedAt: string | null;
  updatedAt: string;
}

/** All that is selected of one chat. */
export interface ChatRows {
  chat: Chat;
  bubbles: Bubble[];
  dropped: Bubble[];
  /** The keys of the rows that could not be read. */
  damaged: string[];
}

export interface StoredChat {
  turns: Turn[];
  end: ChatEnd;
  /** Cursor keeps only the present todos and context use, and not how they came about. */
  present: EntryBody[];
}

const chatRow = (database: Database, id: string): { fields: Chat | undefined } | undefined =>
  pick(database, CHAT, { table: 'cursorDiskKV', where: WITH_KEY, values: [chatKey(id)] })[0];

/** The oldest chats hold their bubbles in their own row, and the bubble of a failed request is in no list. */
function completed(database: Database, id: string, listed: Bubble[]): Bubble[] {
  const last = listed.at(-1);
  if (!last) return pickFromList(database, BUBBLE, { table: 'cursorDiskKV', key: chatKey(id), list: 'conversation' });
  const where = `stored.rowid IN
    (SELECT rowid FROM cursorDiskKV AS stored WHERE ${IN_RANGE} ORDER BY +rowid DESC LIMIT ${END_BUBBLES})`;
  const failed = pick(database, FAILURE, { table: 'cursorDiskKV', where, values: bubbleRange(id) })
    .map(({ fields = {} }) => fields)
    .find((bubble) => bubble.failure !== undefined && (timeOf(bubble) ?? '') > (timeOf(last) ?? '~'));
  return failed ? [...listed, failed] : listed;
}

/** Reads only the bubbles at a chat's ends. */
export function selectOutline(database: Database, id: string): ChatOutline | 'empty' | 'damaged' {
  const row = chatRow(database, id);
  if (!row) return 'empty';
  const chat = row.fields;
  if (!chat) return 'damaged';
  const known = completed(database, id, endBubbles(database, id, chat));
  if (known.length === 0) return 'empty';
  const prompts = known.filter(isUsers).map(textOf).filter(Boolean);
  const prompt = prompts.find((text) => !isBareCommand(text)) ?? prompts[0];
  const { progress, ...end } = endOf(chat, known);
  const startedAt = parseTime(chat.createdAt) ?? timeOf(known[0]);
  return {
    ...end,
    progress: { ...maskAll(progress), detail: progress.detail && listedText(progress.detail) },
    title: listedText(asString(chat.name)?.trim() ?? '') || null,
    firstPrompt: prompt === undefined ? null : listedText(prompt),
    startedAt,
    updatedAt: latest('', startedAt, parseTime(chat.updatedAt), end.lastAt),
  };
}

function endBubbles(database: Database, id: string, chat: Chat): Bubble[] {
  const order = asObjects(chat.order);
  const prompts = order.filter(isUsers);
  const wanted = new Set([...prompts.slice(0, END_BUBBLES), prompts.at(-1), ...order.slice(-END_BUBBLES)]);
  const keys = order.filter((item) => wanted.has(item)).map(({ bubbleId }) => `bubbleId:${id}:${String(bubbleId)}`);
  const where = `stored.key IN (${keys.map(() => '?').join()})`;
  const rows = pick(database, BUBBLE, { table: 'cursorDiskKV', where, values: keys });
  return keys.flatMap((key) => rows.find((row) => row.key === key)?.fields ?? []);
}

export function selectChat(database: Database, id: string): ChatRows {
  const chat = chatRow(database, id)?.fields ?? {};
  const [prefix, end] = bubbleRange(id);
  const rows = pick(database, BUBBLE, { table: 'cursorDiskKV', where: IN_RANGE, values: [prefix, end] });
  const byKey = new Map(rows.map(({ key, fields }) => [key, fields]));
  const order = new Set(asObjects(chat.order).map(({ bubbleId }) => prefix + String(bubbleId)));
  const bubbles = [...order].flatMap((key) => byKey.get(key) ?? []);
  return {
    chat,
    bubbles: completed(database, id, bubbles),
    dropped: rows.flatMap(({ key, fields }) => (order.has(key) ? [] : (fields ?? []))),
    damaged: rows.flatMap(({ key, fields }) => (order.has(key) && !fields ? key : [])),
  };
}

export function parseChat({ chat, bubbles, dropped }: ChatRows): StoredChat | undefined {
  if (bubbles.length === 0) return undefined;
  const todos = todosOf(asObjects(chat.todos));
  const used = asCount(chat.used ?? chat.usedInPrompt);
  const total = asCount(chat.total ?? chat.totalInPrompt);
  const percent = asCount(chat.percent);
  const present: EntryBody[] = todos.length > 0 ? [{ kind: 'plan', todos }] : [];
  if (used) present.push({ kind: 'context', used, total });
  else if (percent) present.push({ kind: 'context', percent });
  return { turns: turnsOf(bubbles, dropped), end: endOf(chat, bubbles), present };
}

function endOf(chat: Chat, bubbles: readonly Bubble[]): ChatEnd {
  const prompt = bubbles.findLast(isUsers);
  const { id, at } = prompt ? turnOf(textOf(prompt), timeOf(prompt)) : { id: '', at: null };
  const last = bubbles.slice(-END_BUBBLES);
  const lastAt = latest('', ...last.map(timeOf)) || null;
  const telling = last.findLast((bubble) => isUsers(bubble) || textOf(bubble) || (bubble.tool ?? bubble.failure));
  return { turn: { id, at }, lastAt, progress: progressOf(chat, telling ?? {}) };
}

/** A chat's `status` is not kept up to date during a turn, so it counts only where nothing else shows work. */
function progressOf({ status, unfinishedRunAt, generating }: Chat, last: Bubble): Progress {
  const call = callOf(last);
  if (call && !call.outcome) return progressDuring(call);
  if (unfinishedRunAt !== undefined || asArray(generating).length > 0 || status === 'generating') return OPEN;
  const stop = cutOffBy(last);
  if (stop) return finished(stop);
  if (isUsers(last)) return OPEN;
  return textOf(last) && !call && status !== 'aborted' ? finished(COMPLETED) : UNKNOWN;
}

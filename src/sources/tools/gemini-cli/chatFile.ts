import type { Stats } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { FileError } from '../../../disk/fileError';
import { readEnds, type FileEnds } from '../../../disk/jsonLines';
import { readJson } from '../../../disk/read';
import type { Stop } from '../../../model/entry';
import { asObject, asObjects, asString, type Json } from '../../../base/json';
import { maskAll } from '../../../analysis/secrets/mask';
import { isBareCommand } from '../../../model/prompts';
import type { Liveness } from '../../../model/status';
import { isoTime, latest, parseTime } from '../../../base/time';
import { listedText, NO_RECORDS, type FileKind } from '../../files';
import { ChatLog } from './chatLog';
import { isAnswer, isMessage, promptOf, steeringIn } from './content';

/** How far from the start a prompt is looked for that says more than the bare command before it. */
const PROMPT_WITHIN_BYTES = 8 * 1024 * 1024;
/** A reply is written first without its calls, and would look like the end of the turn until they follow. */
const CALLS_FOLLOW_MS = 30;
/** How far back from the end a title is looked for. */
const TITLE_WITHIN_BYTES = 1024 * 1024;
const TITLE_LINE = Buffer.from('{"$set":{"summary"');

/** What the ends of one chat file say. */
export interface ChatFile {
  /** Undefined for a stub, the file without a header that an interactive resume leaves. */
  sessionId: string | undefined;
  isSubagent: boolean;
  title: string | null;
  firstPrompt: string | null;
  /** There is a prompt, or an answer to one that was lost. */
  hasWork: boolean;
  startedAt: string | null;
  updatedAt: string;
  /** The time of the last message. A resume alone moves `updatedAt` too. */
  spokeAt: string;
  progress: Pick<Liveness, 'turn' | 'detail'>;
  stop: Stop | null;
}

/** Before 0.39, a session is one JSON document that is rewritten on each change. */
export const isDocument = (path: string): boolean => path.endsWith('.json');

export const CHAT_FILE: FileKind<ChatFile, Promise<ChatFile | undefined>> = {
  savedAs: 'gemini-chat',
  read: readChatFile,
};

async function readChatFile(path: string, stats: Stats, previous?: ChatFile): Promise<ChatFile | undefined> {
  const look = (): ChatFile | undefined => {
    const records = isDocument(path) ? documentRecords(path) : readEnds(path, (ends) => endRecords(ends, !previous));
    if (records?.first.length === 0 && stats.size > 0) throw new FileError(path, NO_RECORDS);
    return records && summarise(records, isoTime(stats.mtimeMs), previous?.title ?? null);
  };
  const chat = look();
  const age = Date.now() - stats.mtimeMs;
  if (chat?.stop?.reason !== 'completed' || Math.abs(age) >= CALLS_FOLLOW_MS) return chat;
  await sleep(CALLS_FOLLOW_MS - age);
  return look();
}

interface Records {
  first: Json[];
  last: Json[];
  title?: unknown;
}

function documentRecords(path: string): Records | undefined {
  const document = readJson(path);
  if (document === undefined) return undefined;
  const records = [{ ...asObject(document), messages: [] }, ...asObjects(asObject(document).messages)];
  return { first: records, last: records, title: asObject(document).summary };
}

function endRecords(ends: FileEnds, searchTitle: boolean): Records {
  const first: Json[] = [];
  for (const record of ends.fromStart()) {
    first.push(record);
    if (messagesIn(record).some(promptOf)) break;
  }
  if (first.flatMap(wordsIn).every(isBareCommand)) first.push(...firstRequest(ends));
  const last: Json[] = [];
  for (const record of ends.fromEnd()) {
    // Only the first version of a message is followed by a new time; updates and copies are not.
    const isFirstVersion = asObject(last.at(-1)?.$set).lastUpdated !== undefined;
    last.push(record);
    if (isFirstVersion && (isAnswer(record) || promptOf(record) !== undefined)) break;
  }
  const title = last.map(titleIn).find(Boolean) ?? (searchTitle ? earlierTitle(ends) : undefined);
  return { first, last: last.reverse(), title };
}

function firstRequest(ends: FileEnds): Json[] {
  let passed = 0;
  const isTooFar = (line: Buffer): boolean => (passed += line.length) > PROMPT_WITHIN_BYTES;
  for (const record of ends.fromStart((line) => isTooFar(line) || line.includes('"user"'))) {
    if (passed > PROMPT_WITHIN_BYTES) break;
    if (!wordsIn(record).every(isBareCommand)) return [record];
  }
  return [];
}

const wordsIn = (record: Json): string[] =>
  messagesIn(record).flatMap((message) => promptOf(message) ?? steeringIn(message.content) ?? []);

const titleIn = (record: Json): unknown => asObject(record.$set).summary;

/** Searches further back for the title. It is written after a run, so a resumed session adds records after it. */
function earlierTitle(ends: FileEnds): unknown {
  let passed = 0;
  const [found] = ends.fromEnd(
    (line) => (passed += line.length) > TITLE_WITHIN_BYTES || TITLE_LINE.equals(line.subarray(0, TITLE_LINE.length)),
  );
  return found && titleIn(found);
}

const messagesIn = (record: Json): Json[] => (isMessage(record) ? [record] : asObjects(asObject(record.$set).messages));

function summarise({ first, last, title }: Records, modifiedAt: string, knownTitle: string | null): ChatFile {
  const header = first.find((record) => typeof record.sessionId === 'string') ?? {};
  const opening = first.flatMap(messagesIn);
  const prompts = first.flatMap(wordsIn);
  const prompt = prompts.find((text) => !isBareCommand(text)) ?? prompts[0];
  const log = new ChatLog('');
  for (const record of last) log.read(record);
  const spokeAt = lastTime(
    last.flatMap(messagesIn).flatMap((message) => [message, ...asObjects(message.toolCalls)]),
    'timestamp',
  );
  const touchedAt = lastTime([header, ...last.map((record) => asObject(record.$set))], 'lastUpdated');
  const { turn, detail } = log.progress();
  const summary = (asString(title) ?? knownTitle ?? asString(header.summary))?.trim();
  return {
    sessionId: asString(header.sessionId) || undefined,
    isSubagent: header.kind === 'subagent',
    // A model that is asked for a title sometimes answers with markup.
    title: summary && !summary.startsWith('<') ? listedText(summary) : null,
    firstPrompt: prompt === undefined ? null : listedText(prompt),
    hasWork: prompt !== undefined || opening.some(isAnswer),
    startedAt: parseTime(header.startTime) ?? parseTime(opening[0]?.timestamp),
    updatedAt: latest(spokeAt, touchedAt) || modifiedAt,
    spokeAt,
    progress: { turn, detail: detail && listedText(detail) },
    stop: maskAll(log.stop),
  };
}

const lastTime = (holders: readonly Readonly<Json>[], field: string): string =>
  holders.reduce((time, holder) => latest(time, parseTime(holder[field])), '');

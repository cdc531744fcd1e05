import { loggedCost, type Spend, type Stop } from '../../../model/entry';
import { asCount, asObject, asOneOf, asString, isObject, type Json } from '../../../base/json';
import { parseTime } from '../../../base/time';
import { readCall, type Call } from './calls';
import { stopFrom } from './stops';

// A row of the database and a file of the older layout hold the same objects. These are the parts that Baton uses.

/** A session, or the session of a sub-agent, which names its parent. */
export interface Thread {
  id: string;
  parentId: string | undefined;
  directory: string;
  title: string;
  createdAt: string | null;
  /** `/undo` has taken back this message and all that follow. The next prompt deletes them. */
  undoneFrom: string | undefined;
  isArchived: boolean;
}

/** There is one `assistant` message for each request to the model. */
export interface MessageInfo {
  role: 'user' | 'assistant';
  createdAt: string | null;
  completedAt: string | null;
  finish: string | undefined;
  failure: Stop | undefined;
  /** It is the summary that a compaction asked for. */
  isSummary: boolean;
  usage: Omit<Spend, 'kind' | 'requestId'>;
}

export type Part = { endedAt: string | null } & (
  | { type: 'text'; text: string; isSynthetic: boolean }
  | { type: 'attachment' }
  | { type: 'compaction'; isAutomatic: boolean }
  | ({ type: 'call' } & Call)
);

export type KeyedPart = Part & { id: string };
export type Message = MessageInfo & { id: string; parts: KeyedPart[] };

/** One thread's records, each read when it is asked for. */
export interface Transcript {
  /** The ids of its messages, oldest first. */
  ids: readonly string[];
  info(id: string): MessageInfo | undefined;
  parts(id: string): KeyedPart[];
}

export function messageIn(transcript: Transcript, id: string): Message | undefined {
  const info = transcript.info(id);
  return info && { ...info, id, parts: transcript.parts(id) };
}

export function readThread(id: string, json: Readonly<Json>): Thread {
  const time = asObject(json.time);
  return {
    id,
    parentId: asString(json.parentID) || undefined,
    directory: asString(json.directory) ?? '',
    title: asString(json.title) ?? '',
    createdAt: parseTime(time.created),
    undoneFrom: asString(asObject(json.revert).messageID),
    isArchived: Boolean(time.archived),
  };
}

export function readMessage(json: Readonly<Json>): MessageInfo | undefined {
  const role = asOneOf(['user', 'assistant'], json.role);
  if (!role) return undefined;
  const createdAt = parseTime(asObject(json.time).created);
  const completedAt = parseTime(asObject(json.time).completed);
  const { input, output, reasoning, cache } = asObject(json.tokens);
  return {
    role,
    createdAt,
    completedAt,
    finish: asString(json.finish),
    failure: isObject(json.error) ? stopFrom(json.error, completedAt ?? createdAt) : undefined,
    isSummary: json.summary === true,
    usage: {
      model: asString(json.modelID) ?? null,
      input: asCount(input) ?? 0,
      cacheRead: asCount(asObject(cache).read) ?? 0,
      cacheWrite: asCount(asObject(cache).write) ?? 0,
      output: (asCount(output) ?? 0) + (asCount(reasoning) ?? 0),
      ...loggedCost(json.cost),
    },
  };
}

/** A `patch` part is passed over, since it also lists the files that the user changed while the agent worked. */
export function readPart(json: Readonly<Json>): Part | undefined {
  const endedAt = parseTime(asObject(asObject(json.state).time ?? json.time).end);
  switch (json.type) {
    case 'text':
      return json.ignored === true
        ? undefined
        : { type: 'text', text: asString(json.text) ?? '', isSynthetic: json.synthetic === true, endedAt };
    case 'subtask':
      return { type: 'text', text: asString(json.prompt) ?? '', isSynthetic: false, endedAt };
    case 'file':
      return { type: 'attachment', endedAt };
    case 'compaction':
      return { type: 'compaction', isAutomatic: json.auto === true, endedAt };
    case 'tool':
      return { type: 'call', ...readCall(asString(json.tool) ?? 'tool', asObject(json.state)), endedAt };
    default:
      return undefined;
  }
}

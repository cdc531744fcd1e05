import { digest } from '../../../disk/digest';
import { maskAll } from '../../../analysis/secrets/mask';
import type { Stop } from '../../../model/entry';
import { isBareCommand } from '../../../model/prompts';
import type { SessionHead } from '../../../model/session';
import { isoTime, latest } from '../../../base/time';
import { listedText } from '../../files';
import type { Progress } from './calls';
import { Conversation, isAnswer, promptIn } from './conversation';
import { messageIn, type Message, type Thread, type Transcript } from './records';

/** How many messages from the start a prompt is looked for that says more than a bare command. */
const PROMPT_WITHIN = 20;
/** The first title stands until a model names the session, and a model sometimes answers with markup. */
const NO_TITLE = /^(?:New session - \d{4}-|<|$)/;

/** What the two ends of a thread say. */
export interface Outline {
  thread: Thread;
  isEmpty: boolean;
  firstPrompt: string | null;
  updatedAt: string;
  stop: Stop | null;
  progress: Progress;
  /** It differs whenever the thread's entries may. */
  revision: string;
}

export function outlineOf(thread: Thread, transcript: Transcript): Outline {
  const tail = tailOf(transcript);
  const conversation = new Conversation(thread, tail);
  const { turn, detail } = conversation.progress();
  const prompt = thread.parentId === undefined ? firstPromptIn(transcript) : undefined;
  const times = tail.flatMap(({ createdAt, completedAt, parts }) => [
    createdAt,
    completedAt,
    ...parts.map(({ endedAt }) => endedAt),
  ]);
  const shape = tail.map(({ id, parts }) => [id, parts.length]);
  const keys = conversation.entries.map(({ key }) => key);
  return {
    thread,
    isEmpty: prompt === undefined && !tail.some(isAnswer),
    firstPrompt: prompt === undefined ? null : listedText(prompt),
    updatedAt: times.reduce<string>((last, time) => latest(last, time), '') || (thread.createdAt ?? isoTime(0)),
    stop: maskAll(conversation.stop),
    progress: { turn, detail: detail && listedText(detail) },
    revision: digest(JSON.stringify([transcript.ids.length, thread.undoneFrom, shape, keys])),
  };
}

/** Gives the messages from the last answer on, which are all that decide how the thread stands. */
function tailOf(transcript: Transcript): Message[] {
  const tail: Message[] = [];
  for (const id of transcript.ids.toReversed()) {
    const message = messageIn(transcript, id);
    if (message) tail.unshift(message);
    if (message && isAnswer(message)) break;
  }
  return tail;
}

function firstPromptIn(transcript: Transcript): string | undefined {
  let command: string | undefined;
  for (const [index, id] of transcript.ids.slice(0, PROMPT_WITHIN).entries()) {
    // The first message is always the user's. Its own record holds the diff of its whole turn, so it is not read.
    const isUsers = index === 0 || transcript.info(id)?.role === 'user';
    const prompt = isUsers ? promptIn(transcript.parts(id)) : undefined;
    if (prompt !== undefined && !isBareCommand(prompt)) return prompt;
    command ??= prompt;
  }
  return command;
}

/** Gives each session, followed by its sub-agents at any depth. A sub-agent whose session is gone stands alone. */
export function familiesOf(threads: readonly Thread[]): [Thread, ...Thread[]][] {
  const children = new Map<string | undefined, Thread[]>(threads.map(({ id }) => [id, []]));
  for (const thread of threads) children.get(thread.parentId)?.push(thread);
  return threads
    .filter(({ parentId }) => !children.has(parentId))
    .map((root) => {
      const family: [Thread, ...Thread[]] = [{ ...root, parentId: undefined }];
      // An array's loop also visits what is added to it.
      for (const { id } of family) family.push(...(children.get(id) ?? []));
      return family;
    });
}

type Summary = Omit<SessionHead, 'source' | 'agent' | 'file' | 'problems'>;

export function summaryOf(main: Outline, subagents: readonly Outline[]): Summary {
  const { thread, stop } = main;
  // A sub-agent that was cut off leaves its turn open too, so only one that went on after the session counts.
  const atWork = subagents.find((subagent) => !subagent.stop && subagent.updatedAt > main.updatedAt);
  const progress = atWork && (!stop || stop.reason === 'completed') ? atWork.progress : main.progress;
  const updatedAt = latest(main.updatedAt, ...subagents.map((subagent) => subagent.updatedAt));
  return {
    id: thread.id,
    title: NO_TITLE.test(thread.title.trim()) ? null : listedText(thread.title),
    firstPrompt: main.firstPrompt,
    cwd: thread.directory,
    startedAt: thread.createdAt,
    updatedAt,
    // No lock or process file names a session.
    liveness: { ...progress, presence: thread.isArchived && stop ? 'closed' : 'unknown', seenAt: updatedAt },
    stop,
    revision: digest([main, ...subagents].map(({ revision }) => revision).join()),
  };
}

/** What a reader needs to know of one thread. */
export type Listed = Pick<Outline, 'thread' | 'revision'>;

export interface Parts {
  /** The folder of the older layout. Without it, the session is in the database that its head names. */
  storage?: string;
  threads: Listed[];
}

export const listedOf = ({ thread, revision }: Outline): Listed => ({ thread, revision });

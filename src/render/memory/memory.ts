import { isOpen } from '../../model/entry';
import { leansOnContext, wordsIn } from '../../model/prompts';
import type { FileState, State } from '../../model/state';
import { isUsers, type Message, type Turn } from '../../model/turns';
import { afterTest } from '../../analysis/testRuns/testRun';
import { overlaid } from '../../analysis/todoTally';

/** A prompt of up to this many words that follows the agent's question counts as an answer, and is quoted with it. */
const ANSWER_WORDS = 8;
const ENDS_ON_A_QUESTION = /[?？][^]{0,200}$/;

/** One session of a chain. */
export interface Link {
  key: string;
  agent: string;
  state: State;
  /** The key of the session that handed the work to this one and later took it back. */
  returnedTo?: string;
}

export interface ChainTurn extends Turn {
  session: string;
  agent: string;
}

/** What is known of a piece of work, over all the sessions that it went through. Every view only formats this. */
export interface Memory extends State {
  turns: ChainTurn[];
  /** The user's words in the last turn that has any. Where those lean on an earlier request, that comes first. */
  request: Message[];
  /** The reply that the request answers, where it needs that to be understood. */
  answered: Message | null;
  lastReply: Message | null;
  /** Whether any reply has followed the user's last words. */
  isAnswered: boolean;
}

/** `chain` is oldest first, and ends with the session that the memory is of. */
export function workingMemory(chain: readonly [...Link[], Link]): Memory {
  const turns = turnsInOrder(chain);
  const messages = turns.flatMap((turn) => turn.messages);
  const state = chain.map((link) => link.state).reduce(continueWith);
  return {
    ...state,
    turns,
    ...requestInHand(turns, messages),
    lastReply: messages.findLast((message) => !isUsers(message)) ?? null,
    isAnswered: messages.at(-1)?.role !== 'user',
  };
}

/** Lists the chain's turns. Those of a session that gave the work back are inserted where its predecessor paused. */
function turnsInOrder(chain: readonly Link[]): ChainTurn[] {
  const turnsOf = ({ key, agent, state }: Link): ChainTurn[] =>
    state.turns.map((turn) => ({ ...turn, session: key, agent }));
  let turns = chain.filter(({ returnedTo }) => returnedTo === undefined).flatMap(turnsOf);
  for (const link of chain.filter(({ returnedTo }) => returnedTo !== undefined)) {
    const start = link.state.turns[0]?.at ?? '';
    const resumed = turns.findIndex(({ session, at }) => session === link.returnedTo && (at ?? '') > start);
    turns = turns.toSpliced(resumed === -1 ? turns.length : resumed, 0, ...turnsOf(link));
  }
  return turns;
}

function requestInHand(turns: readonly Turn[], messages: readonly Message[]): Pick<Memory, 'request' | 'answered'> {
  const asked = turns.filter((turn) => turn.messages.some(isUsers));
  const last = asked.at(-1);
  const words = last?.messages.filter(isUsers) ?? [];
  const [opening] = words;
  if (!last || !opening) return { request: [], answered: null };

  const standsAlone = (turn: Turn): boolean =>
    !turn.briefed && !leansOnContext(turn.messages.find(isUsers)?.text ?? '');
  const earlier = standsAlone(last) ? [] : (asked.findLast(standsAlone)?.messages.filter(isUsers) ?? []);
  const before = messages[messages.indexOf(opening) - 1];
  const answers = before && !isUsers(before) && (leansOnContext(opening.text) || isShortAnswer(opening, before));
  return { request: [...earlier, ...words], answered: answers ? before : null };
}

const isShortAnswer = (prompt: Message, reply: Message): boolean =>
  wordsIn(prompt.text).length <= ANSWER_WORDS && ENDS_ON_A_QUESTION.test(reply.text);

/** Counters, the context and the stop are the newer session's own. The rest is inherited. */
function continueWith(older: State, newer: State): State {
  const hasOwnPlan = newer.todos.some(({ noted }) => !noted);
  const done = new Set(newer.todos.filter((todo) => !isOpen(todo)).map(({ text }) => text));
  const runs = [newer.unresolvedTest, newer.lastTest].flatMap((run) => run ?? []);
  const { lastTest, unresolvedTest } = runs.reduce(afterTest, older);
  return {
    ...newer,
    task: newer.task ?? older.task,
    instructions: [...older.instructions, ...newer.instructions],
    decisions: [...older.decisions, ...newer.decisions],
    deadEnds: [...older.deadEnds, ...newer.deadEnds],
    findings: [...older.findings, ...newer.findings],
    progress: [...older.progress, ...newer.progress],
    excerpts: [...older.excerpts, ...newer.excerpts],
    todos: overlaid(hasOwnPlan ? older.todos.filter(({ noted }) => noted) : older.todos, newer.todos),
    nextSteps:
      hasOwnPlan || newer.nextSteps.length > 0 ? newer.nextSteps : older.nextSteps.filter((step) => !done.has(step)),
    lastTest,
    unresolvedTest,
    files: withChanges(newer.files, older.files.filter(isChanged)),
    outsideFiles: [...new Set([...older.outsideFiles, ...newer.outsideFiles])],
  };
}

export const isChanged = (file: FileState): boolean => file.modified;

/**
 * Adds changes known from elsewhere, such as an earlier session, ahead of a session's files. Each path appears once.
 */
export function withChanges(files: readonly FileState[], changes: readonly FileState[]): FileState[] {
  const own = new Map(files.map((file) => [file.path, file]));
  const added = new Map<string, FileState>();
  for (const change of changes) {
    const known = own.get(change.path);
    if (!known?.modified) added.set(change.path, { ...change, reads: known?.reads ?? change.reads });
  }
  return [...added.values(), ...files.filter(({ path }) => !added.has(path))];
}

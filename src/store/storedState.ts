import type { State } from '../model/state';
import { turnsWithin } from '../render/story/shorten';
import { isUsers, type Message, type Turn } from '../model/turns';

/** Every checkpoint repeats the story, so it keeps a bounded part. The transcript has the rest. */
const END_TURN_BYTES = 16_000;
const OTHER_TURNS_BYTES = 24_000;
/**
 * Only this much of a prompt is compared, because a state without turns cut its `recent` messages at this length and
 * kept much more of its first and last prompt.
 */
const COMPARED_CHARS = 1000;

/** A state that was stored without turns holds these quotations in their place. */
interface Quotations {
  firstPrompt: string | null;
  lastPrompt: string | null;
  recent: (Message & { isChange?: boolean })[];
  facts: { text: string }[];
  remarks: string[];
  agentRemarks: string[];
}

export type StoredState = Omit<State, 'turns'> & Quotations & { turns?: Turn[] };

/**
 * Format 1 requires the `Quotations` fields even beside `turns`. The first and last prompt are filled in, because a
 * release that predates turns builds its briefing from them.
 */
export function toStoredState(state: State): StoredState {
  const { turns } = state;
  const kept = [
    ...turnsWithin(turns.slice(0, 1), END_TURN_BYTES),
    ...turnsWithin(turns.slice(1, -1), OTHER_TURNS_BYTES),
    ...turnsWithin(turns.slice(1).slice(-1), END_TURN_BYTES),
  ];
  const prompts = kept.flatMap(({ messages }) => messages.filter(isUsers));
  return {
    ...state,
    turns: kept,
    firstPrompt: prompts[0]?.text ?? null,
    lastPrompt: prompts.at(-1)?.text ?? null,
    recent: [],
    facts: [],
    remarks: [],
    agentRemarks: [],
  };
}

/** The facts of a state without turns were picked by their wording, so they are kept as plain quotations. */
export function fromStoredState(stored: StoredState): State {
  const { turns, firstPrompt, lastPrompt, recent, facts, remarks, agentRemarks, ...state } = stored;
  if (turns) return { ...state, turns };
  const spoken = recent.filter(({ isChange }) => !isChange);
  return {
    ...state,
    turns: turnsFrom(withPrompts(spoken, firstPrompt, lastPrompt)),
    changeSummaries: recent.filter(({ isChange }) => isChange).map(({ text }) => text),
    excerpts: [...facts.map(({ text }) => text), ...remarks, ...agentRemarks],
  };
}

function withPrompts(recent: readonly Message[], first: string | null, last: string | null): Message[] {
  let messages = [...recent];
  for (const text of [last, first].filter((prompt) => prompt !== null)) {
    const isCutCopy = (message: Message): boolean =>
      message.role === 'user' && message.text.slice(0, COMPARED_CHARS) === text.slice(0, COMPARED_CHARS);
    messages = messages.some(isCutCopy)
      ? messages.map((message) => (isCutCopy(message) ? { ...message, text } : message))
      : [{ role: 'user', text }, ...messages];
  }
  return messages;
}

function turnsFrom(messages: readonly Message[]): Turn[] {
  const turns: Turn[] = [];
  for (const { role, text } of messages) {
    if (role === 'user' || turns.length === 0)
      turns.push({ number: turns.length + 1, key: '', at: null, messages: [] });
    turns.at(-1)?.messages.push({ role, text });
  }
  return turns;
}

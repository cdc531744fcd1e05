import type { State } from '../model/state';
import type { Message, Turn } from '../model/turns';

/**
 * Only this much of a prompt is compared, because a state without turns cut its `recent` messages at this length and
 * kept much more of its first and last prompt.
 */
const COMPARED_CHARS = 1000;

/** A state of format 1 has no turns, and holds these quotations in their place. */
interface Quotations {
  firstPrompt: string | null;
  lastPrompt: string | null;
  recent: (Message & { isChange?: boolean })[];
  facts: { text: string }[];
  remarks: string[];
  agentRemarks: string[];
}

export type StoredState = Omit<State, 'turns'> & Quotations & { turns?: Turn[] };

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

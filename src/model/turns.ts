import { isFileChange, type Entry, type EntryOf, type StopReason } from './entry';
import { isHandoff, userWordsIn } from './handoff';

/** The agent's remarks between tool calls matter only for the last turn, which may have no outcome yet. */
const KEPT_REMARKS = 12;

export interface Message {
  role: 'user' | 'agent';
  text: string;
  /** The agent's question, where the user's words answer one. */
  question?: string;
}

/** One request and its outcome. */
export interface Turn {
  /** Turns count from 1 in each session. One that was rewound gives up its number. */
  number: number;
  /** The key and time of the entry that opened it. */
  key: string;
  at: string | null;
  /** Holds the user's messages, the agent's last reply before each of them, and the replies that ended the turn. */
  messages: Message[];
  /** It began with a briefing, of which only the user's own words are among the messages. */
  briefed?: boolean;
  /** The agent used a tool in it. */
  worked?: boolean;
  /** Why it was cut off, if it was. */
  stop?: StopReason;
}

export const isUsers = (message: Message): boolean => message.role === 'user';

/** A message as it is quoted. An answer comes with its question. */
export const wordsOf = ({ text, question }: Message): string => (question ? `(asked: ${question}) ${text}` : text);

/** Gathers the main thread's entries into the conversation that stands now. Nothing in it is masked or cut. */
export class TurnList {
  private readonly turns: Turn[];
  /** Holds the numbers of turns and messages before each prompt, so that a rewind can cut the list back to them. */
  private readonly places = new Map<string, { turns: number; messages: number }>();
  /** The agent's latest reply becomes a remark if another reply follows, or a message at a prompt or the turn's end. */
  private reply?: Message;
  private remarked: Message[] = [];

  constructor(earlier: readonly Turn[]) {
    this.turns = [...earlier];
  }

  add(entry: Entry): void {
    if (entry.kind === 'prompt') this.addPrompt(entry);
    else if (entry.kind === 'reply') this.addReply(entry);
    else if (entry.kind === 'file' || entry.kind === 'command' || entry.kind === 'tool') this.noteWork();
    else if (entry.kind === 'rewind') this.rewind(entry.from);
    else if (entry.kind === 'turn_end') this.setStop(entry.reason === 'completed' ? undefined : entry.reason);
    else if (entry.kind === 'system' && entry.opensTurn) this.setStop(undefined);
  }

  list(): Turn[] {
    const last = this.turns.at(-1);
    if (!last || !this.reply) return [...this.turns];
    return this.turns.with(-1, { ...last, messages: [...last.messages, this.reply] });
  }

  /** What the agent said along the way in the last turn. */
  remarks(): readonly Message[] {
    return this.remarked;
  }

  private addPrompt(entry: EntryOf<'prompt'>): void {
    this.keepReply();
    const current = entry.midTurn ? this.turns.at(-1) : undefined;
    const turns = this.turns.length;
    this.places.set(entry.key, { turns, messages: this.turns.at(-1)?.messages.length ?? 0 });
    const turn = current ?? this.open(entry);
    if (!current && isHandoff(entry.text)) turn.briefed = true;
    turn.stop = undefined;
    const text = userWordsIn(entry.text);
    if (text !== '') turn.messages.push({ role: 'user', text, question: entry.question });
  }

  private addReply(entry: EntryOf<'reply'>): void {
    if (this.turns.length === 0) this.open(entry);
    if (this.reply) this.remarked = [...this.remarked, this.reply].slice(-KEPT_REMARKS);
    this.reply = { role: 'agent', text: entry.text };
  }

  private open({ key, at }: Entry): Turn {
    const turn: Turn = { number: (this.turns.at(-1)?.number ?? 0) + 1, key, at, messages: [] };
    this.turns.push(turn);
    this.remarked = [];
    return turn;
  }

  private noteWork(): void {
    const last = this.turns.at(-1);
    if (last) last.worked = true;
  }

  private keepReply(): void {
    if (this.reply) this.turns.at(-1)?.messages.push(this.reply);
    this.reply = undefined;
  }

  private setStop(stop: StopReason | undefined): void {
    this.keepReply();
    const last = this.turns.at(-1);
    if (last) last.stop = stop;
  }

  private rewind(from: string): void {
    const place = this.places.get(from);
    if (!place) return;
    this.turns.splice(place.turns);
    this.turns.at(-1)?.messages.splice(place.messages);
    this.reply = undefined;
    this.remarked = [];
  }
}

/** The entries that no rewind took back. Notes and changes to files stay, as they do in the state. */
export function standingEntries(entries: readonly Entry[]): Entry[] {
  let standing: Entry[] = [];
  for (const entry of entries) {
    const from = entry.kind === 'rewind' ? standing.findIndex(({ key }) => key === entry.from) : -1;
    if (from !== -1)
      standing = standing.filter((kept, index) => index < from || kept.kind === 'note' || isFileChange(kept));
    if (entry.kind !== 'rewind') standing.push(entry);
  }
  return standing;
}

/** Each turn's entries, by the turn's key. A sub-agent's steps go to the turn that was under way at their time. */
export function entriesByTurn(turns: readonly Turn[], entries: readonly Entry[]): Map<string, Entry[]> {
  const grouped = new Map<string, Entry[]>(turns.map(({ key }) => [key, []]));
  const underWayAt = (time: string): string => turns.findLast(({ at }) => at !== null && at <= time)?.key ?? '';
  let current: Entry[] | undefined;
  for (const entry of standingEntries(entries)) {
    current = grouped.get(entry.key) ?? current;
    const group = entry.subagent === undefined || entry.at === null ? current : grouped.get(underWayAt(entry.at));
    group?.push(entry);
  }
  return grouped;
}

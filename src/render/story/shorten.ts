import type { Passage } from './passages';
import { queueOf, type Claim } from './ranking';
import type { Message, Turn } from '../../model/turns';

/** Gives as much of some turns as fits. A turn of which nothing is kept is left out, and an ellipsis marks each cut. */
export class Shortener<T extends Turn> {
  /** Ranking is the slow part, so it is done once, and only if something has to go. */
  private queue?: Claim[];

  constructor(private readonly turns: readonly T[]) {}

  /** Returns as much of the turns as fits in `room`, as measured by `size`. */
  within(room: number, size: (turns: readonly T[]) => number): readonly T[] {
    // Measuring all of a long session is slow, and its characters alone show that it cannot fit.
    const characters = this.turns.flatMap(({ messages }) => messages).reduce((sum, { text }) => sum + text.length, 0);
    if (characters <= 2 * room && size(this.turns) <= room) return this.turns;
    this.queue ??= queueOf(this.turns);
    let [enough, tooMany] = [0, this.queue.length + 1];
    while (tooMany - enough > 1) {
      const tried = Math.min(Math.floor((enough + tooMany) / 2), 2 * enough + 1);
      if (size(this.keeping(this.queue.slice(0, tried))) <= room) enough = tried;
      else tooMany = tried;
    }
    return this.keeping(this.queue.slice(0, enough));
  }

  private keeping(claims: readonly Claim[]): T[] {
    const granted = new Map<Message, { passages: readonly Passage[]; indexes: number[] }>();
    for (const { message, passages, index } of claims) {
      if (!granted.has(message)) granted.set(message, { passages, indexes: [] });
      granted.get(message)?.indexes.push(index);
    }
    const cut = (message: Message): Message[] => {
      const kept = granted.get(message);
      if (!kept) return [];
      const isWhole = kept.indexes.length === kept.passages.length;
      return [isWhole ? message : { ...message, text: excerpt(kept.passages, kept.indexes) }];
    };
    return this.turns
      .map((turn) => ({ ...turn, messages: turn.messages.flatMap(cut) }))
      .filter(({ messages }) => messages.length > 0);
  }
}

function excerpt(passages: readonly Passage[], kept: readonly number[]): string {
  let text = '';
  let next = 0;
  for (const index of kept.toSorted((a, b) => a - b)) {
    const passage = passages[index]?.text ?? '';
    text += index === next ? passage : ` …${/^\s/.test(passage) ? '' : ' '}${passage}`;
    next = index + 1;
  }
  return (next === passages.length ? text : `${text} …`).trim();
}

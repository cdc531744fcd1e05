/**
 * Picks the agent's statements that no cue knows but that stand out: they say something that the session has not kept
 * saying, and they argue instead of narrating. That is where most decisions and dead ends are, so they are quoted, but
 * not called either.
 */
import { Vocabulary, wordsBySentence } from './vocabulary';

const MOST_STANDOUTS = 24;
/** Replies are ranked by their best sentence, and only this many are ever taken apart. */
const MOST_READ = 40;
/** A word that is rare now may become routine, so there are more candidates than that. */
const POOL = 100;
const FEWEST_RARE_WORDS = 1;
/** More rare words than this make a statement longer, not better. */
const ENOUGH_RARE_WORDS = 3;
/** A longer sentence has more signs by chance, and takes more room. */
const USUAL_WORDS = 25;
const SETBACK_WEIGHT = 0.5;
const NARRATION_WEIGHT = 1.5;

/** Kinds of word that any reasoning needs, whatever its subject. Each kind counts once. */
const SIGNS = {
  contrast: 'but however although though yet whereas instead rather despite even only versus than anyway',
  negation: 't no not cannot never nothing none neither nowhere without',
  cause: 'because since so therefore hence given which as avoid otherwise',
  judgement: 'better best worse too enough worth prefer simpler safer cleaner cheaper faster slower easier',
  outcome: 'still again same back fail fails failed broke breaks crashes hangs wrong seemed turns turned',
  alternative: 'try tried trying attempt idea approach theory option workaround choice plan design tradeoff',
  commitment: 'i we our will would stay stays',
};
const SIGN_BITS = new Map(
  Object.values(SIGNS).flatMap((words, kind) =>
    wordsBySentence(words)
      .flat()
      .map((word) => [word, 1 << kind] as const),
  ),
);

const NARRATION =
  /^(?:let me|now|next|done|all|i(?:'ll| will) (?:read|check|look|run|start|plan|open)|(?:read|check|look|runn|search)ing|(?:i(?:'ve| have)? )?(?:added|updated|fixed|renamed|removed|created|moved|wrote|ran|found))\b/i;
const ASKS = /\?\W{0,2}$|\b(?:let me know|if you (?:want|like|prefer))\b/i;
/** Names from the code are nearly all rare, and say nothing of whether a statement matters. */
const CODE = /`[^`]*`|\b[a-z]+[A-Z_/.]\w[\w/.-]*/g;

interface Weighed {
  words: number[];
  weight: number;
}

interface Statement extends Weighed {
  text: string;
}

interface Reply extends Weighed {
  statements: () => Statement[];
}

export class Standouts {
  private readonly vocabulary = new Vocabulary();
  /** Oldest first. */
  private replies: Reply[] = [];

  addPrompt(text: string): void {
    for (const words of wordsBySentence(text)) this.vocabulary.add(words);
  }

  /** `afterSetback`: a command has just failed, or a change was undone. `split` is called once at most. */
  addReply(text: string, afterSetback: boolean, split: () => string[]): void {
    const bonus = afterSetback ? SETBACK_WEIGHT : 0;
    let best: Weighed | undefined;
    for (const words of wordsBySentence(text)) {
      this.vocabulary.add(words);
      if (this.vocabulary.rarity(words) < FEWEST_RARE_WORDS) continue;
      const sentence = weigh(words, bonus);
      if (!best || this.score(sentence) > this.score(best)) best = sentence;
    }
    if (!best) return;
    let known: Statement[] | undefined;
    const statements = (): Statement[] => (known ??= split().flatMap((part) => statementOf(part, bonus)));
    if (this.replies.push({ ...best, statements }) >= 2 * POOL) this.replies = this.top(this.replies, POOL);
  }

  /** Oldest first. */
  best(): string[] {
    const statements = this.top(this.replies, MOST_READ).flatMap((reply) => reply.statements());
    return [...new Set(this.top(statements, MOST_STANDOUTS).map(({ text }) => text))];
  }

  private score({ words, weight }: Weighed): number {
    const rarity = this.vocabulary.rarity(words);
    return rarity < FEWEST_RARE_WORDS || weight < 1 ? 0 : weight * Math.sqrt(Math.min(rarity, ENOUGH_RARE_WORDS));
  }

  /** In the order given. Of equals, the later. */
  private top<T extends Weighed>(all: T[], count: number): T[] {
    return all
      .map((one, index) => ({ one, index, score: this.score(one) }))
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score || b.index - a.index)
      .slice(0, count)
      .sort((a, b) => a.index - b.index)
      .map(({ one }) => one);
  }
}

function weigh(words: number[], bonus: number): Weighed {
  let kinds = 0;
  for (const word of words) kinds |= SIGN_BITS.get(word) ?? 0;
  let weight = 1 + bonus;
  for (; kinds > 0; kinds >>= 1) weight += kinds & 1;
  return { words, weight: weight * Math.min(USUAL_WORDS / words.length, 1) };
}

function statementOf(text: string, bonus: number): Statement[] {
  if (ASKS.test(text)) return [];
  const words = wordsBySentence(text.replace(CODE, ' ')).flat();
  return [{ text, ...weigh(words, bonus - (NARRATION.test(text) ? NARRATION_WEIGHT : 0)) }];
}

/**
 * Orders the passages of all messages by which to keep first when room is short. A passage comes later the more bytes
 * of its message are ahead of it, and earlier the more it stands out. The ranking decides only what is kept, and never
 * how it is labelled.
 */
import { wordsIn } from '../../model/prompts';
import { firstRequest } from '../../model/state';
import { byteLength } from '../../base/text';
import { passagesOf, type Passage } from './passages';
import { isUsers, type Message, type Turn } from '../../model/turns';

/** How much more than a reply in the middle of a session each of these weighs. */
const WEIGHTS = { typed: 2, firstTurn: 2, lastTurn: 3, rule: 5, restriction: 2, onlyHeard: 3 };
/** A pasted byte costs as much as this many typed ones. */
const PASTED_COST = 8;
/** The extra weight of the last turn halves with each this many turns before it. */
const RECENCY_HALF_LIFE = 5;
/** What a message costs before its first word: its number and speaker, and the reader's time to place it. */
const OPENING_BYTES = 40;
/** A passage gains no more worth from rare words beyond this number. */
const ENOUGH_RARE_WORDS = 3;
/** This is added to each passage's count of rare words, so that one with only common words still has some worth. */
const LEAST_SAID = 0.5;
/** A word counts as fully rare if at most this many turns use it. */
const RARE_TURNS = 2;
/** In every language the short words are the ones that carry little, so a shorter word counts for less. */
const FULL_WORD_BYTES = 6;
/** A reply this short only acknowledges. */
const ACKNOWLEDGEMENT_CHARS = 300;

const anyOf = (words: string, unspaced: string): RegExp =>
  new RegExp(`(?<!\\p{L})(?:${words})(?!\\p{L})|${unspaced}`, 'iu');
/** These words say how to work from now on, in the commonest languages. */
const RULE = anyOf(
  'never|always|from now on|going forward|nie(?:mals)?|immer|jamais|toujours|nunca|siempre|sempre|никогда|всегда',
  '永遠|永远|一律|禁止|必ず|절대|항상',
);
const RESTRICTION = anyOf("must|don['’]?t|do not|no|keep|avoid|instead|only|keine?n?|nicht", '不要|必須|必须|ないで');
const ASKS = /[?？]/;
/** Names from the code are nearly all rare, and say nothing of whether a passage matters. */
const CODE = /`[^`]*`|(?<![\w-])[\w-]{0,40}(?:[a-z][A-Z]|\w[_/.]\w|\d)[\w/.-]*/g;

export interface Claim {
  message: Message;
  /** The message's passages, of which it claims room for the one at `index`. */
  passages: readonly Passage[];
  index: number;
  /** Its place in the queue. */
  due: number;
}

interface Worded extends Passage {
  words: string[];
}

/** Counts the rare words among some. */
type Rarity = (words: readonly string[]) => number;

export function queueOf(turns: readonly Turn[]): Claim[] {
  const worded = turns.map(({ messages }) => messages.map(wordedPassages));
  const rarity = rarityAmong(worded.map((messages) => messages.flat()));
  const claims = turns.flatMap((turn, position) => {
    const weight = turnWeight(position, turns.length);
    const userWeight = WEIGHTS.typed * (wasOnlyHeard(turn) ? WEIGHTS.onlyHeard : 1);
    const each = turn.messages.map((message, index) =>
      claimsOf(message, worded[position]?.[index] ?? [], weight * (isUsers(message) ? userWeight : 1), rarity),
    );
    // A reply never gets room before the request that it answers.
    const request = each[0]?.filter(({ message }) => isUsers(message)) ?? [];
    const requestDue = request.reduce((soonest, { due }) => Math.min(soonest, due), request[0]?.due ?? 0);
    return each
      .flat()
      .map((claim) => (isUsers(claim.message) ? claim : { ...claim, due: Math.max(claim.due, requestDue) }));
  });
  // The best passage of the first request goes to the front, so that the story always says how the work began.
  const first = firstRequest({ turns: [...turns] });
  const [opening] = claims.filter(({ message }) => message === first).sort((a, b) => a.due - b.due);
  if (opening) opening.due = 0;
  return claims.sort((a, b) => a.due - b.due);
}

const wordedPassages = (message: Message): Worded[] =>
  passagesOf(message).map((passage) => ({ ...passage, words: wordsIn(passage.text.replace(CODE, ' ')) }));

/** Rates each word by how few turns use it, since routine messages repeat the same words. */
function rarityAmong(turns: readonly Worded[][]): Rarity {
  const uses = new Map<string, number>();
  for (const passages of turns) {
    for (const word of new Set(passages.flatMap(({ words }) => words))) uses.set(word, (uses.get(word) ?? 0) + 1);
  }
  const rarities = new Map<string, number>();
  for (const [word, count] of uses) {
    const fullness = Math.min(byteLength(word) / FULL_WORD_BYTES, 1);
    rarities.set(word, Math.min(RARE_TURNS / count, 1) * fullness ** 2);
  }
  return (words) => [...new Set(words)].reduce((sum, word) => sum + (rarities.get(word) ?? 0), 0);
}

function turnWeight(position: number, count: number): number {
  const recent = (WEIGHTS.lastTurn - 1) * 0.5 ** ((count - 1 - position) / RECENCY_HALF_LIFE);
  return (position === 0 ? WEIGHTS.firstTurn : 1) + recent;
}

/** Whether the prompt asked no question and the agent only acknowledged it. Such a prompt is meant for later turns. */
function wasOnlyHeard({ messages, worked, stop }: Turn): boolean {
  const [prompt, reply] = messages;
  if (worked || stop || !prompt || !reply || isUsers(reply)) return false;
  return reply.text.length <= ACKNOWLEDGEMENT_CHARS && !ASKS.test(prompt.text);
}

function claimsOf(message: Message, passages: readonly Worded[], weight: number, rarity: Rarity): Claim[] {
  const ranked = passages
    .map(({ text, pasted, words }, index) => {
      const says = Math.min(rarity(words) + LEAST_SAID, ENOUGH_RARE_WORDS) / ENOUGH_RARE_WORDS;
      const worth = isUsers(message) && !pasted ? says * lastingness(text) : says;
      // A message usually starts with its point and ends with what is open, so passages near either end rank higher.
      const nearAnEnd = 1 / (1 + index) + 0.5 / (passages.length - index);
      return { text, pasted, index, worth, order: worth * nearAnEnd };
    })
    .sort((a, b) => Number(a.pasted) - Number(b.pasted) || b.order - a.order);
  let spent = OPENING_BYTES + byteLength(message.question ?? '');
  return ranked.map(({ text, pasted, index, worth }) => {
    spent += byteLength(text) * (pasted ? PASTED_COST : 1);
    return { message, passages, index, due: spent / (weight * worth) };
  });
}

function lastingness(text: string): number {
  if (ASKS.test(text)) return 1;
  if (RULE.test(text)) return WEIGHTS.rule;
  return RESTRICTION.test(text) ? WEIGHTS.restriction : 1;
}

/** Words as numbers. Every message passes through here, so it makes no strings and runs no patterns. */

/** Words that share a slot are counted together, which only makes a rare word look a little less rare. */
const SLOTS = 65_521;
const MOST_COUNTED = 255;
/** Only so many letters count, which makes one word of "migrate" and "migration". */
const STEM_LETTERS = 6;
/** A word used up to this often is as rare as a word can be. */
const RARE_USES = 2;
const [LINE_FEED, SPACE, FULL_STOP] = [0x0a, 0x20, 0x2e];

/** The words of each line or sentence, roughly. An apostrophe parts words: "can't" ends in "t". */
export function wordsBySentence(text: string): number[][] {
  let words: number[] = [];
  const sentences = [words];
  let slot = 0;
  let letters = 0;
  for (let at = 0; at <= text.length; at++) {
    const code = at < text.length ? text.charCodeAt(at) : SPACE;
    const small = code | 0x20;
    if ((small >= 0x61 && small <= 0x7a) || (code >= 0xc0 && code < 0x2000)) {
      if (letters++ < STEM_LETTERS) slot = (slot * 131 + small) % SLOTS;
      continue;
    }
    if (letters > 0) words.push(slot);
    slot = letters = 0;
    const ends = code === LINE_FEED || (code === SPACE && text.charCodeAt(at - 1) === FULL_STOP);
    if (ends && words.length > 0) sentences.push((words = []));
  }
  return sentences;
}

/** How often a session has used each word, in fixed memory. Routine is made of the same words over and over. */
export class Vocabulary {
  private readonly uses = new Uint8Array(SLOTS);

  add(words: readonly number[]): void {
    for (const word of words) this.uses[word] = Math.min((this.uses[word] ?? 0) + 1, MOST_COUNTED);
  }

  /** About how many of the words are rare. */
  rarity(words: readonly number[]): number {
    let sum = 0;
    for (const word of words) {
      const share = RARE_USES / Math.max(this.uses[word] ?? 0, RARE_USES);
      sum += share * share;
    }
    return sum;
  }
}

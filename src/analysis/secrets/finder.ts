/** The ways to build a finder, which says where in a text the secrets of one kind are. */
import type { Span } from './values';

/** Its spans come in order and do not overlap. */
export type Finder = (text: string) => Iterable<Span>;

type Hint = Pick<RegExp, 'test'>;

/**
 * Masking has to take linear time, so a pattern may only fail within a bounded distance, and an open-ended run comes
 * last. `x{20}x*` stands for `x{20,}`, which overflows V8's backtracking stack on a run of megabytes.
 */
export interface Shape {
  /** The secret is the group `secret`, which ends the match, or else the whole match. */
  pattern: RegExp;
  /** For a slow pattern: a fast one that every text with a match also has. */
  hint?: Hint;
  accept?: (secret: string, match: RegExpExecArray) => boolean;
}

export const finderOf =
  ({ pattern, hint, accept }: Shape): Finder =>
  (text) => {
    if (hint && !hint.test(text)) return [];
    const spans: Span[] = [];
    pattern.lastIndex = 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const secret = match.groups?.secret ?? match[0];
      if (!accept || accept(secret, match)) spans.push([pattern.lastIndex - secret.length, pattern.lastIndex]);
    }
    return spans;
  };

const IN_WORD = Array.from({ length: 128 }, (_, code) => /[\w+/=.:-]/.test(String.fromCharCode(code)));

/** A hint that the text has a word this long. It reads backwards from where one would end, so it skips most of prose. */
export const wordOf = (length: number): Hint => ({
  test(text: string): boolean {
    for (let start = 0; start + length <= text.length;) {
      let at = start + length - 1;
      while (at >= start && IN_WORD[text.charCodeAt(at)] === true) at--;
      if (at < start) return true;
      start = at + 1;
    }
    return false;
  },
});

/** One finder for several. Spans that overlap become one. */
export const allOf =
  (finders: readonly Finder[]): Finder =>
  (text) => {
    const found: Span[] = [];
    for (const find of finders) for (const span of find(text)) found.push(span);
    const merged: Span[] = [];
    for (const span of found.sort(([a], [b]) => a - b)) {
      const last = merged.at(-1);
      if (last && span[0] < last[1]) last[1] = Math.max(last[1], span[1]);
      else merged.push(span);
    }
    return merged;
  };

/** A shell's `\`, PowerShell's backtick or cmd's `^` at the end of a line, which JSON or a paste may have flattened. */
const CONTINUATION = /(?:(?: ?\\| [`^])[ \t]{0,9}\r?\n| \\\\(?:\\r)?\\n| \\ )[ \t]{0,80}/g;
/** Most text has no continuation, and this pattern finds that out several times faster. */
const MAY_CONTINUE = /\\\s|\\\\| [`^]\s/;

/** The finder reads a continued line as one line, with one space at each joint. */
export const overJoinedLines =
  (find: Finder): Finder =>
  (text) =>
    MAY_CONTINUE.test(text) ? findJoined(find, text) : find(text);

function* findJoined(find: Finder, text: string): Generator<Span> {
  const joints: { at: number; removed: number }[] = [];
  let removed = 0;
  const joined = text.replace(CONTINUATION, (joint: string, index: number) => {
    const at = index - removed;
    removed += joint.length - 1;
    joints.push({ at, removed });
    return ' ';
  });
  let passed = 0;
  const asWritten = (index: number): number => {
    while ((joints[passed]?.at ?? Infinity) < index) passed++;
    return index + (joints[passed - 1]?.removed ?? 0);
  };
  for (const [start, end] of find(joined)) yield [asWritten(start), asWritten(end)];
}

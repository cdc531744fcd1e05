import { mask } from './secrets/mask';
import { oneLine } from '../base/text';

/** Quotes make a phrase only around whole words. Those in `"name":"x"` are part of the word. */
const TERMS = /(?<=^|\s)(?:"(\s*[^"\s][^"]*)"|“(\s*[^”\s][^”]*)”)(?=\s|$)|\S+/g;
const BEFORE_CHARS = 40;
const SNIPPET_CHARS = 160;
/** Limiting the Markdown marks between two characters keeps matching linear, even in text that is all marks. */
const MOST_MARKS = 4;
/** A longer term is matched only as typed, since its pattern would be too large to compile. */
const MOST_SHOWN_CHARS = 600;
/** The end of a Markdown link, of which the timeline shows only the text. */
const LINK_END = String.raw`\]\([^\s)]{0,500}\)`;
/** What may stand between two words of a sentence on screen: Markdown's marks, a quotation's, and colour codes. */
const BETWEEN_WORDS = String.raw`(?:[\x60*_~]|\x1b\[[\d;]*m|${LINK_END}){0,8}\s(?:[\s\x60*_~[]|(?<=\n[> ]{0,8})>|\x1b\[[\d;]*m)*?`;

const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/**
 * Builds a pattern for the Markdown marks that the timeline may hide between two characters. A single star or an
 * underscore between two letters is left out, since the timeline shows it as part of the code.
 */
function marksBetween(before: string, after: string): string {
  const inWord = /^[\p{L}\p{N}]+$/u.test(before + after);
  const isClosing = /[.,:;!?)]/.test(after);
  const marks = inWord ? ['`', '**'] : ['`', '*', ...(isClosing ? ['_', '~'] : [])];
  // A mark that the query itself has there is matched as typed.
  const hidden = marks.filter((mark) => mark !== before && mark !== after).map(escaped);
  if (isClosing) hidden.push(LINK_END);
  return hidden.length === 0 ? '' : `(?:${hidden.join('|')}){0,${MOST_MARKS}}`;
}

function wordPattern(word: string): string {
  const characters = Array.from(word);
  const lead = (index: number): string =>
    index === 0 ? '' : marksBetween(characters[index - 1] ?? '', characters[index] ?? '');
  return characters.map((character, index) => lead(index) + escaped(character)).join('');
}

const termPattern = (term: string): string =>
  term.length > MOST_SHOWN_CHARS ? escaped(term) : term.split(/\s+/).map(wordPattern).join(BETWEEN_WORDS);

/** Words in any order and quoted phrases, in any case, as written or as the timeline shows them. */
export class SearchQuery {
  /** The words and phrases, which must all occur. */
  readonly terms: string[];
  private readonly patterns: RegExp[];
  private readonly whole: RegExp;

  constructor(text: string) {
    this.terms = [
      ...new Set(Array.from(text.matchAll(TERMS), ([word, straight, curly]) => (straight ?? curly)?.trim() ?? word)),
    ];
    this.patterns = this.terms.map((term) => new RegExp(termPattern(term), 'i'));
    this.whole = new RegExp(escaped(text.trim()), 'i');
  }

  /** A masked line from around the match, if the texts hold every term between them. */
  snippetIn(texts: readonly string[]): string | undefined {
    const match = this.bestMatchIn(texts);
    return match && snippetAt(match.text, match.index);
  }

  /** The match that stands for the hit, with the masked text that holds it. */
  bestMatchIn(texts: readonly string[]): { pattern: RegExp; text: string; index: number } | undefined {
    if (!this.isIn(texts)) return undefined;
    // The masked texts must match too, or a search could spell a secret out letter by letter.
    const masked = texts.filter((text) => this.patterns.some((pattern) => pattern.test(text))).map(mask);
    if (!this.isIn(masked)) return undefined;
    for (const pattern of this.bestFirst()) {
      const text = masked.find((candidate) => pattern.test(candidate));
      if (text !== undefined) return { pattern, text, index: text.search(pattern) };
    }
    return undefined;
  }

  /** The patterns of the whole query and then of its terms, longest first. */
  bestFirst(): RegExp[] {
    return [this.whole, ...this.patterns.toSorted((a, b) => b.source.length - a.source.length)];
  }

  /** A global pattern that finds each term, to mark them. */
  anyTerm(): RegExp {
    return new RegExp([this.whole, ...this.patterns].map(({ source }) => source).join('|'), 'gi');
  }

  private isIn(texts: readonly string[]): boolean {
    return this.patterns.every((pattern) => texts.some((text) => pattern.test(text)));
  }
}

function snippetAt(text: string, index: number): string {
  const start = Math.max(index - BEFORE_CHARS, 0);
  // A slice would keep the whole text alive for as long as the hit, and a clone does not.
  return structuredClone(`${start > 0 ? '…' : ''}${oneLine(text.slice(start, start + SNIPPET_CHARS))}`);
}

/** How a word of an entry can be spelled in the raw bytes of a JSON transcript. */
import type { OpenFile } from '../../disk/read';

/** Punctuation and spaces are left out, since JSON and the parsers change them. */
const TOKENS = /(?:[A-Za-z0-9]|[^\0-\x7f\s\ufffd\p{Cs}]){1,24}/gu;
/** Markdown's marks can stand inside a word, and a script's string can escape any letter. */
const MARKS = '[`*\\\\]';
const ALL_MARKS = new RegExp(`${MARKS}+`, 'g');
/** The JSON between two text parts of a message. A parser may join the parts, so a word can span it. */
const SEAM = /"\},\{"text":"/;
const ESCAPES = new RegExp(String.raw`\\u([\da-f]{4})|((?:%[89a-f][\da-f])+)|${SEAM.source}`, 'gi');
const ESCAPED_ASCII = /\\u00[2-7]/;
const ESCAPED_ANY = /\\u(?!00[01])|%[c-f][\da-f]%/i;
const NOT_ASCII = /[^\0-\x7f]/;
const BY_FREQUENCY = 'ETAOINSRLCDUPMHFGBYWVKXJQZ';
const LEAST_QUICK_CHARS = 3;

/** A piece of this size becomes a string that the garbage collector frees cheaply. */
const PIECE_BYTES = 96 * 1024;
/** Pieces overlap by more than the longest token takes, even with every letter escaped and marks between them. */
export const OVERLAP_BYTES = 2048;
/** All reads share this buffer, so a piece is valid only until the next `await`. */
const pieceBuffer = Buffer.allocUnsafe(PIECE_BYTES);

/** Splits a search term into tokens. If an entry holds the term, its raw file holds each of the tokens. */
export const tokensOf = (term: string): string[] => term.match(TOKENS) ?? [];

/** Upper case, because lower case depends on the neighbours of a Greek sigma. */
export const folded = (text: string): string => text.toUpperCase();

/** The bytes as folded text without marks: as they stand, and also with their escapes undone if they have any. */
export function readingsOf(bytes: Buffer): string[] {
  const text = bytes.toString();
  const unescaped = text.replace(ESCAPES, (_, code?: string, percents: string = '') =>
    code ? String.fromCharCode(parseInt(code, 16)) : Buffer.from(percents.replaceAll('%', ''), 'hex').toString(),
  );
  return [...new Set([text, unescaped])].map((reading) => folded(reading.replace(ALL_MARKS, '')));
}

/** The file from `start` on, in pieces that overlap so that each token is whole in one of them. */
export function* piecesOf(file: OpenFile, start = 0): Generator<Buffer> {
  for (let position = start; ; position += PIECE_BYTES - OVERLAP_BYTES) {
    const length = Math.max(Math.min(PIECE_BYTES, file.stats.size - position), 0);
    yield file.read(position, length, pieceBuffer);
    if (position + length >= file.stats.size) return;
  }
}

/** A token to look for in raw bytes. */
export interface Needle {
  folded: string;
  /** The token in Latin-1 text, spelled with no escapes. */
  plain: RegExp;
  /** The end of `plain`, from its rarest letter on. It is tried first, because it scans a text in half the time. */
  quick: RegExp;
  isAscii: boolean;
}

export function needleFor(token: string): Needle {
  const characters = Array.from(token);
  const rarities = characters.slice(0, -LEAST_QUICK_CHARS).map((character) => BY_FREQUENCY.indexOf(folded(character)));
  const rarest = Math.max(rarities.indexOf(Math.max(...rarities)), 0);
  const patterns = characters.map(bytePattern);
  const from = (start: number): RegExp => new RegExp(patterns.slice(start).join(`${MARKS}*`), 'i');
  return { folded: folded(token), plain: from(0), quick: from(rarest), isAscii: !NOT_ASCII.test(token) };
}

/** It may see a needle that is not there, and never misses one. `hasSeams` is for a source that joins parts. */
export function holdsAny(bytes: Buffer, needles: readonly Needle[], hasSeams: boolean): boolean {
  // Latin-1 is a plain copy, while decoding UTF-8 would take longer than the search.
  const text = bytes.toString('latin1');
  if (needles.some(({ quick, plain }) => quick.test(text) && plain.test(text))) return true;
  const mayBeSplit = hasSeams && SEAM.test(text);
  const escapes = needles.every(({ isAscii }) => isAscii) ? ESCAPED_ASCII : ESCAPED_ANY;
  if (!mayBeSplit && !escapes.test(text)) return false;
  return readingsOf(bytes).some((reading) => needles.some((needle) => reading.includes(needle.folded)));
}

/** Matches the UTF-8 bytes of the character in each of its cases. */
function bytePattern(character: string): string {
  if (!NOT_ASCII.test(character)) return character;
  const spellings = casesOf(character).map((each) => Buffer.from(each).toString('hex').replace(/../g, '\\x$&'));
  return `(?:${spellings.join('|')})`;
}

let allCodeUnits: string | undefined;

/** Some letters have more than two cases, so the engine that matches the query is asked for them. */
function casesOf(character: string): string[] {
  if (character.length > 1) return [character];
  allCodeUnits ??= Buffer.from(Uint16Array.from({ length: 0x10000 }, (_, code) => code).buffer).toString('utf16le');
  return allCodeUnits.match(new RegExp(character, 'gi')) ?? [character];
}

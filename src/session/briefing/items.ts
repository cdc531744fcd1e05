/** Session text as lines of a briefing. It is masked here once more, and can never begin a line of its own. */
import { quote } from '../mask';
import { oneLine, printable } from '../text';
import type { Item } from './pack';

const LINE_CHARS = 2000;
const BLOCK_CHARS = 64_000;

/** Markdown reads a heading, a fence or HTML even inside a list or a quotation. */
const STRUCTURE = /^((?:[\s>]|[-+*]\s|\d{1,9}[.)]\s){0,40})(#{1,6}(?:\s|$)|```|~~~|<|[-=]+$)/;

const disarm = (line: string): string => line.replace(STRUCTURE, '$1\\$2');

export const inline = (text: string, maxChars = LINE_CHARS): string => oneLine(quote(text, maxChars));

export const bullet = (text: string): Item => ({ text: `- ${disarm(inline(text))}` });

export function quotation(text: string): Item {
  const lines = printable(quote(text, BLOCK_CHARS))
    .split(/[\n\u2028\u2029]/)
    .map((line) => line.trimEnd())
    .filter(Boolean);
  return { text: lines.map((line) => `> ${disarm(line)}`).join('\n') };
}

/** For a list that is oldest first: it keeps that order on the page, and loses its oldest items first. */
export const newestFirst = (items: Item[]): Item[] => items.map((item, position) => ({ ...item, position })).reverse();

/** Takes a message apart into the pieces that a shortened story keeps or leaves out whole. */
import { isUsers, type Message } from '../../model/turns';

export interface Passage {
  /** The exact text, with the spacing before it. */
  text: string;
  /** Code, a log, a table or a pasted document, as opposed to sentences that somebody typed. */
  pasted: boolean;
}

const FENCE = /^\s*(?:```|~~~)/;
const HEADING = /^#{1,6} /;
/** A prompt of so few lines and characters is taken as typed, whatever it looks like. */
const TYPED = { lines: 2, chars: 400 };
/** In sentences, at least this share of the characters are letters, spaces and plain punctuation. */
const PROSE_SHARE = 0.8;
const NOT_PROSE = /[^\p{L}\p{M} ,.'’?!，。？！、]/gu;
/** Inline code, URLs and mentions occur in typed sentences, so they do not make a line count as pasted. */
const NAMED_THING = /`[^`]*`|(?<= )(?:https?:\/\/|@)\S+/g;
const INDENTED = /^(?: {4}|\t)/;
const LINES_OF_ONE_SHAPE = 4;

/** A number before a full stop starts an item of a list, and ends no sentence. */
const SENTENCE_END = /(?<=[^\d\s][.!?])(?=\s)|(?<=[。！？])/u;
/** A long sentence is cut after a clause if it has one, else after a word. */
const PIECE = /[^]{1,100}$|[^]{40,160}?(?:[,;:—](?=\s)|[，；])|[^]{1,160}$|[^]{60,160}(?=\s)|[^]{1,160}/gu;

export function passagesOf(message: Message): Passage[] {
  const lines = message.text.split(/(?=\n)/);
  const pasted = isUsers(message) ? pastedInPrompt(lines) : fenced(lines);
  return lines.flatMap((line, index) =>
    line
      .split(SENTENCE_END)
      .flatMap((sentence) => sentence.match(PIECE) ?? [])
      .filter((text) => text.trim() !== '')
      .map((text) => ({ text, pasted: pasted[index] ?? false })),
  );
}

function fenced(lines: readonly string[]): boolean[] {
  let inside = false;
  return lines.map((line) => {
    if (!FENCE.test(line)) return inside;
    inside = !inside;
    return true;
  });
}

function pastedInPrompt(withBreaks: readonly string[]): boolean[] {
  const inFence = fenced(withBreaks);
  if (withBreaks.length <= TYPED.lines && withBreaks.join('').length <= TYPED.chars) return inFence;
  const lines = withBreaks.map((line) => line.replace(/^\n/, ''));
  // Nobody types headings into a prompt, so a document starts there. A request may follow in the last line.
  const documentStart = lines.findIndex((line) => HEADING.test(line));
  const isInDocument = (index: number): boolean =>
    documentStart !== -1 && index > documentStart && index < lines.length - 1;
  const shapes = new Map<string, number>();
  for (const line of lines) shapes.set(shapeOf(line), (shapes.get(shapeOf(line)) ?? 0) + 1);
  const isRepeated = (line: string): boolean => (shapes.get(shapeOf(line)) ?? 0) >= LINES_OF_ONE_SHAPE;
  const looksPasted = lines.map(
    (line, index) =>
      line.trim() !== '' && (inFence[index] === true || isInDocument(index) || isRepeated(line) || !isProse(line)),
  );
  // A log has some lines of plain words too, so a line next to a pasted one counts as pasted, unless it has a blank
  // line beside it, as text typed between two pastes does.
  const touchesPaste = (index: number): boolean => looksPasted[index - 1] === true || looksPasted[index + 1] === true;
  const isEnclosed = (index: number): boolean => Boolean(lines[index - 1]?.trim() && lines[index + 1]?.trim());
  return looksPasted.map((pasted, index) => pasted || (isEnclosed(index) && touchesPaste(index)));
}

/** The lines of a log start alike, but for their numbers. */
const shapeOf = (line: string): string => line.slice(0, 40).replace(/\d+/g, '0').slice(0, 20);

function isProse(line: string): boolean {
  const text = line.replace(NAMED_THING, 'it');
  return !INDENTED.test(line) && text.replace(NOT_PROSE, '').length >= PROSE_SHARE * text.length;
}

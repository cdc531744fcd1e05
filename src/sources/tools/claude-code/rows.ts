import { asArray, asObject, asObjects, asString, isObject, type Json } from '../../../base/json';

/** Context that Claude Code or an editor adds around a real prompt. */
const INJECTED =
  /^<(system-reminder|ide_opened_file|ide_selection|ide_diagnostics|[a-z-]+-hook)>[^]*?(?:<\/\1>|$(?![^]))/gm;
const SUMMARY_OPENING = 'This session is being continued from a previous conversation';
const SUMMARY_HEADING = /^Summary:\n/m;
const SUMMARY_ADVICE =
  /^(?:If you need specific details from before compaction|Please continue the conversation from|Continue the conversation from where)/m;

const BOOKKEEPING = /^\{"type":"(?:api-request|file-history-|last-prompt"|tools-used")/;
const CLOSING_BRACE = 0x7d;

/**
 * False for the bulkiest bookkeeping rows, a third of a transcript, which are not worth parsing. One that is cut off
 * or runs into a conversation row is parsed all the same, so that the damage is reported.
 */
export const mayMatter = (line: Buffer): boolean =>
  !BOOKKEEPING.test(line.toString('latin1', 0, 24)) || line.at(-1) !== CLOSING_BRACE || line.includes('Sidechain');

/** Older versions start sub-agents with this prompt, only to fill a cache. */
export const WARM_UP_PROMPT = 'Warmup';

export const contentOf = (row: Json): unknown => asObject(row.message).content;

/** The rows of one reply share it. */
export const messageId = (row: Json): string | undefined => asString(asObject(row.message).id);

export const blocksOf = (row: Json, type: string): Json[] =>
  asObjects(contentOf(row)).filter((block) => block.type === type);

/** Content is either a string or a list of blocks. */
export function textsIn(content: unknown): string[] {
  if (typeof content === 'string') return [content];
  const texts: string[] = [];
  for (const block of asArray(content)) {
    if (isObject(block) && block.type === 'text' && typeof block.text === 'string') texts.push(block.text);
  }
  return texts;
}

export const textIn = (content: unknown): string => textsIn(content).join('\n');

export const withoutInjected = (text: string): string => text.replace(INJECTED, '').trim();

/** What stands between `<tag>` and `</tag>`. */
export function tagged(text: string, tag: string): string | undefined {
  const start = text.indexOf(`<${tag}>`);
  const end = text.lastIndexOf(`</${tag}>`);
  return start === -1 || end < start ? undefined : text.slice(start + tag.length + 2, end);
}

/** A reply that Claude Code made up itself, such as an error. No model wrote it. */
export const isSynthetic = (row: Json): boolean =>
  row.isApiErrorMessage === true || asObject(row.message).model === '<synthetic>';

/** Older versions often leave out the stop reason, even on the reply that ends a turn. */
export const mayBeLastWords = (row: Json): boolean =>
  row.type === 'assistant' &&
  !asObject(row.message).stop_reason &&
  blocksOf(row, 'text').length > 0 &&
  blocksOf(row, 'tool_use').length === 0;

export const isSummary = (row: Json): boolean =>
  row.isCompactSummary === true || (!row.promptSource && textIn(contentOf(row)).startsWith(SUMMARY_OPENING));

/** A compaction's summary, without the words that Claude Code wraps it in. */
export function summaryOf(row: Json): string {
  const text = withoutInjected(textIn(contentOf(row)));
  const heading = SUMMARY_HEADING.exec(text);
  const body = heading ? text.slice(heading.index + heading[0].length) : text;
  return body.slice(0, SUMMARY_ADVICE.exec(body)?.index).trim();
}

/** Session text inside a Markdown document, where it cannot become a heading, HTML, a link or an image. */
import { oneLine, printable } from './text';

const inert = (text: string): string => text.replace(/\\(?=[<[\]\\])|<|(?<=\])[(:]/g, '\\$&');

export const inline = (text: string): string => inert(oneLine(text));

export const code = (text: string): string => (text.includes('`') ? inline(text) : `\`${oneLine(text)}\``);

export const blockQuote = (text: string): string =>
  inert(printable(text))
    .trim()
    .split(/[\n\u2028\u2029]/)
    .map((line) => `> ${line}`.trimEnd())
    .join('\n');

/** The fence is longer than any run of backticks inside. */
export function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${printable(text).trimEnd()}\n${fence}`;
}

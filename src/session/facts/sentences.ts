/** Splits a message into the sentences that its author wrote, leaving out what was pasted. */

export interface Sentence {
  text: string;
  /** The heading of the list that it is an item of. */
  heading: string | undefined;
  /** It starts a paragraph or a list item. */
  opens: boolean;
}

/** Of a longer message only the ends are read: the middle is a paste. */
const END_CHARS = 30_000;
const LONGEST_LINE = 4000;
/** A line this long that stops in mid-sentence was wrapped. */
const WRAPPED_CHARS = 60;

const FENCE = /^(?:```|~~~)(?!.*```)/;
const LIST_ITEM = /^(?:[-*+•]|\d{1,2}[.)])\s+(?:\[[ x]\] )?/;
const HEADING = /^#{1,6} |:(?:\*\*)?$|^\*\*[^*]+\*\*$/;
const PASTED = new RegExp(
  [
    /^(?:>|\$ |\/\/|\/\*|\*\/|[|+{}<]|@@|at \S+ \(|File "|\[?\d{4}-\d\d-\d\d[T ]\d|\[?\d\d:\d\d:\d\d|\d+ *[|→\t])/,
    /^\[?(?:ERROR|WARN(?:ING)?|INFO|DEBUG|TRACE|FATAL|FAIL(?:ED)?|PASS)\b|^npm (?:ERR|WARN|warn|error)|^[✔✓✖✗✕×●]/,
    /^(?:[\w.]{0,60}(?:Error|Exception|Warning)|error|warning|hint|fatal|remote)(?: ?\[?\w{1,20}\]?)?: /,
    /^\S{1,200}(?::\d+|\(\d+,\d+\))[: ]|^\d+:\d+ /,
    /[{}]$|[)\]'"];$|^(?:const|let|var|import|def|class|return|throw|raise|assert) .*[;:=(]/,
  ]
    .map(({ source }) => source)
    .join('|'),
);
const SENTENCE_END = /(?<=[.!?]["')*]{0,2})(?<!\b(?:e\.g|i\.e|vs|etc|cf)\.) +|(?<=[。！？])/;

export function sentencesOf(message: string): Sentence[] {
  const sentences: Sentence[] = [];
  let heading: string | undefined;
  for (const line of proseLines(message)) {
    const item = LIST_ITEM.exec(line);
    const text = line.slice(item?.[0].length).replaceAll('**', '');
    const isHeading = HEADING.test(line.slice(item?.[0].length));
    // Under a Markdown heading, paragraphs belong to it too.
    if (!item && !heading?.startsWith('#')) heading = undefined;
    if (!isHeading || (!text.startsWith('#') && text.split(' ', 7).length > 6)) {
      text.split(SENTENCE_END).forEach((part, index) => {
        sentences.push({ text: part, heading: isHeading ? undefined : heading, opens: index === 0 });
      });
    }
    if (isHeading) heading = text.split(SENTENCE_END).at(-1);
  }
  return sentences;
}

function proseLines(message: string): string[] {
  const lines: string[] = [];
  let fenced = false;
  let wrapped = false;
  for (const raw of message.split('\n')) {
    const line = raw.trim();
    const continues = wrapped && /^[a-z]/.test(line);
    wrapped = false;
    if (FENCE.test(line)) fenced = !fenced;
    else if (!fenced && line !== '' && !PASTED.test(line.slice(0, LONGEST_LINE))) {
      if (/^(?: {4}|\t)/.test(raw) && !continues && !LIST_ITEM.test(line) && /[=(;]/.test(line)) continue;
      lines.push(continues ? `${lines.pop() ?? ''} ${line}` : line);
      wrapped = line.length >= WRAPPED_CHARS && /[\w,]/.test(line.slice(-1));
    }
  }
  return withoutMiddle(lines);
}

function withoutMiddle(lines: string[]): string[] {
  const total = lines.reduce((sum, line) => sum + line.length, 0);
  if (total <= 2 * END_CHARS) return lines;
  let offset = 0;
  return lines.flatMap((line) => {
    const start = offset;
    offset += line.length;
    if (start > END_CHARS && offset < total - END_CHARS) return [];
    // Cut at spaces, so that no secret is cut in two.
    return line.length <= 2 * END_CHARS
      ? [line]
      : [line.slice(0, line.lastIndexOf(' ', END_CHARS) + 1), line.slice(line.indexOf(' ', line.length - END_CHARS))];
  });
}

const MOST_MARKS = 2000;
/** A match nearer than this to an edge of its box is scrolled to the middle. */
const MARGIN_PX = 48;

/** Marks a global pattern's matches in the rows without touching their markup. */
export function highlightMatches(list: HTMLElement | null, pattern: RegExp | undefined): void {
  const rows = [...(list?.querySelectorAll('.row') ?? [])];
  const ranges = pattern ? rows.flatMap((row) => matchesIn(row, pattern)) : [];
  CSS.highlights.set('match', new Highlight(...ranges));
}

/** Scrolls the list, and the boxes within the row, to a match of the first pattern that has one. */
export function scrollToMatch(row: HTMLElement, patterns: readonly RegExp[]): void {
  const ranges = patterns.map((pattern) => matchesIn(row, new RegExp(pattern, 'gi'))).find(({ length }) => length > 0);
  // A row's first line may be cut off before its match.
  const range = ranges?.find((one) => !one.startContainer.parentElement?.closest('.summary')) ?? ranges?.[0];
  if (!range) return;
  for (let box = range.startContainer.parentElement; box; box = box.parentElement) {
    const { overflowX, overflowY } = getComputedStyle(box);
    const frame = box.getBoundingClientRect();
    const match = range.getBoundingClientRect();
    const isNearEdge = match.top < frame.top + MARGIN_PX || match.bottom > frame.bottom - MARGIN_PX;
    if (overflowY === 'auto' && isNearEdge) box.scrollTop += match.top - frame.top - frame.height / 2;
    if (overflowX === 'auto' && match.right > frame.right) box.scrollLeft += match.left - frame.left - MARGIN_PX;
  }
}

/** The row's text is matched as a whole, since a phrase may run through bold text or code. */
function matchesIn(row: Element, pattern: RegExp): Range[] {
  const pieces: { node: Node; start: number }[] = [];
  let text = '';
  const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (node.parentElement?.closest('time, .label, .day, .link, .keep, .caption')) continue;
    pieces.push({ node, start: text.length });
    text += node.textContent ?? '';
  }
  const ranges: Range[] = [];
  for (const { index, 0: found } of text.matchAll(pattern)) {
    const end = index + found.length;
    const first = pieces.findLast(({ start }) => start <= index);
    const last = pieces.findLast(({ start }) => start < end);
    if (!first || !last) continue;
    const range = new Range();
    range.setStart(first.node, index - first.start);
    range.setEnd(last.node, end - last.start);
    if (ranges.push(range) === MOST_MARKS) break;
  }
  return ranges;
}

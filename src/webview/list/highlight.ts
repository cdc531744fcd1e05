const MOST_MARKS = 2000;

/** Marks a global pattern's matches in the rows without touching their markup. */
export function highlightMatches(root: HTMLElement | null, pattern: RegExp | undefined): void {
  const ranges: Range[] = [];
  if (root && pattern) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let node = walker.nextNode(); node && ranges.length < MOST_MARKS; node = walker.nextNode()) {
      if (node.parentElement?.closest('time, .label, .day, .empty')) continue;
      for (const match of (node.textContent ?? '').matchAll(pattern)) {
        const range = new Range();
        range.setStart(node, match.index);
        range.setEnd(node, match.index + match[0].length);
        if (ranges.push(range) === MOST_MARKS) break;
      }
    }
  }
  CSS.highlights.set('match', new Highlight(...ranges));
}

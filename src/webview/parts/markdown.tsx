import markdownIt from 'markdown-it';
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';

// Session text is untrusted: its HTML, links and images stay the text that they were.
const renderer = markdownIt({ html: false, breaks: true }).disable(['link', 'image', 'autolink', 'reference']);

const TASK = /^\[([ xX~])\] /;

renderer.core.ruler.push('page', ({ tokens }) => {
  tokens.forEach((token, index) => {
    // The content policy refuses the inline styles that align a table's cells.
    token.attrs = token.attrs?.filter(([name]) => name !== 'style') ?? null;
    const first = token.children?.[0];
    const item = tokens[index - 2];
    const mark = first?.type === 'text' && item?.type === 'list_item_open' ? TASK.exec(first.content) : null;
    if (!mark || !first) return;
    first.content = first.content.slice(mark[0].length);
    item?.attrSet('data-task', mark[1] === ' ' ? 'pending' : mark[1] === '~' ? 'in_progress' : 'completed');
  });
});

export function Markdown({ text }: { text: string }): VNode {
  const html = useMemo(() => renderer.render(text), [text]);
  return <div class="markdown" dangerouslySetInnerHTML={{ __html: html }} />;
}

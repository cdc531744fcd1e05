import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Counters } from '../../model/entry';
import { SECTION_ICONS, type MemoryItem, type MemorySection } from '../../render/memory/sections';
import { request } from '../host';
import { Icon, TodoItem } from '../parts/controls';
import { FileLink } from '../parts/files';
import { compactNumber } from '../../render/usageText';
import { Markdown } from '../parts/markdown';
import type { MemoryView } from '../protocol';
import { ListSection, Section } from './section';

/** A quotation that is longer than either of these starts folded. */
const FOLDED_CHARS = 240;
const FOLDED_LINES = 6;

const COUNTER_LABELS: Partial<Record<keyof Counters, string>> = {
  toolCalls: 'Tool calls',
  commands: 'Commands',
  filesRead: 'Files read',
  tokensIn: 'Tokens in',
  tokensOut: 'Tokens out',
  tokensSaved: 'Tokens saved',
  cacheHits: 'Cache hits',
};

/** The session's working memory, as its briefing has it. */
export function MemoryPane({ memory: { sections, counters } }: { memory: MemoryView }): VNode {
  return (
    <>
      {sections.map((section) => (
        <MemoryPart key={section.id} section={section} />
      ))}
      <Section title="Totals">
        <dl class="totals">
          {(Object.entries(COUNTER_LABELS) as [keyof Counters, string][]).map(([name, label]) => {
            const count = counters[name];
            return (
              count !== undefined && (
                <div key={name}>
                  <dt>{label}</dt>
                  <dd title={count.toLocaleString()}>{compactNumber(count)}</dd>
                </div>
              )
            );
          })}
        </dl>
      </Section>
    </>
  );
}

function MemoryPart({ section: { id, title, form, items } }: { section: MemorySection }): VNode {
  const icon = SECTION_ICONS[id];
  if (form === 'quote') {
    const isReply = id === 'lastReply' || id === 'answered';
    return (
      <Section title={title}>
        {items.map((item) => (
          <Quotation key={item.text} item={item} isReply={isReply} />
        ))}
      </Section>
    );
  }
  if (form === 'tests') return <Section title={title}>{items.map(testRun)}</Section>;
  // What is still to do keeps its order, and what has happened puts the newest first.
  const keepsOrder = form === 'files' || id === 'todos' || id === 'nextSteps';
  return (
    <ListSection title={title} items={keepsOrder ? items : items.toReversed()}>
      {(item) => (form === 'files' ? fileItem(item, icon) : listItem(item, icon))}
    </ListSection>
  );
}

function Quotation({ item: { text, detail }, isReply }: { item: MemoryItem; isReply: boolean }): VNode {
  const [unfolded, setUnfolded] = useState(false);
  const isLong = text.length > FOLDED_CHARS || text.split('\n').length > FOLDED_LINES;
  return (
    <>
      <div class="quotation" data-folded={(isLong && !unfolded) || undefined}>
        {isReply ? <Markdown text={text} /> : <p class="words">{text}</p>}
      </div>
      {detail && <p class="detail">{detail}</p>}
      {isLong && (
        <button class="link" aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)}>
          {unfolded ? 'Show less' : 'Show more'}
        </button>
      )}
    </>
  );
}

const opener = ({ file }: MemoryItem): (() => void) | undefined =>
  file && !file.deleted ? () => request({ type: 'openFile', ref: { file: file.path, line: file.line } }) : undefined;

function listItem(item: MemoryItem, icon: string): VNode {
  const { text, detail, file, status } = item;
  const isTodo = status !== undefined && status !== 'pass' && status !== 'fail';
  if (isTodo) return <TodoItem text={text} status={status} />;
  return (
    <li class="item">
      <Icon name={icon} />
      <div>
        {text}
        {detail && <div class="detail">{detail}</div>}
        {file && (
          <div class="detail">
            <FileLink path={file.path} line={file.line} onOpen={opener(item)} />
          </div>
        )}
      </div>
    </li>
  );
}

const fileItem = (item: MemoryItem, icon: string): VNode => (
  <li key={item.text} class="item file-item" data-change={item.file?.deleted ? 'deleted' : undefined}>
    <Icon name={item.file?.deleted ? 'trash' : icon} />
    <FileLink path={item.text} onOpen={opener(item)} />
    {item.detail && <span class="detail">{item.detail}</span>}
  </li>
);

const testRun = ({ text, detail, status, output }: MemoryItem): VNode => (
  <>
    <div class="item">
      <Icon name={status === 'pass' ? 'pass' : 'error'} />
      <div>
        <span class="mono">{text}</span>
        <div class="detail">{detail}</div>
      </div>
    </div>
    {output && (
      <pre class="output" tabIndex={0}>
        {output}
      </pre>
    )}
  </>
);

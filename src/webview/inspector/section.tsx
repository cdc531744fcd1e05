import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';

const FIRST_ITEMS = 12;
const MORE_ITEMS = 200;

interface SectionProps {
  title: string;
  /** Beside the title: a count, or an action. */
  extra?: ComponentChildren;
  children: ComponentChildren;
}

export const Section = ({ title, extra, children }: SectionProps): VNode => (
  <section class="section">
    <div class="section-head">
      <h2>{title}</h2>
      {extra}
    </div>
    {children}
  </section>
);

interface ListSectionProps<T> extends Omit<SectionProps, 'children'> {
  items: readonly T[];
  children: (item: T) => VNode;
}

/** Nothing at all while it has no items. */
export function ListSection<T>({ title, extra, items, children }: ListSectionProps<T>): VNode | null {
  const [limit, setLimit] = useState(FIRST_ITEMS);
  if (items.length === 0) return null;
  return (
    <Section title={title} extra={extra ?? <span class="count">{items.length}</span>}>
      <ul class="items">{items.slice(0, limit).map(children)}</ul>
      {items.length > limit && (
        <button class="link" onClick={() => setLimit(limit + MORE_ITEMS)}>
          Show {Math.min(items.length - limit, MORE_ITEMS)} more
        </button>
      )}
    </Section>
  );
}

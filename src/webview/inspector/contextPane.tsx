import type { VNode } from 'preact';
import type { ContextUse } from '../../model/session';
import { isContextFull } from '../../model/state';
import { CONTEXT_ORDERS, type ContextOrder, type ContextSummary } from '../../render/timeline/contextSummary';
import { rowId } from '../../render/timeline/items';
import type { ContextRow } from '../../render/formats/context';
import { describeContext } from '../../render/wording';
import { request } from '../host';
import { Empty, Icon, moveFocus } from '../parts/controls';
import { compactNumber } from '../../render/usageText';
import { capitalized, counted } from '../parts/format';
import { Section } from './section';

const ROLE_LABELS: Record<ContextRow['role'], string> = {
  system: 'System',
  user: 'You',
  assistant: 'Agent',
  tool: 'Tools',
};
const ROLES = Object.keys(ROLE_LABELS) as ContextRow['role'][];

interface Props {
  summary: ContextSummary;
  /** What the agent itself reported. */
  use: ContextUse | null;
  order: ContextOrder;
  onOrder: (order: ContextOrder) => void;
  onMore: () => void;
}

export function ContextPane({ summary: { rows, messages, tokens }, use, order, onOrder, onMore }: Props): VNode {
  if (messages === 0 && !use) return <Empty icon="pie-chart" title="Nothing is known of its context" />;
  const roles = ROLES.filter((role) => tokens[role] > 0);
  const estimate = roles.reduce((sum, role) => sum + tokens[role], 0);
  const orders = CONTEXT_ORDERS.map((choice) => (
    <button key={choice} class="choice" aria-pressed={choice === order} onClick={() => onOrder(choice)}>
      {capitalized(choice)}
    </button>
  ));
  return (
    <>
      <Section title="Context window">
        <p>{use ? capitalized(describeContext(use)) : 'The agent reports neither its use nor its size.'}</p>
        {isContextFull(use) && (
          <p class="item remark">
            <Icon name="warning" />
            Nearly full. A fresh session with a briefing has more room than resuming this one.
          </p>
        )}
      </Section>
      <Section title="What fills it" extra={<span class="detail">about {compactNumber(estimate)} tokens in all</span>}>
        <div class="shares" aria-hidden="true">
          {roles.map((role) => (
            <span key={role} data-role={role} style={{ flexGrow: tokens[role] }} />
          ))}
        </div>
        <p class="legend">
          {roles.map((role) => (
            <span key={role} data-role={role}>{`${ROLE_LABELS[role]} ${compactNumber(tokens[role])}`}</span>
          ))}
        </p>
        <p class="detail">Estimated from the recorded text. The agent also counts what it does not record.</p>
      </Section>
      <Section title={counted(messages, 'message')} extra={orders}>
        <div
          role="toolbar"
          aria-orientation="vertical"
          aria-label="Messages"
          onKeyDown={(event) => moveFocus(event, 'ArrowUp', 'ArrowDown')}
        >
          {rows.map(({ key, role, tokens: size, band, preview }, index) => (
            <button
              key={key}
              class="context-row"
              title={preview}
              tabIndex={index === 0 ? 0 : -1}
              onClick={() => request({ type: 'locate', row: rowId('entry', key), unfold: true })}
            >
              <span class="size" data-band={band}>
                {compactNumber(size)}
              </span>
              <span class="role">{ROLE_LABELS[role]}</span>
              <span class="preview">{preview}</span>
            </button>
          ))}
        </div>
        {rows.length < messages && (
          <button class="link" onClick={onMore}>
            Show more
          </button>
        )}
      </Section>
    </>
  );
}

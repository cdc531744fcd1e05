import './inspector.css';
import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { ContextOrder } from '../../render/timeline/contextSummary';
import { request, useRemembered } from '../host';
import type { Header, Inspection, InspectQuery } from '../protocol';
import { CheckpointPane } from './checkpointPane';
import { ContextPane } from './contextPane';
import { MemoryPane } from './memoryPane';
import { TAB_LABELS } from './tabs';

export type Pane = InspectQuery['pane'];

const CONTEXT_PAGE = 100;

interface Props {
  pane: Pane;
  header: Header;
  checkpoint?: string;
  inspection?: Inspection;
  /** Go to a neighbouring checkpoint. */
  onStep: (id: string) => void;
}

export function Inspector({ pane, header, checkpoint, inspection, onStep }: Props): VNode {
  const [order, setOrder] = useRemembered<ContextOrder>('contextOrder', 'largest');
  const [limit, setLimit] = useState(CONTEXT_PAGE);
  useLayoutEffect(() => {
    const query =
      pane === 'context' ? { pane, order, limit } : pane === 'checkpoint' ? { pane, id: checkpoint } : { pane };
    request({ type: 'inspect', query });
  }, [pane, checkpoint, order, limit]);

  const shown = inspection?.pane === pane ? inspection : undefined;
  return (
    <div
      key={pane}
      class="inspector"
      id="inspector"
      role="tabpanel"
      aria-label={TAB_LABELS[pane]}
      aria-busy={!shown}
      tabIndex={0}
    >
      {shown?.pane === 'memory' && <MemoryPane memory={shown.memory} />}
      {shown?.pane === 'checkpoint' && <CheckpointPane checkpoint={shown.checkpoint} header={header} onStep={onStep} />}
      {shown?.pane === 'context' && (
        <ContextPane
          summary={shown.context}
          use={header.context}
          order={order}
          onOrder={setOrder}
          onMore={() => setLimit(limit + CONTEXT_PAGE)}
        />
      )}
    </div>
  );
}

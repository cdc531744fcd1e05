import type { VNode } from 'preact';
import { moveFocus } from '../parts/controls';
import type { Pane } from './inspector';

type Tab = Pane | 'entries';

export const TAB_LABELS: Record<Tab, string> = {
  entries: 'Entries',
  memory: 'Memory',
  checkpoint: 'Checkpoint',
  context: 'Context',
};

const PANES: Tab[] = ['memory', 'checkpoint', 'context'];

export const Tabs = ({
  current,
  withEntries,
  onChoose,
}: {
  current: Tab;
  withEntries: boolean;
  onChoose: (tab: Tab) => void;
}): VNode => (
  <div class="tabs" role="tablist" aria-label="Views of this session" onKeyDown={(event) => moveFocus(event)?.click()}>
    {(withEntries ? ['entries' as const, ...PANES] : PANES).map((tab) => (
      <button
        key={tab}
        role="tab"
        aria-selected={tab === current}
        aria-controls={tab === 'entries' ? 'entries' : 'inspector'}
        tabIndex={tab === current ? 0 : -1}
        onClick={() => onChoose(tab)}
      >
        {TAB_LABELS[tab]}
      </button>
    ))}
  </div>
);

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { idIn, rowId } from '../render/timeline/items';
import { ActivityChart } from './chart/activityChart';
import { Banners } from './header/banners';
import { SessionHeader } from './header/sessionHeader';
import { request, useMessages, useRemembered } from './host';
import { Inspector, type Pane } from './inspector/inspector';
import { Tabs } from './inspector/tabs';
import { Entries } from './list/entries';
import { Empty } from './parts/controls';
import { useMedia } from './parts/hooks';
import type { PageParts } from './protocol';

/** Up to this width the page shows either the entries or the inspector, rather than both. */
const NARROW = '(max-width: 760px)';

export function SessionPage(): VNode {
  const [{ header, chart, window: rowWindow, inspection, notice }, setParts] = useState<Partial<PageParts>>({});
  const [pane, setPane] = useRemembered<Pane>('pane', 'memory');
  const [inspecting, setInspecting] = useRemembered('inspecting', false);
  const [chosen, setChosen] = useRemembered<string | undefined>('checkpoint', undefined);
  const [inView, setInView] = useState<[string, string]>();
  const narrow = useMedia(NARROW);

  const inspect = (next: Pane): void => {
    setPane(next);
    setInspecting(true);
  };
  const selectCheckpoint = (id: string): void => {
    setChosen(id);
    inspect('checkpoint');
  };
  useMessages((message) => {
    if (message.type === 'update') setParts((before) => ({ ...before, ...message.parts }));
    if (message.type !== 'reveal') return;
    const checkpoint = idIn(message.row, 'checkpoint');
    if (checkpoint === undefined) setInspecting(false);
    else selectCheckpoint(checkpoint);
  });

  const selected = pane === 'checkpoint' && inspection?.pane === pane ? inspection.checkpoint?.id : undefined;
  const covered = narrow && inspecting;
  return (
    <main class="page" data-narrow={narrow} aria-busy={header === undefined}>
      {notice?.failed === false && <div class="busy" role="progressbar" aria-label={notice.text} />}
      {header === null && (
        <Empty icon="search-stop" title="This session is no longer here">
          Its tool or a clean-up removed it, or its folder left the workspace.
        </Empty>
      )}
      {header && (
        <div class="top">
          <SessionHeader header={header} onShowContext={() => inspect('context')} />
          <Banners header={header} failure={notice?.failed ? notice.text : undefined} />
          {chart && <ActivityChart chart={chart} selected={selected} inView={inView} />}
        </div>
      )}
      <div class="workbench" hidden={header === null}>
        <Tabs
          current={narrow && !inspecting ? 'entries' : pane}
          withEntries={narrow}
          onChoose={(tab) => (tab === 'entries' ? setInspecting(false) : inspect(tab))}
        />
        <Entries
          rowWindow={rowWindow}
          header={header ?? undefined}
          waitingFor={notice?.failed === false ? notice.text : undefined}
          selected={selected && rowId('checkpoint', selected)}
          covered={covered}
          onSelectCheckpoint={selectCheckpoint}
          onInView={setInView}
        />
        {header && (!narrow || covered) && (
          <Inspector
            pane={pane}
            header={header}
            checkpoint={chosen}
            inspection={inspection}
            onStep={(id) => request({ type: 'locate', row: rowId('checkpoint', id) })}
          />
        )}
      </div>
    </main>
  );
}

import './header.css';
import type { VNode } from 'preact';
import { relativeTime } from '../../base/time';
import { tokenCount, type Spent } from '../../model/usage';
import { compactNumber, costNotes, describeCost } from '../../render/usageText';
import { act, request } from '../host';
import { Button, Icon, IconButton } from '../parts/controls';
import { capitalized, counted, exactTime } from '../parts/format';
import { useNow } from '../parts/hooks';
import { Menu } from '../parts/menu';
import type { Header } from '../protocol';
import { ContextMeter } from './contextMeter';

export function SessionHeader({ header, onShowContext }: { header: Header; onShowContext: () => void }): VNode {
  const { title, status, word, blocked, agent, updatedAt, worktree, activity, context, chain, spent } = header;
  const now = useNow();
  return (
    <header class="header">
      <h1 title={title}>{title}</h1>
      {header.trusted && <Actions header={header} />}
      <div class="facts">
        <span class="status" data-status={blocked ? 'blocked' : status} role="status">
          {capitalized(word)}
        </span>
        {chain.length > 1 ? (
          <Chain header={header} />
        ) : (
          <span class="fact">
            <Icon name="hubot" />
            {agent}
          </span>
        )}
        {worktree !== null && (
          <span class="fact">
            <Icon name="git-branch" label="Worktree" />
            {worktree}
          </span>
        )}
        <time class="fact" dateTime={updatedAt} title={`Last activity: ${exactTime(updatedAt)}`}>
          <Icon name="history" />
          {relativeTime(updatedAt, now)}
        </time>
        {spent && tokenCount(spent) > 0 && <SpentFact spent={spent} />}
        <span class="activity" title={activity ?? undefined}>
          {activity}
        </span>
        {context && <ContextMeter context={context} onClick={onShowContext} />}
      </div>
    </header>
  );
}

function SpentFact({ spent }: { spent: Spent }): VNode {
  const { input, cacheRead, cacheWrite, output, costUsd } = spent;
  const counts = { Input: input, 'Cache read': cacheRead, 'Cache write': cacheWrite, Output: output };
  const lines = Object.entries(counts).map(([kind, count]) => `${kind}: ${counted(count, 'token')}`);
  return (
    <span class="fact spent" title={[...lines, ...costNotes(spent)].join('\n')}>
      <Icon name="credit-card" label="Spent" />
      {costUsd !== null && `${describeCost(spent)} · `}
      {compactNumber(tokenCount(spent))} tokens
    </span>
  );
}

function Actions({ header }: { header: Header }): VNode {
  const more = [
    { label: 'Continue in…', run: () => act('continueIn') },
    { label: 'Export as Markdown', run: () => act('exportSession') },
    { label: 'Copy Compact View', run: () => act('copyCompact') },
    { label: 'Copy Priority Snapshot', run: () => act('copySnapshot') },
  ];
  if (header.checkpoints > 0) more.push({ label: 'Clear Checkpoints', run: () => act('clearCheckpoints') });
  return (
    <div class="actions" role="group" aria-label="Session actions">
      <IconButton icon="note" label="Add Note" onClick={() => act('addNote')} />
      <IconButton icon="milestone" label="Create Checkpoint" onClick={() => act('createCheckpoint')} />
      <Menu label="More Actions" items={more} />
      <Button primary icon="debug-continue" onClick={() => act('resume')}>
        Resume
      </Button>
    </div>
  );
}

const Chain = ({ header }: { header: Header }): VNode => (
  <nav class="fact chain" aria-label="Sessions that handed this work on">
    <Icon name="hubot" />
    {header.chain.map(({ key, agent, title }, index) => (
      <span key={key} class="fact">
        {index > 0 && <Icon name="arrow-small-right" />}
        {key === header.key ? (
          <strong aria-current="page">{agent}</strong>
        ) : (
          <button class="link" title={title} onClick={() => request({ type: 'openSession', key })}>
            {agent}
          </button>
        )}
      </span>
    ))}
  </nav>
);

import type { VNode } from 'preact';
import { REASON_LABELS, type FileDiff } from '../../model/checkpoint';
import { act } from '../host';
import { Button, Empty, Icon, IconButton } from '../parts/controls';
import { FileLink, LineCounts } from '../parts/files';
import { dayAndTime } from '../parts/format';
import { Markdown } from '../parts/markdown';
import { Menu } from '../parts/menu';
import type { CheckpointView, Header } from '../protocol';
import { ListSection } from './section';

interface Props {
  checkpoint: CheckpointView | null;
  header: Header;
  onStep: (id: string) => void;
}

export function CheckpointPane({ checkpoint, header, onStep }: Props): VNode {
  if (!checkpoint) {
    return (
      <Empty icon="milestone" title="No checkpoints yet">
        <p>A checkpoint keeps the work as it is at one moment, to resume from or go back to.</p>
        {header.trusted && <Button onClick={() => act('createCheckpoint')}>Create Checkpoint</Button>}
      </Empty>
    );
  }
  const { id, title, createdAt, reason, number, previous, next, markdown, filesNote, problems } = checkpoint;
  const step = (icon: string, label: string, to?: string): VNode => (
    <IconButton icon={icon} label={label} disabled={to === undefined} onClick={() => to && onStep(to)} />
  );
  return (
    <>
      <div class="checkpoint-head">
        <div>
          <h2>{title}</h2>
          <p class="detail">{`${number} of ${header.checkpoints} · ${dayAndTime(createdAt)} · ${REASON_LABELS[reason]}`}</p>
        </div>
        {step('arrow-up', 'Previous Checkpoint', previous)}
        {step('arrow-down', 'Next Checkpoint', next)}
        {header.trusted && <MoreActions id={id} />}
      </div>
      {header.trusted && <Actions checkpoint={checkpoint} />}
      {problems.map((problem) => (
        <p key={problem} class="item remark">
          <Icon name="warning" />
          {problem}
        </p>
      ))}
      <Files key={id} checkpoint={checkpoint} trusted={header.trusted} />
      {filesNote && (
        <p class="item remark">
          <Icon name="info" />
          {filesNote}
        </p>
      )}
      <Markdown text={markdown} />
    </>
  );
}

const MoreActions = ({ id }: { id: string }): VNode => (
  <Menu
    label="More Checkpoint Actions"
    items={[
      { label: 'Resume from Here', run: () => act('resume', id) },
      { label: 'Open Markdown', run: () => act('openCheckpoint', id) },
      { label: 'Regenerate', run: () => act('regenerateCheckpoint', id) },
      { label: 'Clear', run: () => act('clearCheckpoints', id) },
    ]}
  />
);

const Actions = ({ checkpoint: { id, hasSnapshot, canRevert } }: { checkpoint: CheckpointView }): VNode => (
  <div class="checkpoint-actions" role="group" aria-label="Checkpoint actions">
    <Button title="Compare with another checkpoint or with the workspace" onClick={() => act('compareCheckpoint', id)}>
      Compare…
    </Button>
    {hasSnapshot && (
      <Button title="Put the files back as they were at this checkpoint" onClick={() => act('restoreCheckpoint', id)}>
        Restore…
      </Button>
    )}
    {canRevert && (
      <Button title="Undo only these changes, and keep later edits" onClick={() => act('revertCheckpoint', id)}>
        Revert…
      </Button>
    )}
  </div>
);

function Files({ checkpoint: { id, files }, trusted }: { checkpoint: CheckpointView; trusted: boolean }): VNode {
  const total = (side: 'added' | 'removed'): number => files.reduce((sum, file) => sum + (file[side] ?? 0), 0);
  const extra = (
    <>
      <span class="count">{files.length}</span>
      <LineCounts added={total('added')} removed={total('removed')} />
      {trusted && <IconButton icon="diff-multiple" label="Open All Changes" onClick={() => act('openChanges', id)} />}
    </>
  );
  return (
    <ListSection title="Changes" items={files} extra={extra}>
      {({ path, change, added, removed }: FileDiff) => (
        <li key={path} class="item file-item" data-change={change}>
          <Icon name={`diff-${change === 'deleted' ? 'removed' : change}`} label={change} />
          <FileLink path={path} onOpen={trusted ? () => act('openChanges', id, path) : undefined} />
          {added === null ? <span class="detail">binary</span> : <LineCounts added={added} removed={removed} />}
        </li>
      )}
    </ListSection>
  );
}

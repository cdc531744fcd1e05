import * as vscode from 'vscode';
import { REASON_LABELS, type Checkpoint, type FileDiff } from '../../model/checkpoint';
import { describeLines } from '../../render/wording';
import { idsOf } from '../../model/ids';
import { plural } from '../../base/text';
import { relativeTime } from '../../base/time';
import { editorUri } from '../folders/uris';
import { targetOf, type Located } from '../sessions/target';
import { fileNode } from './memoryNodes';
import type { TreeNode } from './node';

export function checkpointNodes(located: Located, checkpoints: readonly Checkpoint[], now: number): TreeNode[] {
  return checkpoints.map((checkpoint) => {
    const { id, label, title, reason, createdAt, covers, hasSnapshot, base, filesNote } = checkpoint;
    const facts = `${new Date(createdAt).toLocaleString()}, ${REASON_LABELS[reason]}`;
    return {
      name: id,
      label: label ?? title,
      description: `${relativeTime(createdAt, now)} · ${REASON_LABELS[reason]}`,
      tooltip: [label, title, facts, `Covers ${plural(covers.events, 'file change')}`, filesNote, id]
        .filter(Boolean)
        .join('\n'),
      icon: label === null ? 'git-commit' : 'bookmark',
      context: ['checkpoint', hasSnapshot && 'snapshot', base && 'base'].filter(Boolean).join(' '),
      target: targetOf(located, { checkpoint: id }),
      command: 'baton.showTimeline',
      // Comparing runs git, which needs trust.
      children: base && vscode.workspace.isTrusted ? () => changeNodes(located, checkpoint) : undefined,
    };
  });
}

/** Each checkpoint's changes, by its path. They are fixed, and every redraw asks for those of each expanded row. */
const knownChanges = new Map<string, FileDiff[]>();

async function changeNodes(located: Located, checkpoint: Checkpoint): Promise<TreeNode[]> {
  const ids = idsOf({ ...located, checkpoint });
  const changes = knownChanges.get(checkpoint.path) ?? (await located.folder.engine.checkpointChanges(ids));
  knownChanges.set(checkpoint.path, changes);
  if (changes.length === 0) return [{ name: 'unchanged', label: '', description: 'No file changed' }];
  const checkout = editorUri(located.session.checkout);
  return changes.map(({ path, change, added, removed }) => {
    const target = targetOf(located, { checkpoint: checkpoint.id, path });
    const remarks = [describeLines({ added, removed }), change !== 'modified' && change];
    return { ...fileNode(checkout, path, target, remarks), command: 'baton.openChanges' };
  });
}

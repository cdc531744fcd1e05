import type * as vscode from 'vscode';
import { rejectedTextOf, verdictOf, type RevertedWrite, type SessionDocuments } from '../../model/documents';
import { baseName, clip, plural } from '../../base/text';
import type { Target } from '../sessions/target';
import { fileNode, group } from './memoryNodes';
import type { TreeNode } from './node';

const TOOLTIP_CHARS = 1000;

/** What the history of the `agent-trace` program holds of a session, newest first. */
export function documentNodes(
  { changes, reverted }: SessionDocuments,
  target: Target,
  checkout: vscode.Uri,
): TreeNode[] {
  const changeRows = changes.map(({ id, path, change, writes }): TreeNode => {
    const remarks = [change !== 'modified' && change, plural(writes, 'write')];
    return {
      ...fileNode(checkout, path, { ...target, change: id }, remarks),
      name: id,
      command: 'baton.openDocumentChanges',
    };
  });
  const revertedRows = reverted.map((write) => revertedRow(write, target));
  return [
    ...group('Reverted writes', 'shield', revertedRows.toReversed(), true),
    ...group('Document changes', 'diff', changeRows.toReversed()).map((node) => ({
      ...node,
      context: 'documents',
      target,
    })),
  ];
}

const revertedRow = (write: RevertedWrite, target: Target): TreeNode => ({
  name: write.id,
  label: baseName(write.path),
  description: write.restored ? write.reason : `not restored · ${write.reason}`,
  tooltip: clip(`${verdictOf(write)}: ${write.path}\n${write.reason}\n\n${rejectedTextOf(write)}`, TOOLTIP_CHARS),
  icon: 'discard',
  color: 'list.warningForeground',
  target: { ...target, entry: write.id },
  command: 'baton.showTimeline',
});

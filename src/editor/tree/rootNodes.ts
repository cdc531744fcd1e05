import * as vscode from 'vscode';
import type { ListedSession } from '../../engine/api';
import { groupSessions } from '../../model/overview';
import type { Session } from '../../model/session';
import type { FolderModel } from '../folders/folderModel';
import type { TreeNode } from './node';
import { problemNodes, repairNodes } from './problemNodes';
import { sessionNode } from './sessionNode';

/** One folder's top rows: what needs saying first, then its sessions in groups. */
export function folderNodes(
  folder: FolderModel,
  passes: (session: Session) => boolean,
  isUnseen: (session: ListedSession) => boolean,
  now: number,
): TreeNode[] {
  const { sessions } = folder;
  const { problems } = folder.state;
  const groups = groupSessions(sessions.filter(passes), now).map((group, index): TreeNode => ({
    name: group.id,
    label: group.label,
    description: String(group.sessions.length),
    expanded: !group.folded || index === 0,
    children: () => group.sessions.map((session) => sessionNode(folder, session, isUnseen(session), now)),
  }));
  // An empty tree needs no row that offers to turn checkpoints on, because the welcome view offers that.
  const offer = !folder.enabled && sessions.length + problems.length > 0;
  return [
    ...(offer ? [enableNode(folder)] : []),
    ...problemNodes(problems),
    ...repairNodes(folder, problems),
    ...groups,
  ];
}

export const NO_MATCH: TreeNode = {
  name: 'no-match',
  label: 'No session matches',
  description: 'clear the filter',
  icon: 'filter-filled',
  command: 'baton.clearFilter',
};

/** The one row of a folder that has no other, in a workspace of several. */
export function emptyFolderNode(folder: FolderModel): TreeNode {
  if (!folder.enabled) return enableNode(folder);
  const description = folder.sessions.length > 0 ? 'Hidden by the filter' : 'Checkpoints are on. No sessions yet';
  return { name: 'empty', label: '', description };
}

function enableNode({ root }: FolderModel): TreeNode {
  return {
    name: 'enable',
    label: 'Checkpoints are off',
    description: vscode.workspace.isTrusted ? 'click to enable' : 'trust this folder to enable',
    tooltip:
      'Baton only reads until you enable it. It then keeps checkpoints in a folder of its own, which git never commits.',
    icon: 'circle-slash',
    command: 'baton.enable',
    arguments: [{ root }],
  };
}

import * as vscode from 'vscode';
import { formatProblem, type Problem } from '../../base/problem';
import { baseName } from '../../base/text';
import type { FolderModel } from '../folders/folderModel';
import { editorUri } from '../folders/uris';
import type { TreeNode } from './node';

const LISTED_PROBLEMS = 3;

/**
 * One row for each problem, with its file and cause. Only a problem with a line opens its file on a click, because a
 * file that was not read at all may be a link.
 */
export function problemNodes(problems: readonly Problem[]): TreeNode[] {
  const nodes = problems.map((problem, index): TreeNode => {
    const line = Math.max((problem.line ?? 1) - 1, 0);
    return {
      name: `problem-${index}`,
      label: baseName(problem.file) + (problem.line === undefined ? '' : `:${problem.line}`),
      description: problem.cause,
      tooltip: formatProblem(problem),
      icon: 'warning',
      color: 'list.warningForeground',
      command: problem.line === undefined ? undefined : 'vscode.open',
      arguments: [editorUri(problem.file), { selection: new vscode.Range(line, 0, line, 0) }],
    };
  });
  if (nodes.length <= LISTED_PROBLEMS) return nodes;
  const label = `${nodes.length} things could not be read`;
  return [{ name: 'problems', label, icon: 'warning', color: 'list.warningForeground', children: () => nodes }];
}

/** Offers a repair where any of the problems lies in the store. */
export function repairNodes({ root, state }: FolderModel, problems: readonly Problem[]): TreeNode[] {
  if (!state.enabled || !problems.some(({ file }) => file.startsWith(state.storeFolder))) return [];
  return [
    {
      name: 'repair',
      label: 'The store is damaged',
      description: 'click to repair',
      icon: 'tools',
      color: 'list.warningForeground',
      command: 'baton.repairStore',
      arguments: [{ root }],
    },
  ];
}

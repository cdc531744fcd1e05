import { posix } from 'node:path';
import * as vscode from 'vscode';
import type { ListedSession, SessionContents } from '../../engine/api';
import { fileAndLine, SECTION_ICONS } from '../../render/memory/sections';
import type { MemoryItem, MemorySection, SectionId } from '../../render/memory/sections';
import { baseName, clip, listOf, plural } from '../../base/text';
import { describeCounters } from '../../render/wording';
import type { Target } from '../sessions/target';
import type { TreeNode } from './node';

type Row = Omit<TreeNode, 'name'>;

const TOOLTIP_CHARS = 1000;
/** A row has no room for these, so they are left to the timeline. */
const NOT_IN_TREE: readonly SectionId[] = ['answered', 'lastReply', 'firstRequest', 'errors', 'read'];
const TODO_ICONS: Partial<Record<NonNullable<MemoryItem['status']>, string>> = {
  pending: 'circle-large-outline',
  in_progress: 'play-circle',
  completed: 'pass',
};

/** A session's working memory. What is empty is left out. */
export function memoryNodes(
  memory: SessionContents,
  target: Target,
  checkout: vscode.Uri,
  shared: ListedSession['sharedFiles'],
): TreeNode[] {
  const changedFile = ({ text, detail, file }: MemoryItem): Row => {
    if (!file) return { label: baseName(text), description: detail, tooltip: text, icon: 'link-external' };
    const others = shared.find(({ path }) => path === text)?.agents;
    const remarks = [detail, others && `also changed by ${listOf(others)}`];
    const node = fileNode(checkout, text, { ...target, path: text }, remarks);
    return others ? { ...node, icon: 'warning', color: 'list.warningForeground' } : node;
  };
  const listItem = (item: MemoryItem): Row => ({
    label: item.text,
    description: item.detail ?? fileAndLine(item),
    icon: item.status && TODO_ICONS[item.status],
    target: { ...target, path: item.file?.path, line: item.file?.line },
    command: item.file && 'baton.openFile',
  });
  const nodesOf = ({ id, title, form, items }: MemorySection): TreeNode[] => {
    if (form === 'quote') return items.map((item) => quotationNode(id, title, item));
    if (form === 'tests') return items.map(testNode);
    if (form === 'list') return group(title, SECTION_ICONS[id], items.map(listItem), id === 'todos');
    return group(title, 'files', items.toSorted(byPlace).map(changedFile), true);
  };
  const subagents = memory.subagents.map(({ id, title, changes }): Row => ({
    label: title || id,
    description: plural(changes, 'file change'),
  }));
  const counters = describeCounters(memory.counters).join(', ');
  return [
    ...memory.sections.filter(({ id }) => !NOT_IN_TREE.includes(id)).flatMap(nodesOf),
    ...group('Sub-agents', 'organization', subagents),
    ...(counters ? [{ name: 'counters', label: '', description: counters, tooltip: counters, icon: 'dashboard' }] : []),
  ];
}

export function fileNode(
  checkout: vscode.Uri,
  path: string,
  target: Target,
  remarks: (string | false | undefined)[],
): TreeNode {
  const folder = posix.dirname(path);
  return {
    name: path,
    label: posix.basename(path),
    description: [...remarks, folder !== '.' && folder].filter(Boolean).join(' · '),
    tooltip: path,
    resource: vscode.Uri.joinPath(checkout, path),
    target,
    command: 'baton.openFile',
  };
}

export function group(label: string, icon: string, rows: readonly Row[], expanded = false): TreeNode[] {
  if (rows.length === 0) return [];
  const children = (): TreeNode[] => rows.map((row, index) => ({ name: String(index), ...row }));
  return [{ name: label, label, description: String(rows.length), icon, expanded, children }];
}

/** Files in the checkout come before those outside it. */
const byPlace = (a: MemoryItem, b: MemoryItem): number =>
  Number(!a.file) - Number(!b.file) || a.text.localeCompare(b.text);

function quotationNode(id: SectionId, label: string, { text, detail }: MemoryItem): TreeNode {
  const tooltip = clip(text, TOOLTIP_CHARS);
  return { name: id, label, description: detail ?? tooltip, tooltip, icon: SECTION_ICONS[id] };
}

function testNode({ text, detail = '', status, output }: MemoryItem, index: number): TreeNode {
  const passed = status === 'pass';
  return {
    name: `test-${index}`,
    label: `Tests ${detail}`,
    description: text,
    tooltip: [text, output].filter(Boolean).join('\n'),
    icon: passed ? 'pass' : 'error',
    color: passed ? 'testing.iconPassed' : 'testing.iconFailed',
  };
}

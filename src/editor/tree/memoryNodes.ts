import { posix } from 'node:path';
import * as vscode from 'vscode';
import { isOpen } from '../../session/entry';
import type { Session } from '../../session/session';
import type { Fact, State } from '../../session/state';
import { listOf, plural } from '../../session/text';
import { describeCounters, describeTest } from '../../session/wording';
import type { Target } from '../target';
import type { TreeNode } from './node';

type Row = Omit<TreeNode, 'name'>;

/** A session's working memory. What is empty is left out. */
export function memoryNodes(
  state: State,
  target: Target,
  checkout: vscode.Uri,
  shared: ReadonlyMap<string, Session[]>,
): TreeNode[] {
  const quoted = (kind: Fact['kind']): Row[] =>
    state.facts.filter((fact) => fact.kind === kind).map((fact) => ({ label: `“${fact.text}”` }));
  const todos = state.todos.filter(isOpen).map(({ text, status }): Row => ({
    label: text,
    icon: status === 'in_progress' ? 'play-circle' : 'circle-large-outline',
    description: status === 'in_progress' ? 'in progress' : undefined,
  }));
  const files = state.files
    .filter((file) => file.modified)
    .sort((a, b) => a.path.localeCompare(b.path))
    .map(({ path, deleted }): Row => {
      const others = shared.get(path)?.map((session) => session.agent);
      const node = fileNode(checkout, path, { ...target, path }, [
        deleted && 'deleted',
        others && `also changed by ${listOf(others)}`,
      ]);
      return others ? { ...node, icon: 'warning', color: 'list.warningForeground' } : node;
    });
  const findings = state.findings.map(({ summary, file, line }): Row => ({
    label: summary,
    description: file && `${file}${line ? `:${line}` : ''}`,
    target: { ...target, path: file, line },
    command: file && 'baton.openFile',
  }));
  const decisions = state.decisions.map(({ summary, rationale }): Row => ({ label: summary, description: rationale }));
  const subagents = state.subagents.map(({ id, title, changes }): Row => ({
    label: title || id,
    description: plural(changes, 'file change'),
  }));
  const counters = describeCounters(state.counters).join(', ');
  return [
    ...taskNode(state),
    ...group('Open todos', 'checklist', todos, true),
    ...group('Changed files', 'files', files, true),
    ...testNode(state),
    ...group('Findings', 'lightbulb', findings),
    ...group('Decisions', 'law', [...decisions, ...quoted('decision')]),
    ...group(
      'Progress',
      'graph-line',
      state.progress.map(({ summary, detail }) => ({ label: summary, description: detail })),
    ),
    ...group(
      'Next steps',
      'debug-step-over',
      state.nextSteps.map((label) => ({ label })),
    ),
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
    file: vscode.Uri.joinPath(checkout, path),
    target,
    command: 'baton.openFile',
  };
}

function group(label: string, icon: string, rows: readonly Row[], expanded = false): TreeNode[] {
  if (rows.length === 0) return [];
  const children = (): TreeNode[] => rows.map((row, index) => ({ name: String(index), ...row }));
  return [{ name: label, label, description: String(rows.length), icon, expanded, children }];
}

/** The task itself is the session's title. */
function taskNode({ task }: State): TreeNode[] {
  if (!task || (task.percent === undefined && task.intent === undefined)) return [];
  const label = task.percent === undefined ? 'Task' : `${task.percent}% done`;
  return [{ name: 'task', label, description: task.intent, tooltip: task.text, icon: 'target' }];
}

function testNode({ lastTest }: State): TreeNode[] {
  if (!lastTest) return [];
  const passed = lastTest.result === 'pass';
  return [
    {
      name: 'test',
      label: `Tests ${describeTest(lastTest)}`,
      description: lastTest.command,
      tooltip: [lastTest.command, lastTest.message].filter(Boolean).join('\n'),
      icon: passed ? 'pass' : 'error',
      color: passed ? 'testing.iconPassed' : 'testing.iconFailed',
    },
  ];
}

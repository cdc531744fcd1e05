import * as vscode from 'vscode';
import type { Session } from '../../model/session';
import { STATUSES } from '../../model/status';
import { withoutIcons } from '../messages';

/** An empty list lets everything through. */
export interface Filter {
  agents: readonly string[];
  statuses: readonly string[];
}

export const NO_FILTER: Filter = { agents: [], statuses: [] };

export const passes = ({ agents, statuses }: Filter, { agent, status }: Session): boolean =>
  (agents.length === 0 || agents.includes(agent)) && (statuses.length === 0 || statuses.includes(status));

export const describeFilter = ({ agents, statuses }: Filter): string => [...agents, ...statuses].join(', ');

export async function askForFilter(current: Filter, sessions: readonly Session[]): Promise<Filter | undefined> {
  const choices = (
    field: keyof Filter,
    heading: string,
    values: readonly string[],
  ): (vscode.QuickPickItem & { field?: keyof Filter; value?: string })[] => [
    { label: heading, kind: vscode.QuickPickItemKind.Separator },
    ...values.map((value) => ({ label: withoutIcons(value), picked: current[field].includes(value), field, value })),
  ];
  const agents = [...new Set([...sessions.map((session) => session.agent), ...current.agents])].sort();
  const picked = await vscode.window.showQuickPick(
    [...choices('agents', 'Agent', agents), ...choices('statuses', 'Status', STATUSES)],
    {
      title: 'Filter Sessions',
      placeHolder: 'Tick what to show; with nothing ticked, everything shows',
      canPickMany: true,
    },
  );
  const valuesOf = (field: keyof Filter): string[] =>
    picked?.flatMap((item) => (item.field === field ? (item.value ?? []) : [])) ?? [];
  return picked && { agents: valuesOf('agents'), statuses: valuesOf('statuses') };
}

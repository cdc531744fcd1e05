import * as vscode from 'vscode';
import { asArray, asObject, asString } from '../../base/json';
import { plural } from '../../base/text';
import { hitLimit } from '../../model/overview';
import type { Session } from '../../model/session';
import { STATUSES } from '../../model/status';
import { withoutIcons } from '../messages';

/** An empty list lets everything through. */
export interface Filter {
  agents: readonly string[];
  statuses: readonly string[];
}

export const NO_FILTER: Filter = { agents: [], statuses: [] };

const STOPPED_BY_LIMIT = 'stopped by a limit';
const STOPPED_BY_ERROR = 'stopped by an error';
const STATUS_CHOICES = [...STATUSES, STOPPED_BY_LIMIT, STOPPED_BY_ERROR];

/** Reads a saved filter, which another version may have written. */
export function parseFilter(saved: unknown): Filter {
  const texts = (field: keyof Filter): string[] =>
    asArray(asObject(saved)[field]).flatMap((value) => asString(value) ?? []);
  return { agents: texts('agents'), statuses: texts('statuses').filter((status) => STATUS_CHOICES.includes(status)) };
}

function hasStatus(session: Session, choice: string): boolean {
  if (choice === STOPPED_BY_LIMIT) return hitLimit(session);
  if (choice === STOPPED_BY_ERROR) return session.stop?.reason === 'error';
  return session.status === choice;
}

function matches({ agents, statuses }: Filter, session: Session): boolean {
  const agentFits = agents.length === 0 || agents.includes(session.agent);
  return agentFits && (statuses.length === 0 || statuses.some((choice) => hasStatus(session, choice)));
}

/** No filter hides a waiting session, because the sidebar's badge counts it. */
export const passes = (filter: Filter, session: Session): boolean =>
  session.status === 'waiting' || matches(filter, session);

export const isFiltering = ({ agents, statuses }: Filter): boolean => agents.length + statuses.length > 0;

/** Names the filter, and says what it does to the list. */
export function describeFilter(filter: Filter, sessions: readonly Session[]): string {
  const name = [filter.agents, filter.statuses].flatMap((values) => values.join(' or ') || []).join(', ');
  const shown = sessions.filter((session) => passes(filter, session));
  const spared = shown.filter((session) => !matches(filter, session)).length;
  const exception = spared > 0 ? `, including ${plural(spared, 'other that waits', 'others that wait')} for you` : '';
  return `Filter: ${name}. Showing ${shown.length} of ${sessions.length}${exception}.`;
}

export async function askForFilter(current: Filter, sessions: readonly Session[]): Promise<Filter | undefined> {
  const choices = (
    field: keyof Filter,
    heading: string,
    values: readonly string[],
  ): (vscode.QuickPickItem & { field?: keyof Filter; value?: string })[] => [
    { label: heading, kind: vscode.QuickPickItemKind.Separator },
    ...values.map((value) => ({
      label: withoutIcons(value),
      description: String(sessions.filter((session) => matches({ ...NO_FILTER, [field]: [value] }, session)).length),
      picked: current[field].includes(value),
      field,
      value,
    })),
  ];
  const agents = [...new Set([...sessions.map((session) => session.agent), ...current.agents])].sort();
  const picked = await vscode.window.showQuickPick(
    [...choices('agents', 'Agent', agents), ...choices('statuses', 'Status', STATUS_CHOICES)],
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

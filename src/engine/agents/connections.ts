import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { statIfPresent } from '../../disk/read';
import { messageOf } from '../../base/problem';
import { describeReaches } from '../../render/wording';
import type { Connector, Reach } from '../../sources/connector';
import { CONNECTORS } from '../../sources/connectors';
import { hasBaton } from '../../sources/settings/edit';
import { FORMAT_FILE } from '../../store/layout';
import type { Workspace } from '../../catalog/workspace';
import { gitBashNotes } from './gitBash';
import { launcherCommand } from './launcher';
import { isHidden } from './outOfGit';
import { editSettings, isComplete, settingsFor } from './settingsEdit';
import { isUserFolder, targetOf } from './target';

export interface Connection {
  agent: string;
  label: string;
  /** The agent is connected in at least one way. */
  connected: boolean;
  /** These are the settings that hold at least a part of Baton's: the user's, the project's, or both. */
  reaches: Reach[];
  problems: string[];
  /** Notes tell what is worth knowing about a connection that works. */
  notes: string[];
}

const START_LIMIT_MS = 20_000;

/** Reports what the agents' settings say, and runs nothing. */
export const listConnections = (workspace: Workspace): Connection[] =>
  CONNECTORS.map((connector) => readConnection(workspace, connector));

/** Also checks that the command in the settings starts, and that the agent does run its hooks. */
export async function checkConnections(workspace: Workspace): Promise<Connection[]> {
  const connections = CONNECTORS.map((connector) => ({ connector, connection: readConnection(workspace, connector) }));
  const anyConnected = connections.some(({ connection }) => connection.connected);
  const failure = anyConnected ? await tryLauncher(workspace) : undefined;
  for (const { connector, connection } of connections) {
    const { reaches, problems, notes } = connection;
    const [reach] = reaches;
    if (reach === undefined) continue;
    if (failure) problems.push(`${failure}. ${repairOf(connector, reach)}`);
    notes.push(...gitBashNotes(connector, workspace.scope.env));
    if (workspace.store.isEnabled()) {
      if (!hooksAreSilent(workspace, connector, reaches)) continue;
      problems.push(['Its latest session ran none of Baton’s hooks.', ...connector.approvals[reach]].join(' '));
    } else if (reaches.includes('project')) {
      problems.push(`Its hooks do nothing while checkpoints are off. ${repairOf(connector, 'project')}`);
    } else {
      notes.push('Its hooks and tools do nothing in this project while checkpoints are off.');
    }
  }
  return connections.map(({ connection }) => connection);
}

/** Gives the lines that `doctor` prints for one agent. */
export function describeConnection({ agent, connected, reaches, problems, notes }: Connection): string[] {
  const state = connected ? `connected for ${describeReaches(reaches)}` : 'not connected';
  return [state, ...problems, ...notes].map((line) => `${agent}: ${line}`);
}

const repairOf = ({ name }: Connector, reach: Reach): string =>
  `Connect Agent (baton setup ${name}${reach === 'user' ? ' --user' : ''}) repairs this.`;

export function readConnection(workspace: Workspace, connector: Connector): Connection {
  const { name: agent, label } = connector;
  const possible: Reach[] = isUserFolder(workspace, connector) ? ['user'] : ['user', 'project'];
  const read = possible.map((reach) => ({ reach, ...readReach(workspace, connector, reach) }));
  const reaches = read.filter(({ connected }) => connected).map(({ reach }) => reach);
  const isExposed = reaches.includes('project') && isHidden(workspace, agent) === false;
  const notes = isExposed ? [`Git could commit its project settings. ${repairOf(connector, 'project')}`] : [];
  const problems = read.flatMap((each) => each.problems);
  return { agent, label, connected: reaches.length > 0, reaches, problems, notes };
}

function readReach(
  workspace: Workspace,
  connector: Connector,
  reach: Reach,
): Pick<Connection, 'connected' | 'problems'> {
  const found = { connected: false, problems: [] as string[] };
  const incomplete: string[] = [];
  for (const file of targetOf(workspace, connector, reach).files) {
    try {
      editSettings(file, (text) => {
        const hasPart = hasBaton(text, file.settings);
        found.connected ||= hasPart;
        if (!hasPart || !isComplete(text, settingsFor(text, file))) incomplete.push(file.path);
        return text;
      });
    } catch (error) {
      found.problems.push(messageOf(error));
    }
  }
  for (const path of found.connected ? incomplete : []) {
    found.problems.push(`Baton’s part of ${path} is missing or out of date. ${repairOf(connector, reach)}`);
  }
  return found;
}

/** Runs the launcher in this user's home, never a command from the settings: a cloned repository may have written those. */
async function tryLauncher({ scope }: Workspace): Promise<string | undefined> {
  const { command, args } = launcherCommand(scope.home, ['--version']);
  try {
    await promisify(execFile)(command, args, {
      cwd: scope.home,
      env: scope.env,
      timeout: START_LIMIT_MS,
      windowsHide: true,
    });
    return undefined;
  } catch (error) {
    return `The command in its settings does not start (${messageOf(error).trim()})`;
  }
}

function hooksAreSilent(workspace: Workspace, connector: Connector, reaches: readonly Reach[]): boolean {
  const timeOf = (file: string): number => statIfPresent(file)?.mtimeMs ?? Infinity;
  const setUpAt = Math.min(...reaches.map((reach) => timeOf(targetOf(workspace, connector, reach).receipt)));
  // The user's hooks left no trace before this project was enabled.
  const expectedSince = Math.max(setUpAt, timeOf(workspace.store.path(FORMAT_FILE)));
  // A source may also read related agents, which do not run this one's hooks.
  const own = workspace
    .sessions()
    .filter(({ source, agent }) => source === connector.source && agent === connector.name);
  const latest = own.find(({ worktree }) => worktree === null);
  if (!latest || Date.parse(latest.updatedAt) <= expectedSince) return false;
  return workspace.listing(latest.key)?.stored?.signal === undefined;
}

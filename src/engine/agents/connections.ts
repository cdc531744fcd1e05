import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { messageOf } from '../../base/problem';
import type { Connector } from '../../sources/connector';
import { CONNECTORS } from '../../sources/connectors';
import { hasBaton, withBaton } from '../../sources/settings/edit';
import type { Workspace } from '../../catalog/workspace';
import { launcherCommand } from './launcher';
import { editSettings, settingsOf, setUpTime } from './setup';

export interface Connection {
  agent: string;
  label: string;
  /** The agent's settings hold at least a part of Baton's. */
  connected: boolean;
  problems: string[];
}

const START_LIMIT_MS = 20_000;

/** Reports what the agents' settings say, and runs nothing. */
export const listConnections = (workspace: Workspace): Connection[] =>
  CONNECTORS.map((connector) => readConnection(workspace, connector));

/** Also checks that the command in the settings starts, and that the agent does run its hooks. */
export async function checkConnections(workspace: Workspace): Promise<Connection[]> {
  const connections = CONNECTORS.map((connector) => ({ connector, connection: readConnection(workspace, connector) }));
  const connected = connections.filter(({ connection }) => connection.connected);
  const failure = connected.length > 0 ? await tryLauncher(workspace) : undefined;
  for (const { connector, connection } of connected) {
    const repair = repairOf(connector);
    if (failure) connection.problems.push(`${failure}. ${repair}`);
    if (!workspace.store.isEnabled())
      connection.problems.push(`Its hooks do nothing while checkpoints are off. ${repair}`);
    else if (hooksAreSilent(workspace, connector)) {
      connection.problems.push(['Its latest session ran none of Baton’s hooks.', ...connector.approvals].join(' '));
    }
  }
  return connections.map(({ connection }) => connection);
}

const repairOf = ({ name }: Connector): string => `Connect Agent (baton setup ${name}) repairs this.`;

function readConnection(workspace: Workspace, connector: Connector): Connection {
  const connection: Connection = { agent: connector.name, label: connector.label, connected: false, problems: [] };
  const incomplete: string[] = [];
  for (const settings of settingsOf(workspace, connector)) {
    try {
      const { before, after } = editSettings(workspace, settings.path, (text) => {
        connection.connected ||= hasBaton(text, settings);
        // The optional `extras` are not checked, because the user may have removed them on purpose.
        return withBaton(text, settings.format === 'json' ? { ...settings, extras: [] } : settings).text;
      });
      if (after !== before) incomplete.push(settings.path);
    } catch (error) {
      connection.problems.push(messageOf(error));
    }
  }
  for (const path of connection.connected ? incomplete : []) {
    connection.problems.push(`Baton’s part of ${path} is missing or out of date. ${repairOf(connector)}`);
  }
  return connection;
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

function hooksAreSilent(workspace: Workspace, connector: Connector): boolean {
  const setUpAt = setUpTime(workspace, connector.name);
  const latest = workspace.sessions().find(({ source, worktree }) => source === connector.source && worktree === null);
  if (!latest || setUpAt === undefined || Date.parse(latest.updatedAt) <= setUpAt) return false;
  return workspace.listing(latest.key)?.stored?.signal === undefined;
}

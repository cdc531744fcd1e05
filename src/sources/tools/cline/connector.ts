import { join } from 'node:path';
import { asArray, asObject, asString, type Json } from '../../../base/json';
import { parseTime } from '../../../base/time';
import type { BatonCommands, Connector, HookEvent } from '../../connector';
import type { SettingsFile } from '../../settings/settingsFile';
import { callerFolder, EXTENSION_CLIENTS, findCaller } from './caller';
import { clineFolder, mcpSettingsFile } from './folders';
import { failureIn } from './stops';

/** The session's own files tell of tools and approvals, so only the ends of a turn need a hook. */
const EVENTS = ['TaskStart', 'TaskResume', 'TaskComplete', 'TaskError', 'SessionShutdown'];

function readClineHook(payload: Json): HookEvent | undefined {
  // A sub-agent's run starts and ends with the same events, within its parent's turn.
  if (asString(payload.parent_agent_id)) return undefined;
  const firedAt = parseTime(payload.timestamp) ?? undefined;
  switch (payload.hookName) {
    case 'agent_start':
    case 'agent_resume':
      return { kind: 'turn_started', firedAt };
    case 'agent_end':
      return { kind: 'turn_ended', firedAt };
    case 'agent_error':
      return {
        kind: 'turn_ended',
        firedAt,
        stop: failureIn(asString(asObject(payload.error).message) ?? '', null).reason,
      };
    // Despite its name, this comes when the user interrupts a turn.
    case 'session_shutdown':
      return { kind: 'turn_ended', firedAt, stop: 'interrupted' };
    default:
      return undefined;
  }
}

/** Cline runs each script that is named after an event, so the extension keeps Baton's apart from the user's own. */
const hookScripts = ({ hook }: BatonCommands, pathOf: (name: string) => string): SettingsFile[] =>
  EVENTS.map((event) => {
    const text = `# Baton wrote this file. Disconnect Agent removes it.\n${hook}\n`;
    return process.platform === 'win32'
      ? { format: 'whole', path: pathOf(`${event}.ps1`), text }
      : { format: 'whole', path: pathOf(`${event}.sh`), text: `#!/bin/sh\n${text}`, executable: true };
  });

export const connector: Connector = {
  name: 'cline',
  label: 'Cline',
  source: 'cline',
  homeVariable: 'CLINE_DIR',
  windowsShell: 'powershell',
  identify: (payload) => ({
    id: asString(asObject(payload.sessionContext).rootSessionId),
    event: asString(payload.hookName),
    cwd: asString(asArray(payload.workspaceRoots)[0]),
  }),
  readHook: readClineHook,
  settings: (commands) => hookScripts(commands, (name) => `.cline/hooks/${name}`),
  userSettings: (commands, host) => [
    ...hookScripts(commands, (name) => join(clineFolder(host), 'hooks', name)),
    { format: 'json', path: mcpSettingsFile(host), server: commands.server },
  ],
  approvals: {
    user: ['Start a new session in Cline. It asks before it calls Baton’s tools, unless it approves all tools.'],
    project: [
      'Start a new session in Cline. It takes no MCP server from a project, so connect it for all projects to give it Baton’s tools.',
    ],
  },
  asksBeforeTools: true,
  mcpClient: '@cline/core',
  otherMcpClients: EXTENSION_CLIENTS,
  findCaller,
  callerFolder,
};

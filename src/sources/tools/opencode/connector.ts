import { join } from 'node:path';
import { asArray, asCount, asObject, asString, isObject, type Json } from '../../../base/json';
import type { SessionHead } from '../../../model/session';
import { isLive, statusOf } from '../../../model/status';
import { isoTime } from '../../../base/time';
import { SERVER_NAME, type BatonCommands, type Connector, type HookEvent, type McpCall } from '../../connector';
import { PASSES_WITHIN_MS } from '../../resetTime';
import type { SettingsFile } from '../../settings/settingsFile';
import { configFolder, SOURCE } from './places';
import { pluginText } from './plugin';
import { stopFrom } from './stops';

/** A call names no session, but the one that makes it shows the tool as running. */
function findCaller({ tool }: McpCall, sessions: readonly SessionHead[]): SessionHead | undefined {
  const live = sessions.filter(({ agent, liveness }) => agent === 'opencode' && isLive(statusOf(liveness, Date.now())));
  const calling = live.find(({ liveness }) => liveness.detail === `${SERVER_NAME}_${tool}`);
  return calling ?? live.find(({ liveness }) => liveness.turn === 'open') ?? live[0];
}

function readHook(payload: Json): HookEvent | undefined {
  const event = eventIn(payload);
  const contextWindow = asCount(payload.context_window) || undefined;
  return event && { ...event, subagent: payload.subagent === true, contextWindow };
}

function eventIn({ hook_event_name: name, permission, patterns, status, error }: Json): HookEvent | undefined {
  switch (name) {
    case 'chat.message':
      return { kind: 'turn_started', takesContext: true };
    case 'permission.asked':
    case 'permission.updated':
      return { kind: 'waiting', detail: asString(asArray(patterns)[0]) ?? asString(permission) };
    case 'question.asked':
      return { kind: 'waiting', detail: 'a question' };
    case 'permission.replied':
    case 'question.replied':
    case 'question.rejected':
      return { kind: 'working' };
    case 'session.status':
      return retryIn(asObject(status));
    case 'session.compacting':
      return { kind: 'compacting' };
    case 'session.compacted':
      return { kind: 'working', takesContext: true };
    case 'session.idle':
      return { kind: 'turn_ended', stop: isObject(error) ? stopFrom(error, isoTime(Date.now())).reason : undefined };
    case 'dispose':
      return { kind: 'closed' };
    default:
      return undefined;
  }
}

/** OpenCode sits out a usage limit, even for hours, and records nothing of it. */
function retryIn({ next, message }: Readonly<Json>): HookEvent {
  const isLong = (asCount(next) ?? 0) - Date.now() > PASSES_WITHIN_MS;
  return { kind: isLong ? 'waiting' : 'working', detail: asString(message) };
}

const settingsIn = (pathOf: (name: string) => string, { hook, server }: BatonCommands): SettingsFile[] => [
  { format: 'whole', path: pathOf('plugins/baton.js'), text: pluginText(hook) },
  {
    format: 'json',
    path: pathOf('opencode.json'),
    serversKey: 'mcp',
    server: { type: 'local', command: [server.command, ...server.args] },
    // OpenCode would add this line itself, and it would then keep the file from being removed.
    extras: [{ path: ['$schema'], value: 'https://opencode.ai/config.json' }],
  },
];

export const connector: Connector = {
  name: 'opencode',
  label: 'OpenCode',
  source: SOURCE,
  homeVariable: 'XDG_DATA_HOME',
  windowsShell: 'powershell',
  readHook,
  // The `opencode.json` at a project's root is usually committed, and OpenCode reads this one as well.
  settings: (commands) => settingsIn((name) => `.opencode/${name}`, commands),
  userSettings: (commands, host) => settingsIn((name) => join(configFolder('opencode', host), name), commands),
  approvals: { user: ['Start OpenCode again.'], project: ['Start OpenCode again in this folder.'] },
  mcpClient: 'opencode',
  findCaller,
};

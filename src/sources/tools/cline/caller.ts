import { listFolder, openFile, readJson, statIfPresent } from '../../../disk/read';
import { asObject, asObjects, asString, type Json } from '../../../base/json';
import { attempt } from '../../../base/problem';
import type { SessionHead } from '../../../model/session';
import { isLive, STALE_AFTER_MS, statusOf } from '../../../model/status';
import type { McpCall } from '../../connector';
import { MESSAGES_SUFFIX, sessionFiles, sessionsFolder } from './folders';
import { recordsFrom } from './recordScan';

// None of these agents names its session in a call, but each saves the call to its transcript before it makes it.

/** A reply is followed by the results of its other calls, and a task's proposal by a step or two of its own. */
const LAST_RECORDS = 4;

export function findCaller(call: McpCall, sessions: readonly SessionHead[]): SessionHead | undefined {
  const agent = agentOf(call.client);
  const live = sessions.filter((head) => head.agent === agent && isLive(statusOf(head.liveness, Date.now())));
  const atWork = live.filter(({ liveness }) => liveness.turn !== 'finished');
  return atWork.find(({ file }) => isMaking(call, file)) ?? atWork[0] ?? live[0];
}

const OTHER_AGENTS = new Map<unknown, string>([
  ['Roo Code', 'roo'],
  ['Kilo Code', 'kilo'],
]);
const agentOf = (client: string | undefined): string => OTHER_AGENTS.get(client) ?? 'cline';

/** The extensions give these names, and Cline's CLI another. */
export const EXTENSION_CLIENTS = ['Cline', 'Roo Code', 'Kilo Code'];

/** One background process of Cline serves all projects, and starts every MCP server in the first project's folder. */
export function callerFolder(call: McpCall): string | undefined {
  if (agentOf(call.client) !== 'cline') return undefined;
  const store = sessionsFolder(call);
  const running = listFolder(store).flatMap((entry) => {
    if (!entry.isDirectory()) return [];
    const { manifest, messages } = sessionFiles(store, entry.name);
    const savedMs = Math.max(...[manifest, messages].map((path) => statIfPresent(path)?.mtimeMs ?? 0));
    if (Date.now() - savedMs > STALE_AFTER_MS) return [];
    // A manifest may be half written. The list of sessions reports one that stays so.
    const { status, cwd } = asObject(attempt([], manifest, () => readJson(manifest)));
    return status === 'running' || status === 'pending' ? [{ messages, savedMs, cwd: asString(cwd) }] : [];
  });
  running.sort((a, b) => b.savedMs - a.savedMs);
  const making = running.find(({ messages }) => isMaking(call, messages));
  // The extension may be calling from a task of the older format, which is not among these.
  return (making ?? (EXTENSION_CLIENTS.includes(call.client ?? '') ? undefined : running[0]))?.cwd;
}

function isMaking(call: McpCall, transcript: string): boolean {
  const file = openFile(transcript);
  if (!file) return false;
  try {
    let left = LAST_RECORDS;
    for (const record of recordsFrom(file, 'end')) {
      if (record.role === 'assistant') return asObjects(record.content).some((block) => isCall(call, block));
      const isProposal = !transcript.endsWith(MESSAGES_SUFFIX) && (record.ask ?? record.say) === 'use_mcp_server';
      if (isProposal) return asString(record.text)?.includes(`"${call.tool}"`) ?? false;
      if (--left === 0) break;
    }
    return false;
  } finally {
    file.close();
  }
}

const isCall = (call: McpCall, { name, input }: Json): boolean =>
  Boolean(asString(name)?.endsWith(`__${call.tool}`)) &&
  Object.entries(asObject(input)).every(([key, value]) => call.arguments[key] === value);

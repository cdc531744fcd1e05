import type { Env } from '../disk/processes';
import type { StopReason } from '../model/entry';
import { asString, type Json } from '../base/json';
import type { SessionHead } from '../model/session';
import type { SettingsFile } from './settings/settingsFile';

/** What agents call Baton's MCP server. */
export const SERVER_NAME = 'baton';
/** How long an agent is told to wait for a hook. The hook's own limit is well below it. */
export const HOOK_TIMEOUT_S = 15;
/** This variable tells the MCP server its project, for an agent that starts its servers in another folder. */
export const PROJECT_VARIABLE = 'BATON_PROJECT';

/** A connection lies in one project's settings, or in the user's, which the agent reads in every project. */
export type Reach = 'user' | 'project';

/** How one terminal agent talks to Baton: its hooks, its MCP client, and the settings that turn both on. */
export interface Connector {
  /** What `baton hook` and `baton setup` call it. */
  name: string;
  label: string;
  /** The source that reads its transcripts. */
  source: string;
  /** The variable that moves its transcripts elsewhere. */
  homeVariable: string;
  /** The shell that runs its hooks on Windows. Elsewhere it is always a POSIX one. */
  windowsShell: 'sh' | 'powershell';
  /** Says whose hook this is, for an agent whose input is not in the common form. */
  identify?(payload: Json): HookIdentity;
  /** Makes the hook's output, for an agent that does not take the common form. `context` is for its model. */
  reply?(payload: Json, context: string): Json;
  /** Undefined for an event that tells Baton nothing. */
  readHook(payload: Json, host: HookHost): HookEvent | undefined;
  /** Says whether a hook was run by another agent, which reads this one's settings. */
  isBorrowed?(payload: Json, host: HookHost): boolean;
  /** These paths are relative to the project. */
  settings(commands: BatonCommands): SettingsFile[];
  userSettings(commands: BatonCommands, host: HookHost): SettingsFile[];
  /** What the user still has to approve in the agent. */
  approvals: Record<Reach, string[]>;
  /** Its settings cannot approve Baton's tools, so it asks the user before it calls one. */
  asksBeforeTools?: boolean;
  /** The name that its MCP client gives. */
  mcpClient: string;
  /** Which of its sessions, given newest first, made a call. */
  findCaller(call: McpCall, sessions: readonly SessionHead[]): SessionHead | undefined;
  /** The id of the session that made a call, for an agent that can call before it has written the session down. */
  callerId?(call: Pick<McpCall, 'env'>): string | undefined;
  /** The names that other MCP clients give, whose sessions the same source reads. */
  otherMcpClients?: readonly string[];
  /** Finds the folder of the session that made a call, for an agent that may start the server in another project. */
  callerFolder?(call: McpCall): string | undefined;
}

export interface HookIdentity {
  id: string | undefined;
  event: string | undefined;
  cwd: string | undefined;
  /** The session is another source's than the connector's, as where two agents read the same hook files. */
  source?: string;
}

/** Most agents name a hook's session, event and folder in this form. */
export const commonIdentity = (payload: Json): HookIdentity => ({
  id: asString(payload.session_id),
  event: asString(payload.hook_event_name),
  cwd: asString(payload.cwd),
});

export interface HookHost {
  home: string;
  env: Env;
}

export interface HookEvent {
  /** `compacting` comes before a compaction and `compacted` after it. */
  kind: 'opened' | 'turn_started' | 'working' | 'waiting' | 'turn_ended' | 'compacting' | 'compacted' | 'closed';
  /** What it runs or waits for. */
  detail?: string;
  /** Why the turn ended, if not of its own accord. */
  stop?: StopReason;
  contextWindow?: number;
  /** It comes from a sub-agent, under the id of the session that started it. */
  subagent?: boolean;
  /** An agent that goes on without waiting for its hooks gives the event's time, since the hook may run much later. */
  firedAt?: string;
  /** The hook's reply to this event can add text to the model's context. */
  takesContext?: boolean;
  /** The folder that the agent was started in, if it reports one. Its working folder may have changed since. */
  projectFolder?: string;
}

export interface BatonCommands {
  /** A line for the agent's shell. */
  hook: string;
  server: { command: string; args: string[] };
  /** Variables that the server needs to find every agent's sessions. */
  variables: string[];
}

export interface McpCall extends HookHost {
  /** The name that the client gave. */
  client?: string;
  tool: string;
  arguments: Json;
  meta: Json;
  /** The process that started the server. */
  parentPid: number;
}

/** A tool call in a few words: its command or file if it has one, else its name. */
export const describeTool = (name: unknown, input: Json): string | undefined =>
  asString(input.command) ?? asString(input.file_path) ?? asString(name);

/** A hook's output. The agents share this form. */
export const hookReply = (payload: Json, context: string | undefined): Json =>
  context ? { hookSpecificOutput: { hookEventName: payload.hook_event_name, additionalContext: context } } : {};

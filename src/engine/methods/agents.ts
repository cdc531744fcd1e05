import { Caller, type CallerOptions, type ToolCall } from '../agents/caller';
import { listConnections } from '../agents/connections';
import { installLauncher, launcherFolder, type Installation } from '../agents/launcher';
import { likelyWork } from '../agents/likelyWork';
import { AGENT_INSTRUCTIONS, ONLY_WHEN_CALLED, serverSnippet } from '../agents/otherClients';
import { applySetup, planSetup } from '../agents/setup';
import { workspacePath } from '../sessions/record';
import type { Session } from '../../model/session';
import type { Workspace } from '../../catalog/workspace';
import { sessionAt } from '../lookup';

/** What the user needs to connect an MCP client whose settings Baton does not edit. */
export interface ClientGuide {
  settings: string;
  instructions: string;
  /** Says why such an agent needs the instructions. */
  caveat: string;
}

export const agentActions = {
  listConnections,
  planSetup,
  applySetup,
  /** With `installation`, it also installs the launcher that the settings name. */
  clientGuide({ scope, root }: Workspace, installation?: Installation): ClientGuide {
    if (installation) installLauncher(launcherFolder(scope.home), installation);
    return { settings: serverSnippet(scope.home, root), instructions: AGENT_INSTRUCTIONS, caveat: ONLY_WHEN_CALLED };
  },
};

/** The agent that each workspace serves over MCP. An engine serves at most one. */
const callers = new WeakMap<Workspace, Caller>();

function callerOf(workspace: Workspace): Caller {
  const caller = callers.get(workspace);
  if (!caller) throw new Error('No MCP client is attached to this engine.');
  return caller;
}

const ownSession = (workspace: Workspace, key: string | undefined): Session | undefined =>
  key === undefined ? undefined : sessionAt(workspace, key);

/** These must not overlap. `own` is the key of the caller's session, if it has one. */
export const callerActions = {
  attachCaller(workspace: Workspace, options: CallerOptions): Promise<void> {
    const caller = new Caller(workspace, options);
    callers.set(workspace, caller);
    return caller.open();
  },

  detachCaller: (workspace: Workspace): Promise<void> => callerOf(workspace).close(),

  isCallerServed: (workspace: Workspace): boolean => callerOf(workspace).isServed(),

  callerHeartbeat: (workspace: Workspace): Promise<void> => callerOf(workspace).heartbeat(),

  callerSession: (workspace: Workspace, call: ToolCall): Promise<Session | undefined> =>
    callerOf(workspace).session(call),

  /** `file` is checked first, so that a path which will be refused starts no session. */
  async callerSessionToSaveIn(
    workspace: Workspace,
    call: ToolCall,
    { file, task }: { file?: string; task?: string } = {},
  ): Promise<Session> {
    const caller = callerOf(workspace);
    if (file) workspacePath((await caller.session(call))?.checkout ?? caller.checkout, file);
    return caller.sessionToSaveIn(call, task);
  },

  likelyWork(workspace: Workspace, own: string | undefined): Promise<Session | undefined> {
    const session = ownSession(workspace, own);
    return likelyWork(workspace, session, session?.checkout ?? callerOf(workspace).checkout);
  },

  noteBriefing: (workspace: Workspace, call: ToolCall, briefed: string): Promise<void> =>
    callerOf(workspace).noteBriefing(call, sessionAt(workspace, briefed)),
};

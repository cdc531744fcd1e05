import { Workspace, type WorkspaceOptions } from '../catalog/workspace';
import { bind, type Methods } from './lookup';
import { agentActions, callerActions } from './methods/agents';
import { checkpointActions, tidyActions } from './methods/checkpoints';
import { fileActions } from './methods/files';
import { resumeActions } from './methods/resume';
import { sessionActions } from './methods/sessions';
import { sharingActions } from './methods/sharing';
import { joinStores } from './transaction';

const ACTIONS = {
  ...sessionActions,
  ...checkpointActions,
  ...tidyActions,
  ...fileActions,
  ...resumeActions,
  ...sharingActions,
  ...agentActions,
  ...callerActions,
};

/**
 * All that a user or an agent can do in one workspace folder. Each method takes ids and plain options, and resolves
 * with plain data. An option may be an AbortSignal or a callback, which is used only until the call settles.
 */
export type Engine = Methods<typeof ACTIONS>;

export type EngineOptions = WorkspaceOptions;

export const engineOf = (workspace: Workspace): Engine => bind(workspace, ACTIONS);

/** The engine knows no sessions until its first `refresh`. */
export const createEngine = (options: EngineOptions): Engine => engineOf(new Workspace(options));

/**
 * An engine that has read its sessions, for one command. With `about`, an id that the user typed, it may
 * leave out the sessions which that id does not concern.
 */
export async function openEngine(options: EngineOptions, about?: string): Promise<Engine> {
  const needsAll = about === undefined || about.startsWith('cp-');
  await joinStores(new Workspace(options));
  return engineOf(await (needsAll ? Workspace.open(options) : Workspace.openOn(about, options)));
}

/** An engine for a command about this very folder, which needs no agent's transcripts. */
export async function openFolderEngine(options: EngineOptions): Promise<Engine> {
  return engineOf(await Workspace.open({ ...options, sources: [] }));
}

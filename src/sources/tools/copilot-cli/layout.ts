import { join } from 'node:path';
import type { HookHost } from '../../connector';

export const SOURCE_ID = 'copilot-cli';
export const AGENT = 'copilot';

// These files lie in each session's folder.
export const LOG_NAME = 'events.jsonl';
export const WORKSPACE_NAME = 'workspace.yaml';
export const DATABASE_NAME = 'session.db';
export const LOCK_NAME = /^inuse\.(\d+)\.lock$/;

export const copilotHome = ({ home, env }: HookHost): string => env.COPILOT_HOME?.trim() || join(home, '.copilot');

/** It holds a folder for each session, of the terminal and of the editor alike. */
export const stateFolder = (host: HookHost): string => join(copilotHome(host), 'session-state');

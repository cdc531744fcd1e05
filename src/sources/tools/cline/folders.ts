import { join } from 'node:path';
import type { HookHost } from '../../connector';

const movedTo = ({ env }: HookHost, variable: string): string | undefined => env[variable]?.trim() || undefined;

export const clineFolder = (host: HookHost): string => movedTo(host, 'CLINE_DIR') ?? join(host.home, '.cline');

export const dataFolder = (host: HookHost): string =>
  movedTo(host, 'CLINE_DATA_DIR') ?? join(clineFolder(host), 'data');

export const sessionsFolder = (host: HookHost): string =>
  movedTo(host, 'CLINE_SESSION_DATA_DIR') ?? join(dataFolder(host), 'sessions');

export const mcpSettingsFile = (host: HookHost): string =>
  movedTo(host, 'CLINE_MCP_SETTINGS_PATH') ?? join(dataFolder(host), 'settings', 'cline_mcp_settings.json');

export const MESSAGES_SUFFIX = '.messages.json';

/** The files of one session in the session store. */
export const sessionFiles = (store: string, id: string): Record<'manifest' | 'messages' | 'compaction', string> => ({
  manifest: join(store, id, `${id}.json`),
  messages: join(store, id, `${id}${MESSAGES_SUFFIX}`),
  compaction: join(store, id, `${id}.compaction.json`),
});

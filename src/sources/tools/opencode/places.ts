import { join, resolve } from 'node:path';
import type { Problem } from '../../../base/problem';
import type { HookHost } from '../../connector';
import type { Files } from '../../files';

export const SOURCE = 'opencode';
/** Kilo is built on OpenCode, and names its folders, files and variables after itself in the same way. */
export const AGENTS = ['opencode', 'kilo'] as const;
export type Agent = (typeof AGENTS)[number];

/** Both programs use these folders on every system. */
export const dataFolder = (agent: Agent, { home, env }: HookHost): string =>
  join(env.XDG_DATA_HOME?.trim() || join(home, '.local', 'share'), agent);

export const configFolder = (agent: Agent, { home, env }: HookHost): string =>
  join(env.XDG_CONFIG_HOME?.trim() || join(home, '.config'), agent);

/** Gives the usual database, whether or not it exists, those of preview builds, and the one that a variable names. */
export function databasesOf(agent: Agent, host: HookHost, files: Files, problems: Problem[]): string[] {
  const folder = dataFolder(agent, host);
  const previews = files
    .list(folder, problems)
    .flatMap(({ name }) => (name.startsWith(`${agent}-`) && name.endsWith('.db') ? name : []));
  const chosen = host.env[`${agent.toUpperCase()}_DB`]?.trim();
  const names = [`${agent}.db`, ...previews, ...(chosen && chosen !== ':memory:' ? [chosen] : [])];
  return [...new Set(names.map((name) => resolve(folder, name)))];
}

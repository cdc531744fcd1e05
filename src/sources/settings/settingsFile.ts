import type { Json } from '../../base/json';

/** Baton's part of one of an agent's settings files, as data. */
export type SettingsFile = (JsonSettings | TomlSettings | WholeFile) & {
  /** The agent keeps its state in this file too, and rewrites it all the time. */
  restless?: boolean;
};

export interface JsonSettings {
  format: 'json';
  path: string;
  /** Each event lists its handlers directly, and not in groups. */
  hasFlatHooks?: boolean;
  /** By event, under `hooks`. */
  hooks?: Record<string, HookHandler>;
  /** Under `serversKey`. */
  server?: ServerEntry | OneListServerEntry;
  /** The default is `mcpServers`. */
  serversKey?: string;
  extras?: Extra[];
}

export interface TomlSettings {
  format: 'toml';
  path: string;
  /** Under `mcp_servers`. */
  server: ServerEntry;
}

/** A file that is all Baton's, such as a plugin or a hook's script. Its text has to name the launcher. */
export interface WholeFile {
  format: 'whole';
  path: string;
  text: string;
  executable?: boolean;
}

export interface HookHandler {
  type: 'command';
  command: string;
  timeout: number;
}

export interface ServerEntry extends Json {
  command: string;
  args: string[];
}

/** This form has the program and its arguments in one list. */
export interface OneListServerEntry extends Json {
  command: string[];
}

/** A setting that the user might have written too. Baton never overrides it, and removes it only if it added it. */
export interface Extra {
  path: string[];
  value: string | number | boolean;
  /** The value stays for as long as this setting does, since the user's own entries there need it too. */
  neededBy?: string[];
  /** The value is one item of a list. */
  inList?: boolean;
  /** Said when Baton adds it. */
  note?: string;
  /** Said when the user has chosen another value. */
  warning?: string;
}

/** The same command for each event. `timeoutOf` is in the agent's own unit. */
export const hooksOn = (
  events: readonly string[],
  command: string,
  timeoutOf: (event: string) => number,
): Record<string, HookHandler> =>
  Object.fromEntries(events.map((event) => [event, { type: 'command', command, timeout: timeoutOf(event) }]));

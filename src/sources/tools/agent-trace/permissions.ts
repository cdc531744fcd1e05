import { asObjects, asString } from '../../../base/json';
import { parseTime, utcTime } from '../../../base/time';
import { tracePath } from './files';
import type { TraceSettings } from './settings';
import { readToml } from './toml';

/** The program refuses or reverts an agent's write to a document of these types. The user's own come first. */
const PROTECTED_TYPES = ['reference', 'context', 'log'];

/** An exception that the user has granted with `agent-trace unlock`. */
export interface Unlock {
  path: string;
  /** It is for every agent where this is undefined. */
  agent: string | undefined;
  until: string;
}

/** Gives the exceptions for agents that have not expired. */
export function readUnlocks(root: string, now: number): Unlock[] {
  return asObjects(readToml(tracePath(root, 'overrides.toml'))?.override).flatMap((override) => {
    const actor = /^agent(?::(.+))?$/.exec(asString(override.allow_actor) ?? '');
    const until = parseTime(override.expires_at);
    if (!actor || until === null || Date.parse(until) <= now) return [];
    return [{ path: asString(override.path) ?? '', agent: actor[1], until }];
  });
}

/** Names each document that an agent may not write, with its type and its exceptions. */
export function protectedLines({ documentTypes }: TraceSettings, unlocks: readonly Unlock[]): string[] {
  const exceptionsFor = (document: string): string[] =>
    unlocks
      .filter(({ path }) => path === document)
      .map(({ agent = 'every agent', until }) => `unlocked for ${agent} until ${utcTime(until)}`);
  return PROTECTED_TYPES.flatMap((wanted) =>
    [...documentTypes]
      .filter(([, type]) => type === wanted)
      .map(([path, type]) => `${path} (${[type, ...exceptionsFor(path)].join('; ')})`),
  );
}

import { basename, join, resolve } from 'node:path';
import type { Scope } from '../../scope';

export const SOURCE_ID = 'claude-code';
export const AGENT = 'claude';
export const TRANSCRIPT_SUFFIX = '.jsonl';
/** How many folders down sub-agents are looked for. A workflow's lie in `workflows/RUN/`. */
export const SUBAGENT_DEPTH = 4;

/** A longer project folder name is cut here, and a hash follows. */
const FOLDER_NAME_CHARS = 200;
/** Claude Code's own side calls, which it logs as if they were sub-agents. */
const SIDE_CALL = /^a(?:compact|prompt_suggestion)-/;

export const configFolder = (scope: Scope): string =>
  resolve(scope.root, scope.variable('CLAUDE_CONFIG_DIR') ?? join(scope.home, '.claude'));

/** A long name needs no hash here, because Claude Code looks in every folder that starts with the shortened name. */
export const projectFolderName = (cwd: string): string =>
  cwd
    .normalize('NFC')
    .replace(/[^A-Za-z0-9]/g, '-')
    .slice(0, FOLDER_NAME_CHARS);

/** The folder where Claude Code keeps the sessions that run in `cwd`. */
export const projectFolderFor = (scope: Scope, cwd: string): string =>
  join(configFolder(scope), 'projects', projectFolderName(cwd));

/**
 * Tells whether a project folder is named after a checkout or a folder inside one. The names are lossy, so a match only
 * narrows the search: `shop/v2` and `shop-v2` share one. Case is ignored for the drive letter's sake.
 */
export function projectNameMatcher(scope: Scope): (name: string) => boolean {
  const stems = scope.spellings
    .flatMap((path) => [path, path.normalize('NFC'), path.normalize('NFD')])
    .map((path) => path.replace(/[\\/]$/, '').replace(/[^A-Za-z0-9]/g, '-'))
    .map((name) => `${name.slice(0, FOLDER_NAME_CHARS).toLowerCase()}-`);
  return (name) => stems.some((stem) => `${name.toLowerCase()}-`.startsWith(stem));
}

/** The folder beside a transcript that holds the rest of its session. */
export const sessionFolder = (transcript: string): string => transcript.slice(0, -TRANSCRIPT_SUFFIX.length);

export const subagentFolder = (transcript: string): string => join(sessionFolder(transcript), 'subagents');

/** This folder among the sub-agents holds Claude Code's own requests, and no work. */
export const isCallLog = (path: string): boolean => basename(path) === 'model-calls';

/** The id in a sub-agent's file name. */
export const subagentId = (fileName: string): string | undefined => /^agent-(.+)\.jsonl$/.exec(fileName)?.[1];

export const isSideCall = (id: string): boolean => SIDE_CALL.test(id);

export const isSessionFile = (fileName: string): boolean =>
  fileName.endsWith(TRANSCRIPT_SUFFIX) && subagentId(fileName) === undefined;

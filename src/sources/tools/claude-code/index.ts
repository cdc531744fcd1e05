import { basename, join, relative, sep } from 'node:path';
import { pacer } from '../../../disk/pace';
import { realPath } from '../../../disk/paths';
import { isHandoff } from '../../../model/handoff';
import type { Problem } from '../../../base/problem';
import { isLive, statusOf } from '../../../model/status';
import type { Files } from '../../files';
import type { Scope } from '../../scope';
import type { Found, Source, WatchTarget } from '../../source';
import { claudeCli } from './cli';
import { connector } from './connector';
import { FOLDERS } from './folders';
import { headOf, type ClaudeParts } from './head';
import { configFolder, isCallLog, isSessionFile, projectNameMatcher, subagentFolder, subagentId } from './layout';
import { SOURCE_ID, SUBAGENT_DEPTH, TRANSCRIPT_SUFFIX } from './layout';
import { readProcesses } from './processes';
import { ClaudeReader } from './reader';
import { LOOSE_SUBAGENT, type SubagentFile } from './subagents';
import { OPENING, TRANSCRIPT } from './transcript';

/** With one session in focus, only that one and this many others are tried in another project's folder. */
const SAMPLED_TRANSCRIPTS = 3;

export const claudeCode: Source<ClaudeParts> = {
  id: SOURCE_ID,
  label: 'Claude Code',
  hasTurns: true,
  find,
  reader: (head) => new ClaudeReader(head),
  ownFolders: (scope) => ['', 'projects', 'sessions'].map((name) => join(configFolder(scope), name)),
  cli: claudeCli,
  connector,
};

async function find(scope: Scope, files: Files): Promise<Found<ClaudeParts>> {
  const projects = realPath(join(configFolder(scope), 'projects'));
  const processFolder = realPath(join(configFolder(scope), 'sessions'));
  const found: Found<ClaudeParts> = { sessions: [], looked: [], skipped: [], problems: [], watch: [] };
  const { problems } = found;
  const processes = readProcesses(processFolder, files, problems);
  const isNamedAfterScope = projectNameMatcher(scope);
  const names = files.list(projects, problems).map(({ name }) => name);
  const pace = pacer();
  const wanted: string[] = [];
  for (const name of names) {
    if (scope.allProjects || isNamedAfterScope(name) || (await ranInScope(projects + sep + name, scope, files, pace)))
      wanted.push(name);
  }

  for (const folder of wanted.map((name) => projects + sep + name)) {
    const inFolder = new Set(files.list(folder, problems).map(({ name }) => name));
    const loose = looseSubagents(folder, [...inFolder], files, problems);
    for (const name of [...inFolder].filter(isSessionFile)) {
      await pace();
      const path = folder + sep + name;
      if (isOutsideFocus(path, scope, files)) continue;
      const transcript = files.read(TRANSCRIPT, path, problems);
      if (!transcript) continue;
      const { value } = transcript;
      const id = name.slice(0, -TRANSCRIPT_SUFFIX.length);
      const around = { hasFolder: inFolder.has(id), loose: loose.get(id) ?? [], process: processes.get(id) };
      if ('skipped' in value) found.skipped.push({ file: path, cause: value.skipped });
      else found.sessions.push(headOf(id, { ...transcript, value }, around, files));
    }
  }

  const mayBeOurs = (name: string): boolean => scope.allProjects || wanted.includes(name) || isNamedAfterScope(name);
  const live = found.sessions.filter(({ liveness }) => isLive(statusOf(liveness, Date.now())));
  found.looked = [projects, ...wanted.map((name) => join(projects, name)), processFolder];
  found.watch = [
    projectsTarget(projects, mayBeOurs),
    { folder: processFolder, depth: 0 },
    ...live.map(({ file }) => ({ folder: subagentFolder(file), depth: SUBAGENT_DEPTH, ignored: isCallLog })),
  ];
  return found;
}

function projectsTarget(projects: string, mayBeOurs: (name: string) => boolean): WatchTarget {
  const ignored = (path: string): boolean => {
    if (!path.startsWith(projects + sep)) return false;
    const [folder = '', name] = relative(projects, path).split(sep);
    return !mayBeOurs(folder) || (name !== undefined && !name.endsWith(TRANSCRIPT_SUFFIX));
  };
  return { folder: projects, depth: 1, ignored };
}

/**
 * A folder under any other name may hold a session of ours all the same: the project was reached through a link, or
 * the session has moved from one project to the other.
 */
async function ranInScope(folder: string, scope: Scope, files: Files, pace: () => unknown): Promise<boolean> {
  // What cannot be read in another project's folder is no problem of this workspace.
  const elsewhere: Problem[] = [];
  // The folder is not watched, and a transcript of ours may just have moved into it.
  files.doubt(folder);
  const names = files.list(folder, elsewhere).map(({ name }) => name);
  const isTried = (name: string, index: number): boolean =>
    index < SAMPLED_TRANSCRIPTS || name.startsWith(scope.focus ?? '');
  for (const name of names.filter(isSessionFile).filter(isTried)) {
    const { cwd, earlierCwds = [] } = files.read(FOLDERS, folder + sep + name, elsewhere)?.value ?? {};
    if (cwd !== undefined && [...earlierCwds, cwd].some((ranIn) => scope.includes(ranIn))) return true;
    await pace();
  }
  return false;
}

/** Only a handoff can join the chain of the session in focus. The list reports what cannot be read of the others. */
function isOutsideFocus(path: string, { focus }: Scope, files: Files): boolean {
  if (focus === undefined || basename(path).startsWith(focus)) return false;
  return !isHandoff(files.read(OPENING, path, [])?.value.firstPrompt ?? '');
}

/** The sub-agents that older versions keep beside the sessions, by their session's id. */
function looseSubagents(
  folder: string,
  names: readonly string[],
  files: Files,
  problems: Problem[],
): Map<string, SubagentFile[]> {
  const bySession = new Map<string, SubagentFile[]>();
  for (const name of names.filter((candidate) => subagentId(candidate) !== undefined)) {
    const file = files.read(LOOSE_SUBAGENT, folder + sep + name, problems);
    const { id, sessionId } = file?.value ?? {};
    if (!file || id === undefined || sessionId === undefined) continue;
    bySession.set(sessionId, [...(bySession.get(sessionId) ?? []), { id, path: file.path }]);
  }
  return bySession;
}

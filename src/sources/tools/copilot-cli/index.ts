import { basename, dirname, join } from 'node:path';
import { pacer } from '../../../disk/pace';
import { realPath } from '../../../disk/paths';
import type { Problem } from '../../../base/problem';
import type { Files } from '../../files';
import type { Scope } from '../../scope';
import { inAnotherProject, type Found, type Source } from '../../source';
import { copilotAgent } from './cli';
import { connector } from './connector';
import { headOf, labelOf, type Place } from './head';
import { copilotHome, LOCK_NAME, LOG_NAME, SOURCE_ID, stateFolder, WORKSPACE_NAME } from './layout';
import { EventReader, type CopilotParts } from './reader';
import { TODOS } from './todos';

export const copilotCli: Source<CopilotParts> = {
  id: SOURCE_ID,
  label: 'Copilot CLI',
  hasTurns: true,
  find,
  reader: (head, files) => new EventReader(head, files),
  ownFolders: (scope) => [copilotHome(scope), stateFolder(scope)],
  cli: copilotAgent,
  connector,
};

async function find(scope: Scope, files: Files): Promise<Found<CopilotParts>> {
  const root = realPath(stateFolder(scope));
  const found: Found<CopilotParts> = { sessions: [], looked: [root], skipped: [], problems: [], watch: [] };
  const foreign = new Set<string>();
  const pace = pacer();
  for (const place of placesIn(root, files, found.problems)) {
    await pace();
    const problems: Problem[] = [];
    const path = place.folder ?? place.log;
    const label = labelOf(place, files, problems);
    const cwd = label.folders.at(-1);
    if (cwd !== undefined && !label.folders.some((folder) => scope.includes(folder))) {
      foreign.add(path);
      found.skipped.push(inAnotherProject(path, cwd));
      continue;
    }
    const head = headOf(place, label, files, problems);
    if (!('skipped' in head)) found.sessions.push(head);
    else if (problems.length > 0) found.problems.push(...problems);
    else found.skipped.push({ file: path, cause: head.skipped });
  }
  noteUnreadableTodos(found, files);
  const ignored = (path: string): boolean => {
    const name = basename(path);
    if (path === root) return false;
    if (dirname(path) === root) return name.startsWith('.') || foreign.has(path);
    return name !== LOG_NAME && name !== WORKSPACE_NAME && !LOCK_NAME.test(name);
  };
  return { ...found, watch: [{ folder: root, depth: 1, ignored }] };
}

function placesIn(root: string, files: Files, problems: Problem[]): Place[] {
  const entries = files.list(root, problems).filter(({ name }) => !name.startsWith('.'));
  const names = new Set(entries.map(({ name }) => name));
  return entries.flatMap((entry): Place[] => {
    const path = join(root, entry.name);
    const id = basename(entry.name, '.jsonl');
    if (id !== entry.name) return names.has(id) ? [] : [{ id, log: path }];
    return entry.isFile() ? [] : [{ id, log: join(path, LOG_NAME), folder: path }];
  });
}

/** A list needs no database, so it asks only one, to learn whether this Node can read them. A reader reports damage. */
function noteUnreadableTodos({ sessions, skipped }: Found<CopilotParts>, files: Files): void {
  const withTodos = sessions.filter(({ parts }) => parts.database !== undefined);
  const database = withTodos[0]?.parts.database;
  const unreadable: Problem[] = [];
  if (database !== undefined) files.query(TODOS, database, { problems: [], skipped: unreadable });
  skipped.push(...unreadable);
  // The editor must not take the index's state of such a session for its own, which has the todos.
  for (const head of unreadable.length > 0 ? withTodos : []) head.revision += '-without-todos';
}

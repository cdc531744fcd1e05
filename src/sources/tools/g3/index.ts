import { join, relative, sep } from 'node:path';
import { pacer } from '../../../disk/pace';
import { attempt, type Problem } from '../../../base/problem';
import { baseName } from '../../../base/text';
import { latest } from '../../../base/time';
import type { Files } from '../../files';
import { problemsOf, revisionOf } from '../../readers/documents';
import type { Scope } from '../../scope';
import type { Found, FoundSession, Source } from '../../source';
import { g3Cli } from './cli';
import type { Continuation } from './continuation';
import { documentsOf, OUTLINE } from './documents';
import {
  FILES,
  legacyFolders,
  legacyPlaces,
  linkPath,
  linkTarget,
  projectsOf,
  sessionPlaces,
  sessionsFolder,
  type Place,
} from './layout';
import { agentInId, firstPromptOf, stopOf } from './outline';
import { g3Reader } from './reader';

type Candidate = Place & { current?: boolean };

export const g3: Source = {
  id: 'g3',
  label: 'g3',
  hasTurns: false,
  revisesEntries: true,
  keptInProject: true,
  find,
  reader: (head, files) => g3Reader(head(), files),
  ownFolders: (scope) => projectsOf(scope).map((project) => join(project, '.g3')),
  cli: g3Cli,
  currentMarker: { find: currentLink, places: (scope) => projectsOf(scope).map(linkPath) },
};

async function find(scope: Scope, files: Files): Promise<Found> {
  const problems: Problem[] = [];
  const projects = projectsOf(scope);
  const legacy = scope.checkouts.flatMap((project) => legacyFolders(project).map((folder) => ({ project, folder })));
  const places = [
    ...projects.flatMap((project) => attempt(problems, sessionsFolder(project), () => candidatesIn(project)) ?? []),
    ...legacy.flatMap(({ project, folder }) => attempt(problems, folder, () => legacyPlaces(project, folder)) ?? []),
  ];
  const sessions: FoundSession[] = [];
  const skipped: Problem[] = [];
  const pace = pacer();
  for (const place of places) {
    const head = attempt(problems, place.path, () => headOf(place, files, scope));
    if (typeof head === 'string') skipped.push({ file: place.path, cause: head });
    else if (head) sessions.push(head);
    await pace();
  }
  // Legacy files are no longer written, so they need no watch.
  const watch = projects
    .map((project) => join(project, '.g3'))
    .map((folder) => ({ folder, depth: 2, ignored: (path: string) => !matters(relative(folder, path).split(sep)) }));
  return {
    sessions,
    looked: [...projects.map(sessionsFolder), ...legacy.map(({ folder }) => folder)],
    skipped,
    problems,
    watch,
  };
}

function matters([top = '', , file]: string[]): boolean {
  if (top === 'sessions') return file === undefined || Object.values(FILES).includes(file);
  return ['', '..', 'session'].includes(top);
}

function candidatesIn(project: string): Candidate[] {
  const places = sessionPlaces(project);
  const currentId = baseName(linkTarget(project) ?? '');
  return places.map((place) => ({ ...place, current: place.id === currentId }));
}

/** The link `.g3/session`, unless it lies in a store that several projects share and names a session of another. */
function currentLink(scope: Scope, files: Files): string | undefined {
  const project = projectsOf(scope).find((candidate) => {
    const current = candidatesIn(candidate).find((place) => place.current);
    if (scope.checkoutOf(candidate) !== undefined) return linkTarget(candidate) !== undefined;
    return current !== undefined && typeof headOf(current, files, scope) !== 'string';
  });
  return project && linkPath(project);
}

/** The session's head, or why it is passed over. */
function headOf(place: Candidate, files: Files, scope: Scope): FoundSession | string {
  const documents = documentsOf(place, OUTLINE, files);
  const { transcript, record } = documents;
  const [outline, continuation] = [transcript?.value, record?.value];
  const problems = problemsOf([transcript, record]);
  const modifiedAt = (transcript ?? record)?.modifiedAt;
  if (modifiedAt === undefined) return `it holds neither ${FILES.transcript} nor ${FILES.record}`;
  if (problems.length === 0 && !outline && !continuation) return 'g3 did not write it';
  const cwd = folderOf(place, continuation, scope);
  if (cwd === undefined) return continuation ? 'it belongs to another project' : 'it names no project';
  if (problems.length === 0 && outline?.empty && !saysAnything(continuation)) return 'it is empty';

  const updatedAt = latest('', outline?.savedAt, continuation?.savedAt) || modifiedAt;
  const recorded = continuation?.workingDirectory ?? cwd;
  const running = outline?.running ?? false;
  return {
    source: 'g3',
    id: place.id,
    agent: (continuation ? continuation.agent : agentInId(place.id, outline)) ?? 'g3',
    title: null,
    firstPrompt: firstPromptOf(outline, continuation),
    cwd,
    earlierCwds: recorded === cwd ? undefined : [recorded],
    startedAt: null,
    updatedAt,
    liveness: {
      turn: running ? 'open' : 'finished',
      // The record is written on the way out, so one that is not older than the transcript means that g3 has left.
      presence: !running && continuation?.savedAt === updatedAt ? 'closed' : 'unknown',
      seenAt: updatedAt,
    },
    stop: stopOf(outline, continuation),
    file: place.legacy ? place.path : join(place.path, transcript ? FILES.transcript : FILES.record),
    revision: revisionOf([transcript, record, documents.todos, documents.plan]),
    current: place.current,
    problems,
    parts: undefined,
  };
}

const saysAnything = (record: Continuation | undefined): boolean =>
  Boolean(record?.description ?? record?.summary ?? record?.todoSnapshot);

/**
 * Finds the session's working folder. A session stored inside the workspace belongs to it even if it recorded another
 * folder, since the project may have moved. One stored elsewhere must have recorded a folder in the workspace.
 */
function folderOf({ project }: Place, record: Continuation | undefined, scope: Scope): string | undefined {
  const recorded = record?.workingDirectory;
  const storeCheckout = scope.checkoutOf(project);
  const recordedCheckout = recorded === undefined ? undefined : scope.checkoutOf(recorded);
  if (storeCheckout === undefined) return recordedCheckout && recorded;
  return recorded !== undefined && recordedCheckout === storeCheckout ? scope.presentPath(recorded) : project;
}

import { join, relative, sep } from 'node:path';
import type { SessionHead } from '../../session/session';
import { baseName } from '../../session/text';
import { latest } from '../../session/time';
import { jsonFormat, problemsOf, revisionOf } from '../documents/documentCache';
import { DocumentScanner, type Shelf, type Verdict } from '../documents/documentScanner';
import type { Scope } from '../scope';
import type { Finder, Scan, SessionReader, WatchTarget } from '../source';
import type { Continuation } from './continuation';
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
import { agentInId, firstPromptOf, outlineOf, stopOf, type Outline } from './outline';
import { g3Reader } from './reader';
import { SessionFiles } from './sessionFiles';
import { readTranscript } from './transcript';

type Candidate = Place & { current?: boolean };
type OutlineFiles = SessionFiles<Outline | undefined, undefined>;

/** A list has to notice that the TODO list or plan changed, but not what it says. */
export function outlineFiles(): OutlineFiles {
  const unread = { parse: () => undefined };
  const outlines = jsonFormat((json, report) => {
    const transcript = readTranscript(json, report);
    return transcript && outlineOf(transcript);
  });
  return new SessionFiles(outlines, unread, unread);
}

export class G3Finder implements Finder {
  private readonly files = outlineFiles();
  private readonly scanner = new DocumentScanner<Candidate>((place) => examine(place, this.files, this.scope));

  constructor(private readonly scope: Scope) {}

  scan(changed?: readonly string[]): Promise<Scan> {
    const stores = projectsOf(this.scope).map((project) => ({
      folder: sessionsFolder(project),
      list: () => candidatesIn(project),
    }));
    const legacy = this.scope.checkouts.flatMap((project) =>
      legacyFolders(project).map((folder): Shelf<Candidate> => ({ folder, list: () => legacyPlaces(project, folder) })),
    );
    return this.scanner.scan([...stores, ...legacy], changed);
  }

  /** Legacy files are no longer written, so they need no watch. */
  watchTargets(): WatchTarget[] {
    return projectsOf(this.scope).map((project) => {
      const folder = join(project, '.g3');
      return { folder, depth: 2, ignored: (path) => !matters(relative(folder, path).split(sep)) };
    });
  }

  reader(head: SessionHead): SessionReader {
    return g3Reader(head);
  }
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
export function currentLink(scope: Scope): string | undefined {
  const project = projectsOf(scope).find((candidate) => {
    const current = candidatesIn(candidate).find((place) => place.current);
    if (scope.checkoutOf(candidate) !== undefined) return linkTarget(candidate) !== undefined;
    return current !== undefined && examine(current, outlineFiles(), scope).head !== undefined;
  });
  return project && linkPath(project);
}

export const linkPlaces = (scope: Scope): string[] => projectsOf(scope).map(linkPath);

function examine(place: Candidate, files: OutlineFiles, scope: Scope): Verdict {
  const documents = files.read(place);
  const { transcript, record } = documents;
  const [outline, continuation] = [transcript?.value, record?.value];
  const problems = problemsOf([transcript, record]);
  const unsettled = [transcript, record].some((document) => document?.unsettled);
  const modifiedAt = (transcript ?? record)?.modifiedAt;
  if (modifiedAt === undefined) return { skipped: `it holds neither ${FILES.transcript} nor ${FILES.record}` };
  if (problems.length === 0 && !outline && !continuation) return { skipped: 'g3 did not write it', unsettled };
  const cwd = folderOf(place, continuation, scope);
  if (cwd === undefined) return { skipped: continuation ? 'it belongs to another project' : 'it names no project' };
  if (problems.length === 0 && outline?.empty && !saysAnything(continuation))
    return { skipped: 'it is empty', unsettled };

  const updatedAt = latest('', outline?.savedAt, continuation?.savedAt) || modifiedAt;
  const running = outline?.running ?? false;
  const head: SessionHead = {
    source: 'g3',
    id: place.id,
    agent: (continuation ? continuation.agent : agentInId(place.id, outline)) ?? 'g3',
    title: null,
    firstPrompt: firstPromptOf(outline, continuation),
    cwd,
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
  };
  return { head, unsettled };
}

const saysAnything = (record: Continuation | undefined): boolean =>
  Boolean(record?.description ?? record?.summary ?? record?.todoSnapshot);

/** A store inside the workspace is its own wherever it was recorded: the project has moved. Any other has to name it. */
function folderOf({ project }: Place, record: Continuation | undefined, scope: Scope): string | undefined {
  const recorded = record?.workingDirectory;
  const storeCheckout = scope.checkoutOf(project);
  const recordedCheckout = recorded === undefined ? undefined : scope.checkoutOf(recorded);
  if (storeCheckout === undefined) return recordedCheckout && recorded;
  return recordedCheckout === storeCheckout ? recorded : project;
}

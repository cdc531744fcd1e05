import { basename, dirname, join } from 'node:path';
import { digest } from '../../../disk/digest';
import { pacer } from '../../../disk/pace';
import type { Problem } from '../../../base/problem';
import { STALE_AFTER_MS } from '../../../model/status';
import type { Files } from '../../files';
import { DocumentReader } from '../../readers/documentReader';
import { documentAt, documentKind, jsonFormat, problemsOf, revisionOf } from '../../readers/documents';
import type { Document, DocumentKind } from '../../readers/documents';
import type { Scope } from '../../scope';
import { inAnotherProject, type Found, type SessionReader } from '../../source';
import { entriesOf } from './conversation';
import { familiesOf, listedOf, outlineOf, summaryOf, type Listed, type Parts } from './head';
import { SOURCE } from './places';
import { readMessage, readPart, readThread } from './records';
import type { KeyedPart, MessageInfo, Part, Thread, Transcript } from './records';

// Before 1.2, each session, message and part is a JSON file of its own, named after its id.

const THREAD = documentKind(jsonFormat((json) => readThread('', json)));

interface Kinds {
  message: DocumentKind<MessageInfo | undefined>;
  part: DocumentKind<Part | undefined>;
}

const kinds = (large: boolean): Kinds => ({
  message: documentKind(jsonFormat(readMessage), { large }),
  part: documentKind(jsonFormat(readPart), { large }),
});
/** The cache keeps the ends of every session, and only a few files of those that are read in full. */
const ENDS = kinds(false);
const WHOLE = kinds(true);

const idsIn = (folder: string, files: Files, problems: Problem[]): string[] =>
  files
    .list(folder, problems)
    .flatMap(({ name }) => (name.endsWith('.json') ? basename(name, '.json') : []))
    .sort();

/** The files of one thread. They are too many to watch, so with `doubts` each is looked at again. */
class ThreadFiles implements Transcript {
  readonly ids: string[];
  readonly paths: string[] = [];
  readonly documents: (Document<unknown> | undefined)[] = [];
  readonly problems: Problem[] = [];
  private readonly folder: string;

  constructor(
    threadId: string,
    private readonly place: { storage: string; files: Files; kinds: Kinds; doubts: boolean },
  ) {
    this.folder = join(place.storage, 'message', threadId);
    this.ids = this.list(this.folder);
  }

  info(id: string): MessageInfo | undefined {
    return this.read(this.place.kinds.message, this.folder, id);
  }

  parts(messageId: string): KeyedPart[] {
    const folder = join(this.place.storage, 'part', messageId);
    return this.list(folder).flatMap((id) => {
      const part = this.read(this.place.kinds.part, folder, id);
      return part ? { ...part, id } : [];
    });
  }

  private list(folder: string): string[] {
    const { files } = this.place;
    // The watcher polls only the paths whose stats are known.
    files.stat(this.visit(folder), this.problems);
    return idsIn(folder, files, this.problems);
  }

  private read<T>(kind: DocumentKind<T>, folder: string, id: string): T | undefined {
    const document = documentAt(kind, this.place.storage, this.visit(join(folder, `${id}.json`)), this.place.files);
    this.documents.push(document);
    return document?.value;
  }

  private visit(path: string): string {
    if (this.place.doubts) this.place.files.doubt(path);
    this.paths.push(path);
    return path;
  }
}

/** `inDatabase` holds the ids of the sessions that a newer version has taken over. */
export async function findInFiles(
  storage: string,
  inDatabase: ReadonlySet<string>,
  { scope, files }: { scope: Scope; files: Files },
  found: Found<Parts>,
): Promise<void> {
  const pace = pacer();
  const threads = new Map<string, { thread: Thread; file: string; document: Document<Thread> }>();
  for (const file of sessionFiles(storage, files, found.problems)) {
    const id = basename(file, '.json');
    const document = inDatabase.has(id) ? undefined : documentAt(THREAD, storage, file, files);
    if (document?.value?.directory) threads.set(id, { thread: { ...document.value, id }, file, document });
    else if (document?.problems.length === 0) found.skipped.push({ file, cause: 'it names no folder' });
    else found.problems.push(...problemsOf([document]));
    await pace();
  }
  const otherProjects = new Map<string, string>();
  for (const family of familiesOf(Array.from(threads.values(), ({ thread }) => thread))) {
    const [{ id, directory }] = family;
    const file = threads.get(id)?.file ?? storage;
    if (!scope.includes(directory)) {
      otherProjects.set(directory, dirname(file));
      continue;
    }
    const documents = family.map((thread) => threads.get(thread.id)?.document);
    // Each prompt and each step rewrites the session's own file.
    const doubts = documents.some((one) => Date.now() - Date.parse(one?.modifiedAt ?? '') < STALE_AFTER_MS);
    const [main, ...subagents] = family.map((thread) => {
      const ends = new ThreadFiles(thread.id, { storage, files, kinds: ENDS, doubts });
      return { ...outlineOf(thread, ends), ends };
    });
    if (!main || main.isEmpty) found.skipped.push({ file, cause: 'nothing was said in it' });
    else {
      const summary = summaryOf(main, subagents);
      const ends = [main, ...subagents].map((outline) => outline.ends);
      found.sessions.push({
        ...summary,
        revision: digest(summary.revision + revisionOf(ends.flatMap((end) => end.documents))),
        source: SOURCE,
        agent: 'opencode',
        file,
        polled: [file, ...ends.flatMap(({ paths }) => paths)],
        problems: problemsOf(documents),
        parts: { storage, threads: [main, ...subagents].map(listedOf) },
      });
    }
    await pace();
  }
  for (const [directory, folder] of otherProjects) found.skipped.push(inAnotherProject(folder, directory));
}

function sessionFiles(storage: string, files: Files, problems: Problem[]): string[] {
  const projects = files.list(join(storage, 'session'), problems).filter((entry) => entry.isDirectory());
  return projects.flatMap(({ name }) => {
    const folder = join(storage, 'session', name);
    return idsIn(folder, files, problems).map((id) => join(folder, `${id}.json`));
  });
}

export const filesReader = (storage: string, listed: () => Listed, files: Files): SessionReader =>
  new DocumentReader(() => ({
    revision: listed().revision,
    contents() {
      const { thread } = listed();
      const all = new ThreadFiles(thread.id, { storage, files, kinds: WHOLE, doubts: true });
      const entries = entriesOf(thread, all);
      return { entries, problems: [...all.problems, ...problemsOf(all.documents)] };
    },
  }));

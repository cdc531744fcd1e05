import { basename, dirname, join } from 'node:path';
import { pacer } from '../../../disk/pace';
import type { Files } from '../../files';
import { DocumentReader } from '../../readers/documentReader';
import { documentAt, documentKind, jsonFormat, problemsOf, revisionOf, type Document } from '../../readers/documents';
import type { Scope } from '../../scope';
import type { Found, FoundSession, Source } from '../../source';
import { entriesOf } from './entries';
import { outlineOf } from './outline';
import { dataFolders, folderInScope, sessionFolders } from './places';

const OUTLINE = documentKind(jsonFormat(outlineOf));
/** The outline is read too, as it reports what is wrong with the file. */
const ENTRIES = documentKind(
  jsonFormat((json, report) => ({ outline: outlineOf(json, report), entries: entriesOf(json) })),
  { large: true },
);

const isSessionName = (name: string): boolean =>
  name.endsWith('.json') && name !== 'latest.json' && !name.startsWith('.');

/** lean-ctx keeps notes beside an agent: it has no transcript, and no agent of its own to start. */
export const leanCtx: Source = {
  id: 'lean-ctx',
  label: 'lean-ctx',
  hasTurns: false,
  revisesEntries: true,
  find,
  ownFolders: (scope) => [...dataFolders(scope), ...sessionFolders(scope)],
  reader: (head, files) =>
    new DocumentReader(() => {
      const { file } = head();
      files.doubt(file);
      const session = documentAt(ENTRIES, dirname(file), file, files);
      return {
        revision: revisionOf([session]),
        contents: () => ({ entries: session?.value?.entries ?? [], problems: problemsOf([session]) }),
      };
    }),
};

async function find(scope: Scope, files: Files): Promise<Found> {
  const looked = sessionFolders(scope);
  const watch = looked.map((folder) => ({
    folder,
    depth: 0,
    ignored: (path: string) => dirname(path) === folder && !isSessionName(basename(path)),
  }));
  const found: Found = { sessions: [], looked, skipped: [], problems: [], watch };
  const pace = pacer();
  for (const folder of looked) {
    for (const { name } of files.list(folder, found.problems).filter((entry) => isSessionName(entry.name))) {
      await pace();
      const file = join(folder, name);
      const document = documentAt(OUTLINE, folder, file, files);
      if (!document) continue;
      const namesProject = Boolean(document.value?.root || document.value?.shellCwd);
      const head = namesProject ? headOf(file, document, scope) : 'it names no project';
      if (!namesProject && document.problems.length > 0) found.problems.push(...document.problems);
      else if (typeof head === 'string') found.skipped.push({ file, cause: head });
      else found.sessions.push(head);
    }
  }
  return found;
}

/** The session's head, or why it is passed over. */
function headOf(file: string, document: Document<ReturnType<typeof outlineOf>>, scope: Scope): FoundSession | string {
  const { value: outline, problems, revision } = document;
  const cwd = outline && folderInScope(scope, outline.root, outline.shellCwd);
  if (!outline || cwd === undefined) return 'it belongs to another project';
  if (outline.empty && problems.length === 0) return 'it is empty';
  const updatedAt = outline.updatedAt ?? document.modifiedAt;
  return {
    source: 'lean-ctx',
    id: basename(file, '.json'),
    agent: outline.client ?? 'lean-ctx',
    title: outline.task ?? null,
    firstPrompt: null,
    cwd,
    startedAt: outline.startedAt,
    updatedAt,
    liveness: { turn: 'unknown', presence: 'unknown', seenAt: updatedAt },
    stop: null,
    file,
    revision,
    problems,
    parts: undefined,
  };
}

import { basename, dirname, join } from 'node:path';
import { pacer } from '../../../../disk/pace';
import { realPath } from '../../../../disk/paths';
import { signatureOf } from '../../../../disk/read';
import { asObject, asObjects, asString } from '../../../../base/json';
import type { Problem } from '../../../../base/problem';
import { isoTime, latest, parseTime } from '../../../../base/time';
import type { Entry } from '../../../../model/entry';
import type { Files } from '../../../files';
import { documentAt, documentKind, jsonFormat, problemsOf, revisionOf } from '../../../readers/documents';
import type { Loaded } from '../../../readers/documentReader';
import type { Scope } from '../../../scope';
import { inAnotherProject, type Found, type FoundSession } from '../../../source';
import { MESSAGES_SUFFIX, sessionFiles, sessionsFolder } from '../folders';
import { outlineOf, UNDER_WAY } from '../progress';
import { endsKind, recordsFormat } from '../recordFiles';
import { interleaved } from '../thread';
import { entriesOf } from './entries';
import { hasEnded, isRunning, LISTED_MANIFEST, MANIFEST, withStatus } from './manifest';
import { MESSAGES } from './messages';

// The session store is the format of Cline's CLI since version 3, and of the newer build of its extension.

export interface SessionParts {
  store: string;
  id: string;
  /** These files hold the messages of sub-agents and teammates. */
  subagents: string[];
}

const OUTLINE = endsKind('cline-messages', (fromStart, fromEnd) => outlineOf(MESSAGES, fromStart, fromEnd));
const TRANSCRIPT = documentKind(
  recordsFormat((records) => records.map((record) => MESSAGES.read(record))),
  { large: true },
);
/** The file holds the latest compaction alone. One that only dropped messages has no summary. */
const COMPACTION = documentKind(
  jsonFormat((json): Entry => {
    const { summary, generatedAt } = asObject(asObjects(json.messages)[0]?.metadata);
    const at = parseTime(generatedAt ?? json.updated_at);
    return { kind: 'compaction', summary: asString(summary) ?? '', key: `compaction:${at ?? ''}`, at };
  }),
);

export async function findSessions(scope: Scope, files: Files): Promise<Found<SessionParts>> {
  const store = realPath(sessionsFolder(scope));
  const found: Found<SessionParts> = { sessions: [], looked: [store], skipped: [], problems: [], watch: [] };
  const foreign = new Set<string>();
  const pace = pacer();
  for (const { name: id } of files.list(store, found.problems).filter((entry) => entry.isDirectory())) {
    const folder = join(store, id);
    const manifest = documentAt(LISTED_MANIFEST, folder, sessionFiles(store, id).manifest, files);
    const cwd = manifest?.value?.cwd;
    if (cwd === undefined) {
      found.problems.push(...problemsOf([manifest]));
      found.skipped.push({ file: folder, cause: 'it does not say which project it belongs to' });
    } else if (!scope.includes(cwd)) {
      foreign.add(folder);
      found.skipped.push(inAnotherProject(folder, cwd));
    } else {
      const head = headOf(store, id, cwd, files);
      if (head) found.sessions.push(head);
      else found.skipped.push({ file: folder, cause: 'it is empty' });
    }
    await pace();
  }
  const ignored = (path: string): boolean => [path, dirname(path)].some((each) => foreign.has(each));
  return { ...found, watch: [{ folder: store, depth: 1, ignored }] };
}

function headOf(store: string, id: string, cwd: string, files: Files): FoundSession<SessionParts> | undefined {
  const folder = join(store, id);
  const paths = sessionFiles(store, id);
  const saved = documentAt(LISTED_MANIFEST, folder, paths.manifest, files);
  const transcript = documentAt(OUTLINE, folder, paths.messages, files);
  const [manifest, outline] = [saved?.value, transcript?.value];
  const problems: Problem[] = problemsOf([saved, transcript]);
  const firstPrompt = outline?.firstPrompt ?? manifest?.prompt ?? null;
  if (!saved || !manifest || (firstPrompt === null && problems.length === 0)) return undefined;

  const present = files.list(folder, problems).map(({ name }) => join(folder, name));
  const subagents = present.filter((path) => path.endsWith(MESSAGES_SUFFIX) && path !== paths.messages);
  const others = [...subagents, paths.compaction].map((path) => files.stat(path, problems));
  const { turn, detail, stop } = withStatus(outline?.progress ?? UNDER_WAY, manifest);
  const savedAt = [saved.modifiedAt, transcript?.modifiedAt, ...others.map((stats) => stats && isoTime(stats.mtimeMs))];
  // While a turn runs, the files' times show life that no message records yet.
  const recordedAt = latest('', outline?.updatedAt, manifest.startedAt, ...(isRunning(manifest) ? savedAt : []));
  const updatedAt = recordedAt || saved.modifiedAt;
  const seenAt = latest(updatedAt, manifest.endedAt);
  return {
    source: 'cline',
    id,
    agent: 'cline',
    title: manifest.title,
    firstPrompt,
    cwd,
    startedAt: manifest.startedAt,
    updatedAt,
    liveness: { turn, detail, presence: hasEnded(manifest) ? 'closed' : 'unknown', seenAt },
    stop,
    file: paths.messages,
    files: [...Object.values(paths), ...subagents].filter((path) => present.includes(path)),
    polled: [...Object.values(paths), ...subagents],
    revision: [revisionOf([saved, transcript]), ...others.map(signatureOf)].join(' '),
    problems,
    parts: { store, id, subagents },
  };
}

export function loadSession({ store, id, subagents }: SessionParts, files: Files): Loaded {
  const folder = join(store, id);
  const paths = sessionFiles(store, id);
  for (const path of [...Object.values(paths), ...subagents]) files.doubt(path);
  const manifest = documentAt(MANIFEST, folder, paths.manifest, files);
  const main = documentAt(TRANSCRIPT, folder, paths.messages, files);
  const compaction = documentAt(COMPACTION, folder, paths.compaction, files);
  const delegated = subagents.map((path) => documentAt(TRANSCRIPT, folder, path, files));
  const all = [manifest, main, compaction, ...delegated];
  return {
    revision: revisionOf(all),
    contents() {
      const context = { manifest: manifest?.value, savedAt: manifest?.modifiedAt ?? null };
      const threads = subagents.map((path, index) =>
        entriesOf(delegated[index]?.value ?? [], { ...context, subagent: basename(path, MESSAGES_SUFFIX) }),
      );
      const own = entriesOf(main?.value ?? [], context);
      const entries = interleaved([own, ...threads, compaction?.value ? [compaction.value] : []]);
      return { entries, problems: problemsOf(all) };
    },
  };
}

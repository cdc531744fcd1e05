import { join } from 'node:path';
import { relativeInside } from '../../../disk/paths';
import type { Problem } from '../../../base/problem';
import { UNATTRIBUTED } from '../../../model/session';
import { baseName, listOf } from '../../../base/text';
import { isoTime, latest, parseTime } from '../../../base/time';
import type { Files } from '../../files';
import { DocumentReader } from '../../readers/documentReader';
import type { Scope } from '../../scope';
import type { Found, FoundSession, Source } from '../../source';
import type { FileEntry } from './events';
import { SOURCE_ID, traceFolder } from './files';
import { historyRevision } from './history';
import { lockLiveness } from './lock';
import { startInId } from './stamps';
import { eventLogIn, Trace } from './trace';

const TITLE_EVENTS = 20;
const SHARED_NAMES =
  /^(?:$|locks|session_checkpoints|session_recaps|rejected|summary_events\.jsonl$|(?:config|manifest)\.toml$)/;
/** A commit is the only record of a reverted write, so the branches are watched, and nothing else of the repository. */
const BRANCHES = /^repo(?:\/\.git)?(?:\/refs(?:\/heads(?:\/[^/]+)?)?)?$/;

/** The sessions in the files that Baton shares with the `agent-trace` program. */
export const agentTrace: Source = {
  id: SOURCE_ID,
  label: 'agent-trace',
  hasTurns: false,
  keptInProject: true,
  find,
  reader: (head, files) =>
    new DocumentReader(async () => {
      const { id, cwd } = head();
      const failures: Problem[] = [];
      const log = await eventLogIn(cwd, files, failures);
      const entries = log?.sessions.get(id)?.entries ?? [];
      // Damage in the shared log cannot be traced to a session, so every reader reports it.
      const problems = [...(log?.problems ?? []), ...failures];
      return {
        revision: JSON.stringify([entries.length, entries.at(-1)?.key, problems]),
        contents: () => ({ entries, problems }),
      };
    }),
};

async function find({ root }: Scope, files: Files): Promise<Found> {
  const folder = traceFolder(root);
  const trace = await Trace.read(root, files);
  const { log, lock, checkpoints, recaps, settings } = trace;
  const ids = new Set([...(log?.sessions.keys() ?? []), ...checkpoints.keys(), ...recaps.keys()]);
  if (lock) ids.add(lock.session_id);
  const isWatched = (path: string): boolean => SHARED_NAMES.test(path) || BRANCHES.test(path);
  return {
    sessions: [...ids].map((id) => headOf(id, root, trace)),
    looked: [folder],
    skipped: [],
    problems: [...trace.problems, ...(log?.problems ?? []), ...settings.problems],
    watch: [{ folder, depth: 4, ignored: (path) => !isWatched(relativeInside(folder, path) ?? '') }],
  };
}

function headOf(id: string, root: string, trace: Trace): FoundSession {
  const lock = trace.lock?.session_id === id ? trace.lock : undefined;
  const events = trace.events(id);
  const checkpoint = trace.sharedCheckpoint(id);
  const documents = [checkpoint, trace.recaps.get(id)].filter((document) => document !== undefined);
  const revision = [
    events.length,
    events.at(-1)?.key,
    checkpoint?.digest,
    documents.length,
    lock?.last_heartbeat,
    lock && historyRevision(root),
  ].join();
  const startStamp = lock?.started_at ?? documents.find((document) => document.started)?.started;
  const startedAt = parseTime(startStamp) ?? parseTime(startInId(id)) ?? events[0]?.at ?? null;
  const lastEventAt = events.at(-1)?.at;
  const liveness = lock
    ? lockLiveness(lock)
    : ({ turn: 'unknown', presence: 'closed', seenAt: lastEventAt ?? null } as const);
  return {
    source: SOURCE_ID,
    id,
    agent: lock?.name ?? trace.log?.sessions.get(id)?.agent ?? documents[0]?.agent ?? 'unknown',
    title: id === UNATTRIBUTED.id ? UNATTRIBUTED.title : titleOf(events),
    firstPrompt: null,
    cwd: root,
    startedAt,
    updatedAt: latest(lastEventAt ?? startedAt ?? documents[0]?.modifiedAt ?? isoTime(0), liveness.seenAt),
    liveness,
    stop: null,
    file: join(traceFolder(root), 'summary_events.jsonl'),
    revision,
    current: lock !== undefined,
    transport: lock?.transport ?? documents[0]?.transport,
    startStamp,
    problems: [],
    parts: undefined,
  };
}

/** The title uses only the first events, so that it stops changing as the session grows. */
function titleOf(events: readonly FileEntry[]): string | null {
  const names = new Set(events.slice(0, TITLE_EVENTS).map((event) => baseName(event.path)));
  return names.size === 0 ? null : `Work on ${listOf([...names].slice(0, 3), 3)}`;
}

import { dirname, join } from 'node:path';
import { confined } from '../../../disk/paths';
import { attempt, type Problem } from '../../../base/problem';
import { baseName, listOf } from '../../../base/text';
import type { Files } from '../../files';
import { DocumentReader } from '../../readers/documentReader';
import type { Scope } from '../../scope';
import type { Found, FoundSession, Source } from '../../source';
import { TRACE_LOG, type TraceLog, type TraceSession } from './traceLog';

const SOURCE_ID = 'attribution';

export const attribution: Source = {
  id: SOURCE_ID,
  label: 'Agent Trace records',
  hasTurns: false,
  keptInProject: true,
  annotates: true,
  find,
  reader: (head, files) =>
    new DocumentReader(async () => {
      const { id, cwd } = head();
      const problems: Problem[] = [];
      files.doubt(logOf(cwd));
      const log = await readLog(cwd, files, problems);
      return {
        revision: `${log?.revision ?? ''} ${problems.length}`,
        // A damaged line may have been any session's.
        contents: () => ({
          entries: [...(log?.sessions.get(id)?.entries ?? [])],
          problems: [...(log?.damage ?? []), ...problems],
        }),
      };
    }),
};

const logOf = (checkout: string): string => join(checkout, '.agent-trace', 'traces.jsonl');

async function readLog(checkout: string, files: Files, problems: Problem[]): Promise<TraceLog | undefined> {
  const path = attempt(problems, logOf(checkout), () => confined(checkout, logOf(checkout)));
  return path === undefined ? undefined : (await files.readAsync(TRACE_LOG, path, problems))?.value;
}

async function find({ checkouts }: Scope, files: Files): Promise<Found> {
  const sessions: FoundSession[] = [];
  const problems: Problem[] = [];
  for (const checkout of checkouts) {
    const log = await readLog(checkout, files, problems);
    for (const session of log?.sessions.values() ?? []) sessions.push(headOf(session, checkout, log?.rewrites ?? 0));
    for (const problem of log?.damage ?? []) problems.push(problem);
  }
  const looked = checkouts.map(logOf);
  return {
    sessions,
    looked,
    skipped: [],
    problems,
    watch: looked.map((path) => ({ folder: dirname(path), depth: 0 })),
  };
}

function headOf(
  { first, last, startedAt, entries, paths }: TraceSession,
  checkout: string,
  rewrites: number,
): FoundSession {
  const names = new Set(Array.from(paths, baseName));
  return {
    source: SOURCE_ID,
    id: first.sessionId,
    agent: first.agent,
    title: names.size > 0 ? `Changes to ${listOf([...names])}` : null,
    firstPrompt: null,
    cwd: checkout,
    startedAt,
    updatedAt: last.at,
    liveness: { turn: 'unknown', presence: last.endsSession ? 'closed' : 'unknown', seenAt: last.at },
    stop: null,
    file: logOf(checkout),
    revision: `${rewrites}-${entries.length}`,
    problems: [],
    parts: undefined,
  };
}

import { dirname, join, sep } from 'node:path';
import { LineSplitter } from '../../../disk/lineSplitter';
import { pacer } from '../../../disk/pace';
import { realPath } from '../../../disk/paths';
import { readJson, readText } from '../../../disk/read';
import { asObject, asObjects, asString } from '../../../base/json';
import type { Problem } from '../../../base/problem';
import type { FileKind, Files, KnownFile } from '../../files';
import type { Scope } from '../../scope';
import { inAnotherProject, type Found, type Source } from '../../source';
import { codexCli, codexHome } from './cli';
import { connector } from './connector';
import { headOf } from './head';
import { WriterLocks } from './locks';
import { ThreadReader, type Part } from './reader';
import { ORIGIN, ROLLOUT, type Origin } from './rollout';
import { familiesOf, withRelatives, type Family, type RolloutFile } from './threads';

const ROLLOUT_NAME = /^rollout-.*\.jsonl(?:\.zst)?$/;
/** Year, month and day. */
const DATE_DEPTH = 3;
/** A rollout is filed under the day its program started, which may be some days before the first prompt. */
const RECENT_DAYS = 7;

export const codex: Source<Part[]> = {
  id: 'codex',
  label: 'Codex',
  hasTurns: true,
  find,
  reader: (head) => new ThreadReader(() => head().parts),
  ownFolders: (scope) => ['', 'sessions', 'archived_sessions'].map((name) => join(codexHome(scope), name)),
  cli: codexCli,
  connector,
};

/** The names that users and Codex gave to threads. The last row for an id wins. */
const THREAD_NAMES: FileKind<{ names: Map<string, string>; damage: Problem[] }> = {
  read(file) {
    const result = { names: new Map<string, string>(), damage: new Array<Problem>() };
    const splitter = new LineSplitter();
    const sink: Parameters<LineSplitter['flush']>[0] = {
      record: ({ id, thread_name: name }) => {
        if (typeof id === 'string' && typeof name === 'string') result.names.set(id, name.trim());
      },
      damage: (cause, line) => result.damage.push({ file, line, cause }),
    };
    splitter.push(Buffer.from(readText(file) ?? ''), sink);
    splitter.flush(sink);
    return result;
  },
};

/** The original of each session that Codex copied from another agent, by thread id. */
const IMPORTS: FileKind<Map<unknown, string | undefined>> = {
  read: (path) =>
    new Map(
      asObjects(asObject(readJson(path)).records).map((record) => [
        record.imported_thread_id,
        asString(record.source_path),
      ]),
    ),
};

async function find(scope: Scope, files: Files): Promise<Found<Part[]>> {
  // People link these folders to other disks, and a watch on a link sees nothing.
  const home = realPath(codexHome(scope));
  const [sessions, archive] = [realPath(join(home, 'sessions')), realPath(join(home, 'archived_sessions'))];
  const [namesFile, importsFile] = [
    join(home, 'session_index.jsonl'),
    join(home, 'external_agent_session_imports.json'),
  ];
  const problems: Problem[] = [];
  const dated = rolloutsIn(sessions, DATE_DEPTH, files, problems);
  const { rollouts, foreign } = await readRollouts(
    [...dated, ...rolloutsIn(archive, 0, files, problems)],
    scope,
    files,
    problems,
  );
  const { families, skipped } = familiesOf(rollouts);
  const named = families.length > 0 ? files.read(THREAD_NAMES, namesFile, problems)?.value : undefined;
  const locks = new WriterLocks(join(home, 'thread-writer-locks'), files, problems);

  // A copy adds nothing to an original that still exists, until a turn is added to it.
  const addsSomething = ({ own }: Family): boolean => {
    const original = own.value.endsWithImport
      ? files.read(IMPORTS, importsFile, problems)?.value.get(own.value.id)
      : undefined;
    if (original === undefined) return true;
    files.doubt(original);
    if (!files.stat(original, problems)) return true;
    skipped.push({ file: own.path, cause: `it is a copy of ${original} with no new turn` });
    return false;
  };
  const heads = families
    .filter(addsSomething)
    .map((family) => headOf(family, named?.names.get(family.own.value.id), locks));

  const quietDays = quietDaysAmong(dated, rollouts);
  const ignored = (path: string): boolean => quietDays.has(path) || foreign.has(path);
  return {
    sessions: heads,
    looked: [sessions, archive],
    skipped: [...skipped, ...Array.from(foreign, ([path, cwd]) => inAnotherProject(path, cwd))],
    problems: [...problems, ...(named?.damage ?? [])],
    watch: [
      { folder: sessions, depth: DATE_DEPTH, ignored },
      { folder: archive, depth: 0, ignored },
      { folder: locks.folder, depth: 0 },
      { folder: home, depth: 0, ignored: (path) => ![home, namesFile, importsFile].includes(path) },
    ],
  };
}

function rolloutsIn(folder: string, depth: number, files: Files, problems: Problem[]): string[] {
  return files.list(folder, problems).flatMap((entry) => {
    const path = folder + sep + entry.name;
    if (ROLLOUT_NAME.test(entry.name)) return path;
    return depth > 0 && !entry.isFile() ? rolloutsIn(path, depth - 1, files, problems) : [];
  });
}

/** Of another project's rollout only the folders are read, unless one of ours was forked from it or started it. */
async function readRollouts(
  paths: readonly string[],
  scope: Scope,
  files: Files,
  problems: Problem[],
): Promise<{ rollouts: RolloutFile[]; foreign: Map<string, string> }> {
  const pace = pacer();
  const origins: KnownFile<Origin>[] = [];
  for (const path of paths) {
    const origin = await files.readAsync(ORIGIN, path, problems);
    if (origin) origins.push(origin);
    await pace();
  }
  const wanted = withRelatives(
    origins.filter(({ value: { cwd, lastCwd } }) =>
      [cwd, lastCwd ?? cwd].some((at) => at === undefined || scope.includes(at)),
    ),
    origins,
  );
  const rollouts: RolloutFile[] = [];
  const foreign = new Map<string, string>();
  for (const origin of origins) {
    const rollout = wanted.has(origin) && (await files.readAsync(ROLLOUT, origin.path, problems));
    if (rollout === false) foreign.set(origin.path, origin.value.cwd ?? '');
    if (!rollout) continue;
    rollouts.push(rollout);
    await pace();
  }
  return { rollouts, foreign };
}

/**
 * Finds the day folders that need no watch. An old day's folder changes only when one of its threads is resumed, so it
 * is watched only if it holds a rollout of this workspace.
 */
function quietDaysAmong(paths: readonly string[], ours: readonly RolloutFile[]): Set<string> {
  const days = [...new Set(paths.map((path) => path.slice(0, path.lastIndexOf(sep))))].sort();
  const quiet = new Set(days.slice(0, -RECENT_DAYS).filter((day) => /\d{4}[\\/]\d\d[\\/]\d\d$/.test(day)));
  for (const { path } of ours) quiet.delete(dirname(path));
  return quiet;
}

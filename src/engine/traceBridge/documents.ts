import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { FileError } from '../../disk/fileError';
import { pacer } from '../../disk/pace';
import { decodeText } from '../../disk/read';
import { mask } from '../../analysis/secrets/mask';
import { attempt, formatProblem, type Problem } from '../../base/problem';
import { oneLine, printable } from '../../base/text';
import type { DocumentChange, SessionDocuments } from '../../model/documents';
import { isOwnSession, UNATTRIBUTED, type Session } from '../../model/session';
import { STALE_AFTER_MS } from '../../model/status';
import { traceFolder } from '../../sources/tools/agent-trace/files';
import { historyOf, repositoryIn, type TraceCommit, type VersionOf } from '../../sources/tools/agent-trace/history';
import { isViolation, Violations } from '../../sources/tools/agent-trace/violations';
import type { Workspace } from '../../catalog/workspace';

/** Each reverted write comes with its text on every redraw, and a script can make one a second. */
const MOST_REVERTED = 100;
/** Comparing takes time by the square of the lines that differ. */
const MOST_DIFFERING_LINES = 5000;

/** Reads what the program's history holds of a session. It starts no program, so it needs no trust. */
export async function documentsOf(workspace: Workspace, session: Session): Promise<SessionDocuments> {
  const { root, catalog } = workspace;
  const problems: Problem[] = [];
  const repository = isOwnSession(session) && attempt(problems, traceFolder(root), () => repositoryIn(root));
  if (!repository) return { changes: [], reverted: [], problems };

  const history = historyOf(repository, catalog.files, problems);
  const commits = await history.commits(repository, problems);
  const versionOf: VersionOf = (commit, path) =>
    attempt(problems, repository.folder, () => history.version(repository, commit, path));
  const writes = commits.filter(({ actor, session: id = UNATTRIBUTED.id }) => actor !== 'system' && id === session.id);
  const changes = await changesIn(writes, versionOf);

  const all = commits.filter(isViolation);
  const sessions = all.length > 0 ? workspace.sessions().filter(isOwnSession) : [];
  const own = all.filter((commit) => ownerOf(commit, sessions) === session.id);
  if (own.length > MOST_REVERTED) {
    const cause = `it records ${own.length} violations of this session, of which the latest ${MOST_REVERTED} are shown`;
    problems.push({ file: repository.folder, cause });
  }
  const violations = new Violations(root, all, versionOf, catalog.files, problems);
  const reverted = own.slice(-MOST_REVERTED).flatMap((commit) => violations.describe(commit) ?? []);
  return { changes, reverted, problems: [...new Map(problems.map((item) => [formatProblem(item), item])).values()] };
}

/** Successive writes to a file make one change. Somebody else's write in between starts another, and is in neither. */
async function changesIn(writes: readonly TraceCommit[], versionOf: VersionOf): Promise<DocumentChange[]> {
  const runs: Omit<DocumentChange, 'change'>[] = [];
  const lastRuns = new Map<string, (typeof runs)[number]>();
  const pace = pacer();
  for (const { id, parent, at, paths } of writes) {
    for (const path of paths) {
      await pace();
      const [before, after] = [versionOf(parent, path), versionOf(id, path)];
      if (before === undefined || after === undefined || before === after) continue;
      const last = lastRuns.get(path);
      const first = { id: `${id}:${mask(path)}`, path: mask(path), at, writes: 0, before, after };
      const run = last?.after === before ? last : first;
      if (run !== last) runs.push(run);
      lastRuns.set(path, Object.assign(run, { at, after, writes: run.writes + 1 }));
    }
  }
  return runs.filter(({ before, after }) => before !== after).map((run) => ({ ...run, change: kindOf(run) }));
}

function kindOf({ before, after }: Pick<DocumentChange, 'before' | 'after'>): DocumentChange['change'] {
  if (before === null) return 'added';
  return after === null ? 'deleted' : 'modified';
}

/** A violation names its agent and no session, so it goes to that agent's session which can have held the lock then. */
function ownerOf({ agent, at }: TraceCommit, sessions: readonly Session[]): string {
  const time = Date.parse(at);
  const startOf = ({ startedAt, updatedAt }: Session): number => Date.parse(startedAt ?? updatedAt);
  const candidates = sessions
    .filter((session) => session.agent === agent && session.id !== UNATTRIBUTED.id)
    // A commit's time is cut to the second.
    .filter((session) => startOf(session) < time + 1000 && time <= Date.parse(session.updatedAt) + STALE_AFTER_MS);
  return candidates.sort((a, b) => startOf(b) - startOf(a))[0]?.id ?? UNATTRIBUTED.id;
}

/** Gives one side of a change, by the id that the change names. */
export function readDocumentVersion({ root }: Workspace, id: string): Buffer {
  const repository = repositoryIn(root);
  if (!repository) throw new FileError(traceFolder(root), 'it no longer holds a history of the documents');
  return repository.read(id, 'blob');
}

/** Gives the changed lines. A version that cannot be read costs only its own change. */
export function documentPatch(workspace: Workspace, changes: readonly DocumentChange[]): string {
  const problems: Problem[] = [];
  const patches = changes.map((change) => attempt(problems, change.path, () => patchOf(workspace, change)) ?? '');
  for (const problem of problems) workspace.warn?.(formatProblem(problem));
  return patches.join('');
}

/** Each side is masked whole, since a hunk may hold too little of a secret to recognise it. */
function patchOf(workspace: Workspace, { path, before, after }: DocumentChange): string {
  const name = oneLine(path);
  const sides = [before, after].map((id) => (id === null ? '' : decodeText(readDocumentVersion(workspace, id))));
  if (sides.some((text) => text.includes('\0'))) return `${name} is binary.\n`;
  const [from = '', to = ''] = sides.map((text) => mask(printable(text)));
  if (from === to) return `${name} differs in nothing that can be shown, such as a secret or its line ends.\n`;
  const options = { context: 3, maxEditLength: MOST_DIFFERING_LINES, headerOptions: FILE_HEADERS_ONLY };
  const patch = createTwoFilesPatch(`a/${name}`, `b/${name}`, from, to, undefined, undefined, options);
  return patch ?? `${name} differs in more than ${MOST_DIFFERING_LINES} lines.\n`;
}

import { existsSync } from 'node:fs';
import { findProgram } from '../../disk/programs';
import { sizeOnDisk } from '../../disk/read';
import { attemptAsync, formatProblem, REPAIR_ADVICE, type Problem } from '../../base/problem';
import { formatBytes, oneLine, plural } from '../../base/text';
import { AGENT_CLIS } from '../../sources';
import { findDamage } from '../../store/damage/findDamage';
import { recentProblems, type LoggedProblem } from '../../store/problemLog';
import type { Workspace } from '../../catalog/workspace';
import { checkConnections, describeConnection, listConnections } from '../agents/connections';
import { gitPosition } from '../checkpoints/gitPosition';
import { cutOffRestores, lostFromSnapshots } from '../repair/snapshotRepair';
import { problemsOf } from './show';

const RECENT_FAILURES = 20;
const LISTED_SKIPS = 30;

export interface Diagnosis {
  root: string;
  checkouts: readonly string[];
  enabled: boolean;
  sources: {
    source: string;
    label: string;
    looked: { path: string; exists: boolean }[];
    found: number;
    skipped: string[];
  }[];
  problems: string[];
  /** Failures in hooks and other work that nobody was watching, newest first. */
  failures: LoggedProblem[];
  programs: Record<string, string | null>;
  connections: Awaited<ReturnType<typeof checkConnections>>;
  /** Some of the problems are in the store, and a repair can do something about them. */
  needsRepair: boolean;
  /** `bytes` counts all that the store holds. */
  store: { folder: string; bytes: number; snapshotBytes: number; capBytes: number; trashBytes: number } | null;
}

/** Reads every session and checkpoint in full, to find all damage. Unless `trusted`, it starts no program. */
export async function diagnose(
  workspace: Workspace,
  { trusted = true, signal }: { trusted?: boolean; signal?: AbortSignal } = {},
): Promise<Diagnosis> {
  const { store, scope, root } = workspace;
  const problems = [...workspace.problems(), ...workspace.catalog.index.problems];
  const check = <T>(look: () => Promise<T> | T): Promise<T | undefined> => attemptAsync(problems, root, look, signal);
  for (const session of workspace.sessions()) {
    const log = await check(() => workspace.log(session, signal));
    if (log) await check(() => problems.push(...problemsOf(workspace, session, log)));
  }
  // Git may refuse the repository, and briefings then know of no branch and no commits.
  if (trusted) await check(() => gitPosition(root, scope.env));
  const damage: Problem[] = (await check(() => findDamage(store, signal))) ?? [];
  // Git stops at a damaged object, so it is asked what is missing only where none is.
  const mayAskGit =
    trusted &&
    findProgram('git', scope.env) !== undefined &&
    !damage.some(({ file }) => /[\\/]objects[\\/]/.test(file));
  if (mayAskGit && store.isEnabled()) damage.push(...((await check(() => lostFromSnapshots(store))) ?? []));
  problems.push(...damage, ...((await check(() => cutOffRestores(store))) ?? []));
  const sizes = (): Diagnosis['store'] => ({
    folder: store.folder,
    bytes: sizeOnDisk(store.folder),
    snapshotBytes: store.snapshots().size(),
    capBytes: store.limits().maxStoreBytes,
    trashBytes: store.trash.size(),
  });
  const names = ['git', ...AGENT_CLIS.map((cli) => cli.name)];
  return {
    root,
    checkouts: scope.checkouts,
    enabled: store.isEnabled(),
    sources: workspace.catalog.reports().map(({ source, looked, sessions, skipped }) => ({
      source: source.id,
      label: source.label,
      looked: looked.map((path) => ({ path, exists: existsSync(path) })),
      found: sessions.length,
      skipped: skipped.map(formatProblem),
    })),
    failures: (await check(() => recentProblems(store.current, RECENT_FAILURES))) ?? [],
    programs: Object.fromEntries(names.map((name) => [name, findProgram(name, scope.env) ?? null])),
    connections: (await check(() => (trusted ? checkConnections : listConnections)(workspace))) ?? [],
    store: (store.isEnabled() ? await check(sizes) : null) ?? null,
    needsRepair: damage.length > 0,
    problems: [...new Set(problems.map(formatProblem))],
  };
}

export function describeDiagnosis(diagnosis: Diagnosis): string {
  const { root, checkouts, enabled, sources, problems, failures, programs, connections, store } = diagnosis;
  const block = (title: string, lines: readonly string[]): string =>
    [title, ...lines.map((line) => `  ${oneLine(line)}`)].join('\n');
  const sourceBlocks = sources.map(({ label, looked, found, skipped }) =>
    block(`${label}: ${plural(found, 'session')}`, [
      ...looked.map(({ path, exists }) => `looked in ${path}${exists ? '' : ' (not there)'}`),
      ...skipped.slice(0, LISTED_SKIPS).map((line) => `skipped ${line}`),
      ...(skipped.length > LISTED_SKIPS
        ? [`skipped ${skipped.length - LISTED_SKIPS} more; baton doctor --json lists them all`]
        : []),
    ]),
  );
  return [
    block(`Workspace: ${root}`, [
      ...checkouts.slice(1).map((checkout) => `also its worktree ${checkout}`),
      enabled ? 'checkpoints are on' : 'checkpoints are off; Enable (baton init) turns them on',
      ...(store
        ? [
            `the store is ${store.folder}, ${formatBytes(store.bytes)} in all`,
            `snapshots ${formatBytes(store.snapshotBytes)} of ${formatBytes(store.capBytes)}, trash ${formatBytes(store.trashBytes)}`,
          ]
        : []),
    ]),
    ...sourceBlocks,
    block(
      'Programs',
      Object.entries(programs).map(([name, path]) => `${name}: ${path ?? 'not on PATH'}`),
    ),
    block('Connected agents', connections.flatMap(describeConnection)),
    block(problems.length === 0 ? 'No damaged files' : 'Could not be read', problems),
    ...(diagnosis.needsRepair ? [`${REPAIR_ADVICE}.`] : []),
    ...(failures.length > 0
      ? [
          block(
            'Recent failures',
            failures.map(({ at, during, message }) => `${at} ${during}: ${message}`),
          ),
        ]
      : []),
  ].join('\n\n');
}

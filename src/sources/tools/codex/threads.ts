import type { Problem } from '../../../base/problem';
import type { KnownFile } from '../../files';
import { isCompressed } from './compressed';
import type { Stretch } from './parser';
import type { Origin, Rollout } from './rollout';

export type RolloutFile = KnownFile<Rollout>;

/** A session: one thread, the threads it was forked from, and the sub-agents of them all. */
export interface Family {
  /** The thread's latest rollout. */
  own: RolloutFile;
  /** In reading order. */
  parts: { file: RolloutFile; stretch: Stretch }[];
  problems: Problem[];
}

/**
 * Returns `some` with the rest of their sessions' rollouts in `all`: earlier parts, parents of forks and sub-agents.
 */
export function withRelatives<T extends KnownFile<Origin>>(some: readonly T[], all: readonly T[]): Set<T> {
  const related = new Set(some);
  if (some.length === 0 || some.length === all.length) return related;
  const byId = new Map<string, T[]>();
  for (const file of all) {
    const { id, rolloutId, subagent } = file.value;
    for (const key of new Set([id, rolloutId, subagent?.parentId ?? id])) append(byId, key, file);
  }
  // A set's loop also visits what is added to it, and nothing twice.
  for (const { value } of related) {
    for (const key of [value.id, value.base?.rolloutId]) if (key) byId.get(key)?.forEach((file) => related.add(file));
  }
  return related;
}

/** Sorts rollouts into sessions. Every file ends up in a session or among the skipped. */
export function familiesOf(files: readonly RolloutFile[]): { families: Family[]; skipped: Problem[] } {
  const threads = new Threads(files);
  const families = [...threads.segments.values()].flatMap((segments) => {
    const own = segments.at(-1);
    const isSession = own?.value.cwd !== undefined && own.value.id !== '' && !own.value.subagent;
    return isSession && segments.some(({ value }) => value.hasWork) ? [threads.familyOf(own, segments)] : [];
  });
  const used = new Set(families.flatMap(({ parts }) => parts.map(({ file }) => file)));
  const skipped = files.filter((file) => !used.has(file));
  return { families, skipped: skipped.map((file) => ({ file: file.path, cause: threads.whyUnused(file) })) };
}

class Threads {
  /** Each thread's rollouts, oldest first. Editing a message starts a new one. */
  readonly segments = new Map<string, RolloutFile[]>();
  private readonly byRolloutId = new Map<string, RolloutFile>();
  private readonly children = new Map<string, RolloutFile[]>();

  constructor(files: readonly RolloutFile[]) {
    for (const file of files) {
      const rival = this.byRolloutId.get(file.value.rolloutId);
      if (!rival || supersedes(file, rival)) this.byRolloutId.set(file.value.rolloutId, file);
    }
    for (const file of this.byRolloutId.values()) {
      const { id, subagent } = file.value;
      append(this.segments, id, file);
      if (subagent?.parentId !== undefined) append(this.children, subagent.parentId, file);
    }
    for (const segments of this.segments.values()) segments.sort(oldestFirst);
  }

  /**
   * Collects a session's rollouts. The thread's own are read whole, including the turns that were edited away. A
   * parent's rollout is read only up to the fork.
   */
  familyOf(own: RolloutFile, segments: readonly RolloutFile[]): Family {
    const parts: Family['parts'] = segments.map((file) => ({ file, stretch: { rolloutId: file.value.rolloutId } }));
    const subagents = new Set(this.children.get(own.value.id));
    for (let fork = segments[0] ?? own, endOrdinal = Infinity; fork.value.base;) {
      const { base, startedAt } = fork.value;
      const parent = this.byRolloutId.get(base.rolloutId);
      if (!parent || parts.some(({ file }) => file === parent)) break;
      endOrdinal = Math.min(endOrdinal, base.endOrdinal);
      parts.unshift({ file: parent, stretch: { rolloutId: base.rolloutId, endOrdinal, isInherited: true } });
      for (const child of this.children.get(parent.value.id) ?? []) {
        if ((child.value.startedAt ?? '') < (startedAt ?? '')) subagents.add(child);
      }
      fork = parent;
    }
    const problems = gapsIn(parts.map(({ file }) => file));
    const ownSubagents = this.withDescendants(this.children.get(own.value.id) ?? []);
    for (const file of [...this.withDescendants(subagents)].sort((a, b) => a.value.id.localeCompare(b.value.id))) {
      const { rolloutId, subagent } = file.value;
      const stretch = {
        rolloutId,
        isSubagent: true,
        isInherited: !ownSubagents.has(file),
        firstOrdinal: subagent?.firstOrdinal,
      };
      if (!parts.some((part) => part.file === file)) parts.push({ file, stretch });
    }
    return { own, parts, problems };
  }

  private withDescendants(files: Iterable<RolloutFile>): Set<RolloutFile> {
    const all = new Set(files);
    // A set's loop also visits what is added to it, and nothing twice.
    for (const { value } of all) this.children.get(value.id)?.forEach((child) => all.add(child));
    return all;
  }

  whyUnused(file: RolloutFile): string {
    const { id, rolloutId, cwd, subagent } = file.value;
    if (cwd === undefined || id === '') return 'it is empty, or does not say which folder it ran in';
    const chosen = this.byRolloutId.get(rolloutId);
    if (chosen && chosen !== file) return `it is an older copy of ${chosen.path}`;
    return subagent ? 'it is a sub-agent whose session is not here' : 'nothing was said in it';
  }
}

function append<T>(lists: Map<string, T[]>, id: string, file: T): void {
  const list = lists.get(id) ?? [];
  list.push(file);
  lists.set(id, list);
}

/** A thread's first rollout has the thread's id, and the ids of the later ones start with their time. */
const oldestFirst = ({ value: a }: RolloutFile, { value: b }: RolloutFile): number =>
  Number(a.rolloutId !== a.id) - Number(b.rolloutId !== b.id) || a.rolloutId.localeCompare(b.rolloutId);

const gapsIn = (files: readonly RolloutFile[]): Problem[] =>
  files.flatMap(({ path, value: { base } }, index) => {
    if (!base || files.slice(0, index).some(({ value }) => value.rolloutId === base.rolloutId)) return [];
    return [{ file: path, cause: `its earlier history is in the thread ${base.rolloutId}, which Codex no longer has` }];
  });

/**
 * Picks between the two copies of a rollout that exist while Codex compresses, decompresses or archives it. The newer
 * copy wins, and on a tie the uncompressed one.
 */
const supersedes = (file: RolloutFile, rival: RolloutFile): boolean =>
  file.value.updatedAt === rival.value.updatedAt
    ? isCompressed(rival.path)
    : file.value.updatedAt > rival.value.updatedAt;

import type { Problem } from '../../session/problem';
import type { Indexed } from '../fileIndex';
import { isCompressed } from './compressed';
import type { Stretch } from './parser';
import type { Rollout } from './rollout';

export type RolloutFile = Indexed<Rollout>;

/** A session: one thread, the threads it was forked from, and the sub-agents of them all. */
export interface Family {
  own: RolloutFile;
  /** In reading order. */
  parts: { file: RolloutFile; stretch: Stretch }[];
  problems: Problem[];
}

export const placeOf = ({ id, cwd, hasWork, startedAt, subagent, base }: Rollout): unknown[] => [
  id,
  cwd,
  hasWork,
  startedAt,
  subagent,
  base,
];

/** Sorts rollouts into sessions. Every file ends up in a session or among the skipped. */
export function familiesOf(files: readonly RolloutFile[]): { families: Family[]; skipped: Problem[] } {
  const threads = new Threads(files);
  const families = [...threads.byId.values()]
    .filter(({ value }) => value.isOurs && value.hasWork && value.id !== '' && !value.subagent)
    .map((own) => threads.familyOf(own));
  const used = new Set(families.flatMap(({ parts }) => parts.map(({ file }) => file)));
  const skipped = files.filter((file) => !used.has(file));
  return { families, skipped: skipped.map((file) => ({ file: file.path, cause: threads.whyUnused(file) })) };
}

class Threads {
  readonly byId = new Map<string, RolloutFile>();
  private readonly children = new Map<string, RolloutFile[]>();

  constructor(files: readonly RolloutFile[]) {
    for (const file of files) {
      const rival = this.byId.get(file.value.id);
      if (!rival || supersedes(file, rival)) this.byId.set(file.value.id, file);
    }
    for (const file of this.byId.values()) {
      const parentId = file.value.subagent?.parentId;
      if (parentId === undefined) continue;
      const siblings = this.children.get(parentId) ?? [];
      siblings.push(file);
      this.children.set(parentId, siblings);
    }
  }

  familyOf(own: RolloutFile): Family {
    const family: Family = { own, parts: [{ file: own, stretch: { threadId: own.value.id } }], problems: [] };
    const subagents = new Set(this.children.get(own.value.id));
    for (let fork = own, endOrdinal = Infinity; fork.value.base;) {
      const { base, startedAt } = fork.value;
      const parent = this.byId.get(base.threadId);
      if (!parent || family.parts.some(({ file }) => file === parent)) {
        const cause = `its earlier history is in the thread ${base.threadId}, which Codex no longer has`;
        family.problems.push({ file: fork.path, cause });
        break;
      }
      endOrdinal = Math.min(endOrdinal, base.endOrdinal);
      family.parts.unshift({ file: parent, stretch: { threadId: base.threadId, endOrdinal } });
      for (const child of this.children.get(base.threadId) ?? []) {
        if ((child.value.startedAt ?? '') < (startedAt ?? '')) subagents.add(child);
      }
      fork = parent;
    }
    // A set's loop also visits what is added to it, and nothing twice.
    for (const { value } of subagents) this.children.get(value.id)?.forEach((child) => subagents.add(child));
    for (const file of [...subagents].sort((a, b) => a.value.id.localeCompare(b.value.id))) {
      const stretch = { threadId: file.value.id, isSubagent: true, firstOrdinal: file.value.subagent?.firstOrdinal };
      if (!family.parts.some((part) => part.file === file)) family.parts.push({ file, stretch });
    }
    return family;
  }

  whyUnused(file: RolloutFile): string {
    const { id, cwd, isOurs, subagent } = file.value;
    if (cwd === undefined || id === '') return 'it is empty, or does not say which folder it ran in';
    if (!isOurs) return `it belongs to another project (${cwd})`;
    const chosen = this.byId.get(id);
    if (chosen && chosen !== file) return `it is an older copy of ${chosen.path}`;
    return subagent ? 'it is a sub-agent whose session is not here' : 'nothing was said in it';
  }
}

/** While Codex packs, unpacks or archives a rollout, there are two of it. */
const supersedes = (file: RolloutFile, rival: RolloutFile): boolean =>
  file.value.updatedAt === rival.value.updatedAt
    ? isCompressed(rival.path)
    : file.value.updatedAt > rival.value.updatedAt;

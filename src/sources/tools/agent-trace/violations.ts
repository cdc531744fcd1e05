import { posix } from 'node:path';
import { objectId } from '../../../disk/gitObjects';
import { decodeText, readBytes } from '../../../disk/read';
import { maskAndClip } from '../../../analysis/secrets/mask';
import { attempt, type Problem } from '../../../base/problem';
import { printable } from '../../../base/text';
import type { RevertedWrite } from '../../../model/documents';
import type { FileKind, Files } from '../../files';
import { traceFolder, tracePath } from './files';
import type { TraceCommit, VersionOf } from './history';

const TEXT_CHARS = 20_000;
const LINE_CHARS = 300;
/** The program saves its copy just before the commit, and names it by the second. */
const COPY_LEAD_SECONDS = 5;

const DELETED = 'The agent had deleted the document.';
const NOT_KEPT = 'agent-trace kept no copy of the rejected text.';
const ONLY_RESTORED = 'The rejected text is lost: agent-trace copied the document only after restoring it.';
const SHARED_COPY = 'The rejected text is unknown: agent-trace gave the copies of two documents the same name.';

export const isViolation = ({ action }: TraceCommit): boolean => action === 'violation';

/** Escapes go first, since a colour code inside a secret would hide it from the mask. */
const shown = (text: string, maxChars = LINE_CHARS): string => maskAndClip(printable(text), maxChars);

const COPY: FileKind<{ id: string; text: string }, { id: string; text: string } | undefined> = {
  read(path) {
    const bytes = readBytes(path);
    return bytes && { id: objectId(bytes), text: shown(decodeText(bytes), TEXT_CHARS) };
  },
};

/** Joins the commits that record violations with the copies in `rejected/`. */
export class Violations {
  constructor(
    private readonly root: string,
    private readonly all: readonly TraceCommit[],
    private readonly versionOf: VersionOf,
    private readonly files: Files,
    private readonly problems: Problem[],
  ) {}

  /** Undefined where the agent wrote nothing, or where the history is too damaged to tell what happened. */
  describe(commit: TraceCommit): RevertedWrite | undefined {
    const { id, parent, at, summary, agent = 'unknown', paths } = commit;
    const path = paths[0] ?? '';
    // The program puts back the version of the commit before. The violation's own commit holds what the revert left.
    const [restored, left] = [this.versionOf(parent, path), this.versionOf(id, path)];
    if (restored === undefined) return undefined;
    if (restored === null && this.wasPutBack(commit, path, left)) return undefined;
    // The path may hold a dash too, so the reason is what follows the last one.
    const reason = summary.split(' — ').at(-1) ?? '';
    return {
      ...{ id, at, path: shown(path), agent: shown(agent), reason: shown(reason), restored: restored !== null },
      ...(left === null ? { text: null, textNote: DELETED } : this.textOf(commit, restored)),
    };
  }

  /** The program commits a deletion that it has reverted, and so takes the restored file for the agent's next write. */
  private wasPutBack(commit: TraceCommit, path: string, content: string | null | undefined): boolean {
    const earlier = this.all.slice(0, this.all.indexOf(commit)).findLast(({ paths }) => paths[0] === path);
    return earlier !== undefined && this.versionOf(earlier.parent, path) === content;
  }

  private textOf(commit: TraceCommit, restored: string | null): Pick<RevertedWrite, 'text' | 'textNote'> {
    const { root, files, problems } = this;
    for (const name of copyNames(commit)) {
      const file = attempt(problems, traceFolder(root), () => tracePath(root, 'rejected', name));
      const copy = file === undefined ? undefined : files.read(COPY, file, problems)?.value;
      if (!copy) continue;
      // Version 0.1.0 reverts first, so its copy holds the protected text, which the agent must not be blamed for.
      if (copy.id === restored) return { text: null, textNote: ONLY_RESTORED };
      const isShared = this.all.some((other) => other.paths[0] !== commit.paths[0] && copyNames(other).includes(name));
      return isShared ? { text: null, textNote: SHARED_COPY } : { text: copy.text, textNote: null };
    }
    return { text: null, textNote: NOT_KEPT };
  }
}

/** Gives the names that a violation's copy can have, the latest first. */
function copyNames({ at, paths: [path = ''] }: TraceCommit): string[] {
  const { name } = posix.parse(path);
  const seconds = Date.parse(at) / 1000;
  return Array.from({ length: COPY_LEAD_SECONDS + 1 }, (_, lead) => `${name}-${seconds - lead}.rejected`);
}

import * as fs from 'node:fs';
import { join } from 'node:path';
import { onFile } from '../../disk/fileError';
import { pacer } from '../../disk/pace';
import { flush } from '../../disk/write';
import { deletionsFirst, MODES, type Change, type Version } from './differences';
import type { Permissions, Skipped } from './manifest';
import { looseFile, streamObjects } from './objects';
import type { Repository } from './repository';
import { CHANGED_SINCE, type WorkingFiles } from './workingFiles';

export interface Outcome {
  changed: Change[];
  left: Skipped[];
}

/** Changes working files in three steps, so that all that can fail comes before the first file is touched. */
export class FileWriter {
  private readonly signatures = new Map<string, string>();
  private readonly staged = new Map<string, string>();

  constructor(
    private readonly repository: Repository,
    private readonly files: WorkingFiles,
    private readonly scratch: string,
  ) {}

  /** Notes how the files are before they are checked, since an agent may write to one at any moment. */
  async watch(changes: readonly Change[]): Promise<void> {
    const pace = pacer();
    for (const { path } of changes) {
      this.signatures.set(path, this.files.signature(path));
      await pace();
    }
  }

  /** Makes sure that the copy of each old file is sound and on disk, and writes each new file beside the store. */
  async stage(changes: readonly Change[]): Promise<void> {
    const { repository } = this;
    const pace = pacer();
    const copies = changes.flatMap(({ from }) => from?.blob ?? []);
    for await (const [position] of streamObjects(repository, copies)) {
      // Git has flushed a pack itself.
      const file = looseFile(repository, copies[position] ?? '');
      if (fs.existsSync(file)) flush(file);
      await pace();
    }
    const writes = changes.flatMap(({ path, to }) => (to ? [{ path, to }] : []));
    const blobs = writes.map(({ to }) => to.blob);
    for await (const [position, bytes] of streamObjects(repository, blobs)) {
      const { path, to } = writes[position] as { path: string; to: Version };
      const file = join(this.scratch, `staged-${position}`);
      onFile(path, () => create(file, to, bytes));
      this.staged.set(path, file);
      await pace();
    }
  }

  async write(changes: readonly Change[], privateFolders: Permissions = {}): Promise<Outcome> {
    const { files } = this;
    const outcome: Outcome = { changed: [], left: [] };
    const pace = pacer();
    for (const change of deletionsFirst(changes)) {
      const { path, from } = change;
      const source = this.staged.get(path);
      if (from ? files.signature(path) !== this.signatures.get(path) : !files.holds(path, null)) {
        outcome.left.push({ path, reason: CHANGED_SINCE });
        continue;
      }
      if (source === undefined) files.delete(path);
      else files.install(source, path, privateFolders);
      outcome.changed.push(change);
      await pace();
    }
    return outcome;
  }
}

/** A file that is replaced is never more open than it is now, and an undo gives it exactly the permissions it had. */
export function withPermissions(files: WorkingFiles, { path, from, to }: Change): Change {
  const stats = files.stats(path);
  if (!from || !stats?.isFile()) return { path, from, to };
  const had = stats.mode & 0o777;
  const toggled = to?.mode === MODES.executable ? had | 0o100 | ((had & 0o044) >> 2) : had & 0o666;
  const kept = to?.mode === from.mode ? had : toggled;
  return {
    path,
    from: { ...from, permissions: had },
    to: to && { ...to, permissions: kept & ((to.permissions ?? 0o777) | 0o700) },
  };
}

function create(file: string, { mode, permissions }: Version, bytes: Buffer): void {
  if (mode === MODES.link) {
    fs.symlinkSync(bytes, file);
    return;
  }
  fs.writeFileSync(file, bytes, { flag: 'wx', flush: true, mode: mode === MODES.executable ? 0o777 : 0o666 });
  if (permissions !== undefined) fs.chmodSync(file, permissions & 0o777);
}

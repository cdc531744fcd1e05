import { existsSync } from 'node:fs';
import { pacer } from '../../disk/pace';
import { sizeOnDisk } from '../../disk/read';
import { isFileChange } from '../../model/entry';
import { isOwnSession, type Session } from '../../model/session';
import { isLive } from '../../model/status';
import { plural } from '../../base/text';
import { DAY_MS } from '../../base/time';
import type { TrashBatch } from '../../store/trash';
import type { Workspace } from '../../catalog/workspace';
import { checkpointAnythingNewer } from '../checkpoints/create';
import { savedBriefings } from '../resume/briefingFile';
import { keysInSharedLog } from '../traceBridge/eventLog';
import { currentExport } from '../traceBridge/exports';
import { storeTransaction } from '../transaction';

/** What a clean-up would take of one session. */
export interface CleanupItem {
  session: Session;
  checkpoints: string[];
  /** A clean-up spares annotated checkpoints, and the last one where nothing else records the session. */
  spared: string[];
  files: string[];
  bytes: number;
}

export async function planCleanup(workspace: Workspace, days: number, signal?: AbortSignal): Promise<CleanupItem[]> {
  const cutoff = Date.now() - days * DAY_MS;
  const old = workspace
    .sessions()
    .slice(1)
    .filter((session) => Date.parse(session.updatedAt) < cutoff && !isLive(session.status) && !session.pinned)
    .filter((session) => {
      const record = workspace.listing(session.key)?.stored?.record;
      return record && !(Date.parse(record.notedAt ?? '') >= cutoff);
    });
  const items: CleanupItem[] = [];
  const pace = pacer(signal);
  for (const session of old) {
    items.push(await itemFor(workspace, session));
    await pace();
  }
  return items.filter((item) => item.files.length > 0);
}

/** Moves the data of these sessions to the trash, as far as it still qualifies. Undefined where nothing does. */
export async function cleanup(
  workspace: Workspace,
  previewed: readonly CleanupItem[],
): Promise<TrashBatch | undefined> {
  if (previewed.length === 0) return undefined;
  for (const { session } of previewed) {
    const needsState =
      !(await survivesElsewhere(workspace, session)) && (await workspace.log(session)).coverage().entries > 0;
    if (needsState) await checkpointAnythingNewer(workspace, session, 'cleanup');
  }
  return storeTransaction(workspace, async (tx) => {
    // Another process may have pinned or continued one of the sessions since the preview.
    await workspace.refresh([workspace.store.folder]);
    const items: CleanupItem[] = [];
    for (const { session } of previewed) {
      const now = workspace.session(session.key);
      if (now?.updatedAt === session.updatedAt && !now.pinned) items.push(await itemFor(workspace, now));
    }
    if (items.length === 0) return undefined;
    const moved = tx.trash.put(
      {
        kind: 'cleanup',
        description: `old data of ${plural(items.length, 'session')}`,
        sessions: items.map(({ session }) => {
          const { source, id, cleanedThrough } = workspace.store.session(session).record();
          return { source, id, cleanedThrough };
        }),
        checkpoints: items.flatMap((item) => item.checkpoints),
      },
      items.flatMap((item) => item.files),
    );
    for (const { session } of items) tx.writer(session).update({ cleanedThrough: session.updatedAt });
    return moved;
  });
}

async function itemFor(workspace: Workspace, session: Session): Promise<CleanupItem> {
  const folder = workspace.store.session(session);
  const checkpointStore = folder.checkpoints;
  const all = checkpointStore.list();
  const last = (await survivesElsewhere(workspace, session)) ? undefined : all.at(-1);
  const spared = all.filter(({ id }) => id === last?.id || checkpointStore.isAnnotated(id)).map(({ id }) => id);
  const checkpoints = all.filter(({ id }) => !spared.includes(id));
  // The program's own checkpoint file is not Baton's data; a copy that Baton exported is.
  const shared = currentExport(workspace, session);
  const exported = shared && checkpoints.some(({ id, reason }) => id === shared.owner && reason !== 'imported');
  const ids = checkpoints.map(({ id }) => id);
  const files = [
    ...checkpointStore.filesOf(ids),
    ...[folder.journal.locate(), folder.path('originals')].filter((path) => existsSync(path)),
    ...savedBriefings(workspace, session),
    ...(exported ? [shared.file] : []),
  ];
  return { session, checkpoints: ids, spared, files, bytes: files.reduce((sum, file) => sum + sizeOnDisk(file), 0) };
}

/** Tells whether a transcript or the shared log holds the whole session. One that was continued needs Baton's copy. */
async function survivesElsewhere(workspace: Workspace, session: Session): Promise<boolean> {
  if (workspace.chain(session.key).later.length > 0) return false;
  if (!isOwnSession(session)) return !session.transcriptGone;
  if (workspace.listing(session.key)?.stored?.record?.cleanedThrough !== undefined) return false;
  const shared = keysInSharedLog(workspace, session);
  const entries = (await workspace.entries(session)).filter((entry) => isFileChange(entry) || entry.kind === 'note');
  return shared.size > 0 && entries.every(({ key }) => shared.has(key));
}

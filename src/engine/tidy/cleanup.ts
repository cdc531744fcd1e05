import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { pacer } from '../../disk/pace';
import { listFolder, readText, sizeOnDisk } from '../../disk/read';
import { isFileChange } from '../../model/entry';
import { briefingNamedIn, isEdited } from '../../model/handoff';
import { isOwnSession, type Session } from '../../model/session';
import { isLive } from '../../model/status';
import type { CleanupItem, CleanupPlan } from '../../model/tidy';
import { plural } from '../../base/text';
import { DAY_MS } from '../../base/time';
import { journalContents } from '../../store/journalContents';
import { COPY_FILE } from '../../store/transcriptCopy';
import type { TrashBatch } from '../../store/trash';
import type { Workspace } from '../../catalog/workspace';
import { checkpointAnythingNewer } from '../checkpoints/create';
import { savedBriefings } from '../resume/briefingFile';
import { chainOf } from '../sessions/memory';
import { keysInSharedLog } from '../traceBridge/eventLog';
import { currentExport } from '../traceBridge/exports';
import { storeTransaction } from '../transaction';

export async function planCleanup(workspace: Workspace, days: number, signal?: AbortSignal): Promise<CleanupPlan> {
  const plan: CleanupPlan = { cutoff: Date.now() - days * DAY_MS, items: [], spared: [] };
  const old = oldSessions(workspace, plan.cutoff);
  const needed = await neededSessions(workspace, old, signal);
  const pace = pacer(signal);
  for (const session of old.filter(({ key }) => workspace.listing(key)?.stored?.record)) {
    await pace();
    if (needed.has(session.key)) {
      plan.spared.push({ session, reason: session.pinned ? 'pinned' : 'inherited' });
      continue;
    }
    const item = await itemFor(workspace, session);
    const sparesSomething = item.spared.length + item.sparedNotes + item.sparedBriefings > 0;
    if (item.files.length > 0) plan.items.push(item);
    else if (sparesSomething) plan.spared.push({ session, reason: 'saved' });
  }
  return plan;
}

/**
 * Moves the previewed data to the trash, as far as it still qualifies, and nothing else. The sessions whose keys are in
 * `unticked` stay, with all that they inherit. Undefined where nothing moves.
 */
export async function cleanup(
  workspace: Workspace,
  plan: CleanupPlan,
  unticked: readonly string[] = [],
): Promise<TrashBatch | undefined> {
  const qualifying = await stillQualifying(workspace, plan, unticked);
  if (qualifying.length === 0) return undefined;
  for (const { session } of qualifying) {
    const needsState =
      !(await survivesElsewhere(workspace, session)) && (await workspace.log(session)).coverage().entries > 0;
    if (needsState) await checkpointAnythingNewer(workspace, session, 'cleanup');
  }
  return storeTransaction(workspace, async (tx) => {
    // Another process may have pinned or continued one of the sessions since the preview.
    await workspace.refresh();
    const candidates: CleanupItem[] = [];
    for (const previewed of await stillQualifying(workspace, plan, unticked)) {
      candidates.push(await itemFor(workspace, previewed.session, new Set(previewed.files)));
    }
    const items = candidates.filter(({ files }) => files.length > 0);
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
    for (const { session, files } of items) {
      const writer = tx.writer(session);
      writer.update(files.includes(writer.folder.journal.locate()) ? { cleanedThrough: session.updatedAt } : {});
    }
    return moved;
  });
}

/** The newest session never counts as old, and a fresh note makes a session recent. */
function oldSessions(workspace: Workspace, cutoff: number): Session[] {
  const isNotedSince = ({ key }: Session): boolean =>
    Date.parse(workspace.listing(key)?.stored?.record?.notedAt ?? '') >= cutoff;
  return workspace
    .sessions()
    .slice(1)
    .filter((session) => Date.parse(session.updatedAt) < cutoff && !isLive(session.status) && !isNotedSince(session));
}

/** Gives the keys of the sessions that stay, and of all those that their working memory is made of. */
async function neededSessions(workspace: Workspace, old: Session[], signal?: AbortSignal): Promise<Set<string>> {
  const going = new Set(old.filter(({ pinned }) => !pinned).map(({ key }) => key));
  const staying = workspace.sessions().filter(({ key }) => !going.has(key));
  const needed = new Set(staying.map(({ key }) => key));
  for (const session of staying) {
    const { earlier, later } = workspace.chain(session.key);
    const relatives = [...earlier, ...later, ...earlier.flatMap(({ key }) => workspace.chain(key).later)];
    // Working out a chain reads its transcripts, which is worth it only where that can spare a session.
    if (relatives.every(({ key }) => needed.has(key))) continue;
    for (const { key } of await chainOf(workspace, session, { signal })) needed.add(key);
  }
  return needed;
}

async function stillQualifying(
  workspace: Workspace,
  { cutoff, items }: CleanupPlan,
  unticked: readonly string[],
): Promise<CleanupItem[]> {
  const old = oldSessions(workspace, cutoff).filter(({ key }) => !unticked.includes(key));
  const needed = await neededSessions(workspace, old);
  return items.flatMap((item) => {
    const session = workspace.session(item.session.key);
    const isUnchanged = session?.updatedAt === item.session.updatedAt;
    return isUnchanged && !needed.has(session.key) ? [{ ...item, session }] : [];
  });
}

/** With `previewed`, the item holds no file but those. */
async function itemFor(workspace: Workspace, session: Session, previewed?: Set<string>): Promise<CleanupItem> {
  const folder = workspace.store.session(session);
  const mayGo = (path: string): boolean => existsSync(path) && (previewed?.has(path) ?? true);
  const checkpointStore = folder.checkpoints;
  const all = checkpointStore.list();
  const last = (await survivesElsewhere(workspace, session)) ? undefined : all.at(-1);
  const checkpoints = all
    .filter(({ id, label }) => id !== last?.id && label === null && !checkpointStore.isAnnotated(id))
    .filter(({ path }) => previewed?.has(path) ?? true);
  const ids = checkpoints.map(({ id }) => id);
  // The program's own checkpoint file is not Baton's data; a copy that Baton exported is.
  const shared = currentExport(workspace, session);
  const exported = shared && checkpoints.some(({ id, reason }) => id === shared.owner && reason !== 'imported');
  // A journal is never rewritten, so one note keeps all of it.
  const journal = await journalContents(folder.journal.locate());
  const journals = journal.notes > 0 || journal.isDamaged ? [] : [folder.journal.locate()].filter(mayGo);
  const allBriefings = savedBriefings(workspace, session);
  const edited = allBriefings.filter((file) => isBriefing(file) && isEdited(readText(file) ?? ''));
  // An edited briefing points to the story beside it.
  const briefings = allBriefings.filter((file) => (isBriefing(file) ? !edited.includes(file) : edited.length === 0));
  const copies = [folder.path('originals'), folder.path(COPY_FILE)].filter(mayGo);
  const files = [
    ...checkpointStore.filesOf(ids),
    ...journals,
    ...copies,
    ...briefings.filter(mayGo),
    ...(exported ? [shared.file] : []),
  ];
  return {
    session,
    checkpoints: ids,
    events: journals.length > 0 ? journal.events : 0,
    briefings: briefings.filter(isBriefing).length,
    copies: listFolder(folder.path('originals')).length + Number(copies.includes(folder.path(COPY_FILE))),
    files,
    bytes: files.reduce((sum, file) => sum + sizeOnDisk(file), 0),
    spared: all.map(({ id }) => id).filter((id) => !ids.includes(id)),
    sparedNotes: journal.notes,
    sparedBriefings: edited.length,
  };
}

const isBriefing = (file: string): boolean => briefingNamedIn(basename(file)) !== undefined;

/** Tells whether a transcript or the shared log holds the whole session. One that was continued needs Baton's copy. */
async function survivesElsewhere(workspace: Workspace, session: Session): Promise<boolean> {
  if (session.sharedBy || workspace.chain(session.key).later.length > 0) return false;
  if (!isOwnSession(session)) return !session.transcriptGone;
  if (workspace.listing(session.key)?.stored?.record?.cleanedThrough !== undefined) return false;
  const shared = keysInSharedLog(workspace, session);
  const entries = (await workspace.entries(session)).filter((entry) => isFileChange(entry) || entry.kind === 'note');
  return shared.size > 0 && entries.every(({ key }) => shared.has(key));
}

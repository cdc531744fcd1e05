import { isDeepStrictEqual } from 'node:util';
import type { Checkpoint } from '../../model/checkpoint';
import { renderCheckpoint } from '../../render/formats/checkpointText';
import { mask } from '../../analysis/secrets/mask';
import { messageOf } from '../../base/problem';
import type { Session } from '../../model/session';
import type { State } from '../../model/state';
import { standingEntries } from '../../model/turns';
import { isoTime } from '../../base/time';
import { sourceById } from '../../sources';
import type { CheckpointData } from '../../store/schemas';
import { summarize, type Summarizer } from '../../summaries/summarizer';
import { replay, withContextWindow } from '../../catalog/sessionLog';
import type { Workspace } from '../../catalog/workspace';
import { bestEffort } from '../bestEffort';
import { checkpointAnythingNewer } from './create';
import type { Found } from '../sessions/find';
import { checkpointsUpTo, memoryOf } from '../sessions/memory';
import { archiveSharedFiles, transaction } from '../transaction';

export interface Regenerated extends Checkpoint {
  /** The file that keeps the text as it was. */
  replacedPath: string | null;
  /** The checkpoint's entries are gone, so its stored state was used. */
  fromStoredState: boolean;
  /** The user should see these remarks. They are in the checkpoint's text too. */
  remarks: string[];
}

export interface RegenerateOptions {
  summarizer?: Summarizer;
  signal?: AbortSignal;
  /** An editor saves here the Notes that were typed while the model was asked. */
  beforeWriting?: () => Promise<void>;
}

/** Rewrites a checkpoint from the entries it covers. For a session, that is a checkpoint of all its entries. */
export async function regenerate(
  workspace: Workspace,
  found: Found,
  options: RegenerateOptions = {},
): Promise<Regenerated> {
  const { session } = found;
  const { id, covers, reason } = found.checkpoint ?? (await checkpointAnythingNewer(workspace, session, 'regenerated'));
  // An imported checkpoint has its files only once it is archived.
  await archiveSharedFiles(workspace, session);
  const checkpointStore = workspace.store.session(session).checkpoints;

  const hadEntries = covers.entries > 0 || reason !== 'imported';
  const revised =
    sourceById(session.source)?.revisesEntries &&
    found.checkpoint &&
    !isDeepStrictEqual(covers, (await workspace.log(session, options.signal)).coverage());
  const replayed =
    hadEntries && !revised ? await replay(workspace.logs.stream(session), covers, options.signal) : undefined;
  const stored = replayed
    ? await bestEffort(workspace, 'Reading the stored state', () => checkpointStore.data(id))
    : checkpointStore.data(id);
  const state = withContextWindow(
    replayed?.state ?? checkpointStore.data(id).state,
    stored?.state.context?.total ?? undefined,
  );
  const remarks = replayed ? [] : ['Its entries are gone, so this was regenerated from the state that it stored.'];
  // The stored summary is kept where the model fails or the entries are gone, because it could not be written again.
  const kept = options.summarizer || !replayed ? stored?.summary : undefined;
  const summary = (await modelSummary(workspace, session, { state, covers, kept }, options, remarks)) ?? kept;

  const memory = await memoryOf(workspace, session, { state, checkpoints: checkpointsUpTo(workspace, session, id) });

  await options.beforeWriting?.();
  return transaction(workspace, session, (tx) => {
    const checkpoint = checkpointStore.list().find((candidate) => candidate.id === id);
    if (!checkpoint) throw new Error(`Checkpoint ${id} has been cleared.`);
    const sessionTitle = stored?.sessionTitle ?? session.title;
    const asThen = { ...session, title: sessionTitle };
    const markdown = renderCheckpoint({
      checkpoint,
      session: asThen,
      memory,
      summary,
      remarks,
      notes: checkpointStore.notes(id),
    });
    const replacedPath = tx
      .writer(session)
      .replaceCheckpoint(
        id,
        { state, sessionTitle, git: stored?.git, summary, regeneratedAt: isoTime(Date.now()) },
        markdown,
      );
    tx.noteCheckpointChange(session);
    return { ...checkpoint, replacedPath: replacedPath ?? null, fromStoredState: !replayed, remarks };
  });
}

async function modelSummary(
  workspace: Workspace,
  session: Session,
  { state, covers: { lastKey }, kept }: { state: State; covers: Checkpoint['covers']; kept: CheckpointData['summary'] },
  { summarizer, signal }: RegenerateOptions,
  remarks: string[],
): Promise<CheckpointData['summary']> {
  if (!summarizer) return undefined;
  try {
    const all = await workspace.entries(session, signal);
    const entries = standingEntries(all.slice(0, all.findIndex((entry) => entry.key === lastKey) + 1));
    return {
      text: await summarize(summarizer, { title: session.title, state, entries }, { signal }),
      by: summarizer.label,
    };
  } catch (error) {
    signal?.throwIfAborted();
    remarks.push(
      mask(`${kept ? 'No new model summary, so the earlier one stays' : 'No model summary'}: ${messageOf(error)}`),
    );
    return undefined;
  }
}

import {
  composeBriefing,
  composeNews,
  DEFAULT_BUDGET,
  MIN_BUDGET,
  type Briefing,
  type BriefingInput,
} from '../../session/briefing/compose';
import type { Checkpoint } from '../../session/checkpoint';
import { describeDrift } from '../../session/drift';
import { handoffTag } from '../../session/handoff';
import { UsageError } from '../../session/problem';
import type { Session } from '../../session/session';
import { SOURCE_ID } from '../../sources/agent-trace/files';
import { planLines } from '../../sources/agent-trace/settings';
import { sessionDigest } from '../../workspace/listing';
import type { Workspace } from '../../workspace/workspace';
import { bestEffort } from '../bestEffort';
import { checkpointData } from '../checkpoints/contents';
import { driftOf } from './drift';
import type { Found } from '../find';

/** Everything that the next agent, and the user, should hear about a session. */
export interface Handoff extends Found {
  briefing: Briefing;
  /** For the session's own agent, which remembers the rest. Absent where there is nothing to tell. */
  news?: Briefing;
  /** How the workspace has moved on, in sentences. */
  drift: string[];
}

/** With a checkpoint, the briefing knows only what was known then. It saves nothing. */
export async function prepareHandoff(
  workspace: Workspace,
  { session, checkpoint }: Found,
  { budget = DEFAULT_BUDGET, signal, own }: { budget?: number; signal?: AbortSignal; own?: boolean } = {},
): Promise<Handoff> {
  if (budget < MIN_BUDGET) throw new UsageError(`A briefing needs a budget of at least ${MIN_BUDGET} bytes.`);
  const all = workspace.checkpoints(session);
  const checkpoints = checkpoint ? all.slice(0, all.findIndex(({ id }) => id === checkpoint.id) + 1) : all;
  const then = checkpoint && (await checkpointData(workspace, session, checkpoint));
  const state = then?.state ?? (await workspace.log(session, signal)).state();
  const chain = workspace.chain(session.key);
  const statesOf = (sessions: Session[]): Promise<BriefingInput['earlier']> =>
    Promise.all(
      sessions.map(async (other) => ({ agent: other.agent, state: (await workspace.log(other, signal)).state() })),
    );
  const drift = await driftOf(workspace, session, state, checkpoint);
  const ownNotes = await notesOf(workspace, session, checkpoints);
  const inherited = await Promise.all(
    chain.earlier.toReversed().map((other) => notesOf(workspace, other, workspace.checkpoints(other))),
  );

  const input: BriefingInput = {
    session: {
      ...session,
      title: then?.sessionTitle ?? session.title,
      updatedAt: checkpoint?.createdAt ?? session.updatedAt,
    },
    tag: handoffTag(sessionDigest(session.key)),
    state,
    notes: [...new Set([...ownNotes, ...inherited.flat()])],
    earlier: await statesOf(chain.earlier),
    later: checkpoint ? [] : await statesOf(chain.later),
    drift,
    background: await backgroundOf(workspace, session, checkpoints.at(-1), checkpoint === undefined),
    fullRecord: fullRecordOf(workspace, session, checkpoint, all.at(-1)),
    budget,
    own,
  };
  const sentences = drift ? describeDrift(drift) : [];
  const hasNews = sentences.length > 0 || input.notes.length > 0 || input.later.length > 0;
  return {
    session,
    checkpoint,
    briefing: composeBriefing(input),
    news: hasNews ? composeNews(input) : undefined,
    drift: sentences,
  };
}

/** Newest first. */
async function notesOf(workspace: Workspace, session: Session, checkpoints: readonly Checkpoint[]): Promise<string[]> {
  const shelf = workspace.store.session(session).checkpoints;
  const notes: string[] = [];
  for (const { id } of checkpoints.toReversed()) {
    notes.push((await bestEffort(workspace, 'Reading a checkpoint’s Notes', () => shelf.notes(id).trim())) ?? '');
  }
  return notes.filter(Boolean);
}

async function backgroundOf(
  workspace: Workspace,
  session: Session,
  last: Checkpoint | undefined,
  today: boolean,
): Promise<string[]> {
  const data =
    last && (await bestEffort(workspace, 'Reading the checkpoint', () => checkpointData(workspace, session, last)));
  const { root, finders } = workspace;
  const plan =
    today && session.source === SOURCE_ID
      ? await bestEffort(workspace, 'Reading the plan', () => planLines(root, finders.trace.settings))
      : [];
  return [...(data?.summary ? [`Summary by ${data.summary.by}: ${data.summary.text}`] : []), ...(plan ?? [])];
}

function fullRecordOf(workspace: Workspace, session: Session, chosen?: Checkpoint, last?: Checkpoint): string {
  const listing = workspace.listing(session.key);
  if (chosen) return chosen.path;
  if (session.transcriptGone && last) return last.path;
  const journalHasAll = session.source === SOURCE_ID && listing?.stored?.hasJournal;
  return journalHasAll || !listing ? workspace.store.session(session).journal.locate() : listing.head.file;
}

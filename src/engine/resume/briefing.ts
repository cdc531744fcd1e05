import {
  composeBriefing,
  DEFAULT_BUDGET,
  MIN_BUDGET,
  type Briefing,
  type BriefingInput,
} from '../../render/briefing/compose';
import type { Checkpoint } from '../../model/checkpoint';
import { describeDrift } from '../../render/drift';
import { handoffTag } from '../../model/handoff';
import { workingMemory } from '../../render/memory/memory';
import { UsageError } from '../../base/problem';
import { plural } from '../../base/text';
import { isOwnSession, type Session } from '../../model/session';
import type { State } from '../../model/state';
import { sourceById } from '../../sources';
import { COPY_FILE } from '../../store/transcriptCopy';
import { sessionDigest } from '../../catalog/listing';
import { replay } from '../../catalog/sessionLog';
import type { Workspace } from '../../catalog/workspace';
import { bestEffort } from '../bestEffort';
import { capturePosition } from '../checkpoints/capture';
import { checkpointData } from '../checkpoints/contents';
import type { Found } from '../sessions/find';
import { chainOf, checkpointsUpTo, lastAskedAt, linksOf, type SessionLink } from '../sessions/memory';
import { waitingFiles } from '../sharing/chainFiles';
import { protectedDocuments, sharedPlan } from '../traceBridge/traceFolder';
import { driftOf } from './drift';

/** Everything that the next agent, and the user, should hear about a session. */
export interface Handoff extends Found {
  /** The sessions that its memory is made of, ending with itself. */
  chain: SessionLink[];
  input: BriefingInput;
  briefing: Briefing;
  /** The sessions that continued it, and that its own agent has not been told of. */
  untold: BriefingInput['later'];
}

export interface HandoffOptions {
  budget?: number;
  signal?: AbortSignal;
  /** The briefing is for the session's own agent. */
  own?: boolean;
  /** The briefing points to the MCP tool for more, and not to the command. */
  overMcp?: boolean;
}

/** With a checkpoint, the briefing knows only what was known then. It stores nothing. */
export async function prepareHandoff(
  workspace: Workspace,
  { session, checkpoint }: Found,
  { budget = DEFAULT_BUDGET, signal, own, overMcp }: HandoffOptions = {},
): Promise<Handoff> {
  if (budget < MIN_BUDGET) throw new UsageError(`A briefing needs a budget of at least ${MIN_BUDGET} bytes.`);
  const all = workspace.checkpoints(session);
  const checkpoints = checkpoint ? all.slice(0, all.findIndex(({ id }) => id === checkpoint.id) + 1) : all;
  const then = checkpoint && (await checkpointData(workspace, session, checkpoint));
  const state = then
    ? await withUncutTurns(workspace, session, checkpoint, then.state, signal)
    : (await workspace.log(session, signal)).state();
  const records = checkpoint && checkpointsUpTo(workspace, session, checkpoint.id);
  const chain = await chainOf(workspace, session, { state, checkpoints: records, signal });
  const others = chain.slice(0, -1);
  const successors = checkpoint ? [] : await linksOf(workspace, workspace.chain(session.key).later, signal);
  const later = successors.filter(({ key }) => !others.some((link) => link.key === key));
  const position = await capturePosition(workspace, session.checkout);
  const drift = await driftOf(workspace, session, state, position, checkpoint);

  const input: BriefingInput = {
    session: {
      ...session,
      title: then?.sessionTitle ?? session.title,
      updatedAt: checkpoint?.createdAt ?? session.updatedAt,
    },
    tag: handoffTag(sessionDigest(session.key)),
    memory: workingMemory(chain),
    notes: [
      ...(await notesOfAll(workspace, later)),
      ...(await notesOf(workspace, session, checkpoints)),
      ...(await notesOfAll(workspace, others)),
    ],
    earlier: others.map(({ agent }) => agent),
    later: later.map(ownMemory),
    sharedBy: [...new Set([...chain, ...later].flatMap((link) => link.session.sharedBy?.name ?? []))],
    branch: position?.branch,
    drift: [...filesStillOut(waitingFiles(workspace, session)), ...(drift ? describeDrift(drift) : [])],
    protectedDocuments: await protectedDocuments(workspace, session),
    background: await backgroundOf(workspace, session, checkpoints.at(-1), checkpoint === undefined),
    story: overMcp ? `call read_session with the session ${session.key}` : `baton show ${session.id} --format story`,
    fullRecord: fullRecordOf(workspace, session, checkpoint, all.at(-1)),
    budget,
    own,
  };
  const lastBriefedAt = state.turns.findLast(({ briefed }) => briefed)?.at ?? '';
  const untold = successors.filter((link) => later.includes(link) || lastAskedAt(link) > lastBriefedAt).map(ownMemory);
  return { session, checkpoint, chain, input, briefing: composeBriefing(input), untold };
}

const filesStillOut = (incomingFiles: Session['incomingFiles']): string[] =>
  incomingFiles
    ? [
        `The ${plural(incomingFiles.count, 'uncommitted file')} that ${incomingFiles.name} shared with it did not go into this checkout.`,
      ]
    : [];

const ownMemory = (link: SessionLink): BriefingInput['later'][number] => ({
  agent: link.agent,
  memory: workingMemory([link]),
});

/** A checkpoint keeps a shortened story, so the turns come from the transcript where that still has them. */
async function withUncutTurns(
  workspace: Workspace,
  session: Session,
  { covers }: Checkpoint,
  stored: State,
  signal?: AbortSignal,
): Promise<State> {
  if (sourceById(session.source)?.revisesEntries || covers.entries === 0) return stored;
  const replayed = await replay(workspace.logs.stream(session), covers, signal);
  return replayed ? { ...stored, turns: replayed.state.turns, excerpts: [] } : stored;
}

/** Gives the Notes newest first. The links come oldest first. */
async function notesOfAll(workspace: Workspace, links: readonly SessionLink[]): Promise<string[]> {
  const each = links.toReversed().map(({ session }) => notesOf(workspace, session, workspace.checkpoints(session)));
  return (await Promise.all(each)).flat();
}

/** Newest first. */
export async function notesOf(
  workspace: Workspace,
  session: Session,
  checkpoints: readonly Checkpoint[],
): Promise<string[]> {
  const checkpointStore = workspace.store.session(session).checkpoints;
  const notes: string[] = [];
  for (const { id } of checkpoints.toReversed()) {
    notes.push(
      (await bestEffort(workspace, 'Reading a checkpoint’s Notes', () => checkpointStore.notes(id).trim())) ?? '',
    );
  }
  const received = workspace.listing(session.key)?.stored?.record?.received?.notes ?? [];
  return [...notes, ...received].filter(Boolean);
}

async function backgroundOf(
  workspace: Workspace,
  session: Session,
  last: Checkpoint | undefined,
  today: boolean,
): Promise<string[]> {
  const data =
    last && (await bestEffort(workspace, 'Reading the checkpoint', () => checkpointData(workspace, session, last)));
  const plan = today ? await sharedPlan(workspace, session) : [];
  return [...(data?.summary ? [`Summary by ${data.summary.by}: ${data.summary.text}`] : []), ...plan];
}

function fullRecordOf(workspace: Workspace, session: Session, chosen?: Checkpoint, last?: Checkpoint): string {
  const listing = workspace.listing(session.key);
  if (chosen) return chosen.path;
  const folder = workspace.store.session(session);
  if (session.sharedBy ?? (session.transcriptGone && session.copiedThrough)) return folder.path(COPY_FILE);
  if (session.transcriptGone) return last?.path ?? folder.path();
  const journalHasAll = isOwnSession(session) && listing?.stored?.hasJournal;
  return journalHasAll || !listing ? folder.journal.locate() : (listing.head.fullRecord ?? listing.head.file);
}

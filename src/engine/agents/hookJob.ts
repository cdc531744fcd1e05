import { sessionKey } from '../../model/session';
import type { HookHost } from '../../sources/connector';
import { Workspace } from '../../catalog/workspace';
import { bestEffort } from '../bestEffort';
import { prepareHandoff } from '../resume/briefing';
import { beforeCompaction, beginTurn, endTurn, endUnreportedTurn, followAgent, wrapUp } from '../checkpoints/upkeep';
import { copyIfPinned } from '../sessions/pin';
import type { HookJob } from './hook';

/** Snapshots and checkpoints for a hook. Resolves with the session's briefing if that was asked for, else with ''. */
export async function runHookJob(job: HookJob, host: HookHost): Promise<string> {
  // A briefing tells of the sessions that continued this one, which may be any agent's.
  const sources = job.brief ? undefined : [job.session.source];
  const workspace = await Workspace.openOn(job.session.id, { root: job.root, ...host, sources });
  await bestEffort(workspace, 'A hook’s checkpoint', () => keepUp(workspace, job));
  // The next prompt waits for its hook, so the copy is left to the turn's end.
  if (job.kind !== 'turn_started' && job.kind !== 'working') {
    await bestEffort(workspace, 'Copying a pinned session', () =>
      copyIfPinned(workspace, { key: sessionKey(job.session) }),
    );
  }
  const session = job.brief ? workspace.session(sessionKey(job.session)) : undefined;
  const handoff =
    session &&
    (await bestEffort(workspace, 'The briefing after a compaction', () =>
      prepareHandoff(workspace, { session }, { own: true }),
    ));
  return handoff?.briefing.text ?? '';
}

async function keepUp(workspace: Workspace, job: HookJob): Promise<void> {
  const times = { startedAt: job.startedAt, heldUntil: job.isDetached ? job.startedAt : job.deadline };
  if (job.kind === 'turn_started') return beginTurn(workspace, job.session, job.cwd, times);
  if (job.kind === 'working') return followAgent(workspace, job.session, job.cwd, times);
  // A session with no prompt, or one that its agent was told not to record, is not listed.
  const session = workspace.session(sessionKey(job.session));
  if (!session) return;
  if (job.kind === 'turn_ended') await endTurn(workspace, session, job.stop, times);
  if (job.kind === 'compacting') await beforeCompaction(workspace, session);
  if (job.kind === 'closed') {
    await endUnreportedTurn(workspace, session);
    await wrapUp(workspace, session);
  }
}

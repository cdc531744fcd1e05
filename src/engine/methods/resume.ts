import { batchCommand } from '../agents/launcher';
import { prepareHandoff, type Handoff, type HandoffOptions } from '../resume/briefing';
import { subjectOfBriefing } from '../resume/briefingFile';
import { chainFacts, editorPrompt, onlyInEditor } from '../resume/inEditor';
import { planLaunch, prepareLaunch, runningWarning, saveBriefing, wayOut } from '../resume/launch';
import type { LaunchOptions, LaunchPlan } from '../resume/launch';
import { resumeOptions, type ResumeOption } from '../resume/options';
import { findUnfinished, isByAgent } from '../resume/unfinished';
import { randomHex } from '../../disk/digest';
import type { Briefing } from '../../render/briefing/compose';
import type { Ids } from '../../model/ids';
import { UsageError } from '../../base/problem';
import type { Session } from '../../model/session';
import { AGENT_CLIS } from '../../sources';
import type { Workspace } from '../../catalog/workspace';
import { foundAt, onSession } from '../lookup';

/** Names a prepared handoff, and holds enough to prepare it again where the engine no longer has it. */
export interface HandoffRef {
  id: string;
  ids: Ids;
  options: Omit<HandoffOptions, 'signal'>;
}

/** The part of a handoff that is shown. The states behind it can be megabytes, so they stay in the engine. */
export interface HandoffSummary {
  ref: HandoffRef;
  session: Session;
  briefing: Briefing;
  drift: string[];
  hasTurns: boolean;
  /** Ends a sentence about an agent that cannot be started. */
  wayOut: string;
}

/** One way to go on with a session in a terminal. */
export interface ResumeWay extends Omit<ResumeOption, 'cli'> {
  /** The name of the agent's program. */
  agent: string;
  label: string;
}

/** Each workspace's latest handoff, so that the steps of one resume read the sessions once and agree. */
const latest = new WeakMap<Workspace, { id: string; handoff: Handoff }>();

async function handoffAt(workspace: Workspace, ref: HandoffRef, signal?: AbortSignal): Promise<Handoff> {
  const kept = latest.get(workspace);
  if (kept?.id === ref.id) return kept.handoff;
  const handoff = await prepareHandoff(workspace, foundAt(workspace, ref.ids), { ...ref.options, signal });
  latest.set(workspace, { id: ref.id, handoff });
  return handoff;
}

const onHandoff =
  <Args extends unknown[], Result>(action: (workspace: Workspace, handoff: Handoff, ...args: Args) => Result) =>
  async (workspace: Workspace, ref: HandoffRef, ...args: Args): Promise<Awaited<Result>> =>
    await action(workspace, await handoffAt(workspace, ref), ...args);

async function prepare(
  workspace: Workspace,
  ids: Ids,
  { signal, ...options }: HandoffOptions,
): Promise<HandoffSummary> {
  const ref = { id: randomHex(16), ids, options };
  const handoff = await handoffAt(workspace, ref, signal);
  const { session, briefing, input } = handoff;
  const hasTurns = input.memory.turns.length > 0;
  return { ref, session, briefing, drift: [...input.drift], hasTurns, wayOut: wayOut(handoff) };
}

/** Every way, best first. `programs` are paths from settings, by agent name. */
async function resumeWays(
  workspace: Workspace,
  handoff: Handoff,
  programs?: Record<string, string | undefined>,
): Promise<ResumeWay[]> {
  const options = await resumeOptions(workspace, handoff, programs);
  return options.map(({ cli, ...way }) => ({
    ...way,
    agent: cli.name,
    label: cli.label,
  }));
}

function plan(workspace: Workspace, handoff: Handoff, way: ResumeWay, options: LaunchOptions): Promise<LaunchPlan> {
  const cli = AGENT_CLIS.find(({ name }) => name === way.agent);
  if (!cli) throw new UsageError(`Baton cannot start ${way.agent}.`);
  return planLaunch(workspace, handoff, { ...way, cli }, options);
}

export const resumeActions = {
  findUnfinished,
  isByAgent: onSession((_workspace: Workspace, session: Session, agent: string) => isByAgent(session, agent)),
  subjectOfBriefing,
  runningWarning: onSession(runningWarning),
  prepareHandoff: prepare,
  saveBriefing: onHandoff(saveBriefing),
  resumeWays: onHandoff(resumeWays),
  chainFacts: onHandoff(chainFacts),
  editorPrompt: onHandoff(editorPrompt),
  onlyInEditor: onHandoff(onlyInEditor),
  planLaunch: onHandoff(plan),
  prepareLaunch: onHandoff(prepareLaunch),
  batchCommand: (_workspace: Workspace, file: string, args: string[]): ReturnType<typeof batchCommand> =>
    batchCommand(file, args),
};

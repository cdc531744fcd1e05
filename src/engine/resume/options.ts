import { isSamePath } from '../../disk/paths';
import { findProgram } from '../../disk/programs';
import { prefersFresh } from '../../render/briefing/compose';
import type { AgentLimit } from '../../model/limits';
import { bestFirst, type RankedWay } from '../../model/resumeWays';
import { foldersOf, type Session } from '../../model/session';
import { AGENT_CLIS, sourceById } from '../../sources';
import type { AgentCli, BriefingPointer, NativeResume } from '../../sources/source';
import { limitsOnMachine } from '../../catalog/allProjects';
import type { Workspace } from '../../catalog/workspace';
import type { Handoff } from './briefing';

export const AGENT_NAMES = AGENT_CLIS.map((cli) => cli.name);

/** One way to go on with a session in a terminal. */
export interface ResumeOption extends RankedWay {
  cli: AgentCli;
  /** The program is undefined where it is not installed. */
  program: string | undefined;
  /** The agent may destroy the session that it resumes, so Baton stores a copy first. */
  hazardous?: boolean;
}

/** Every way, best first. `programs` are paths from settings, by agent name. */
export async function resumeOptions(
  workspace: Workspace,
  handoff: Handoff,
  programs: Record<string, string | undefined> = {},
): Promise<ResumeOption[]> {
  const { session, input } = handoff;
  const limits = await limitsFor(workspace, handoff);
  const hasConversation = input.memory.turns.some(({ messages }) => messages.length > 0);
  const options = AGENT_CLIS.flatMap((cli): ResumeOption[] => {
    const program = findProgram(programs[cli.name] || cli.name, workspace.scope.env);
    const modes: ResumeOption['mode'][] = hasConversation && cli.importSession ? ['briefing', 'whole'] : ['briefing'];
    return [...nativeOption(workspace, handoff, cli), ...modes.map((mode) => ({ mode }))].map((way) => ({
      cli,
      program,
      own: isOwnAgent(session, cli),
      limit: limits.find(({ agent }) => agent === (cli.agent ?? cli.name)),
      ...way,
    }));
  });
  const ranked = bestFirst(options, session);
  return [...ranked.filter(({ program }) => program), ...ranked.filter(({ program }) => !program)];
}

const knownLimits = new WeakMap<Handoff, Promise<AgentLimit[]>>();

/** Looks at every project once for a handoff, so that the terminal's ways and the editor's agree. */
export function limitsFor(workspace: Workspace, handoff: Handoff): Promise<AgentLimit[]> {
  const limits = knownLimits.get(handoff) ?? limitsOnMachine(workspace);
  knownLimits.set(handoff, limits);
  return limits;
}

const isOwnAgent = (session: Session, cli: AgentCli): boolean =>
  sourceById(session.source)?.cli === cli || session.agent === cli.name;

/** Whether the agent would not find its own session, because it has to start in another folder than that ran in. */
export function hasLostPlace(workspace: Workspace, session: Session, cli: AgentCli): boolean {
  const head = workspace.listing(session.key)?.head;
  if (!head || !cli.resumesOnlyInPlace || sourceById(session.source)?.cli !== cli) return false;
  const start = workspace.scope.startFolder(head.cwd);
  return foldersOf(head).some((ranIn) => !isSamePath(start, ranIn));
}

export function nativeResume(
  workspace: Workspace,
  session: Session,
  cli: AgentCli,
  news?: BriefingPointer,
): NativeResume | undefined {
  const listing = workspace.listing(session.key);
  const possible =
    listing?.inSource && sourceById(session.source)?.cli === cli && !hasLostPlace(workspace, session, cli);
  return possible ? cli.resume(listing.head, workspace.scope, news, workspace.catalog.files) : undefined;
}

type ReturnPoint = Pick<RankedWay, 'handsBackTo' | 'nearlyFull'> & { session: Session };

/** The sessions of the chain that their own agents could go on with, newest first. */
export function returnPoints({ session, checkpoint, chain }: Handoff): ReturnPoint[] {
  // An agent's own memory cannot be wound back to a checkpoint.
  if (checkpoint) return [];
  return chain
    .filter(({ returnedTo }) => returnedTo === undefined)
    .reverse()
    .map((link) => ({
      session: link.session,
      handsBackTo: link.key === session.key ? undefined : link.session,
      nearlyFull: prefersFresh(link.state),
    }));
}

/** The agent's own resume of its latest session in the chain. */
function nativeOption(
  workspace: Workspace,
  handoff: Handoff,
  cli: AgentCli,
): Pick<ResumeOption, 'mode' | 'handsBackTo' | 'nearlyFull' | 'hazardous'>[] {
  for (const { session, ...point } of returnPoints(handoff)) {
    const resume = nativeResume(workspace, session, cli);
    if (resume) return [{ mode: 'native', ...point, hazardous: resume.hazard !== undefined }];
  }
  return [];
}

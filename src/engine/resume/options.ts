import { findProgram } from '../../disk/programs';
import { prefersFresh } from '../../render/briefing/compose';
import { isBlocked } from '../../model/ranking';
import { foldersOf, type Session } from '../../model/session';
import { AGENT_CLIS, sourceById } from '../../sources';
import type { AgentCli, BriefingPointer, NativeResume } from '../../sources/source';
import type { Workspace } from '../../catalog/workspace';
import type { Handoff } from './briefing';

export const AGENT_NAMES = AGENT_CLIS.map((cli) => cli.name);

/** One way to go on with a session. */
export interface ResumeOption {
  cli: AgentCli;
  /** `native` is the agent's own resume. The others start a new session, with the briefing or the whole conversation. */
  mode: 'native' | 'briefing' | 'whole';
  /** The program is undefined where it is not installed. */
  program: string | undefined;
  /** The earlier session of the chain that a native resume goes back to. */
  handsBackTo?: Session;
  /** The session that a native resume opens has little room left. */
  nearlyFull?: boolean;
  /** The agent may destroy the session that it resumes, so Baton stores a copy first. */
  hazardous?: boolean;
}

/** Every way, best first. `programs` are paths from settings, by agent name. */
export function resumeOptions(
  workspace: Workspace,
  handoff: Handoff,
  programs: Record<string, string | undefined> = {},
): ResumeOption[] {
  const { session, chain, input } = handoff;
  const hasConversation = input.memory.turns.some(({ messages }) => messages.length > 0);
  const options = AGENT_CLIS.flatMap((cli): ResumeOption[] => {
    const program = findProgram(programs[cli.name] || cli.name, workspace.scope.env);
    const modes: ResumeOption['mode'][] = hasConversation && cli.importSession ? ['briefing', 'whole'] : ['briefing'];
    return [...nativeOption(workspace, handoff, cli), ...modes.map((mode) => ({ mode }))].map((way) => ({
      cli,
      program,
      ...way,
    }));
  });
  const limitLifted = Date.parse(session.stop?.resetsAt ?? '') < Date.now();
  const avoidOwn = isBlocked(session) && session.stop?.reason !== 'context_full' && !limitLifted;
  const isStillLimited = (cli: AgentCli): boolean =>
    chain.some((link) => isOwnAgent(link.session, cli) && Date.parse(link.session.stop?.resetsAt ?? '') > Date.now());
  return sortByPreference(options, [
    ({ program }) => program !== undefined,
    ({ cli }) => isOwnAgent(session, cli) !== avoidOwn,
    ({ cli }) => !isStillLimited(cli),
    ({ nearlyFull }) => nearlyFull !== true,
    ({ mode }) => mode === 'native',
    ({ mode }) => mode === 'briefing',
  ]);
}

export const isOwnAgent = (session: Session, cli: AgentCli): boolean =>
  sourceById(session.source)?.cli === cli || session.agent === cli.name;

/** Whether the agent would not find its own session, because it has to start in another folder than that ran in. */
export function hasLostPlace(workspace: Workspace, session: Session, cli: AgentCli): boolean {
  const head = workspace.listing(session.key)?.head;
  if (!head || !cli.resumesOnlyInPlace || sourceById(session.source)?.cli !== cli) return false;
  const start = workspace.scope.startFolder(head.cwd);
  return foldersOf(head).some((ranIn) => ranIn !== start);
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

/** The agent's own resume of its latest session in the chain. */
function nativeOption(
  workspace: Workspace,
  { session, checkpoint, chain }: Handoff,
  cli: AgentCli,
): Omit<ResumeOption, 'cli' | 'program'>[] {
  // An agent's own memory cannot be wound back to a checkpoint.
  if (checkpoint) return [];
  for (const link of chain.filter(({ returnedTo }) => returnedTo === undefined).reverse()) {
    const resume = nativeResume(workspace, link.session, cli);
    if (!resume) continue;
    const handsBackTo = link.key === session.key ? undefined : link.session;
    return [
      { mode: 'native', handsBackTo, nearlyFull: prefersFresh(link.state), hazardous: resume.hazard !== undefined },
    ];
  }
  return [];
}

/** The first preference that tells two items apart decides between them. */
function sortByPreference<T>(items: readonly T[], preferences: ((item: T) => boolean)[]): T[] {
  return items.toSorted((a, b) => {
    const deciding = preferences.find((prefers) => prefers(a) !== prefers(b));
    if (!deciding) return 0;
    return deciding(a) ? -1 : 1;
  });
}

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from '../../disk/programs';
import { relativeInside } from '../../disk/paths';
import { isBlocked } from '../../session/ranking';
import type { Session } from '../../session/session';
import { AGENT_CLIS, sourceById } from '../../sources';
import type { AgentCli, BriefingPointer, NativeResume } from '../../sources/source';
import type { Workspace } from '../../workspace/workspace';
import { bestEffort } from '../bestEffort';
import type { Handoff } from './briefing';
import { saveBriefing } from './briefingFile';
import { checkpointAnythingNewer } from '../checkpoints/create';
import { CONTINUES_VARIABLE } from '../sessions/connect';
import { transaction } from '../transaction';

export const AGENT_NAMES = AGENT_CLIS.map((cli) => cli.name);

/** One way to go on with a session. */
export interface ResumeOption {
  cli: AgentCli;
  /** The agent's own resume, as opposed to a new session with the briefing. */
  native: boolean;
  /** Undefined where it is not installed. */
  program: string | undefined;
  /** The agent may destroy the session that it resumes, so Baton stores a copy first. */
  hazardous?: boolean;
}

export interface Launch {
  command: string;
  args: string[];
  cwd: string;
  /** To add to the environment. */
  env: Record<string, string>;
  mode: 'native' | 'briefing';
  briefingFile: string | null;
  warnings: string[];
  hazard?: NativeResume['hazard'];
}

/** Every way, best first. `programs` are paths from settings, by agent name. */
export function resumeOptions(
  workspace: Workspace,
  handoff: Handoff,
  programs: Record<string, string | undefined> = {},
): ResumeOption[] {
  const { session, briefing } = handoff;
  const options = AGENT_CLIS.flatMap((cli) => {
    const program = findProgram(programs[cli.name] || cli.name, workspace.scope.env);
    const own = nativeResume(workspace, handoff, cli);
    const native = own ? [{ cli, native: true, program, hazardous: own.hazard !== undefined }] : [];
    return [...native, { cli, native: false, program }];
  });
  const limitLifted = Date.parse(session.stop?.resetsAt ?? '') < Date.now();
  const avoidOwn = isBlocked(session) && session.stop?.reason !== 'context_full' && !limitLifted;
  const rank = ({ cli, native, program }: ResumeOption): number => {
    const own = isOwnAgent(session, cli);
    const fit = own === avoidOwn ? 2 : 0;
    return (program ? 0 : 4) + fit + (own && native === briefing.preferFresh ? 1 : 0);
  };
  return options.sort((a, b) => rank(a) - rank(b));
}

export const isOwnAgent = (session: Session, cli: AgentCli): boolean =>
  sourceById(session.source)?.cli === cli || session.agent === cli.name;

function nativeResume(
  workspace: Workspace,
  { session, checkpoint }: Handoff,
  cli: AgentCli,
  news?: BriefingPointer,
): NativeResume | undefined {
  const listing = workspace.listing(session.key);
  // An agent's own memory cannot be wound back to a checkpoint.
  const possible = !checkpoint && listing?.inSource && sourceById(session.source)?.cli === cli;
  return possible ? cli.resume(listing.head, workspace.scope, news) : undefined;
}

export const wayOut = ({ session, checkpoint }: Handoff): string =>
  `or give an agent the briefing yourself: baton resume ${checkpoint?.id ?? session.key} --print`;

/** What to run. It writes the briefing's file and nothing else. `edited` is the briefing as the user changed it. */
export function planLaunch(
  workspace: Workspace,
  handoff: Handoff,
  { cli, native }: ResumeOption,
  edited?: string,
): Launch {
  const { session, briefing, news } = handoff;
  if (!existsSync(session.cwd)) {
    throw new Error(`The session’s folder, ${session.cwd}, is gone. Bring it back, ${wayOut(handoff)}`);
  }
  const text = edited ?? (native ? news?.text : briefing.text);
  const pointer =
    text === undefined
      ? undefined
      : pointTo(saveBriefing(workspace, session, text, !cli.readsIgnoredFiles), session, native);
  const resumed = native ? nativeResume(workspace, handoff, cli, pointer) : undefined;
  const args = resumed?.args ?? (pointer && cli.start(pointer));
  if (!args) throw new Error(`${cli.label} cannot resume this session itself.`);
  const warnings = [
    runningWarning(workspace, session),
    movedWarning(workspace, session),
    native &&
      briefing.preferFresh &&
      'Its context is nearly full. A fresh session with the briefing will do better than a native resume.',
    pointer && resumed?.newsLeftOut && `${cli.label} takes no prompt when it resumes. Ask it to read ${pointer.file}`,
    resumed?.hazard?.warning,
  ];
  return {
    command: cli.name,
    args,
    cwd: session.cwd,
    env: native ? {} : { [CONTINUES_VARIABLE]: session.key },
    mode: native ? 'native' : 'briefing',
    briefingFile: pointer?.file ?? null,
    warnings: warnings.filter((warning) => typeof warning === 'string'),
    hazard: resumed?.hazard,
  };
}

function pointTo(file: string, session: Session, native: boolean): BriefingPointer {
  const lead = native ? 'Some things changed while you were away.' : 'You are taking over from another session.';
  const prompt = `${lead} Read this briefing first, then carry on with the work: ${file}`;
  return { file, prompt, outsideCwd: relativeInside(session.cwd, file) === undefined };
}

export function runningWarning(workspace: Workspace, { key, status, agent }: Session): string | undefined {
  const presence = workspace.listing(key)?.liveness().presence;
  return status === 'working' || status === 'waiting' || (status === 'idle' && presence !== 'unknown')
    ? `${agent} still seems to be running this session. Two agents may get in each other’s way.`
    : undefined;
}

/** A session of a worktree that was removed is listed as the workspace's own. */
function movedWarning(workspace: Workspace, { key, cwd }: Session): string | undefined {
  const stored = workspace.listing(key)?.stored?.record?.head?.cwd;
  const then = stored === undefined ? cwd : join(workspace.root, stored);
  return existsSync(then)
    ? undefined
    : `The session’s folder, ${then}, is gone, so the agent starts in ${cwd}. To go on there, bring it back first.`;
}

/** Just before the next agent starts: keeps what a resume may destroy, and what the chain will need later. */
export async function secureBeforeLaunch(
  workspace: Workspace,
  { session, checkpoint }: Handoff,
  hazard?: Launch['hazard'],
): Promise<void> {
  if (hazard) {
    await transaction(workspace, session, () =>
      hazard.files.map((file) => workspace.store.session(session).keepOriginal(file)),
    );
  }
  if (!workspace.store.isEnabled() || checkpoint) return;
  await bestEffort(workspace, 'The checkpoint before resuming', () =>
    checkpointAnythingNewer(workspace, session, 'handoff'),
  );
}

import { existsSync } from 'node:fs';
import { relativeInside } from '../../disk/paths';
import { composeBriefing, composeNews } from '../../render/briefing/compose';
import { pointerPrompt, userWordsIn } from '../../model/handoff';
import { isOwnSession, type Session } from '../../model/session';
import type { BriefingPointer, ImportedSession, NativeResume } from '../../sources/source';
import type { Workspace } from '../../catalog/workspace';
import { bestEffort } from '../bestEffort';
import { checkpointAnythingNewer } from '../checkpoints/create';
import { CONTINUES_VARIABLE } from '../sessions/ownSession';
import { transaction } from '../transaction';
import { prepareHandoff, type Handoff } from './briefing';
import { BriefingFiles } from './briefingFile';
import { hasLostPlace, nativeResume, type ResumeOption } from './options';
import { wholeConversation, writeImported } from './wholeConversation';

const STORY_LINE = /(?<=^Whole story: ).*/m;

export interface Launch {
  command: string;
  args: string[];
  cwd: string;
  /** To add to the environment. */
  env: Record<string, string>;
  mode: ResumeOption['mode'];
  briefingFile: string | null;
  /** The new session that holds the whole conversation. */
  sessionFile?: string;
  warnings: string[];
  hazard?: NativeResume['hazard'];
}

export interface LaunchPlan {
  launch: Launch;
  /** The session that the agent resumes or takes over. */
  session: Session;
  imported?: ImportedSession;
  /** A warning tells the user what to pass on, and the agent's own screen will hide it. */
  hidesNews?: boolean;
}

export interface LaunchOptions {
  /** The briefing as the user changed it. */
  edited?: string;
  /** The most bytes that a whole conversation may take. */
  wholeBudget?: number;
}

type Start = Pick<Launch, 'args' | 'briefingFile' | 'hazard'> & {
  warnings: (string | false | undefined)[];
  imported?: ImportedSession;
  hidesNews?: boolean;
};

export const wayOut = ({ session, checkpoint }: Handoff): string =>
  `or give an agent the briefing yourself: baton resume ${checkpoint?.id ?? session.key} --print`;

/** Writes the briefing with the story beside it, and returns the briefing's file. */
export function saveBriefing(workspace: Workspace, handoff: Handoff): string {
  const files = new BriefingFiles(workspace, handoff);
  return files.saveBriefing(composeBriefing({ ...handoff.input, story: files.saveStory() }).text);
}

/** Works out what to run. Planning writes the briefing and the story, and nothing else. */
export async function planLaunch(
  workspace: Workspace,
  chosen: Handoff,
  option: ResumeOption,
  options: LaunchOptions = {},
): Promise<LaunchPlan> {
  const { cli, mode, handsBackTo } = option;
  const { budget } = chosen.input;
  const prepared = handsBackTo ? await prepareHandoff(workspace, { session: handsBackTo }, { budget }) : chosen;
  const { session } = prepared;
  const cwd = workspace.scope.startFolder(session.cwd);
  if (!existsSync(cwd)) {
    throw new Error(`The session’s folder, ${session.cwd}, is gone. Bring it back, ${wayOut(chosen)}`);
  }
  const handoff = { ...prepared, session: { ...session, cwd } };
  const { imported, hidesNews, warnings, ...start } =
    mode === 'whole'
      ? await startWhole(workspace, handoff, option, options)
      : startBriefed(workspace, handoff, option, options);
  const all = [
    runningWarning(workspace, chosen.session),
    goneWarning(workspace, session, cwd),
    otherProjectWarning(workspace, cwd),
    hasLostPlace(workspace, session, cli) &&
      `${cli.label} resumes a session only in the folder where it ran, so it starts a new one here.`,
    ...warnings,
  ];
  const launch: Launch = {
    command: cli.name,
    ...start,
    cwd,
    env: mode === 'native' ? {} : { [CONTINUES_VARIABLE]: session.key },
    mode,
    sessionFile: imported?.file,
    warnings: all.filter((warning) => typeof warning === 'string'),
  };
  return { launch, session, imported, hidesNews };
}

function startBriefed(workspace: Workspace, handoff: Handoff, option: ResumeOption, { edited }: LaunchOptions): Start {
  const { cli, mode, nearlyFull } = option;
  const pointer = pointerTo(workspace, handoff, { own: mode === 'native', outside: !cli.readsIgnoredFiles, edited });
  const resumed = mode === 'native' ? nativeResume(workspace, handoff.session, cli, pointer) : undefined;
  const args = resumed?.args ?? (pointer && cli.start(pointer));
  if (!args) throw new Error(`${cli.label} cannot resume this session itself.`);
  const warnings = [
    nearlyFull && 'Its context is nearly full. A fresh session with the briefing will do better than a native resume.',
    pointer &&
      resumed?.newsLeftOut &&
      `${cli.label} takes no prompt when it resumes. Once the conversation shows, ask it to read ${pointer.file}`,
    resumed?.hazard?.warning,
  ];
  const hidesNews = resumed?.newsLeftOut && resumed.coversScreen;
  return { args, briefingFile: pointer?.file ?? null, hazard: resumed?.hazard, hidesNews, warnings };
}

/**
 * Writes the briefing, or with `own` the news for the session's own agent. It gives undefined where there is no news.
 * With `outside`, the files lie outside the workspace.
 */
export function pointerTo(
  workspace: Workspace,
  handoff: Handoff,
  { own, outside, edited }: { own: boolean; outside: boolean; edited?: string },
): (BriefingPointer & { text: string }) | undefined {
  const { session, input, untold } = handoff;
  const compose = (story: string): string | undefined => {
    if (edited !== undefined) return edited.replace(STORY_LINE, () => story);
    return (own ? composeNews({ ...input, story, later: untold }) : composeBriefing({ ...input, story }))?.text;
  };
  if (own && compose('') === undefined) return undefined;
  const files = new BriefingFiles(workspace, handoff, outside);
  const text = compose(files.saveStory()) ?? '';
  const file = files.saveBriefing(text);
  const outsideCwd = relativeInside(session.cwd, file) === undefined;
  return { file, text, tag: input.tag, prompt: pointerPrompt(file, own), outsideCwd };
}

async function startWhole(
  workspace: Workspace,
  handoff: Handoff,
  { cli }: ResumeOption,
  options: LaunchOptions,
): Promise<Start> {
  const files = new BriefingFiles(workspace, handoff, !cli.readsIgnoredFiles);
  const addedWords = userWordsIn(options.edited ?? '');
  const imported = await wholeConversation(workspace, handoff, cli, files, { addedWords, budget: options.wholeBudget });
  const warning =
    imported.promptLeftOut &&
    `${cli.label} takes no prompt with a conversation. Once the conversation shows, tell it to carry on.`;
  return { args: imported.args, briefingFile: null, warnings: [warning], imported };
}

export function runningWarning(workspace: Workspace, { key, status, agent }: Session): string | undefined {
  const presence = workspace.listing(key)?.liveness().presence;
  return status === 'working' || status === 'waiting' || (status === 'idle' && presence !== 'unknown')
    ? `${agent} still seems to be running this session. Two agents may get in each other’s way.`
    : undefined;
}

/** A session that only the store knows is listed in the root once its folder is gone, so its stored folder counts. */
function goneWarning(workspace: Workspace, { key, cwd }: Session, start: string): string | undefined {
  const listing = workspace.listing(key);
  const stored = listing?.inSource && !isOwnSession(listing.head) ? undefined : listing?.stored?.record?.head?.cwd;
  const then = stored === undefined ? cwd : workspace.whereabouts.presentPath(stored);
  return existsSync(then)
    ? undefined
    : `The session’s folder, ${then}, is gone, so the agent starts in ${start}. To go on there, bring it back first.`;
}

function otherProjectWarning({ scope }: Workspace, start: string): string | undefined {
  return scope.includes(start)
    ? undefined
    : `The session went on in ${start}, so the agent starts there. For a briefing on that project’s files, resume it from there.`;
}

/**
 * Runs just before the next agent starts. It copies the files that a resume may destroy, makes the checkpoint that the
 * chain will need, and writes the new session of a whole conversation.
 */
export async function prepareLaunch(
  workspace: Workspace,
  { session, checkpoint }: Handoff,
  plan?: LaunchPlan,
): Promise<void> {
  const hazard = plan?.launch.hazard;
  if (hazard) {
    await transaction(workspace, plan.session, (tx) => {
      for (const file of hazard.files) tx.writer(tx.session).keepOriginal(file);
    });
  }
  if (workspace.store.isEnabled() && !checkpoint) {
    await bestEffort(workspace, 'The checkpoint before resuming', () =>
      checkpointAnythingNewer(workspace, session, 'handoff'),
    );
  }
  if (plan?.imported) writeImported(plan.imported);
}

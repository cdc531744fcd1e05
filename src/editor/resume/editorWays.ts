import * as vscode from 'vscode';
import { messageOf } from '../../base/problem';
import type { HandoffSummary, LiveEngine, Reopenable } from '../../engine/api';
import { isEdited } from '../../model/handoff';
import type { RankedWay } from '../../model/resumeWays';
import type { Session } from '../../model/session';
import { notify } from '../messages';
import { EDITOR_TARGETS, type EditorTarget } from './editorTargets';
import type { ThisWindow } from './thisWindow';

/** One way to go on with a session inside the editor. */
export interface EditorWay extends RankedWay {
  target: EditorTarget;
  /** The session that a native resume opens. */
  reopens?: Session;
  /** The session's checkout, where the new session would work in another. */
  outOfReach?: string;
}

/** Lists the ways that will work in this window. */
export async function editorWays(
  engine: LiveEngine,
  { ref, session }: HandoffSummary,
  window: ThisWindow,
): Promise<EditorWay[]> {
  const { reopenable, limits } = await engine.chainFacts(ref);
  const ways: EditorWay[] = [];
  for (const target of EDITOR_TARGETS.filter((item) => item.isAvailable(window))) {
    const limit = limits.find(({ agent }) => agent === target.agent);
    const common = { target, own: session.agent === target.agent, limit };
    const found = await latestOpenable(target, reopenable, window);
    if (found) {
      const { handsBackTo, nearlyFull } = found;
      ways.push({ ...common, mode: 'native', reopens: found.session, handsBackTo, nearlyFull });
    }
    const reach = target.firstFolderOnly ? window.folders.slice(0, 1) : window.folders;
    const outOfReach = reach.includes(session.checkout) ? undefined : session.checkout;
    ways.push({ ...common, mode: 'briefing', outOfReach });
  }
  return ways;
}

async function latestOpenable(
  { agent, label, reopening }: EditorTarget,
  reopenable: readonly Reopenable[],
  window: ThisWindow,
): Promise<Reopenable | undefined> {
  const own = reopenable.filter(({ session }) => session.source === reopening?.source && session.agent === agent);
  try {
    for (const found of own) if (await reopening?.canOpen(found, window)) return found;
  } catch (error) {
    // An extension that fails to start must not take the other destinations with it.
    notify('warning', `${label} could not be asked for its session: ${messageOf(error)}`);
  }
  return undefined;
}

/** False where the target failed, and the clipboard took its place. `text` is the briefing as the editor has it. */
export async function startInEditor(
  engine: LiveEngine,
  { ref }: HandoffSummary,
  { target, reopens }: EditorWay,
  text: string,
): Promise<boolean> {
  const edited = isEdited(text) ? text : undefined;
  const prompt = await engine.editorPrompt(ref, { reopens, edited, asFile: target.takesFile });
  await engine.prepareLaunch(ref);
  try {
    await (reopens ? reopen(target, reopens, prompt) : target.start(prompt ?? text));
    return true;
  } catch (error) {
    await vscode.env.clipboard.writeText(text);
    const failure = `${target.label} could not be opened (${messageOf(error)})`;
    notify('warning', `${failure}, so the briefing is on the clipboard.`);
    return false;
  }
}

async function reopen({ label, reopening }: EditorTarget, { id }: Session, news: string | undefined): Promise<void> {
  await reopening?.open(id);
  if (news === undefined) return;
  if (reopening?.fill) {
    await reopening.fill(news);
    return;
  }
  await vscode.env.clipboard.writeText(news);
  notify('info', `What this session has missed is on the clipboard. Paste it into ${label} before you go on.`);
}

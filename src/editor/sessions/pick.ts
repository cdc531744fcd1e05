import * as vscode from 'vscode';
import { REASON_LABELS, type Checkpoint } from '../../model/checkpoint';
import { asObject, asString } from '../../base/json';
import { messageOf } from '../../base/problem';
import { UNATTRIBUTED } from '../../model/session';
import { isLive } from '../../model/status';
import { plural } from '../../base/text';
import { relativeTime } from '../../base/time';
import { runCommand } from '../commands';
import type { FolderModel } from '../folders/folderModel';
import type { OpenFolders } from '../folders/openFolders';
import { notify, withoutIcons } from '../messages';
import { lookOf, situationOf } from '../status/appearance';
import { markIcon } from '../status/marks';
import { parseTarget, type Listed, type Located } from './target';

/** Open todos need a session's whole log, so they are filled in for this many rows, from the top. */
const ROWS_WITH_TODOS = 25;

export interface Chosen extends Located {
  checkpoint?: Checkpoint;
}

export type SessionItem = vscode.QuickPickItem & Located;

export function sessionItem(located: Located, multiRoot = false): SessionItem {
  const { session, folder } = located;
  const now = Date.now();
  const { icon, word } = lookOf(session, now);
  const place = session.worktree ?? (multiRoot && folder.source.name);
  const facts = [session.agent, word !== 'ended' && word, relativeTime(session.updatedAt, now), place];
  const situation = situationOf(session, now);
  return {
    ...located,
    iconPath: markIcon(session),
    label: `$(${icon}) ${withoutIcons(session.title)}`,
    description: withoutIcons(facts.filter(Boolean).join(' · ')),
    detail: situation && withoutIcons(situation),
  };
}

/** Shows a quick pick until something is accepted or it is dismissed. */
export function accepted<T extends vscode.QuickPickItem>(pick: vscode.QuickPick<T>): Promise<T | undefined> {
  return new Promise<T | undefined>((resolve) => {
    pick.onDidAccept(() => pick.selectedItems[0] && resolve(pick.selectedItems[0]));
    pick.onDidHide(() => resolve(undefined));
    pick.show();
  }).finally(() => pick.dispose());
}

/** Replaces the rows without moving the highlight. */
export function setItems<T extends vscode.QuickPickItem>(pick: vscode.QuickPick<T>, items: readonly T[]): void {
  const { activeItems } = pick;
  pick.items = items;
  if (activeItems.length > 0) pick.activeItems = activeItems;
}

export async function pickSession(title: string, candidates: readonly Located[]): Promise<Located | undefined> {
  if (candidates.length === 0) {
    notify('info', 'Baton has found no such session in this workspace.', {
      'Why Is a Session Missing?': () => runCommand('baton.whyMissing'),
    });
    return undefined;
  }
  const multiRoot = new Set(candidates.map(({ folder }) => folder)).size > 1;
  const items = candidates.map((located) => sessionItem(located, multiRoot));
  const pick = vscode.window.createQuickPick<SessionItem>();
  Object.assign(pick, {
    title,
    items,
    placeholder: 'Choose a session',
    matchOnDescription: true,
    keepScrollPosition: true,
  });
  const closed = new AbortController();
  void addOpenTodos(items.slice(0, ROWS_WITH_TODOS), closed.signal, () => setItems(pick, items));
  return accepted(pick).finally(() => closed.abort());
}

async function addOpenTodos(items: readonly SessionItem[], signal: AbortSignal, show: () => void): Promise<void> {
  for (const item of items) {
    let todos: string;
    try {
      const open = await item.folder.engine.openTodos(item.session.key, signal);
      todos = open[0] ? `${plural(open.length, 'open todo')}: ${open[0].text}` : '';
    } catch (error) {
      todos = messageOf(error);
    }
    if (signal.aborted) return;
    if (todos === '') continue;
    item.detail = [item.detail, withoutIcons(todos)].filter(Boolean).join(' · ');
    show();
  }
}

/** Looks up the session or checkpoint that a command's argument names, if any. It throws where that is gone. */
export async function named(folders: OpenFolders, argument: unknown): Promise<Chosen | undefined> {
  const target = parseTarget(argument);
  if (!target) return undefined;
  const located = folders.locate(target);
  if (!located) throw new Error('That session is no longer in this workspace.');
  if (target.checkpoint === undefined) return located;
  const ids = { session: target.session, checkpoint: target.checkpoint };
  return { ...located, ...(await located.folder.engine.checkpointAt(ids)) };
}

/** The session that the argument names. From the palette it asks, live sessions first, unless there is only one. */
export async function chooseSession(
  folders: OpenFolders,
  argument: unknown,
  title: string,
  fits: (listed: Listed) => boolean = () => true,
): Promise<Chosen | undefined> {
  await folders.ready();
  const given = await named(folders, argument);
  if (given) return given;
  const sessions = liveFirst(folders.sessions().filter(fits));
  return takeOnly(folders, title, sessions, 'session that fits') ?? pickSession(title, sessions);
}

/** The one live session; otherwise it asks. The workspace by itself is always on offer, as Unattributed. */
export async function chooseSessionToSaveIn(
  folders: OpenFolders,
  argument: unknown,
  title: string,
): Promise<Located | undefined> {
  await folders.ready();
  const given = await named(folders, argument);
  if (given) return given;
  const sessions = liveFirst(folders.sessions()).filter(({ session }) => session.id !== UNATTRIBUTED.id);
  const live = sessions.filter(({ session }) => isLive(session.status));
  const onlyLive = takeOnly(folders, title, live, 'live session');
  if (onlyLive) return onlyLive;
  const loose = await Promise.all(folders.all().map(withNoSession));
  const candidates = [...live, ...loose, ...sessions.slice(live.length)];
  return takeOnly(folders, title, candidates, 'place to save in') ?? pickSession(title, candidates);
}

async function withNoSession(folder: FolderModel): Promise<Located> {
  const session = await folder.engine.findSessionToSaveIn(UNATTRIBUTED.id);
  return { folder, session: { ...session, title: 'This workspace, with no session' } };
}

/** The candidate, where there is just one. The user is not asked, so the log says why. */
function takeOnly(
  { log }: OpenFolders,
  title: string,
  candidates: readonly Located[],
  what: string,
): Located | undefined {
  const only = candidates.length === 1 ? candidates[0] : undefined;
  if (only) log.info(`${title}: took ${only.session.key}, the only ${what}`);
  return only;
}

const liveFirst = (sessions: readonly Listed[]): Listed[] =>
  sessions.toSorted((a, b) => Number(isLive(b.session.status)) - Number(isLive(a.session.status)));

/** Oldest first. */
export const checkpointsOf = ({ folder, session }: Located): Promise<Checkpoint[]> =>
  folder.engine.checkpoints(session.key);

export function checkpointItem(checkpoint: Checkpoint): vscode.QuickPickItem & { checkpoint: Checkpoint } {
  const { label, title, createdAt, reason } = checkpoint;
  return {
    checkpoint,
    label: `$(${label === null ? 'git-commit' : 'bookmark'}) ${withoutIcons(label ?? title)}`,
    description: `${relativeTime(createdAt, Date.now())} · ${REASON_LABELS[reason]}`,
  };
}

/** The checkpoint that the argument names. Otherwise it asks for the session, then for one of its checkpoints. */
export async function chooseCheckpoint(
  folders: OpenFolders,
  argument: unknown,
  title: string,
  fits: (checkpoint: Checkpoint) => boolean = () => true,
): Promise<Required<Chosen> | undefined> {
  const chosen = await chooseSession(folders, argument, title, mayHaveCheckpoints);
  if (!chosen) return undefined;
  if (chosen.checkpoint) return { ...chosen, checkpoint: chosen.checkpoint };
  const items = (await checkpointsOf(chosen)).filter(fits).toReversed().map(checkpointItem);
  if (items.length === 0) throw new Error(`“${chosen.session.title}” has no checkpoint for this.`);
  const item = await vscode.window.showQuickPick(items, { title, placeHolder: 'Choose a checkpoint' });
  return item && { ...chosen, checkpoint: item.checkpoint };
}

/** A whole session, or one of its checkpoints. Only the palette has to ask which. */
export async function chooseOneOrAll(
  folders: OpenFolders,
  argument: unknown,
  title: string,
  wholeLabel: (count: number) => string,
  fits?: (listed: Listed) => boolean,
): Promise<Chosen | undefined> {
  const chosen = await chooseSession(folders, argument, title, fits);
  if (!chosen || parseTarget(argument)) return chosen;
  const checkpoints = (await checkpointsOf(chosen)).toReversed();
  if (checkpoints.length <= 1) return chosen;
  const whole = { label: `$(layers) ${wholeLabel(checkpoints.length)}`, checkpoint: undefined };
  const item = await vscode.window.showQuickPick([whole, ...checkpoints.map(checkpointItem)], {
    title,
    placeHolder: 'Choose a checkpoint',
  });
  return item && { ...chosen, checkpoint: item.checkpoint };
}

export const mayHaveCheckpoints = ({ session }: Listed): boolean => session.mayHaveCheckpoints;

/** The folder that the argument names, the only one, or the one that the user picks. */
export async function chooseFolder(
  folders: OpenFolders,
  argument: unknown,
  title: string,
): Promise<FolderModel | undefined> {
  await folders.ready();
  const root = parseTarget(argument)?.root ?? asString(asObject(argument).root);
  const all = folders.all().filter((folder) => folder.root === (root ?? folder.root));
  if (all.length === 0) throw new Error('Open a folder first.');
  if (all.length === 1) return all[0];
  const items = all.map((folder) => ({
    label: withoutIcons(folder.source.name),
    description: withoutIcons(folder.root),
    folder,
  }));
  return (await vscode.window.showQuickPick(items, { title, placeHolder: 'Choose a folder' }))?.folder;
}

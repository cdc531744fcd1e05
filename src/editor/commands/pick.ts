import * as vscode from 'vscode';
import { memoryOf } from '../../actions/memory';
import { unattributed } from '../../actions/find';
import { REASON_LABELS, type Checkpoint } from '../../session/checkpoint';
import { isOpen } from '../../session/entry';
import { asObject, asString } from '../../session/json';
import { messageOf } from '../../session/problem';
import { UNATTRIBUTED } from '../../session/session';
import { isLive } from '../../session/status';
import { plural } from '../../session/text';
import { relativeTime } from '../../session/time';
import type { Workspace } from '../../workspace/workspace';
import { lookOf, situationOf } from '../appearance';
import type { Folders } from '../folders';
import { notify, withoutIcons } from '../messages';
import { parseTarget, type Located } from '../target';
import { editorUri } from '../uris';

/** Open todos need a session's whole log, so they are filled in for this many rows, from the top. */
const ROWS_WITH_TODOS = 25;

export interface Chosen extends Located {
  checkpoint?: Checkpoint;
}

export type SessionItem = vscode.QuickPickItem & Located;

export function sessionItem(located: Located, multiRoot = false): SessionItem {
  const { session, workspace } = located;
  const now = Date.now();
  const { icon, word } = lookOf(session);
  const place = session.worktree ?? (multiRoot && vscode.workspace.getWorkspaceFolder(editorUri(workspace.root))?.name);
  const facts = [session.agent, session.status !== 'ended' && word, relativeTime(session.updatedAt, now), place];
  const situation = situationOf(session, now);
  return {
    ...located,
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
      'Why Is a Session Missing?': () => vscode.commands.executeCommand('baton.whyMissing'),
    });
    return undefined;
  }
  const multiRoot = new Set(candidates.map(({ workspace }) => workspace)).size > 1;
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
      const open = (await memoryOf(item.workspace, item.session, { signal })).todos.filter(isOpen);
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

/** What the argument names. Undefined where it names nothing; an error where that is gone. */
export function named(folders: Folders, argument: unknown): Chosen | undefined {
  const target = parseTarget(argument);
  if (!target) return undefined;
  const located = folders.locate(target);
  if (!located) throw new Error('That session is no longer in this workspace.');
  if (target.checkpoint === undefined) return located;
  const checkpoint = located.workspace.checkpoints(located.session).find(({ id }) => id === target.checkpoint);
  if (!checkpoint) throw new Error('That checkpoint has been cleared.');
  return { ...located, checkpoint };
}

/** The session that the argument names. From the palette it asks, live sessions first, unless there is only one. */
export async function chooseSession(
  folders: Folders,
  argument: unknown,
  title: string,
  fits: (located: Located) => boolean = () => true,
): Promise<Chosen | undefined> {
  await folders.ready();
  const given = named(folders, argument);
  if (given) return given;
  const sessions = liveFirst(folders.sessions().filter(fits));
  return sessions.length === 1 ? sessions[0] : pickSession(title, sessions);
}

/** The one live session; otherwise it asks. The workspace by itself is always on offer, as Unattributed. */
export async function chooseSessionToSaveIn(
  folders: Folders,
  argument: unknown,
  title: string,
): Promise<Located | undefined> {
  await folders.ready();
  const given = named(folders, argument);
  if (given) return given;
  const sessions = liveFirst(folders.sessions()).filter(({ session }) => session.id !== UNATTRIBUTED.id);
  const live = sessions.filter(({ session }) => isLive(session.status));
  if (live.length === 1) return live[0];
  const loose = folders.workspaces().map((workspace) => ({
    workspace,
    session: { ...unattributed(workspace), title: 'This workspace, with no session' },
  }));
  const candidates = [...live, ...loose, ...sessions.slice(live.length)];
  const picked = candidates.length === 1 ? candidates[0] : await pickSession(title, candidates);
  return picked?.session.id === UNATTRIBUTED.id
    ? { workspace: picked.workspace, session: unattributed(picked.workspace) }
    : picked;
}

const liveFirst = (sessions: readonly Located[]): Located[] =>
  sessions.toSorted((a, b) => Number(isLive(b.session.status)) - Number(isLive(a.session.status)));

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
  folders: Folders,
  argument: unknown,
  title: string,
  fits: (checkpoint: Checkpoint) => boolean = () => true,
): Promise<Required<Chosen> | undefined> {
  const chosen = await chooseSession(folders, argument, title, mayHaveCheckpoints);
  if (!chosen) return undefined;
  if (chosen.checkpoint) return { ...chosen, checkpoint: chosen.checkpoint };
  const items = chosen.workspace.checkpoints(chosen.session).filter(fits).toReversed().map(checkpointItem);
  if (items.length === 0) throw new Error(`“${chosen.session.title}” has no checkpoint for this.`);
  const item = await vscode.window.showQuickPick(items, { title, placeHolder: 'Choose a checkpoint' });
  return item && { ...chosen, checkpoint: item.checkpoint };
}

/** Judged from the list alone, without opening every session's ledger. */
export const mayHaveCheckpoints = ({ workspace, session }: Located): boolean =>
  session.source === 'agent-trace' || (workspace.listing(session.key)?.stored?.hasContent ?? false);

/** The folder that the argument names, the only one, or the one that the user picks. */
export async function chooseWorkspace(
  folders: Folders,
  argument: unknown,
  title: string,
): Promise<Workspace | undefined> {
  await folders.ready();
  const root = parseTarget(argument)?.root ?? asString(asObject(argument).root);
  const all = folders.all().filter(({ workspace }) => workspace.root === (root ?? workspace.root));
  if (all.length === 0) throw new Error('Open a folder first.');
  if (all.length === 1) return all[0]?.workspace;
  const items = all.map(({ source, workspace }) => ({
    label: withoutIcons(source.name),
    description: withoutIcons(workspace.root),
    workspace,
  }));
  return (await vscode.window.showQuickPick(items, { title, placeHolder: 'Choose a folder' }))?.workspace;
}

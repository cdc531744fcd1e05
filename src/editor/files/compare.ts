import * as vscode from 'vscode';
import type { Against, Comparison, Side } from '../../engine/api';
import type { Checkpoint, FileDiff } from '../../model/checkpoint';
import { describeOwner, quotedName } from '../../render/wording';
import { idsOf } from '../../model/ids';
import { describeStateDiff } from '../../model/stateDiff';
import { baseName, clip, oneLine } from '../../base/text';
import { editorUri } from '../folders/uris';
import { notify, withBusyStatus } from '../messages';
import { checkpointItem, checkpointsOf, mayHaveCheckpoints, pickSession, type Chosen } from '../sessions/pick';
import type { Located } from '../sessions/target';
import { snapshotUri, snapshotUriOf } from './snapshotFiles';

const TITLE = 'Compare Checkpoint';
const LINE_CHARS = 300;

type ChosenCheckpoint = Required<Chosen>;

/** What a checkpoint changed: every file, or the one at `path`. */
export async function openChanges(target: ChosenCheckpoint, path: string | undefined): Promise<void> {
  const comparison = await compare(target, 'base');
  const remarks = [
    ...comparison.files.flatMap(({ path: name, owner }) => (owner ? `${name}: ${describeOwner(owner)}.` : [])),
    ...comparison.unheld.map(({ path: name, reason }) => `${name}: Edited too, but ${reason}.`),
    ...comparison.notes.map((note) => note.replace(`${target.checkpoint.id}: `, '')),
  ];
  if (path === undefined) return openAll(target, comparison, `Changes in ${nameOf(target)}`, remarks);
  const file = comparison.files.find((item) => item.path === path);
  if (!file) throw new Error(`${path} did not change in this checkpoint.`);
  const [before, after] = sidesOf(target, comparison, file);
  await openDiff(path, before, after, file.owner ? `${nameOf(target)}, by ${file.owner.label}` : nameOf(target));
}

export async function compareWith(target: ChosenCheckpoint): Promise<void> {
  const choice = await chooseOther(target);
  if (choice === undefined) return;
  const isEarlier = typeof choice === 'object' && (await comesFirst(choice, target));
  const [first, second] = isEarlier ? [choice, target] : [target, choice];
  const comparison = await compare(first, typeof second === 'string' ? second : idsOf(second));
  const names =
    second === 'previous' ? ['Previous', nameOf(first)] : [nameOf(first), second === 'now' ? 'Now' : nameOf(second)];
  const meaning = describeStateDiff(comparison.meaning).map(({ what, text }) => `${what}: ${clip(text, LINE_CHARS)}`);
  await openAll(target, comparison, names.join(' ↔ '), [...meaning, ...comparison.notes]);
}

/** The clock may have been set back, so it decides only between two sessions. */
async function comesFirst(one: ChosenCheckpoint, other: ChosenCheckpoint): Promise<boolean> {
  if (one.session.key !== other.session.key) return one.checkpoint.createdAt < other.checkpoint.createdAt;
  const ids = (await checkpointsOf(one)).map(({ id }) => id);
  return ids.indexOf(one.checkpoint.id) < ids.indexOf(other.checkpoint.id);
}

/** A side that is undefined shows as an empty file. */
export async function openDiff(
  path: string,
  before: vscode.Uri | undefined,
  after: vscode.Uri | undefined,
  context: string,
  options?: vscode.TextDocumentShowOptions,
): Promise<void> {
  const empty = snapshotUri(path, { text: '' });
  const title = oneLine(`${baseName(path)} (${context})`);
  await vscode.commands.executeCommand('vscode.diff', before ?? empty, after ?? empty, title, options);
}

const nameOf = ({ checkpoint }: ChosenCheckpoint): string => quotedName(checkpoint);

const compare = (target: ChosenCheckpoint, against: Against): Promise<Comparison> =>
  withBusyStatus('comparing', () => target.folder.engine.compareCheckpoint(idsOf(target), against));

/** The remarks come first, as one more document of the same view. */
async function openAll(
  target: ChosenCheckpoint,
  comparison: Comparison,
  title: string,
  remarks: string[],
): Promise<void> {
  const entries = comparison.files.map((file) => {
    const [before, after] = sidesOf(target, comparison, file);
    return [after ?? before, before, after];
  });
  if (remarks.length > 0) {
    const summary = snapshotUri('Summary', { text: remarks.map(oneLine).join('\n') });
    entries.unshift([summary, undefined, summary]);
  }
  if (entries.length === 0) notify('info', `${title}: nothing differs.`);
  else await vscode.commands.executeCommand('vscode.changes', title, entries);
}

/** The addresses of a diff's two sides. A side that shows the present is the real file, so that it can be edited. */
function sidesOf(
  { folder }: ChosenCheckpoint,
  { from, to }: Comparison,
  { path, change }: FileDiff,
): (vscode.Uri | undefined)[] {
  const fileIn = (checkout: string): vscode.Uri => vscode.Uri.joinPath(editorUri(checkout), path);
  const present = change === 'modified' ? (to.checkout ?? from.checkout) : undefined;
  const uriIn = ({ snapshot, checkout }: Side): vscode.Uri => {
    if (checkout !== undefined) return fileIn(checkout);
    const origin = { root: folder.root, snapshot: snapshot ?? '' };
    return present === undefined ? snapshotUri(path, origin) : snapshotUriOf(fileIn(present), { ...origin, path });
  };
  return [change === 'added' ? undefined : uriIn(from), change === 'deleted' ? undefined : uriIn(to)];
}

async function chooseOther(target: ChosenCheckpoint): Promise<ChosenCheckpoint | 'now' | 'previous' | undefined> {
  const { folder, session, checkpoint } = target;
  const itemsOf = (owner: Located, all: Checkpoint[]): (vscode.QuickPickItem & { choice: ChosenCheckpoint })[] =>
    all
      .filter(({ id }) => id !== checkpoint.id)
      .toReversed()
      .map((other) => ({ ...checkpointItem(other), choice: { folder, session: owner.session, checkpoint: other } }));
  const others = folder.sessions
    .map((other) => ({ folder, session: other }))
    .filter((listed) => listed.session.key !== session.key && mayHaveCheckpoints(listed));
  const own = await checkpointsOf(target);
  const isFirst = own[0]?.id === checkpoint.id;
  const items: (vscode.QuickPickItem & { choice?: ChosenCheckpoint | 'now' | 'previous' | 'elsewhere' })[] = [
    ...(isFirst ? [] : [{ label: '$(arrow-left) The checkpoint before', choice: 'previous' as const }]),
    { label: '$(folder-opened) The workspace now', choice: 'now' },
    ...(others.length > 0
      ? [{ label: '$(list-tree) Another session’s checkpoint…', choice: 'elsewhere' as const }]
      : []),
    { label: 'this session', kind: vscode.QuickPickItemKind.Separator },
    ...itemsOf(target, own),
  ];
  const options = { title: TITLE, placeHolder: `Compare ${nameOf(target)} with` };
  const choice = (await vscode.window.showQuickPick(items, options))?.choice;
  if (choice !== 'elsewhere') return choice;
  const elsewhere = await pickSession(TITLE, others);
  if (!elsewhere) return undefined;
  const theirs = itemsOf(elsewhere, await checkpointsOf(elsewhere));
  return (await vscode.window.showQuickPick(theirs, options))?.choice;
}

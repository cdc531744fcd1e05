import * as vscode from 'vscode';
import type { Preview, UndoRecord } from '../../engine/api';
import { checkpointBefore } from '../../model/checkpoint';
import { howManyLeft, listReasons, quotedName } from '../../render/wording';
import { idsOf } from '../../model/ids';
import { plural } from '../../base/text';
import { relativeTime } from '../../base/time';
import { runCommand } from '../commands';
import type { FolderModel } from '../folders/folderModel';
import { confirm, notify, withBusyStatus } from '../messages';
import { checkpointsOf, type Chosen } from '../sessions/pick';
import { targetOf } from '../sessions/target';
import { tickFiles } from './previewPick';
import { saveFirst } from './unsaved';

const NAMED_FILES = 5;
const WORDS = {
  restore: { title: 'Restore Files to', done: 'Restored', link: 'to', resume: 'Resume from There' },
  revert: { title: 'Revert', done: 'Reverted', link: 'of', resume: 'Resume from Before It' },
};
const SHARED_WORDS = { title: 'Bring In', done: 'Brought in', link: 'from' };

const wordsFor = ({ action, isShared }: Preview): typeof SHARED_WORDS => (isShared ? SHARED_WORDS : WORDS[action]);

/** Saves edited files, shows the preview with its warnings, changes the files, and then offers to undo or resume. */
export async function restoreOrRevert(action: Preview['action'], target: Required<Chosen>): Promise<void> {
  const { folder, session, checkpoint } = target;
  if (!(await saveFirst(folder, session.checkout))) return;
  const preview = await withBusyStatus('comparing', () => folder.engine.previewChanges(idsOf(target), action));
  const resumeAt = action === 'restore' ? checkpoint : checkpointBefore(await checkpointsOf(target), checkpoint);
  const resume = (): unknown => runCommand('baton.resume', targetOf(target, { checkpoint: resumeAt?.id }));
  await carryOut(folder, preview, resumeAt ? { [WORDS[action].resume]: resume } : {});
}

/** Offers the uncommitted files that came with a shared session. False where the user does not want to go on at all. */
export async function offerSharedFiles({ folder, session }: Chosen): Promise<boolean> {
  const waiting = await folder.engine.waitingFiles(session.key);
  if (!waiting) return true;
  const choices = [
    {
      label: '$(diff) Bring the Files In…',
      description: 'with a preview; your own edits stay, and it can be undone',
      brings: true,
    },
    { label: '$(debug-continue) Go On Without Them', brings: false },
  ];
  const placeHolder = `${waiting.name} shared ${plural(waiting.count, 'uncommitted file')} with this session.`;
  const choice = await vscode.window.showQuickPick(choices, { title: 'Resume Session', placeHolder });
  if (!choice?.brings) return choice !== undefined;
  if (!(await saveFirst(folder, session.checkout))) return false;
  const preview = await withBusyStatus('comparing', () => folder.engine.previewSharedFiles(session.key));
  if (await carryOut(folder, preview, {})) return true;
  // With nothing to change, the files are here already.
  if (preview.files.length === 0) await folder.engine.applyPreview(preview);
  return preview.files.length === 0;
}

/** Gives whether the user went through with the preview. `buttons` follow Undo in the closing message. */
async function carryOut(
  folder: FolderModel,
  preview: Preview,
  buttons: Record<string, () => unknown>,
): Promise<boolean> {
  const { checkpoint, isShared } = preview;
  const name = isShared ? checkpoint.title : quotedName(checkpoint);
  if (!(await acceptsWarnings(preview, name))) return false;
  const paths = await tickFiles(folder.root, preview, `${wordsFor(preview).title} ${name}`);
  if (!paths || paths.size === 0) return false;
  // The editors stay usable while the preview shows, so more may have been typed.
  if (!(await saveFirst(folder, preview.plan.checkout, (path) => paths.has(path)))) return false;

  const { changed, left } = await withBusyStatus('changing files', () => folder.engine.applyPreview(preview, paths));
  const record = await folder.engine.lastRestore();
  const { done, link } = wordsFor(preview);
  const missed = left.length > 0 ? ` Left alone: ${listReasons(left, NAMED_FILES)}.` : '';
  notify(
    missed ? 'warning' : 'info',
    `${done} ${plural(changed.length, 'file')} ${link} ${name}${howManyLeft(preview, changed.length)}.${missed}`,
    {
      ...(record && { Undo: () => undo(folder, record) }),
      ...buttons,
    },
  );
  return true;
}

export async function undoLast(folder: FolderModel): Promise<void> {
  const record = await folder.engine.lastRestore();
  if (!record) {
    notify('info', 'There is no restore or revert to undo.');
    return;
  }
  const detail = `It changed ${plural(record.changes.length, 'file')} ${relativeTime(record.at, Date.now())}. Edits made since are kept.`;
  const what =
    record.title === undefined
      ? record.what
      : record.what.replace(/cp-\w+$/, () => quotedName({ label: null, title: record.title ?? '' }));
  if (await confirm(`Undo the ${what}?`, detail, 'Undo')) await undo(folder, record);
}

async function undo(folder: FolderModel, record: UndoRecord): Promise<void> {
  const paths = new Set(record.changes.map(({ path }) => path));
  if (!(await saveFirst(folder, record.checkout, (path) => paths.has(path)))) return;
  const { changed, left } = await withBusyStatus('changing files', () => folder.engine.undoRestore(record));
  const done = `Put ${plural(changed.length, 'file')} back.`;
  if (left.length === 0) notify('info', done);
  else
    notify(
      'warning',
      `${done} Left alone: ${listReasons(left, NAMED_FILES)}. To finish, move those away and undo again. Until then, an undo goes on to the restore before.`,
    );
}

/** False where there is nothing to do, or the user thinks better of it. */
async function acceptsWarnings(preview: Preview, name: string): Promise<boolean> {
  const { action, files, conflicts, left, working, warnings, notes } = preview;
  if (conflicts.some(({ ticked }) => ticked)) {
    const question = `Reverting ${name} conflicts with later edits. Nothing was changed.`;
    const detail = listReasons(conflicts, 4 * NAMED_FILES);
    if (files.length === 0) throw new Error(`${question} ${detail}.`);
    if (!(await confirm(question, detail, 'Revert the Other Files…'))) return false;
  }
  const untouched = [...conflicts.filter(({ ticked }) => !ticked), ...left];
  const remarks = [...(untouched.length > 0 ? [`Left alone: ${listReasons(untouched, NAMED_FILES)}.`] : []), ...notes];
  if (files.length === 0) {
    notify('info', [`There is nothing to ${action}.`, ...remarks].join(' '));
    return false;
  }
  if (working !== null && !(await confirm('An agent is working in this folder.', working, 'Continue Anyway')))
    return false;
  if (
    warnings.length > 0 &&
    !(await confirm(`${wordsFor(preview).title} ${name}?`, warnings.join('\n\n'), 'Choose Files…'))
  )
    return false;
  if (remarks.length > 0) notify('warning', remarks.join(' '));
  return true;
}

import * as vscode from 'vscode';
import { applyPreview, previewChanges, type Preview } from '../../actions/files/restore';
import { lastRestore, undoRestore, type UndoRecord } from '../../actions/files/undo';
import type { Checkpoint } from '../../session/checkpoint';
import { listReasons, quotedName } from '../../session/wording';
import { plural } from '../../session/text';
import { relativeTime } from '../../session/time';
import type { Workspace } from '../../workspace/workspace';
import type { Chosen } from '../commands/pick';
import { confirm, notify, withBusyStatus } from '../messages';
import { targetOf } from '../target';
import { tickFiles } from './previewPick';
import { saveFirst } from './unsaved';

const NAMED_FILES = 5;
const WORDS = {
  restore: { title: 'Restore Files to', done: 'Restored', link: 'to', resume: 'Resume from There' },
  revert: { title: 'Revert', done: 'Reverted', link: 'of', resume: 'Resume from Before It' },
};

/** Unsaved editors, the preview and its warnings, the change itself, and then the way back or on. */
export async function restoreOrRevert(action: Preview['action'], target: Required<Chosen>): Promise<void> {
  const { workspace, session, checkpoint } = target;
  if (!(await saveFirst(session.checkout))) return;
  const preview = await withBusyStatus('comparing', () => previewChanges(workspace, action, target));
  const name = quotedName(checkpoint);
  if (!(await acceptsWarnings(preview, name))) return;
  const chosen = await tickFiles(workspace.root, preview, `${WORDS[action].title} ${name}`);
  const paths = new Set(chosen?.files.filter(({ ticked }) => ticked).map(({ path }) => path));
  // The editors stay usable while the preview shows.
  if (!chosen || paths.size === 0 || !(await saveFirst(preview.plan.checkout, (path) => paths.has(path)))) return;

  const { changed, left } = await withBusyStatus('changing files', () => applyPreview(workspace, chosen));
  const record = lastRestore(workspace);
  const resumeAt = action === 'restore' ? checkpoint : checkpointBefore(target);
  const resume = (): unknown =>
    vscode.commands.executeCommand('baton.resume', targetOf(target, { checkpoint: resumeAt?.id }));
  const missed = left.length > 0 ? ` Left alone: ${listReasons(left, NAMED_FILES)}.` : '';
  notify(
    missed ? 'warning' : 'info',
    `${WORDS[action].done} ${plural(changed.length, 'file')} ${WORDS[action].link} ${name}.${missed}`,
    {
      ...(record && { Undo: () => undo(workspace, record) }),
      ...(resumeAt && { [WORDS[action].resume]: resume }),
    },
  );
}

export async function undoLast(workspace: Workspace): Promise<void> {
  const record = lastRestore(workspace);
  if (!record) {
    notify('info', 'There is no restore or revert to undo.');
    return;
  }
  const detail = `It changed ${plural(record.changes.length, 'file')} ${relativeTime(record.at, Date.now())}. Any that were edited since stay as they are.`;
  if (await confirm(`Undo the ${record.what}?`, detail, 'Undo')) await undo(workspace, record);
}

async function undo(workspace: Workspace, record: UndoRecord): Promise<void> {
  const paths = new Set(record.changes.map(({ path }) => path));
  if (!(await saveFirst(record.checkout, (path) => paths.has(path)))) return;
  const { changed, left } = await withBusyStatus('changing files', () => undoRestore(workspace, record));
  const done = `Put ${plural(changed.length, 'file')} back.`;
  if (left.length === 0) notify('info', done);
  else
    notify(
      'warning',
      `${done} Left alone: ${listReasons(left, NAMED_FILES)}. To finish, move those away and undo again.`,
    );
}

/** False where there is nothing to do, or the user thinks better of it. */
async function acceptsWarnings(
  { action, files, conflicts, left, working, notes }: Preview,
  name: string,
): Promise<boolean> {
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
  if (remarks.length > 0) notify('warning', remarks.join(' '));
  return true;
}

const checkpointBefore = ({ workspace, session, checkpoint: { base } }: Required<Chosen>): Checkpoint | undefined =>
  workspace.checkpoints(session).findLast(({ createdAt }) => base !== null && createdAt <= base.at);

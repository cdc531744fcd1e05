import { resolve } from 'node:path';
import { Option, type Command } from 'commander';
import { withTicked, workspacePath } from '../../engine';
import type { Preview } from '../../engine/api';
import { idsOf } from '../../model/ids';
import { UsageError } from '../../base/problem';
import { plural } from '../../base/text';
import { howManyLeft } from '../../render/wording';
import type { Context } from '../context';
import { comparisonText, leftText, previewText, undoneText } from '../fileText';
import { addDocumentsCommand } from './documents';

interface DiffOptions {
  now?: boolean;
  previous?: boolean;
  patch?: boolean;
  file?: string[];
}

interface ChangeOptions {
  yes?: boolean;
  all?: boolean;
}

export function addFileCommands(program: Command, context: Context): void {
  program
    .command('diff')
    .description('show what a checkpoint changed, in files and in meaning, or compare two')
    .argument('<checkpoint>')
    .argument('[later]', 'a checkpoint to compare it with')
    .option('--now', 'compare it with the workspace as it is now')
    .addOption(
      new Option('--previous', 'compare it with the checkpoint before, not the start of its turn').conflicts('now'),
    )
    .option('-p, --patch', 'show the changed lines too, with secrets masked')
    .option('--file <paths...>', 'only these files or folders')
    .action((id: string, later: string | undefined, options: DiffOptions) => diff(context, id, later, options));

  withChoices(program.command('restore').argument('[checkpoint]'))
    .description(
      'put the files back as they were at a checkpoint; given a shared session, bring in the files that came with it',
    )
    .option('--undo', 'take back the last restore or revert')
    .action(async (id: string | undefined, paths: string[], options: ChangeOptions & { undo?: boolean }) => {
      if (options.undo && id !== undefined) throw new UsageError('--undo takes no checkpoint.');
      if (options.undo) await undo(context);
      else if (id !== undefined) await change(context, 'restore', id, paths, options);
      else throw new UsageError('Name a checkpoint, or add --undo. baton checkpoints lists them.');
    });

  withChoices(program.command('revert').argument('<checkpoint>'))
    .description('take back what one checkpoint changed, and keep later edits')
    .action((id: string, paths: string[], options: ChangeOptions) => change(context, 'revert', id, paths, options));

  addDocumentsCommand(program, context);
}

const withChoices = (command: Command): Command =>
  command
    .argument('[paths...]', 'only these files or folders, whoever changed them')
    .option('--all', 'include the files of other sessions, and doubtful ones')
    .option('--yes', 'do it; without this it only previews');

async function diff(context: Context, id: string, later: string | undefined, options: DiffOptions): Promise<void> {
  if (later !== undefined && (options.now || options.previous)) {
    throw new UsageError(`--${options.now ? 'now' : 'previous'} takes one checkpoint.`);
  }
  const engine = await context.open();
  const target = await engine.findCheckpoint(id);
  const against = later === undefined ? impliedSide(options) : idsOf(await engine.findCheckpoint(later));
  const whole = await engine.compareCheckpoint(idsOf(target), against);
  const names = options.file?.map((name) => inCheckout(context, target.session.checkout, name)) ?? [''];
  const isNamed = ({ path }: { path: string }): boolean => names.some((name) => liesIn(name, path));
  const comparison = { ...whole, files: whole.files.filter(isNamed), unheld: whole.unheld.filter(isNamed) };
  const patch = options.patch ? await engine.patchOf(comparison) : undefined;
  context.print({ ...comparison, patch }, () => comparisonText(comparison, patch));
}

function impliedSide({ now, previous }: DiffOptions): 'now' | 'previous' | 'base' {
  if (now) return 'now';
  return previous ? 'previous' : 'base';
}

async function change(
  context: Context,
  action: Preview['action'],
  id: string,
  paths: string[],
  { yes = false, all = false }: ChangeOptions,
): Promise<void> {
  const engine = await context.open();
  const sessions = action === 'restore' && !id.startsWith('cp-') ? await engine.sessions() : [];
  const isSession = sessions.some((session) => session.id.startsWith(id) || session.key === id);
  let preview = isSession
    ? await engine.previewSharedFiles((await engine.findSession(id)).key)
    : await engine.previewChanges(idsOf(await engine.findCheckpoint(id)), action);
  if (paths.length > 0) preview = onlyNamed(context, preview, paths);
  else if (all) preview = withTicked(preview, () => true);
  const { checkpoint, files, conflicts, left, working, notes } = preview;
  const warnings = [...(working === null ? [] : [working]), ...preview.warnings, ...notes];
  const data = { action, checkpoint: checkpoint.id, applied: false, files, conflicts, left, warnings };
  const blocked = conflicts.some(({ ticked }) => ticked);
  // The list is shown before it is carried out. With --json there is one answer, at the end.
  if (!context.json || !yes || blocked) context.print(data, () => previewText(preview, yes));
  if (!context.json) for (const warning of warnings) context.warn(warning);
  if (!yes) return;

  const { changed, left: missed } = await engine.applyPreview(preview);
  const done = `${action === 'restore' ? 'Restored' : 'Reverted'} ${plural(changed.length, 'file')}${howManyLeft(preview, changed.length)}. baton restore --undo takes that back.`;
  const next = action === 'restore' && `baton resume ${checkpoint.id} goes on from there.`;
  const text = changed.length === 0 ? ['Nothing was changed.'] : [done, next];
  context.print(
    { ...data, applied: true, changed, left: [...left, ...missed] },
    ['', ...[leftText(missed), ...text].filter(Boolean)].join('\n'),
  );
  if (missed.length > 0) process.exitCode = 1;
}

async function undo(context: Context): Promise<void> {
  const engine = await context.open();
  const record = await engine.lastRestore();
  if (!record) throw new Error('There is no restore or revert to undo.');
  const undone = await engine.undoRestore(record);
  context.print(undone, () => undoneText(undone));
  if (undone.left.length > 0) {
    throw new Error(
      `The undo left ${plural(undone.left.length, 'newer file')} alone. To finish it, move ${undone.left.length === 1 ? 'that' : 'those'} away and undo again. Until then, an undo goes on to the restore before.`,
    );
  }
}

function onlyNamed(context: Context, preview: Preview, paths: string[]): Preview {
  const names = paths.map((path) => inCheckout(context, preview.plan.checkout, path));
  const listed = [...preview.files, ...preview.conflicts, ...preview.left];
  const idle = paths.find((_, position) => !listed.some(({ path }) => liesIn(names[position] ?? '', path)));
  if (idle !== undefined) throw new Error(`${idle}: this ${preview.action} has nothing to change there`);
  const isNamed = ({ path }: { path: string }): boolean => names.some((name) => liesIn(name, path));
  const { files, conflicts, left } = withTicked(preview, () => true);
  return { ...preview, files: files.filter(isNamed), conflicts: conflicts.filter(isNamed), left: left.filter(isNamed) };
}

/** A path from the command line as a snapshot spells it; '' for the checkout itself. */
function inCheckout({ cwd }: Context, checkout: string, name: string): string {
  const path = resolve(cwd, name);
  return path === checkout ? '' : workspacePath(checkout, path);
}

const liesIn = (name: string, path: string): boolean => name === '' || `${path}/`.startsWith(`${name}/`);

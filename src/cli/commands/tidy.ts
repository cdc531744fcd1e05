import type { Command } from 'commander';
import { DEFAULT_CLEANUP_DAYS } from '../../model/checkpoint';
import { formatProblem, UsageError } from '../../base/problem';
import { formatBytes, plural } from '../../base/text';
import { relativeTime } from '../../base/time';
import { wholeNumber } from '../arguments';
import type { Context } from '../context';
import { table } from '../text';

export function addTidyCommands(program: Command, context: Context): void {
  program
    .command('cleanup')
    .description('move Baton’s data for older sessions to the trash')
    .option('--days <number>', 'how old a session must be', wholeNumber, DEFAULT_CLEANUP_DAYS)
    .option('--dry-run', 'only show what would go')
    .option('--yes', 'do not ask first')
    .addHelpText(
      'after',
      '\nIt spares the newest, live and pinned sessions, checkpoints with Notes, and the last checkpoint\nof a session that survives nowhere else.',
    )
    .action(async ({ days, dryRun, yes }: { days: number; dryRun?: boolean; yes?: boolean }) => {
      const engine = await context.open();
      const items = await engine.planCleanup(days);
      const rows = items.map(({ session, checkpoints, bytes }) => [
        session.id,
        relativeTime(session.updatedAt, Date.now()),
        plural(checkpoints.length, 'checkpoint'),
        formatBytes(bytes),
        session.title,
      ]);
      if (!context.json) context.print(null, table(rows));
      const go = items.length > 0 && !dryRun && (yes || (await context.confirm('Move these to the trash?', true)));
      const batch = go ? await engine.cleanup(items) : undefined;
      const sessions = items.map(({ session, checkpoints, spared, bytes }) => ({
        id: session.id,
        source: session.source,
        checkpoints,
        spared,
        bytes,
      }));
      context.print(
        { moved: batch !== undefined, sessions },
        batch ? `Moved ${batch.description} to the trash. baton clear --undo brings it back.` : 'Nothing was moved.',
      );
    });

  program
    .command('trash')
    .description('list the trash, or empty it for good')
    .option('--empty', 'delete all that is in it, and the snapshots that only it needs')
    .option('--yes', 'do not ask first')
    .action(async ({ empty, yes }: { empty?: boolean; yes?: boolean }) => {
      const engine = await context.open();
      if (empty) {
        if (!yes && !(await context.confirm('Empty the trash for good?', false))) {
          throw new UsageError('Emptying the trash cannot be undone. Add --yes to do it.');
        }
        const freedBytes = await engine.emptyTrash();
        context.print({ freedBytes }, `Emptied the trash and freed ${formatBytes(freedBytes)}.`);
        return;
      }
      const { batches, bytes, problems } = await engine.listTrash();
      const rows = batches.map(({ at, description }) => [relativeTime(at, Date.now()), description]);
      context.print(batches, rows.length > 0 ? `${table(rows)}\n${formatBytes(bytes)} in all.` : 'The trash is empty.');
      for (const problem of problems) context.warn(formatProblem(problem));
    });
}

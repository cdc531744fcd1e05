import type { Command } from 'commander';
import { DEFAULT_CLEANUP_DAYS } from '../../model/checkpoint';
import { formatProblem, UsageError } from '../../base/problem';
import { formatBytes } from '../../base/text';
import { relativeTime } from '../../base/time';
import type { Session } from '../../model/session';
import { describeCleanupItem, describeTrash, SPARED_BECAUSE } from '../../render/tidyText';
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
      '\nIt spares the newest, live and pinned sessions and all that they, or any recent one, inherit.\nIn the others it spares notes, checkpoints with Notes or a label, edited briefings, and the last\ncheckpoint of a session that survives nowhere else.',
    )
    .action(async ({ days, dryRun, yes }: { days: number; dryRun?: boolean; yes?: boolean }) => {
      const engine = await context.open();
      const plan = await engine.planCleanup(days);
      const { items } = plan;
      const row = ({ id, updatedAt, title }: Session, fate: string): string[] => [
        id,
        relativeTime(updatedAt, Date.now()),
        title,
        fate,
      ];
      const rows = [
        ...items.map((item) => row(item.session, describeCleanupItem(item))),
        ...plan.spared.map(({ session, reason }) => row(session, `Left whole (${SPARED_BECAUSE[reason]}).`)),
      ];
      if (!context.json) context.print(null, table(rows));
      const go = items.length > 0 && !dryRun && (yes || (await context.confirm('Move this data to the trash?', true)));
      const batch = go ? await engine.cleanup(plan) : undefined;
      const sessions = items.map(({ session, checkpoints, events, briefings, copies, spared, sparedNotes, bytes }) => ({
        id: session.id,
        source: session.source,
        ...{ checkpoints, events, briefings, copies, spared, sparedNotes, bytes },
      }));
      const sparedSessions = plan.spared.map(({ session: { id, source }, reason }) => ({ id, source, reason }));
      context.print(
        { moved: batch !== undefined, sessions, sparedSessions },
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
      const trash = await engine.listTrash();
      for (const problem of trash.problems) context.warn(formatProblem(problem));
      if (empty) {
        if (!context.json) context.print(null, describeTrash(trash));
        if (!yes && !(await context.confirm('Empty the trash for good?', false))) {
          throw new UsageError('Emptying the trash cannot be undone. Add --yes to do it.');
        }
        const freedBytes = await engine.emptyTrash();
        context.print({ freedBytes }, `Emptied the trash and freed ${formatBytes(freedBytes)}.`);
        return;
      }
      const rows = trash.batches.map(({ at, description }) => [relativeTime(at, Date.now()), description]);
      context.print(trash.batches, [table(rows), describeTrash(trash)].filter(Boolean).join('\n\n'));
    });
}

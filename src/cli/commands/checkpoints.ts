import { Option, type Command } from 'commander';
import { summarizerFromEnv } from '../../engine';
import { idsOf } from '../../model/ids';
import { UsageError } from '../../base/problem';
import { describeProgress } from '../../render/wording';
import type { Context } from '../context';
import { checkpointTable } from '../text';

const lines = (...parts: (string | null | false)[]): string => parts.filter(Boolean).join('\n');

export function addCheckpointCommands(program: Command, context: Context): void {
  program
    .command('checkpoint')
    .description('save a session’s state now, with the files if it is at work')
    .argument('[id]', 'a session; "unattributed" saves the workspace’s files by themselves')
    .option('--label <text>', 'a name for it; a labelled checkpoint is never thinned out')
    .action(async (id: string | undefined, { label }: { label?: string }) => {
      const engine = await context.open();
      const session = await engine.findSessionToSaveIn(id);
      const checkpoint = await engine.createCheckpoint(session.key, label, {
        onProgress: (done, total) => process.stderr.isTTY && context.warn(describeProgress(done, total)),
      });
      context.print(
        checkpoint,
        lines(`Saved ${checkpoint.id}: ${checkpoint.label ?? checkpoint.title}`, checkpoint.path, checkpoint.filesNote),
      );
    });

  program
    .command('checkpoints')
    .description('list a session’s checkpoints, oldest first')
    .argument('[id]', 'a session')
    .action(async (id: string | undefined) => {
      const engine = await context.open(id);
      const session = await engine.findSession(id);
      const checkpoints = await engine.checkpoints(session.key);
      context.print(checkpoints, () =>
        checkpoints.length > 0 ? checkpointTable(checkpoints, Date.now()) : 'It has no checkpoints.',
      );
    });

  program
    .command('regenerate')
    .description('rewrite a checkpoint from the entries it covers, keeping your Notes')
    .argument('[id]', 'a checkpoint, or a session: anything newer is checkpointed first')
    .addHelpText(
      'after',
      '\nSet BATON_SUMMARY_BACKEND (openai or anthropic) and BATON_SUMMARY_MODEL to add a model’s summary.',
    )
    .action(async (id: string | undefined) => {
      const summarizer = summarizerFromEnv(process.env);
      const engine = await context.open();
      const found = await engine.findSessionOrCheckpoint(id, 'write');
      const result = await engine.regenerate(idsOf(found), { summarizer });
      const replaced = result.replacedPath && `The text it replaced: ${result.replacedPath}`;
      context.print(result, lines(`Regenerated ${result.id}: ${result.path}`, replaced));
      for (const remark of result.remarks) context.warn(remark);
    });

  program
    .command('clear')
    .description('move a checkpoint, or all of a session’s, to the trash; its events stay')
    .argument('[id]', 'a session or a checkpoint')
    .option('--undo', 'bring back what was last cleared or cleaned up')
    .addOption(
      new Option('--current', 'release the session lock, with a recap; no history is deleted').conflicts('undo'),
    )
    .action(async (id: string | undefined, { undo, current }: { undo?: boolean; current?: boolean }) => {
      if (id !== undefined && (undo || current)) throw new UsageError(`--${undo ? 'undo' : 'current'} takes no ID.`);
      const engine = await context.open();
      if (undo) {
        const undone = await engine.undoClear();
        if (!undone) throw new Error('There is nothing to undo.');
        const blocked = undone.blocked.map((path) => `${path} is newer, so the old one stays in the trash.`);
        context.print(
          undone,
          lines(blocked.length < undone.paths.length && `Brought back ${undone.description}.`, ...blocked),
        );
        return;
      }
      const batch = current
        ? await engine.clearCurrent()
        : await engine.clearCheckpoints(idsOf(await engine.findSessionOrCheckpoint(id, 'write')));
      const nothing = current ? 'There is no current session.' : 'It has no checkpoints.';
      context.print(
        batch ?? null,
        batch ? `Moved ${batch.description} to the trash. baton clear --undo brings it back.` : nothing,
      );
    });
}

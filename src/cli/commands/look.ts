import { Option, type Command } from 'commander';
import { runDetached, startDetached, VIEW_FORMATS } from '../../engine';
import type { View, ViewFormat } from '../../engine/api';
import { formatProblem } from '../../base/problem';
import { timeAgo, wholeNumber } from '../arguments';
import type { Context } from '../context';
import { HitPrinter } from '../hitPrinter';
import { detailText, sessionTable } from '../text';
import { addUsageCommand } from './usage';

const INDEX_COMMAND = 'index-for-search';

interface Reach {
  all?: boolean;
  since?: string;
}

export function addLookCommands(program: Command, context: Context): void {
  program
    .command('list')
    .description('list every agent’s sessions in this workspace, newest first')
    .option('--all', 'those of every project on this machine')
    .option('--since <duration>', 'only those active in the last 30m, 12h, 7d or 2w', timeAgo)
    .action(async ({ all, since = '' }: Reach) => {
      const engine = await (all ? context.openAllProjects() : context.open());
      const sessions = (await engine.sessions()).filter(({ updatedAt }) => updatedAt >= since);
      const none = since ? 'No sessions in that time.' : 'No sessions here yet. baton doctor tells where Baton looked.';
      context.print(sessions, () => (sessions.length > 0 ? sessionTable(sessions, Date.now()) : none));
      const problems = [
        ...(await engine.problems()).map(formatProblem),
        ...sessions.flatMap((session) => session.problems),
      ];
      for (const problem of new Set(problems)) context.warn(problem);
    });

  program
    .command('show')
    .description('show a session: what was saved, the last request and reply, its tests, todos and files')
    .argument('[id]', 'a session')
    .addOption(
      new Option(
        '--format <format>',
        'a few lines, at most 2 KB of tags, what fills the context, all of it, or each turn’s words and outcome',
      ).choices(VIEW_FORMATS),
    )
    .addOption(
      new Option('--turn <number>', 'one turn in full, with its commands, output and edits')
        .argParser(wholeNumber)
        .conflicts('format'),
    )
    .action(async (id: string | undefined, { format, turn }: { format?: ViewFormat; turn?: number }) => {
      const engine = await context.open(id);
      const session = await engine.findSession(id);
      const printView = (asked: object, { text, problems }: View): void => {
        context.print({ sessionId: session.id, ...asked, text }, text);
        for (const problem of problems) context.warn(problem);
      };
      if (turn !== undefined) printView({ turn }, await engine.viewOfTurn(session.key, turn));
      else if (format) printView({ format }, await engine.viewOf(session.key, format));
      else {
        const { detail, sections } = await engine.detail(session.key);
        context.print(detail, () => detailText(detail, sections, Date.now()));
      }
    });

  program
    .command('search')
    .description('find words in any order, or a "quoted phrase", in the content of every session, newest first')
    .argument('<text...>')
    .option('--all', 'in every project on this machine')
    .option('--since <duration>', 'only what happened in the last 30m, 12h, 7d or 2w', timeAgo)
    .action(async (words: string[], { all, since }: Reach) => {
      const printer = new HitPrinter(context);
      const engine = await (all ? context.openAllProjects() : context.open());
      await engine.searchSessions(words.join(' '), {
        since,
        onHit: (hit) => printer.print(all ? hit : { ...hit, project: undefined }),
        startIndexer: (warn) =>
          startDetached([...process.argv.slice(1, 2), INDEX_COMMAND], context.engineOptions(), warn),
      });
      printer.end();
    });

  addUsageCommand(program, context);

  program.command(INDEX_COMMAND, { hidden: true }).action(() => runDetached(context.engineOptions()));

  program
    .command('doctor')
    .description('tell where Baton looked, what it found, and what it skipped and why')
    .option('--repair', 'first mend what can be mended of a damaged store, and say what is gone')
    .action(async ({ repair }: { repair?: boolean }) => {
      const engine = await context.open();
      const repaired = repair ? await engine.repairStore() : undefined;
      const { diagnosis, text } = await engine.diagnose();
      context.print({ ...diagnosis, repair: repaired?.repair }, [text, repaired?.text].filter(Boolean).join('\n\n'));
      if (repaired?.repair.failed.length) process.exitCode = 1;
    });
}

import { Option, type Command } from 'commander';
import { VIEW_FORMATS } from '../../engine';
import type { Hit, ViewFormat } from '../../engine/api';
import { formatProblem } from '../../session/problem';
import { oneLine } from '../../session/text';
import { wholeNumber, type Context } from '../context';
import { detailText, sessionTable } from '../text';

export function addLookCommands(program: Command, context: Context): void {
  program
    .command('list')
    .description('list every agent’s sessions in this workspace, newest first')
    .action(async () => {
      const engine = await context.open();
      const sessions = await engine.sessions();
      context.print(sessions, () =>
        sessions.length > 0
          ? sessionTable(sessions, Date.now())
          : 'No sessions here yet. baton doctor tells where Baton looked.',
      );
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
      if (turn !== undefined) {
        const text = await engine.turnInFull(session.key, turn);
        context.print({ sessionId: session.id, turn, text }, text);
        return;
      }
      if (format) {
        const text = await engine.viewOf(session.key, format);
        context.print({ sessionId: session.id, format, text }, text);
        return;
      }
      const { detail, sections } = await engine.detail(session.key);
      context.print(detail, () => detailText(detail, sections, Date.now()));
    });

  program
    .command('search')
    .description('find text in the content of every session, ignoring case')
    .argument('<text>')
    .action(async (text: string) => {
      const hits: Hit[] = [];
      const onHit = (hit: Hit): void => {
        const heading =
          hits.at(-1)?.sessionKey === hit.sessionKey
            ? ''
            : `${oneLine(`${hit.sessionId} ${hit.agent}: ${hit.title}`)}\n`;
        hits.push(hit);
        if (!context.json) context.print(hit, `${heading}  ${hit.kind}: ${hit.snippet}`);
      };
      const engine = await context.open();
      await engine.searchSessions(text, { onHit });
      context.print(hits, hits.length === 0 ? 'Nothing found.' : '');
    });

  program
    .command('doctor')
    .description('tell where Baton looked, what it found, and what it skipped and why')
    .action(async () => {
      const engine = await context.open();
      const { diagnosis, text } = await engine.diagnose();
      context.print(diagnosis, text);
    });
}

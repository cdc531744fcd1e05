import { Option, type Command } from 'commander';
import { describeDiagnosis, diagnose } from '../../actions/look/doctor';
import { findSession } from '../../actions/find';
import { searchSessions, type Hit } from '../../actions/look/search';
import { detailOf, VIEW_FORMATS, viewOf, type ViewFormat } from '../../actions/look/show';
import { turnInFull } from '../../actions/look/turns';
import { memoryOf } from '../../actions/memory';
import { formatProblem } from '../../session/problem';
import { oneLine } from '../../session/text';
import { wholeNumber } from '../arguments';
import type { Context } from '../context';
import { detailText, sessionTable } from '../text';

export function addLookCommands(program: Command, context: Context): void {
  program
    .command('list')
    .description('list every agent’s sessions in this workspace, newest first')
    .action(async () => {
      const workspace = await context.open();
      const sessions = workspace.sessions();
      context.print(sessions, () =>
        sessions.length > 0
          ? sessionTable(sessions, Date.now())
          : 'No sessions here yet. baton doctor tells where Baton looked.',
      );
      const problems = [...workspace.problems().map(formatProblem), ...sessions.flatMap((session) => session.problems)];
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
      const workspace = await context.openOn(id);
      const session = findSession(workspace, id);
      if (turn !== undefined) {
        const text = await turnInFull(workspace, session, turn);
        context.print({ sessionId: session.id, turn, text }, text);
        return;
      }
      if (format) {
        const text = await viewOf(workspace, session, format);
        context.print({ sessionId: session.id, format, text }, text);
        return;
      }
      const memory = await memoryOf(workspace, session);
      const detail = detailOf(workspace, session, await workspace.log(session), memory);
      context.print(detail, () => detailText(detail, memory, Date.now()));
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
      await searchSessions(await context.open(), text, { onHit });
      context.print(hits, hits.length === 0 ? 'Nothing found.' : '');
    });

  program
    .command('doctor')
    .description('tell where Baton looked, what it found, and what it skipped and why')
    .action(async () => {
      const diagnosis = await diagnose(await context.open());
      context.print(diagnosis, () => describeDiagnosis(diagnosis));
    });
}

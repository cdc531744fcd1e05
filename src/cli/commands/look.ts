import { Option, type Command } from 'commander';
import { describeDiagnosis, diagnose } from '../../actions/look/doctor';
import { findSession } from '../../actions/find';
import { searchSessions, type Hit } from '../../actions/look/search';
import { detailOf, VIEW_FORMATS, viewOf, type ViewFormat } from '../../actions/look/show';
import { formatProblem } from '../../session/problem';
import { oneLine } from '../../session/text';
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
    .description('show a session: its goal, todos, decisions, files, last test and context use')
    .argument('[id]', 'a session')
    .addOption(
      new Option(
        '--format <format>',
        'a few lines, at most 2 KB of tags, what fills the context, or all of it',
      ).choices(VIEW_FORMATS),
    )
    .action(async (id: string | undefined, { format }: { format?: ViewFormat }) => {
      const workspace = await context.openOn(id);
      const session = findSession(workspace, id);
      if (format) {
        const text = await viewOf(workspace, session, format);
        context.print({ sessionId: session.id, format, text }, text);
        return;
      }
      const detail = await detailOf(workspace, session);
      context.print(detail, () => detailText(detail, Date.now()));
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

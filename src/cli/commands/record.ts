import { resolve } from 'node:path';
import { Argument, Option, type Command } from 'commander';
import { FILE_ACTIONS, NOTE_KINDS, type FileAction, type Note, type NoteKind } from '../../model/entry';
import { maskAll } from '../../analysis/secrets/mask';
import { isLive } from '../../model/status';
import { wholeNumber } from '../arguments';
import type { Context } from '../context';

type NoteFlags = Omit<Note, 'kind' | 'text'> & { session?: string; agent?: string };

export function addRecordCommands(program: Command, context: Context): void {
  program
    .command('init')
    .description('turn checkpoints on for this workspace')
    .action(async () => {
      const engine = await context.open();
      const store = await engine.enable();
      const root = await engine.root();
      context.print({ root, enabled: true }, `Checkpoints are on in ${root}. Baton keeps them in ${store}.`);
    });

  program
    .command('connect')
    .description('start a session for an agent, and take the agent-trace lock')
    .argument('<agent>', 'its name')
    .action(async (agent: string) => {
      const engine = await context.openFolder();
      const session = await engine.connect(agent);
      context.print(session, `Connected ${session.agent} as session ${session.id}.`);
    });

  program
    .command('disconnect')
    .description('end the connected session, with a final checkpoint and a recap')
    .action(async () => {
      const engine = await context.openFolder();
      const session = await engine.disconnect();
      context.print(
        session ?? null,
        session ? `Ended session ${session.id} of ${session.agent}.` : 'No agent is connected.',
      );
    });

  program
    .command('record')
    .description('log a file event in the connected session, and refresh its heartbeat')
    .addArgument(new Argument('<action>').choices(FILE_ACTIONS))
    .argument('<path>', 'the file')
    .option('--summary <text>', 'what changed')
    .option('--agent <name>', 'who did it, where no agent is connected')
    .action(async (action: FileAction, path: string, flags: { summary?: string; agent?: string }) => {
      const request = { action, path: resolve(context.cwd, path.replaceAll('\\', '/')), ...flags };
      const engine = await context.openFolder();
      const session = await engine.recordEvent(request);
      context.print(session, `Recorded in session ${session.id}.`);
    });

  program
    .command('note')
    .description('write something into a session’s working memory')
    .addArgument(new Argument('<kind>').choices(NOTE_KINDS))
    .argument('<text>', 'the note; for a test, its command; for done, the todo or a part of it')
    .option('--session <id>', 'the session')
    .option('--agent <name>', 'an agent is writing; without it, the connected agent, else you')
    .option('--file <path>', 'finding: its file')
    .option('--line <number>', 'finding: its line', wholeNumber)
    .option('--rationale <text>', 'instruction, decision, dead-end: why')
    .option('--intent <text>', 'task: what it is for')
    .option('--percent <number>', 'task, progress: how much is done', wholeNumber)
    .option('--detail <text>', 'progress, error: more about it; test: the failure’s message')
    .addOption(new Option('--result <result>', 'test: how it went').choices(['pass', 'fail']))
    .option('--passed <number>', 'test: how many passed', wholeNumber)
    .option('--failed <number>', 'test: how many failed', wholeNumber)
    .option('--total <number>', 'test: how many there are', wholeNumber)
    .action(async (kind: NoteKind, text: string, { session: id, agent, file, ...details }: NoteFlags) => {
      const engine = await context.open();
      const session = await engine.findSessionToSaveIn(id);
      const connected = session.source === 'agent-trace' && session.current && isLive(session.status);
      const given = { kind, text, file: file && resolve(context.cwd, file), ...details };
      const author = agent !== undefined || connected ? 'agent' : 'user';
      const note = await engine.addNote(session.key, given, author, agent);
      context.print({ sessionId: session.id, ...maskAll(note) }, `Noted in session ${session.id}.`);
    });
}

import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import { messageOf, UsageError } from '../base/problem';
import { addAgentCommands } from './commands/agents';
import { addCheckpointCommands } from './commands/checkpoints';
import { addFileCommands } from './commands/files';
import { addLookCommands } from './commands/look';
import { addRecordCommands } from './commands/record';
import { addResumeCommand } from './commands/resume';
import { addShareCommands } from './commands/share';
import { addTidyCommands } from './commands/tidy';
import { Context } from './context';

const ABOUT_IDS = `
An ID is an exact id, a unique prefix, or source:id; checkpoint ids start with cp-.
Left out, it means the live session, else the newest.

Examples:
  baton list                        every agent's sessions in this workspace
  baton checkpoint --label "green"  save the live session's state and files
  baton resume --in codex           hand the work to another agent
  baton resume --print              or print the briefing

Exit codes: 0, 1 for a failure, 2 for wrong usage.`;

export async function runProgram(args: string[]): Promise<void> {
  const program = new Command('baton')
    .description('See what every coding agent is doing, keep checkpoints of its work, and resume it anywhere.')
    .version(version)
    .option('-C <dir>', 'start in this folder instead of the current one')
    .option('--json', 'print data instead of text')
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError('(add --help for usage)')
    .addHelpText('after', ABOUT_IDS)
    .exitOverride();
  const context = new Context(program);
  const groups = {
    'Look:': addLookCommands,
    'Resume:': addResumeCommand,
    'Checkpoints:': addCheckpointCommands,
    'Files:': addFileCommands,
    'Share:': addShareCommands,
    'Record a session:': addRecordCommands,
    'Connect an agent:': addAgentCommands,
    'Housekeeping:': addTidyCommands,
  };
  for (const [heading, addCommands] of Object.entries(groups)) addCommands(program.commandsGroup(heading), context);

  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    // EPIPE is no failure: it means that a reader such as `head` has stopped reading.
    if (error.code !== 'EPIPE') throw error;
  });
  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : 2;
      return;
    }
    context.warn(messageOf(error));
    process.exitCode = error instanceof UsageError ? 2 : 1;
  }
}

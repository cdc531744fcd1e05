import { Option, type Command } from 'commander';
import { prepareHandoff, type Handoff } from '../../actions/resume/briefing';
import { findSessionOrCheckpoint, type Found } from '../../actions/find';
import {
  AGENT_NAMES,
  planLaunch,
  resumeOptions,
  secureBeforeLaunch,
  wayOut,
  type Launch,
  type ResumeOption,
} from '../../actions/resume/launch';
import { findUnfinished, isByAgent } from '../../actions/resume/unfinished';
import { DEFAULT_BUDGET } from '../../session/briefing/compose';
import type { Workspace } from '../../workspace/workspace';
import { wholeNumber } from '../arguments';
import type { Context } from '../context';

interface Flags {
  in?: string;
  agent?: string;
  unfinished?: boolean;
  fresh?: boolean;
  print?: boolean;
  dryRun?: boolean;
  budget: number;
}

export function addResumeCommand(program: Command, context: Context): void {
  program
    .command('resume')
    .description('go on with a session: in its own agent by its own resume, in any other with a briefing')
    .argument('[id]', 'a session, or a checkpoint: the briefing then knows only what was known then')
    .addOption(
      new Option('--in <agent>', 'the agent to start; without it, the best that is installed').choices(AGENT_NAMES),
    )
    .option('--unfinished', 'take the newest session that has open todos or was cut off')
    .option('--agent <name>', 'as --unfinished, among this agent’s sessions')
    .option('--fresh', 'start a new session with the briefing, even in the session’s own agent')
    .option('--budget <bytes>', 'the most that the briefing may take', wholeNumber, DEFAULT_BUDGET)
    .addOption(new Option('--print', 'print the briefing and start nothing').conflicts('dryRun'))
    .option('--dry-run', 'show the command and start nothing')
    .action(async (id: string | undefined, flags: Flags) => {
      const workspace = await context.openOn(id);
      const handoff = await prepareHandoff(workspace, await choose(workspace, id, flags), flags);
      const { session, briefing, drift } = handoff;
      if (flags.print) {
        context.print({ sessionId: session.id, ...briefing, drift }, briefing.text);
        return;
      }
      const option = optionFor(workspace, handoff, flags);
      const missing = `${option.cli.label} was not found: ${option.cli.name} is not on PATH. Install it, choose another with --in, ${wayOut(handoff)}`;
      if (!option.program && !flags.dryRun) throw new Error(missing);
      const launch = planLaunch(workspace, handoff, option);
      for (const warning of [...drift, ...launch.warnings, ...(option.program ? [] : [missing])]) context.warn(warning);
      if (flags.dryRun || !option.program) {
        context.print(
          launch,
          `cd ${JSON.stringify(launch.cwd)}\n${[launch.command, ...launch.args.map((arg) => JSON.stringify(arg))].join(' ')}`,
        );
        return;
      }
      await secureBeforeLaunch(workspace, handoff, launch.hazard);
      process.exitCode = await run(option.program, launch);
    });
}

async function choose(workspace: Workspace, id: string | undefined, { agent, unfinished }: Flags): Promise<Found> {
  if (id === undefined && (unfinished || agent !== undefined)) {
    const session = await findUnfinished(workspace, agent);
    if (!session) throw new Error(`No session${agent ? ` of ${agent}` : ''} has open todos or was cut off.`);
    return { session };
  }
  const found = findSessionOrCheckpoint(workspace, id);
  if (agent !== undefined && !isByAgent(found.session, agent)) {
    throw new Error(`Session ${found.session.id} belongs to ${found.session.agent}, not to ${agent}.`);
  }
  return found;
}

function optionFor(workspace: Workspace, handoff: Handoff, flags: Flags): ResumeOption {
  const options = resumeOptions(workspace, handoff).filter(({ native }) => !(native && flags.fresh));
  const ofAgent = options.filter(({ cli }) => cli.name === (flags.in ?? options[0]?.cli.name));
  const option = ofAgent.find(({ native }) => native) ?? ofAgent[0];
  if (!option) throw new Error(`There is no agent to resume in. Install one, ${wayOut(handoff)}`);
  return option;
}

async function run(program: string, { args, cwd, env }: Launch): Promise<number> {
  const { default: spawn } = await import('cross-spawn');
  // Ctrl+C is for the agent, which shares this terminal.
  process.on('SIGINT', () => undefined);
  // Where the editor's runtime is running this command, an agent must not inherit that mode.
  const environment = { ...process.env, ...env, ELECTRON_RUN_AS_NODE: undefined };
  return new Promise((resolve, reject) => {
    spawn(program, args, { cwd, env: environment, stdio: 'inherit' })
      .on('error', reject)
      .on('close', (code) => resolve(code === 0 ? 0 : 1));
  });
}

import { Option, type Command } from 'commander';
import { prepareHandoff, type Handoff } from '../../actions/resume/briefing';
import { findSessionOrCheckpoint, type Found } from '../../actions/find';
import { planLaunch, prepareLaunch, wayOut, type Launch } from '../../actions/resume/launch';
import { AGENT_NAMES, resumeOptions, type ResumeOption } from '../../actions/resume/options';
import { findUnfinished, isByAgent } from '../../actions/resume/unfinished';
import { DEFAULT_BUDGET, LAUNCH_BUDGET } from '../../session/briefing/compose';
import { UsageError } from '../../session/problem';
import { COPY_BUDGET } from '../../session/story/copy';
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
  whole?: boolean;
  budget?: number;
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
    .addOption(new Option('--whole', 'start a new session that holds the whole conversation').conflicts('print'))
    .option(
      '--budget <bytes>',
      `the most that the agent is given (default: ${LAUNCH_BUDGET}, with --print ${DEFAULT_BUDGET}, with --whole ${COPY_BUDGET})`,
      wholeNumber,
    )
    .addOption(new Option('--print', 'print the briefing and start nothing').conflicts('dryRun'))
    .option('--dry-run', 'show the command and start nothing')
    .action(async (id: string | undefined, flags: Flags) => {
      const workspace = await context.openOn(id);
      const budget = briefingBudget(flags);
      const handoff = await prepareHandoff(workspace, await choose(workspace, id, flags), { budget });
      const { session, briefing } = handoff;
      const { drift } = handoff.input;
      if (flags.print) {
        context.print({ sessionId: session.id, ...briefing, drift }, briefing.text);
        return;
      }
      const option = optionFor(workspace, handoff, flags);
      const missing = `${option.cli.label} was not found: ${option.cli.name} is not on PATH. Install it, choose another with --in, ${wayOut(handoff)}`;
      if (!option.program && !flags.dryRun) throw new Error(missing);
      const plan = await planLaunch(workspace, handoff, option, { wholeBudget: flags.budget });
      const { launch } = plan;
      for (const warning of [...drift, ...launch.warnings, ...(option.program ? [] : [missing])]) context.warn(warning);
      if (flags.dryRun || !option.program) {
        if (plan.imported) context.warn(`A dry run does not write ${plan.imported.file}, which this command needs.`);
        context.print(
          launch,
          `cd ${JSON.stringify(launch.cwd)}\n${[launch.command, ...launch.args.map((arg) => JSON.stringify(arg))].join(' ')}`,
        );
        return;
      }
      await prepareLaunch(workspace, handoff, plan);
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

/** With `--whole`, the budget is the conversation's, which has a minimum of its own. */
function briefingBudget({ whole, print, budget }: Flags): number {
  if (whole) return LAUNCH_BUDGET;
  return budget ?? (print ? DEFAULT_BUDGET : LAUNCH_BUDGET);
}

function optionFor(workspace: Workspace, handoff: Handoff, flags: Flags): ResumeOption {
  const isWanted = ({ cli, mode }: ResumeOption): boolean => {
    if (flags.in !== undefined && cli.name !== flags.in) return false;
    if (flags.whole) return mode === 'whole';
    return flags.fresh ? mode === 'briefing' : mode !== 'whole';
  };
  const options = resumeOptions(workspace, handoff).filter(isWanted);
  if (flags.whole && options.length === 0) {
    const why =
      handoff.input.memory.turns.length > 0 ? `${flags.in ?? 'The agent'} cannot take one` : 'this session has none';
    throw new UsageError(`--whole copies a conversation, and ${why}. Leave it out to start with the briefing.`);
  }
  const ofAgent = options.filter(({ cli }) => cli === options[0]?.cli);
  const option = ofAgent.find(({ mode, handsBackTo }) => mode === 'native' && !handsBackTo) ?? ofAgent[0];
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

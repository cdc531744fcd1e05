import { Option, type Command } from 'commander';
import { AGENT_NAMES } from '../../engine';
import type { Engine, Found, HandoffSummary, Launch, ResumeWay } from '../../engine/api';
import { DEFAULT_BUDGET, LAUNCH_BUDGET } from '../../render/briefing/compose';
import { idsOf } from '../../model/ids';
import { hasRoom } from '../../model/resumeWays';
import type { Session } from '../../model/session';
import { plural, printable } from '../../base/text';
import { messageOf, UsageError } from '../../base/problem';
import { COPY_BUDGET } from '../../render/story/copy';
import { describeLimit, whyPreferred } from '../../render/wording';
import { wholeNumber } from '../arguments';
import type { Context } from '../context';
import { previewText } from '../fileText';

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
      const engine = await context.open(id);
      const budget = briefingBudget(flags);
      const found = await choose(engine, id, flags);
      if (!found.checkpoint && (await engine.waitingFiles(found.session.key)))
        await offerFiles(context, engine, found.session, flags);
      const handoff = await engine.prepareHandoff(idsOf(found), { budget });
      const { ref, session, briefing, drift } = handoff;
      if (flags.print) {
        context.print({ sessionId: session.id, ...briefing, drift }, briefing.text);
        return;
      }
      const editorOnly = await engine.onlyInEditor(ref);
      if (editorOnly !== undefined && !flags.fresh && !flags.whole) context.warn(editorOnly);
      const { way, remarks } = await chooseWay(engine, handoff, flags);
      const missing = `${way.label} was not found: ${way.agent} is not on PATH. Install it, choose another with --in, ${handoff.wayOut}`;
      if (!way.program && !flags.dryRun) throw new Error(missing);
      const plan = await engine.planLaunch(ref, way, { wholeBudget: flags.budget });
      const { launch } = plan;
      for (const warning of [...drift, ...remarks, ...launch.warnings, ...(way.program ? [] : [missing])])
        context.warn(warning);
      if (flags.dryRun || !way.program) {
        if (plan.imported) context.warn(`A dry run does not write ${plan.imported.file}, which this command needs.`);
        context.print(
          launch,
          `cd ${JSON.stringify(launch.cwd)}\n${[launch.command, ...launch.args.map((arg) => JSON.stringify(arg))].join(' ')}`,
        );
        return;
      }
      if (plan.hidesNews && !(await context.confirm(`${way.label} will hide this message. Start it now?`, true)))
        return;
      await engine.prepareLaunch(ref, plan);
      process.exitCode = await run(way.program, launch);
    });
}

async function choose(engine: Engine, id: string | undefined, { agent, unfinished }: Flags): Promise<Found> {
  if (id === undefined && (unfinished || agent !== undefined)) {
    const session = await engine.findUnfinished(agent);
    if (!session) throw new Error(`No session${agent ? ` of ${agent}` : ''} has open todos or was cut off.`);
    return { session };
  }
  const found = await engine.findSessionOrCheckpoint(id);
  if (agent !== undefined && !(await engine.isByAgent(found.session.key, agent))) {
    throw new Error(`Session ${found.session.id} belongs to ${found.session.agent}, not to ${agent}.`);
  }
  return found;
}

/** At a terminal, this previews the files that came with a shared session and asks. Elsewhere it names the command. */
async function offerFiles(context: Context, engine: Engine, { id, key }: Session, flags: Flags): Promise<void> {
  if (flags.print || flags.dryRun || !context.canAsk) {
    context.warn(
      `Uncommitted files came with this session. baton restore ${id} previews them, and brings them in with --yes.`,
    );
    return;
  }
  try {
    const preview = await engine.previewSharedFiles(key);
    context.print(preview, previewText(preview, true));
    for (const warning of [preview.working ?? [], preview.warnings].flat()) context.warn(warning);
    if (preview.files.length > 0 && !(await context.confirm('Bring the ticked files in?', false))) return;
    const { changed } = await engine.applyPreview(preview);
    if (changed.length > 0)
      context.warn(`Changed ${plural(changed.length, 'file')}. baton restore --undo takes that back.`);
  } catch (error) {
    if (!(await context.confirm(`${printable(messageOf(error))}\nGo on without the files?`, false))) throw error;
  }
}

/** With `--whole`, the budget is the conversation's, which has a minimum of its own. */
function briefingBudget({ whole, print, budget }: Flags): number {
  if (whole) return LAUNCH_BUDGET;
  return budget ?? (print ? DEFAULT_BUDGET : LAUNCH_BUDGET);
}

/** `remarks` tell how usage limits bear on the choice. */
async function chooseWay(
  engine: Engine,
  handoff: HandoffSummary,
  flags: Flags,
): Promise<{ way: ResumeWay; remarks: string[] }> {
  const isWanted = ({ agent, mode }: ResumeWay): boolean => {
    if (flags.in !== undefined && agent !== flags.in) return false;
    if (flags.whole) return mode === 'whole';
    return flags.fresh ? mode === 'briefing' : mode !== 'whole';
  };
  const ways = (await engine.resumeWays(handoff.ref)).filter(isWanted);
  if (flags.whole && ways.length === 0) {
    const why = handoff.hasTurns ? `${flags.in ?? 'The agent'} cannot take one` : 'this session has none';
    throw new UsageError(`--whole copies a conversation, and ${why}. Leave it out to start with the briefing.`);
  }
  const ofAgent = ways.filter(({ agent }) => agent === ways[0]?.agent);
  const way = ofAgent.find(({ mode, handsBackTo }) => mode === 'native' && !handsBackTo) ?? ofAgent[0];
  if (!way) throw new Error(`There is no agent to resume in. Install one, ${handoff.wayOut}`);
  const installed = ways.filter(({ program }) => program);
  const reason = whyPreferred(way, installed, Date.now());
  const shortage = hasRoom(way) ? undefined : way.limit && describeLimit(way.limit, Date.now());
  const remarks = [reason && `${way.label} is ${reason}.`, shortage && `${way.label}: ${shortage}`];
  return { way, remarks: remarks.filter((remark) => remark !== undefined) };
}

async function run(program: string, { args, cwd, env }: Launch): Promise<number> {
  const { default: spawn } = await import('cross-spawn');
  // Ctrl+C is for the agent, which shares this terminal.
  process.on('SIGINT', () => undefined);
  // ELECTRON_RUN_AS_NODE is set where the editor's runtime runs this command, and the agent must not inherit it.
  const environment = { ...process.env, ...env, ELECTRON_RUN_AS_NODE: undefined };
  return new Promise((resolve, reject) => {
    spawn(program, args, { cwd, env: environment, stdio: 'inherit' })
      .on('error', reject)
      .on('close', (code) => resolve(code === 0 ? 0 : 1));
  });
}

import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, resolve } from 'node:path';
import { Argument, Option, type Command } from 'commander';
import {
  checkAgentName,
  CONNECTABLE_AGENTS,
  findEnabledRoot,
  findRoot,
  PROJECT_VARIABLE,
  refreshOlderLauncher,
} from '../../engine';
import type { Installation, SetupPlan } from '../../engine/api';
import { messageOf, UsageError } from '../../base/problem';
import type { Served } from '../../mcp/server';
import type { Context } from '../context';

const OTHER = 'other';

interface ServeOptions {
  actor?: string;
  root?: string;
  user?: boolean;
}

interface SetupOptions {
  user?: boolean;
  remove?: boolean;
  dryRun?: boolean;
}

export function addAgentCommands(program: Command, context: Context): void {
  program.hook('preAction', (_, command) => {
    if (!command.opts<SetupOptions>().dryRun) updateLauncher(context);
  });

  program
    .command('setup')
    .description('add Baton’s hooks and MCP server to an agent’s settings')
    .addArgument(
      new Argument('<agent>', `${OTHER} prints settings for any MCP client`).choices([...CONNECTABLE_AGENTS, OTHER]),
    )
    .option('--user', 'connect it for all projects, not for this one alone')
    .option('--remove', 'take Baton’s part out again')
    .option('--dry-run', 'say what would change, and change nothing')
    .action((agent: string, options: SetupOptions) =>
      agent === OTHER ? printSnippets(context, options) : setUp(context, agent, options),
    );

  program
    .command('mcp')
    .description('serve Baton’s tools to an agent, over stdio')
    .option('--actor <name>', 'take the agent-trace lock under this name', checkAgentName)
    .option('--root <dir>', 'serve exactly this folder, without looking for a workspace above it')
    .addOption(new Option('--user', 'do nothing in a project that is not enabled').conflicts('actor'))
    .action((options: ServeOptions) => serve(context, options));

  program
    .command('hook')
    .description('handle one of an agent’s hooks, read as JSON on stdin')
    .argument('<agent>', CONNECTABLE_AGENTS.join(', '))
    .option('--user', 'the hook comes from the user’s settings, not the project’s')
    // This runs only with a global option in front, because main.ts takes a plain `baton hook` itself.
    .action(async (agent: string, { user }: { user?: boolean }) =>
      (await import('../hook')).runHook(user ? [agent, '--user'] : [agent]),
    );
}

const installation = (): Installation => ({
  bundles: dirname(realpathSync(process.argv[1] ?? '')),
  runtime: process.execPath,
});

/** The command that the user asked for still runs if the launcher cannot be written, as in an agent's sandbox. */
function updateLauncher(context: Context): void {
  try {
    refreshOlderLauncher(homedir(), installation());
  } catch (error) {
    context.warn(`Updating the command that connected agents run failed: ${messageOf(error)}`);
  }
}

async function setUp(context: Context, agent: string, { user, remove, dryRun = false }: SetupOptions): Promise<void> {
  const engine = await context.openFolder();
  const plan = await engine.planSetup(agent, { reach: user ? 'user' : 'project', remove });
  const { reach, changes, warnings, notes, approvals } = plan;
  for (const warning of warnings) context.warn(`Warning: ${warning}`);
  if (warnings.length > 0 && reach === 'project') context.warn(`baton setup ${agent} --user changes no project file.`);
  if (!dryRun) {
    if (warnings.length > 0 && !(await context.confirm('Make the change anyway?', true))) return;
    await engine.applySetup(plan, installation());
  }
  // The files' contents may hold secrets.
  const files = changes.map(({ path, before, after }) => ({
    path,
    change: before === null ? 'create' : after === null ? 'delete' : 'modify',
  }));
  context.print({ agent, reach, files, warnings, notes, approvals }, () =>
    [
      [headline(plan, dryRun), ...files.map(({ path, change }) => `  ${change} ${path}`)],
      notes,
      approvals.length > 0 && !dryRun ? ['Left for you to do:', ...approvals.map((step) => `  ${step}`)] : [],
    ]
      .filter((lines) => lines.length > 0)
      .map((lines) => lines.join('\n'))
      .join('\n\n'),
  );
}

function headline({ label, reach, remove, changes }: SetupPlan, dryRun: boolean): string {
  const where = reach === 'user' ? ' for all projects' : '';
  if (changes.length === 0) {
    return `${label} is ${remove ? 'not connected' : 'connected already'}${where}. No settings changed.`;
  }
  if (dryRun) return `${remove ? 'Disconnecting' : 'Connecting'} ${label}${where} would:`;
  return `${remove ? 'Disconnected' : 'Connected'} ${label}${where}:`;
}

async function printSnippets(context: Context, { user, remove, dryRun }: SetupOptions): Promise<void> {
  if (user) throw new UsageError('Settings for another client name one project, so --user does not apply.');
  if (remove) throw new UsageError('Baton does not edit other clients’ settings. Take its server out of them by hand.');
  const engine = await context.openFolder();
  const { settings, instructions, caveat } = await engine.clientGuide(dryRun ? undefined : installation());
  context.print(
    { settings, instructions },
    `Add this to the client’s MCP settings:\n\n${settings}\n${caveat} Add this to its instructions:\n\n${instructions}`,
  );
}

async function serve(context: Context, { actor, root, user }: ServeOptions): Promise<void> {
  // An agent that does not fill in the variable's placeholder starts the server in the project.
  const named = process.env[PROJECT_VARIABLE] ?? '';
  const folder = isAbsolute(named) ? named : context.cwd;
  const start = root === undefined ? findRoot(folder) : realpathSync(resolve(context.cwd, root));
  const servedFrom = (cwd: string): Served => {
    // The user's server looks as far up for an enabled workspace as the hooks do.
    const enabled = user && root === undefined ? findEnabledRoot(cwd, homedir()) : undefined;
    const who = { cwd, parentPid: process.ppid, actor, onlyIfEnabled: user };
    return { place: context.engineOptions(enabled?.root ?? cwd), who };
  };
  const isPinned = root !== undefined || actor !== undefined;
  const stopped = new AbortController();
  // Clients end their servers with a signal as often as by closing the input.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stopped.abort());
  const { serveMcp } = await import('../../mcp/server');
  await serveMcp(
    servedFrom(start),
    { input: process.stdin, output: process.stdout, signal: stopped.signal },
    isPinned ? undefined : (other) => servedFrom(findRoot(other)),
  );
}

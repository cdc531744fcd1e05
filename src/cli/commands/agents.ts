import { realpathSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { Argument, type Command } from 'commander';
import { checkAgentName, CONNECTABLE_AGENTS, findRoot } from '../../engine';
import type { Installation, SetupPlan } from '../../engine/api';
import { UsageError } from '../../base/problem';
import type { Context } from '../context';

const OTHER = 'other';

interface SetupOptions {
  remove?: boolean;
  dryRun?: boolean;
}

export function addAgentCommands(program: Command, context: Context): void {
  program
    .command('setup')
    .description('add Baton’s hooks and MCP server to an agent’s project settings')
    .addArgument(
      new Argument('<agent>', `${OTHER} prints settings for any MCP client`).choices([...CONNECTABLE_AGENTS, OTHER]),
    )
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
    .action((options: { actor?: string; root?: string }) => serve(context, options));

  program
    .command('hook')
    .description('handle one of an agent’s hooks, read as JSON on stdin')
    .argument('<agent>', CONNECTABLE_AGENTS.join(', '))
    // This runs only with a global option in front, because main.ts takes a plain `baton hook` itself.
    .action(async (agent: string) => (await import('../hook')).runHook([agent]));
}

const installation = (): Installation => ({
  bundles: dirname(realpathSync(process.argv[1] ?? '')),
  runtime: process.execPath,
});

async function setUp(context: Context, agent: string, { remove = false, dryRun = false }: SetupOptions): Promise<void> {
  const engine = await context.openFolder();
  const plan = await engine.planSetup(agent, { remove });
  if (!dryRun) await engine.applySetup(plan, installation());
  const { changes, notes, approvals } = plan;
  // The files' contents may hold secrets.
  const files = changes.map(({ path, before, after }) => ({
    path,
    change: before === null ? 'create' : after === null ? 'delete' : 'modify',
  }));
  context.print({ agent, files, notes, approvals }, () =>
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

function headline({ label, remove, changes }: SetupPlan, dryRun: boolean): string {
  if (changes.length === 0)
    return `${label} is ${remove ? 'not connected' : 'connected already'}. No settings changed.`;
  if (dryRun) return `${remove ? 'Disconnecting' : 'Connecting'} ${label} would:`;
  return `${remove ? 'Disconnected' : 'Connected'} ${label}:`;
}

async function printSnippets(context: Context, { remove, dryRun }: SetupOptions): Promise<void> {
  if (remove) throw new UsageError('Baton does not edit other clients’ settings. Take its server out of them by hand.');
  const engine = await context.openFolder();
  const { settings, instructions, caveat } = await engine.clientGuide(dryRun ? undefined : installation());
  context.print(
    { settings, instructions },
    `Add this to the client’s MCP settings:\n\n${settings}\n${caveat} Add this to its instructions:\n\n${instructions}`,
  );
}

async function serve(context: Context, { actor, root }: { actor?: string; root?: string }): Promise<void> {
  const start = root === undefined ? findRoot(context.cwd) : realpathSync(resolve(context.cwd, root));
  const stopped = new AbortController();
  // Clients end their servers with a signal as often as by closing the input.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stopped.abort());
  const { serveMcp } = await import('../../mcp/server');
  await serveMcp(
    context.engineOptions(start),
    { cwd: start, parentPid: process.ppid, actor },
    { input: process.stdin, output: process.stdout, signal: stopped.signal },
  );
}

import { resolve } from 'node:path';
import type { Command } from 'commander';
import { UsageError } from '../../base/problem';
import { plural } from '../../base/text';
import type { Receipt } from '../../model/sharing';
import {
  describeArrival,
  describeWithdrawal,
  sharePreviewText,
  whoReadsFile,
  whoReadsRemote,
} from '../../render/sharingText';
import type { Context } from '../context';
import { paragraphs } from '../fileText';

const FILES_FLAG = 'add the uncommitted changes of its checkout';
const REMOTE_FLAG = 'a git remote (default: origin, or the only one)';

interface PushFlags {
  remote?: string;
  files?: boolean;
  yes?: boolean;
  withdraw?: boolean;
}

/** Git may ask for a password only where somebody can type one. */
const connecting = (): { mayPrompt: boolean } => ({ mayPrompt: process.stdin.isTTY && process.stderr.isTTY });

export function addShareCommands(program: Command, context: Context): void {
  program
    .command('export')
    .description('write a session and its chain to one file, masked, for another machine or a teammate')
    .argument('[id]', 'a session')
    .requiredOption('--out <file>', 'the file to write')
    .option('--files', FILES_FLAG)
    .action(async (id: string | undefined, { out, files = false }: { out: string; files?: boolean }) => {
      if (out === '-') throw new UsageError('--out takes the name of a file.');
      const engine = await context.open();
      const outgoing = await engine.prepareShare((await engine.findSession(id, 'write')).key, { withFiles: files });
      const file = resolve(context.cwd, out);
      await engine.exportShare(outgoing, file);
      context.print({ ...outgoing.preview, file }, paragraphs(sharePreviewText(outgoing.preview), whoReadsFile(file)));
    });

  program
    .command('import')
    .description('add a session from a file that baton export wrote; no working file changes')
    .argument('<file>')
    .action(async (file: string) => {
      const engine = await context.open();
      printReceipt(context, await engine.importShare(resolve(context.cwd, file)));
    });

  program
    .command('push')
    .description('share a session through the git remote, under refs of its own')
    .argument('[id]', 'a session')
    .option('--remote <name>', REMOTE_FLAG)
    .option('--files', FILES_FLAG)
    .option('--withdraw', 'instead delete what you have pushed of the session and its chain')
    .option('--yes', 'do it; without this it only previews')
    .action((id: string | undefined, flags: PushFlags) => (flags.withdraw ? withdraw : push)(context, id, flags));

  program
    .command('pull')
    .description('get the sessions that were shared through the git remote; no working file changes')
    .option('--remote <name>', REMOTE_FLAG)
    .action(async ({ remote }: { remote?: string }) => {
      const engine = await context.open();
      printReceipt(context, await engine.pullShares(remote, connecting()));
    });
}

async function push(
  context: Context,
  id: string | undefined,
  { files = false, yes, ...flags }: PushFlags,
): Promise<void> {
  const engine = await context.open();
  const session = await engine.findSession(id, 'write');
  const remote = await engine.chooseRemote(flags.remote);
  const outgoing = await engine.prepareShare(session.key, { withFiles: files });
  const data = { ...outgoing.preview, remote, pushed: false };
  const advice = !yes && 'This is a preview. Add --yes to push it, or use baton export to read every word first.';
  // The list is shown before anything leaves. With --json there is one answer, at the end.
  if (!context.json || !yes)
    context.print(data, paragraphs(sharePreviewText(outgoing.preview), whoReadsRemote(remote), advice));
  if (!yes) return;
  const pushed = await engine.pushShare(outgoing, remote, connecting());
  const done = pushed ? 'Pushed. The other side gets it with baton pull.' : `${remote.name} has all of this already.`;
  context.print({ ...data, pushed }, `\n${done}`);
}

async function withdraw(context: Context, id: string | undefined, { yes, ...flags }: PushFlags): Promise<void> {
  const engine = await context.open();
  const session = await engine.findSession(id, 'write');
  const remote = await engine.chooseRemote(flags.remote);
  if (!yes) {
    const text = `This would delete what you have pushed of “${session.title}” and its chain from ${remote.name} (${remote.url}). Add --yes to do it.`;
    context.print({ remote, withdrawn: 0 }, text);
    return;
  }
  const withdrawn = await engine.withdrawShare(session.key, remote, connecting());
  context.print({ remote, withdrawn }, describeWithdrawal(withdrawn, remote.name));
}

function printReceipt(context: Context, receipt: Receipt): void {
  const fresh = receipt.arrivals.filter(({ isNew }) => isNew);
  const lines = fresh.map((arrival) => `  ${arrival.id}  ${describeArrival(arrival)}`);
  const first = fresh.some(({ fileCount }) => fileCount > 0) ? 'baton restore ID previews its files, and ' : '';
  const advice = `${first}baton resume ID goes on with one.`;
  const text = [`Got ${plural(fresh.length, 'shared session')}:`, ...lines, '', advice];
  context.print(receipt, fresh.length > 0 ? text.join('\n') : 'There is nothing new.');
  for (const problem of receipt.problems) context.warn(problem);
  if (receipt.problems.length > 0) process.exitCode = 1;
}

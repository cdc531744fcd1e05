import type { Command } from 'commander';
import { rejectedTextOf, verdictOf, type RevertedWrite, type SessionDocuments } from '../../model/documents';
import { sessionKey, UNATTRIBUTED } from '../../model/session';
import { formatProblem } from '../../base/problem';
import { oneLine, plural } from '../../base/text';
import { utcTime } from '../../base/time';
import { CHANGE_LETTERS } from '../../render/wording';
import type { Context } from '../context';
import { paragraphs, section } from '../fileText';

const NOTHING = 'agent-trace’s history holds no change and no reverted write of this session.';

export function addDocumentsCommand(program: Command, context: Context): void {
  program
    .command('documents')
    .description('show what a session changed in agent-trace’s documents, and which of its writes were reverted')
    .argument('[id]', 'a session')
    .option('-p, --patch', 'show the changed lines too, with secrets masked')
    .action(async (id: string | undefined, options: { patch?: boolean }) => {
      const engine = await context.open();
      // Unattributed can have reverted writes without being listed.
      const session = id === UNATTRIBUTED.id ? UNATTRIBUTED : await engine.findSession(id);
      const documents = await engine.documentsOf(sessionKey(session));
      const patch = options.patch ? await engine.documentPatch(documents.changes) : undefined;
      const problems = documents.problems.map(formatProblem);
      context.print({ sessionId: session.id, ...documents, problems, patch }, () => documentsText(documents, patch));
      for (const problem of problems) context.warn(problem);
    });
}

function documentsText({ changes, reverted, problems }: SessionDocuments, patch: string | undefined): string {
  const rows = changes.map(({ change, path, writes, at }) => [
    CHANGE_LETTERS[change],
    path,
    plural(writes, 'write'),
    utcTime(at),
  ]);
  const text = paragraphs(section(plural(rows.length, 'document change'), rows), ...reverted.map(revertedText), patch);
  return text || (problems.length === 0 ? NOTHING : '');
}

function revertedText(write: RevertedWrite): string {
  const heading = oneLine(`${verdictOf(write)}: ${write.path} (${write.agent}, ${utcTime(write.at)})`);
  return `${heading}\n${`${write.reason}\n${rejectedTextOf(write).trimEnd()}`.replace(/^/gm, '  ')}`;
}

import { randomUUID } from 'node:crypto';
import { dirname } from 'node:path';
import { FileError } from '../../disk/fileError';
import { createExclusive, makeFolder } from '../../disk/write';
import { composeClosing, DEFAULT_BUDGET } from '../../render/briefing/compose';
import type { Entry } from '../../model/entry';
import { carryOnPrompt } from '../../model/handoff';
import { mask } from '../../analysis/secrets/mask';
import { UsageError } from '../../base/problem';
import { COPY_BUDGET, copyConversation, MIN_COPY_BUDGET, type FullTurn } from '../../render/story/copy';
import { entriesByTurn } from '../../model/turns';
import { clipBytes } from '../../base/text';
import { isoTime } from '../../base/time';
import type { AgentCli, ImportedSession } from '../../sources/source';
import type { Workspace } from '../../catalog/workspace';
import type { Handoff } from './briefing';
import type { BriefingFiles } from './briefingFile';

/**
 * The briefing at the end of a copied conversation takes at most this share of the budget. The user's additions to the
 * briefing may take as much again.
 */
const CLOSING_SHARE = 1 / 4;

export interface WholeOptions {
  /** What the user added to the briefing. */
  addedWords: string;
  budget?: number;
}

/** The chain's conversation as a new session of another agent. It writes only the story. */
export async function wholeConversation(
  workspace: Workspace,
  handoff: Handoff,
  cli: AgentCli,
  files: BriefingFiles,
  { addedWords, budget = COPY_BUDGET }: WholeOptions,
): Promise<ImportedSession> {
  if (!cli.importSession) throw new UsageError(`${cli.label} cannot take a whole conversation.`);
  if (budget < MIN_COPY_BUDGET)
    throw new UsageError(`A whole conversation needs a budget of at least ${MIN_COPY_BUDGET} bytes.`);
  const { session, input } = handoff;
  const share = Math.floor(budget * CLOSING_SHARE);
  const briefing = composeClosing({ ...input, story: files.saveStory(), budget: Math.min(share, DEFAULT_BUDGET) });
  const closing = briefing.text + clipBytes(mask(addedWords), share);
  const exchanges = copyConversation(
    { tag: input.tag, title: input.session.title },
    await fullTurns(workspace, handoff),
    closing,
    budget,
  );
  const conversation = {
    id: randomUUID(),
    title: input.session.title,
    cwd: session.cwd,
    at: isoTime(Date.now()),
    exchanges,
    prompt: carryOnPrompt(input.tag),
    folder: files.folder,
  };
  return cli.importSession(conversation, workspace.scope);
}

/** Adds the session's file, and never replaces one. */
export function writeImported({ file, rows }: ImportedSession): void {
  makeFolder(dirname(file), 0o700);
  const content = rows.map((row) => `${JSON.stringify(row)}\n`).join('');
  if (!createExclusive(file, content, 0o600)) throw new FileError(file, 'it exists already, so Baton leaves it alone');
}

async function fullTurns(workspace: Workspace, { chain, input, checkpoint }: Handoff): Promise<FullTurn[]> {
  const grouped = new Map<string, Map<string, Entry[]>>();
  for (const link of chain) {
    const entries = await workspace.entries(link.session);
    const lastKey = link === chain.at(-1) ? checkpoint?.covers.lastKey : undefined;
    const end = lastKey === undefined ? entries.length : entries.findIndex(({ key }) => key === lastKey) + 1;
    grouped.set(link.key, entriesByTurn(link.state.turns, entries.slice(0, end)));
  }
  return input.memory.turns.map((turn) => ({ ...turn, entries: grouped.get(turn.session)?.get(turn.key) ?? [] }));
}

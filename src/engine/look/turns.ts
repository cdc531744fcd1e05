import { exportEntry } from '../../render/formats/exportText';
import { KnownSecrets } from '../../analysis/secrets/mask';
import { workingMemory, type ChainTurn } from '../../render/memory/memory';
import { UsageError } from '../../base/problem';
import type { Session } from '../../model/session';
import { firstRequest } from '../../model/state';
import { storyText, turnHeading } from '../../render/story/storyText';
import { entriesByTurn } from '../../model/turns';
import { plural } from '../../base/text';
import type { Workspace } from '../../catalog/workspace';
import { linksOf, memoryOf } from '../sessions/memory';

/** One of a session's own turns, masked, with its commands, their output and its edits. */
export async function turnInFull(
  workspace: Workspace,
  session: Session,
  number: number,
  signal?: AbortSignal,
): Promise<string> {
  const own = ownTurns((await memoryOf(workspace, session, { signal })).turns, session);
  const turn = own.find((candidate) => candidate.number === number);
  if (!turn) throw noSuchTurn(session, own, `turn ${number}`);
  const all = await workspace.entries(session, signal);
  const entries = entriesByTurn(own, all).get(turn.key) ?? [];
  if (entries.length === 0)
    return `${storyText(session.title, [turn])}\nIts transcript is gone, so this is all that is left of it.\n`;
  const secrets = new KnownSecrets();
  for (const entry of all) secrets.learnFrom(entry);
  const parts = entries.flatMap((entry) => exportEntry(entry, session.agent) ?? []);
  return secrets.hideIn(`${[`# ${turnHeading(turn)}`, ...parts].join('\n\n')}\n`);
}

/** The uncut story of the whole chain. With `from` or `to`, it holds only that range of the session's own turns. */
export async function storyOf(
  workspace: Workspace,
  session: Session,
  { from, to, signal }: { from?: number; to?: number; signal?: AbortSignal },
): Promise<string> {
  const memory = await memoryOf(workspace, session, { signal });
  if (from === undefined && to === undefined) {
    const known = new Set(memory.turns.map((turn) => turn.session));
    const successors = await linksOf(
      workspace,
      workspace.chain(session.key).later.filter(({ key }) => !known.has(key)),
      signal,
    );
    const later = successors.flatMap((link) => workingMemory([link]).turns);
    return storyText(session.title, [...memory.turns, ...later], firstRequest(memory));
  }
  const own = ownTurns(memory.turns, session);
  const range = own.filter(({ number }) => number >= (from ?? 1) && number <= (to ?? Infinity));
  if (range.length === 0) throw noSuchTurn(session, own, 'turn in that range');
  return storyText(session.title, range, firstRequest(memory));
}

const ownTurns = (turns: readonly ChainTurn[], { key }: Session): ChainTurn[] =>
  turns.filter(({ session }) => session === key);

function noSuchTurn(session: Session, own: readonly ChainTurn[], wanted: string): UsageError {
  const count = plural(own.at(-1)?.number ?? 0, 'turn');
  const gone = session.transcriptGone && !session.copiedThrough ? ', of which its checkpoints kept only some' : '';
  return new UsageError(`Session ${session.id} has no ${wanted}. It has ${count}${gone}.`);
}

import { digest } from '../../disk/digest';
import type { Entry, EntryBody } from '../../model/entry';
import { carryOnPrompt, handoffTag } from '../../model/handoff';
import { sessionKey } from '../../model/session';
import { latest } from '../../base/time';
import { sessionDigest } from '../../catalog/listing';
import type { SharedNote, SharedSession } from '../../store/sharedRecord';

type Turn = SharedSession['turns'][number];
type Timed = EntryBody & { at: string | null };

const NOTE_PREFIX = 'shared:';

export const isSharedNote = ({ key }: Entry): boolean => key.startsWith(NOTE_PREFIX);

/** A note has the same key however often it arrives. */
export const noteEntry = ({ author, at, ...note }: SharedNote, otherwiseAt: string): Entry => ({
  kind: 'note',
  key: NOTE_PREFIX + digest(JSON.stringify(note)),
  at: at ?? otherwiseAt,
  note,
  author,
});

/** Turns a shared session into entries that add up to its state, so that every view reads it like any other session. */
export function storyEntries(session: SharedSession): Entry[] {
  const { turns, changed, todos, compactionSummary, updatedAt } = session;
  const files = changed.map(({ path, deleted, at }): Timed => ({
    kind: 'file',
    action: deleted ? 'delete' : 'modify',
    path,
    at,
  }));
  const turnOf = ({ at }: Timed): number =>
    Math.max(
      turns.findLastIndex((turn) => at === null || (turn.at ?? '') <= at),
      0,
    );
  const places = files.map(turnOf);
  const story = turns.flatMap((turn, index) =>
    turnEntries(
      session,
      turn,
      files.filter((_, file) => places[file] === index),
    ),
  );
  const rest: Timed[] = [
    ...(turns.length === 0 ? files : []),
    ...(compactionSummary === null ? [] : [{ kind: 'compaction', summary: compactionSummary, at: updatedAt } as const]),
    ...(todos.length === 0 ? [] : [{ kind: 'plan', todos, at: updatedAt } as const]),
  ];
  const entries = [...story, ...rest].map((entry, index): Entry => ({ ...entry, key: `story:${index}` }));
  return [...entries, ...session.notes.map((note) => noteEntry(note, updatedAt))];
}

function turnEntries(session: SharedSession, turn: Turn, files: readonly Timed[]): Timed[] {
  const isLast = turn === session.turns.at(-1);
  const [first, ...others] = turn.messages;
  const opening = first?.role === 'user' ? first : undefined;
  const later = opening ? others : turn.messages;
  const endedAt = isLast ? session.updatedAt : turn.at && latest(turn.at, ...files.map(({ at }) => at));
  const entries: Timed[] = [];
  if (opening || turn.briefed) {
    const pointer = turn.briefed && carryOnPrompt(handoffTag(sessionDigest(session.continues ?? sessionKey(session))));
    const text = [pointer, opening?.text].filter(Boolean).join('\n');
    entries.push({ kind: 'prompt', text, question: opening?.question, at: turn.at });
  }
  entries.push(...files);
  later.forEach(({ role, text, question }, index) => {
    const next = later[index + 1];
    if (role === 'user') entries.push({ kind: 'prompt', text, question, midTurn: true, at: endedAt });
    else {
      const remarks = isLast && !next ? session.narration : [];
      for (const said of [...remarks, text]) entries.push({ kind: 'reply', text: said, at: endedAt });
      // A reply that another follows at once would count as a mere remark.
      if (next?.role === 'agent') entries.push({ kind: 'turn_end', reason: 'completed', at: endedAt });
    }
  });
  const stop = isLast ? session.stop : { reason: turn.stop ?? 'completed' };
  return stop ? [...entries, { kind: 'turn_end', ...stop, at: endedAt }] : entries;
}

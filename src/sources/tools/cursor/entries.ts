import { isMeasurement, type Entry, type Stop } from '../../../model/entry';
import { keyMaker } from '../../readers/documentReader';
import { COMPLETED, promptOf, type Turn } from './turns';

/** A chat, or one of its sub-agents. */
export interface Thread {
  id: string;
  turns: readonly Turn[];
  /** Why its last turn ended. */
  stop: Stop | null;
}

/** A sub-agent's entries go into the turn that started it, since they may have no times to tell that by. */
export function entriesOf(main: Thread, subagents: readonly Thread[]): Entry[] {
  const delegated = subagents.map((thread) => ({
    position: startingTurn(main.turns, thread),
    entries: turnEntries(thread)
      .flat()
      .map((entry) => ({ ...entry, key: `${thread.id}/${entry.key}`, subagent: thread.id })),
  }));
  return turnEntries(main).flatMap((own, position) => {
    const theirs = delegated.flatMap((thread) => (thread.position === position ? thread.entries : []));
    const end = own.at(-1)?.kind === 'turn_end' ? own.length - 1 : own.length;
    return [...own.slice(0, end), ...theirs, ...own.slice(end)];
  });
}

function startingTurn(turns: readonly Turn[], { turns: [first] }: Thread): number {
  const task = JSON.stringify(promptOf(first) ?? '').slice(1, -1);
  const names = ({ steps }: Turn): boolean =>
    task !== '' && steps.some(({ body }) => body.kind === 'tool' && body.input.includes(task));
  const precedes = ({ at }: Turn): boolean => (at ?? '') <= (first?.at ?? '~');
  const named = turns.findLastIndex((turn) => precedes(turn) && names(turn));
  return named === -1 ? Math.max(turns.findLastIndex(precedes), 0) : named;
}

/** A turn's key follows from its prompt, so its checkpoint is the same whether or not the database could be read. */
function turnEntries({ turns, stop }: Thread): Entry[][] {
  const keyOf = keyMaker();
  const entriesIn = (turn: Turn, ending?: Stop | null): Entry[] => {
    const dropped = (turn.takenBack ?? []).flatMap((each) => entriesIn(each));
    const key = keyOf(turn.id);
    const from = dropped[0]?.key;
    const rewind: Entry[] = from === undefined ? [] : [{ kind: 'rewind', from, key: `${key}:rewind`, at: turn.at }];
    const steps = turn.steps.map(({ body, at }, index): Entry => ({ ...body, at, key: `${key}:${index}` }));
    const end = ending === undefined ? (turn.stop ?? impliedStop(steps)) : ending;
    const at = steps.at(-1)?.at ?? null;
    const closing: Entry[] = end ? [{ kind: 'turn_end', ...end, key: `${key}:end`, at }] : [];
    return [...dropped, ...rewind, ...steps, ...closing];
  };
  return turns.map((turn, index) => entriesIn(turn, index === turns.length - 1 ? stop : undefined));
}

/** Cursor drops the mark of a turn's end at the next prompt, so only a closing reply shows that the turn was completed. */
const impliedStop = (steps: readonly Entry[]): Stop | null =>
  steps.findLast((entry) => !isMeasurement(entry) && entry.kind !== 'plan')?.kind === 'reply' ? COMPLETED : null;

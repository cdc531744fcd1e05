import { opensTurn, type Entry, type EntryBody, type Stop } from '../../../model/entry';
import { keyMaker } from '../../readers/documentReader';

const WENT_ON = 'The agent went on.';

/** Gathers the entries of one agent, and keeps their turns in step with the transcript's progress. */
export class Thread {
  readonly entries: Entry[] = [];
  private readonly keyOf = keyMaker();
  private stop: Stop | null = null;

  /** `subagent` is undefined for the main thread. */
  constructor(private readonly subagent?: string) {}

  /** `id` names the record that the entries come from. */
  add(id: string, at: string | null, bodies: readonly EntryBody[]): void {
    const { subagent } = this;
    for (const body of bodies) {
      const entry = { ...body, key: this.keyOf(subagent, id, body.kind), at, ...(subagent && { subagent }) };
      if (opensTurn(entry) || entry.kind === 'prompt') this.stop = null;
      this.entries.push(entry);
    }
  }

  /** Ends the turn, or opens it again where the agent goes on with no prompt, as after a retry. */
  standAt(id: string, at: string | null, stop: Stop | null): void {
    if (stop?.reason === this.stop?.reason) return;
    const body: EntryBody = stop ? { kind: 'turn_end', ...stop } : { kind: 'system', text: WENT_ON, opensTurn: true };
    this.add(`${id}/${stop?.reason ?? ''}`, at, [body]);
    this.stop = stop;
  }
}

/** Joins threads by time and keeps the order within each, so that a new entry nearly always comes last. */
export function interleaved(threads: readonly (readonly Entry[])[]): Entry[] {
  const timed = threads.flatMap((entries) => {
    let reached = '';
    return entries.map((entry) => ({ entry, time: (reached = entry.at && entry.at > reached ? entry.at : reached) }));
  });
  return timed.sort((a, b) => Number(a.time > b.time) - Number(a.time < b.time)).map(({ entry }) => entry);
}

import type { Coverage } from '../model/checkpoint';
import { isFileChange, isOutsideCoverage, opensTurn, type Entry } from '../model/entry';
import type { State } from '../model/state';
import { StateBuilder } from '../analysis/stateBuilder';
import { ANNOTATION } from './sessionStream';

/** A checkpoint that stands in for entries which are gone. */
export interface Seed {
  state: State;
  covers: Coverage;
  at: string;
}

/** All that can be asked of a tally, as plain and masked data. */
export type TallyResult = Pick<Tally, 'turn' | 'compactions'> & { state: State; covers: Coverage };

/** What the entries so far add up to, and which they were. */
export class Tally {
  private readonly builder: StateBuilder;
  private readonly covered: Coverage;
  private built?: State;
  /** What opened the latest turn, and whether it has done anything yet that can change a file. */
  turn?: { key: string; at: string | null; worked: boolean };
  compactions = 0;

  /** Rebuilds a tally from a saved result. Entries cannot be added to it. */
  static showing({ state, covers, turn, compactions }: TallyResult): Tally {
    return Object.assign(new Tally(), { built: state, covered: covers, turn, compactions });
  }

  constructor(private readonly seed?: Seed) {
    this.builder = new StateBuilder(seed?.state);
    this.covered = structuredClone(seed?.covers) ?? { streams: {}, entries: 0, events: 0, lastKey: null };
  }

  add(entry: Entry, stream: string): void {
    if (this.seed && (entry.at ?? '') <= this.seed.at) return;
    const { covered } = this;
    this.built = undefined;
    this.builder.add(entry);
    if (isOutsideCoverage(entry)) return;
    covered.streams[stream] = entry.key;
    covered.entries++;
    if (isFileChange(entry)) covered.events++;
    if (this.turn) this.turn.worked ||= isFileChange(entry) || entry.kind === 'command' || entry.kind === 'tool';
    if (entry.subagent !== undefined) return;
    if (stream !== ANNOTATION) covered.lastKey = entry.key;
    if (entry.kind === 'compaction') this.compactions++;
    if (opensTurn(entry)) this.turn = { key: entry.key, at: entry.at, worked: false };
  }

  state(): State {
    return (this.built ??= this.builder.build());
  }

  result(): TallyResult {
    return { state: this.state(), covers: this.coverage(), turn: this.turn, compactions: this.compactions };
  }

  coverage(): Coverage {
    return structuredClone(this.covered);
  }
}

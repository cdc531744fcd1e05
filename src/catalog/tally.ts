import type { Coverage } from '../model/checkpoint';
import { isFileChange, isOutsideCoverage, type Entry } from '../model/entry';
import type { State } from '../model/state';
import { StateBuilder } from '../analysis/stateBuilder';
import { addToTurns, maskedTurn, type TurnWork } from './recentTurns';
import { ANNOTATION } from './sessionStream';

/** A checkpoint that stands in for entries which are gone. */
export interface Seed {
  state: State;
  covers: Coverage;
  at: string;
}

/** All that can be asked of a tally, as plain and masked data. */
export type TallyResult = Pick<Tally, 'turns' | 'compactions'> & { state: State; covers: Coverage };

/** What the entries so far add up to, and which they were. */
export class Tally {
  private readonly builder: StateBuilder;
  private readonly covered: Coverage;
  private built?: State;
  /** The last few turns, oldest first. */
  readonly turns: TurnWork[] = [];
  compactions = 0;

  /** Rebuilds a tally from a saved result. Entries cannot be added to it. */
  static showing({ state, covers, turns, compactions }: TallyResult): Tally {
    return Object.assign(new Tally(), { built: state, covered: covers, turns, compactions });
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
    addToTurns(this.turns, entry, () => this.coverage());
    covered.streams[stream] = entry.key;
    covered.entries++;
    if (isFileChange(entry)) covered.events++;
    if (entry.subagent !== undefined) return;
    if (stream !== ANNOTATION) covered.lastKey = entry.key;
    if (entry.kind === 'compaction') this.compactions++;
  }

  get turn(): TurnWork | undefined {
    return this.turns.at(-1);
  }

  state(): State {
    return (this.built ??= this.builder.build());
  }

  result(): TallyResult {
    return {
      state: this.state(),
      covers: this.coverage(),
      turns: this.turns.map(maskedTurn),
      compactions: this.compactions,
    };
  }

  coverage(): Coverage {
    return structuredClone(this.covered);
  }
}

import type { Entry, EntryBody } from '../../../model/entry';
import { asCount, asObject } from '../../../base/json';
import { goalIn } from './calls';
import type { Row } from './rows';
import { isUserMessage, objectiveIn } from './speech';

interface Said {
  /** The key of its first prompt. A message that nobody typed has none. */
  key: string | undefined;
  ordinal: number | undefined;
  isMessage: boolean;
  /** The goal as it was before. */
  objective: string | undefined;
}

/** Tracks the messages of a thread that have not been taken back, across all its rollouts. */
export class History {
  /** These running totals of tokens have been reported. A rewind takes none back, since the tokens were spent. */
  readonly tokenTotals = new Set<string>();
  /** The folders in which its turns ran. */
  readonly folders = new Set<string>();
  private readonly standing: Said[] = [];
  private objective: string | undefined;

  /** The objective in this row, unless the thread already has it. */
  newObjective(row: Row): string | undefined {
    const objective = objectiveIn(row);
    return objective === this.objective ? undefined : objective;
  }

  add(row: Row, entries: readonly Entry[]): void {
    const key = entries.find(({ kind }) => kind === 'prompt')?.key;
    const isMessage = isUserMessage(row);
    const { objective } = this;
    if (isMessage || key !== undefined) this.standing.push({ key, ordinal: row.ordinal, isMessage, objective });
    this.objective = goalIn(row) ?? objective;
  }

  /** Applies a rollback, or the header of the rollout that an edited message starts. */
  takeBack(row: Row): EntryBody[] {
    const first = this.firstWithdrawn(row);
    if (!first) return [];
    this.objective = first.objective;
    const from = this.standing.splice(this.standing.indexOf(first)).find(({ key }) => key !== undefined)?.key;
    return from === undefined ? [] : [{ kind: 'rewind', from }];
  }

  private firstWithdrawn({ type, payload, ordinal }: Row): Said | undefined {
    if (type === 'session_meta') {
      const cut = asCount(asObject(payload.history_base).end_ordinal_exclusive) ?? ordinal ?? Infinity;
      return this.standing.find((said) => said.ordinal !== undefined && said.ordinal >= cut);
    }
    const count = type === 'thread_rolled_back' ? asCount(payload.num_turns) : undefined;
    // Codex drops that many user messages from the model's context, so one that steered a turn counts too.
    return count ? this.standing.filter(({ isMessage }) => isMessage).slice(-count)[0] : undefined;
  }
}

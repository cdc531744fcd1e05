import { mask } from '../../analysis/secrets/mask';
import { clip, oneLine } from '../../base/text';
import { digest } from '../../disk/digest';
import { pacer } from '../../disk/pace';
import type { Bill, Entry, EntryOf, Tokens } from '../../model/entry';
import { tokenCount, totalOf, type Spent } from '../../model/usage';

const MODEL_CHARS = 100;
/** Twelve hex digits fit into a number exactly. */
const IDENTITY_DIGITS = 12;

/** One priced request. It is a list of numbers, since the index holds hundreds of thousands. */
export type Request = [
  /** A copy of the request in another session has the same identity. */
  identity: number,
  atMs: number,
  input: number,
  cacheRead: number,
  cacheWrite: number,
  output: number,
  costUsd: number | null,
  isEstimate: 0 | 1,
];

export interface ModelRequests {
  model: string | null;
  requests: Request[];
}

type Cost = Pick<Spent, 'costUsd' | 'isEstimate'>;
type Spend = EntryOf<'spend'>;

/** Collects one session's requests, and prices each by the tool's own figure or else by the price table. */
export class Spending {
  private readonly spends = new Map<string, Spend>();
  /** The latest bill for each model, with the time up to which it counts. */
  private readonly bills = new Map<string | null, Bill & { through: string }>();
  private readonly priced = new WeakMap<Spend, Request>();
  private lastAt = '';

  add(entry: Entry): void {
    if (entry.subagent === undefined) this.lastAt = entry.at ?? this.lastAt;
    if (entry.kind === 'spend') this.spends.set(entry.requestId, entry);
    if (entry.kind !== 'counters') return;
    for (const bill of entry.bills ?? []) this.bills.set(bill.model, { ...bill, through: this.lastAt });
    for (const spend of entry.bills ? this.spends.values() : []) this.priced.delete(spend);
  }

  /** A request that has no time of its own is put at `otherwiseAt`. */
  async byModel(otherwiseAt: string): Promise<ModelRequests[]> {
    const pace = pacer();
    const shares = this.sharesOfBills();
    const models = new Map<string | null, Request[]>();
    for (const spend of this.spends.values()) {
      const atMs = Date.parse(spend.at ?? otherwiseAt);
      const request =
        this.priced.get(spend) ?? requestOf(spend, atMs, shares.get(spend) ?? (await costOf(spend, atMs)));
      this.priced.set(spend, request);
      if (!models.has(spend.model)) models.set(spend.model, []);
      models.get(spend.model)?.push(request);
      await pace();
    }
    return Array.from(models, ([name, requests]) => ({
      model: name && clip(oneLine(mask(name)), MODEL_CHARS),
      requests,
    }));
  }

  /** Spreads each bill over the requests that it covers. Where it holds other tokens too, the shares are estimates. */
  private sharesOfBills(): Map<Spend, Cost> {
    const shares = new Map<Spend, Cost>();
    for (const bill of this.bills.values()) {
      if (bill.costUsd === 0 || weightOf(bill) === 0) continue;
      const covered = [...this.spends.values()].filter(
        ({ model, at }) => model === bill.model && (at ?? '') <= bill.through,
      );
      const isEstimate = covered.reduce((sum, spend) => sum + tokenCount(spend), 0) !== tokenCount(bill);
      for (const spend of covered)
        shares.set(spend, { costUsd: (bill.costUsd * weightOf(spend)) / weightOf(bill), isEstimate });
    }
    return shares;
  }
}

/** The usual ratios of the four prices, which only decide each request's share of a bill. */
const weightOf = ({ input, cacheRead, cacheWrite, output }: Tokens): number =>
  input + cacheRead * 0.1 + cacheWrite * 1.25 + output * 5;

async function costOf(spend: Spend, atMs: number): Promise<Cost> {
  if (spend.costUsd !== undefined) return { costUsd: spend.costUsd, isEstimate: false };
  const { estimateCost } = await import('./prices');
  const costUsd = estimateCost(spend, atMs);
  return { costUsd, isEstimate: costUsd !== null };
}

function requestOf(spend: Spend, atMs: number, { costUsd, isEstimate }: Cost): Request {
  const { requestId, input, cacheRead, cacheWrite, output } = spend;
  const identity = parseInt(digest([requestId, atMs, tokenCount(spend)].join(), IDENTITY_DIGITS), 16);
  const rounded = costUsd === null ? null : Number(costUsd.toPrecision(9));
  return [identity, atMs, input, cacheRead, cacheWrite, output, rounded, isEstimate ? 1 : 0];
}

export function spentOn([, , input, cacheRead, cacheWrite, output, costUsd, isEstimate]: Request): Spent {
  const unpricedTokens = costUsd === null ? input + cacheRead + cacheWrite + output : 0;
  return { input, cacheRead, cacheWrite, output, costUsd, isEstimate: isEstimate === 1, unpricedTokens };
}

export const totalSpent = (models: readonly ModelRequests[]): Spent =>
  totalOf(models.flatMap(({ requests }) => requests.map(spentOn)));

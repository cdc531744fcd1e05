import { FACT_KINDS, type Fact } from '../state';
import { mayReplace, overrules, retells, Statement } from './conflicts';

const MOST_OF_A_KIND = 50;
const MOST_HINTS_OF_A_KIND = 6;
const MOST_REMARKS = 24;
/** What is kept is a few times what is given out, because telling routine from news takes examples of the routine. */
const POOL_OF_A_KIND = 100;
/** Trimming in batches keeps the cost of ranking off each addition. */
const TRIM_AT = 2 * FACT_KINDS.length * POOL_OF_A_KIND;
/** The user's first instructions set the terms of the whole session, so nothing that follows pushes them out. */
const FOUNDING_INSTRUCTIONS = 12;
/** Less novel than this, a statement is routine. */
const ROUTINE_NOVELTY = 0.5;
const FEWEST_REMARK_WORDS = 3;

interface Ranked {
  statement: Statement;
  routine: boolean;
}

/**
 * A bounded list of facts, with no repeats and none that a later one has overruled. An instruction of strength 0 is
 * only a remark: something the user said that may be a rule in words that no cue knows.
 */
export class FactList {
  /** Oldest first. */
  private readonly statements = new Map<string, Statement>();

  add(fact: Fact): void {
    const { statements } = this;
    const newer = new Statement(fact);
    const same = statements.get(newer.key);
    // A rule that is only said again keeps its early place.
    if (same && (!mayReplace(newer, same) || same.fact.text === fact.text)) return;
    if (fact.from === 'summary' && [...statements.values()].some((known) => retells(newer, known))) return;
    if (newer.mayOverrule) {
      for (const older of statements.values()) if (overrules(newer, older)) statements.delete(older.key);
    }
    statements.delete(newer.key);
    statements.set(newer.key, newer);
    if (statements.size >= TRIM_AT) this.trim();
  }

  /** Both oldest first. */
  best(): { facts: Fact[]; remarks: string[] } {
    const kinds = this.rankedByKind();
    const top = (order: Ranked[], count: number): Statement[] =>
      order.slice(0, count).map(({ statement }) => statement);
    const firm = new Set([
      ...this.founding().filter(({ strength }) => strength > 2),
      ...kinds.flatMap((order) => top(order.filter(isFirm), MOST_OF_A_KIND)),
    ]);
    const hints = new Set(kinds.flatMap((order) => top(order.filter(isHint), MOST_HINTS_OF_A_KIND)));
    const others = kinds.flat().filter(({ statement }) => !firm.has(statement) && !hints.has(statement));
    const remarks = new Set(top(others.filter(isRemarkable), MOST_REMARKS));

    const all = [...this.statements.values()];
    return {
      facts: all.flatMap((one) => (firm.has(one) ? one.fact : hints.has(one) ? { ...one.fact, strength: 1 } : [])),
      remarks: all.filter((one) => remarks.has(one)).map(({ fact }) => fact.text),
    };
  }

  private trim(): void {
    const founding = new Set(this.founding());
    for (const { statement } of this.rankedByKind().flatMap((order) => order.slice(POOL_OF_A_KIND))) {
      if (!founding.has(statement)) this.statements.delete(statement.key);
    }
  }

  private founding(): Statement[] {
    return [...this.statements.values()]
      .filter(({ fact, strength }) => fact.kind === 'instruction' && fact.from === 'user' && strength > 0)
      .slice(0, FOUNDING_INSTRUCTIONS);
  }

  private rankedByKind(): Ranked[][] {
    const all = [...this.statements.values()];
    return FACT_KINDS.map((kind) => ranked(all.filter(({ fact }) => fact.kind === kind)));
  }
}

/** Sure wording is believed even where it is routine. */
const isFirm = ({ statement, routine }: Ranked): boolean => statement.strength > (routine ? 2 : 1);

const isHint = (one: Ranked): boolean => one.statement.strength > 0 && !isFirm(one);

const isRemarkable = ({ statement, routine }: Ranked): boolean =>
  statement.fact.from === 'user' && !routine && statement.words.size >= FEWEST_REMARK_WORDS;

/** Facts of one kind, given oldest first, in the order in which they deserve room. The doubtful ones come last. */
export function byImportance(facts: readonly Fact[]): { fact: Fact; doubtful: boolean }[] {
  return ranked(facts.map((fact) => new Statement(fact)))
    .map(({ statement, routine }) => ({ fact: statement.fact, doubtful: routine || statement.strength < 2 }))
    .sort((a, b) => Number(a.doubtful) - Number(b.doubtful));
}

function ranked(statements: readonly Statement[]): Ranked[] {
  const uses = new Map<string, number>();
  for (const { words } of statements) for (const word of words) uses.set(word, (uses.get(word) ?? 0) + 1);
  return statements
    .map((statement, index) => {
      const { fact, words, strength } = statement;
      // Routine is made of the same words over and over.
      let novelty = words.size === 0 ? 1 : 0;
      for (const word of words) novelty += Math.min(2 / (uses.get(word) ?? 1), 1) / words.size;
      const recency = (index + 1) / statements.length;
      const early = fact.kind === 'instruction' && index < FOUNDING_INSTRUCTIONS;
      const score = strength + Number(fact.from === 'user') + 4 * novelty + (early ? 1 : recency) / 2;
      return { statement, routine: novelty < ROUTINE_NOVELTY, score };
    })
    .sort((a, b) => b.score - a.score);
}

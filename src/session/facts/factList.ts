import { FACT_KINDS, type Fact } from '../state';
import { mayReplace, overrules, retells, Statement } from './conflicts';

const MOST_OF_A_KIND = 50;
const MOST_REMARKS = 24;
/** What is kept is a few times what is given out, because telling routine from news takes examples of the routine. */
const POOL_OF_A_KIND = 100;
/** Trimming in batches keeps the cost of ranking off each addition. */
const TRIM_AT = 2 * FACT_KINDS.length * POOL_OF_A_KIND;
/** The user's first instructions set the terms of the whole session, so nothing that follows pushes them out. */
const FOUNDING_INSTRUCTIONS = 12;
/** Less novel than this, a statement is routine. */
const ROUTINE_NOVELTY = 0.5;
const OPENING_WORDS = 2;
const FEWEST_REMARK_WORDS = 3;

interface Ranked {
  statement: Statement;
  routine: boolean;
}

/**
 * A bounded list of facts, with no repeats and none that a later one has overruled. One of strength 0 or 1 is only a
 * remark: something the user said that may be a rule in words that no cue is sure of.
 */
export class FactList {
  /** Oldest first. */
  private readonly statements = new Map<string, Statement>();

  add(fact: Fact): void {
    const { statements } = this;
    let newer = new Statement(fact);
    const same = statements.get(newer.key);
    // A rule that is only said again keeps its early place.
    if (same && (!mayReplace(newer, same) || same.fact.text === fact.text)) return;
    if (fact.from === 'summary' && [...statements.values()].some((known) => retells(newer, known))) return;
    const overruled = newer.mayOverrule ? [...statements.values()].filter((older) => overrules(newer, older)) : [];
    for (const older of overruled) statements.delete(older.key);
    // What takes the place of a rule is a rule, however it is worded.
    const [replaced] = overruled;
    if (replaced && newer.strength < Math.min(replaced.strength, 2))
      newer = new Statement({ ...fact, kind: replaced.fact.kind, strength: 2 });
    statements.delete(newer.key);
    statements.set(newer.key, newer);
    if (statements.size >= TRIM_AT) this.trim();
  }

  /** Both oldest first. */
  best(): { facts: Fact[]; remarks: string[] } {
    const kinds = this.rankedByKind();
    const top = (order: Ranked[], count: number): Statement[] =>
      order.slice(0, count).map(({ statement }) => statement);
    const firm = new Set(kinds.flatMap((order) => top(believed(order), MOST_OF_A_KIND)));
    const founding = new Set(this.founding());
    for (const { statement, routine } of kinds.flat()) if (founding.has(statement) && !routine) firm.add(statement);
    const others = kinds.flat().filter(({ statement }) => !firm.has(statement));
    const remarks = new Set(top(others.filter(isRemarkable), MOST_REMARKS));

    const all = [...this.statements.values()];
    return {
      facts: all.filter((one) => firm.has(one)).map(({ fact }) => fact),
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
      .filter(({ fact, strength }) => fact.kind === 'instruction' && fact.from === 'user' && strength > 1)
      .slice(0, FOUNDING_INSTRUCTIONS);
  }

  private rankedByKind(): Ranked[][] {
    const all = [...this.statements.values()];
    return FACT_KINDS.map((kind) => ranked(all.filter(({ fact }) => fact.kind === kind)));
  }
}

/** Sure wording is believed even where it is routine, but a turn of phrase that keeps coming back is shown only once. */
function believed(order: Ranked[]): Ranked[] {
  const openings = new Set<string>();
  return order.filter(({ statement: { fact, strength }, routine }) => {
    if (!routine) return strength > 1;
    const opening = fact.text.split(' ', OPENING_WORDS).join(' ');
    if (strength < 3 || openings.has(opening)) return false;
    openings.add(opening);
    return true;
  });
}

const isRemarkable = ({ statement, routine }: Ranked): boolean =>
  statement.fact.from === 'user' && !routine && statement.words.size + statement.strength >= FEWEST_REMARK_WORDS;

/** Facts of one kind, given oldest first, in the order in which they deserve room. The doubtful ones come last. */
export function byImportance(facts: readonly Fact[]): { fact: Fact; doubtful: boolean }[] {
  return ranked(facts.map((fact) => new Statement(fact)))
    .map(({ statement, routine }) => ({ fact: statement.fact, doubtful: routine }))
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

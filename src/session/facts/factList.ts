import { FACT_KINDS, type Fact } from '../state';
import { mayOverrule, mayReplace, overrules, retells, statementOf, type Statement } from './conflicts';

const MOST_OF_A_KIND = 50;
/** The user's first instructions set the terms of the whole session, so nothing that follows pushes them out. */
const FOUNDING_INSTRUCTIONS = 12;

/** A bounded list of facts, oldest first, with no repeats and none that a later one has overruled. */
export class FactList {
  private readonly statements = new Map<string, Statement>();

  add(fact: Fact): void {
    const { statements } = this;
    const newer = statementOf(fact);
    const same = statements.get(newer.key);
    // A rule that is only said again keeps its early place.
    if (same && (!mayReplace(newer, same) || same.fact.text === fact.text)) return;
    if (fact.from === 'summary' && [...statements.values()].some((known) => retells(newer, known))) return;
    if (mayOverrule(newer)) {
      for (const older of statements.values()) if (overrules(newer, older)) statements.delete(older.key);
    }
    statements.delete(newer.key);
    statements.set(newer.key, newer);
    // Trimming in batches keeps the cost of ranking off each addition.
    if (statements.size > 2 * FACT_KINDS.length * MOST_OF_A_KIND) {
      const kept = this.kept();
      for (const statement of statements.values()) if (!kept.has(statement)) statements.delete(statement.key);
    }
  }

  facts(): Fact[] {
    const kept = this.kept();
    return [...this.statements.values()].filter((statement) => kept.has(statement)).map(({ fact }) => fact);
  }

  private kept(): Set<Statement> {
    const all = [...this.statements.values()];
    const founding = all.filter(({ fact }) => fact.kind === 'instruction' && fact.from === 'user');
    const best = FACT_KINDS.flatMap((kind) =>
      ranked(all.filter(({ fact }) => fact.kind === kind)).slice(0, MOST_OF_A_KIND),
    );
    return new Set([...founding.slice(0, FOUNDING_INSTRUCTIONS), ...best]);
  }
}

/** Facts of one kind, given oldest first, in the order in which they deserve room. */
export const byImportance = (facts: readonly Fact[]): Fact[] => ranked(facts.map(statementOf)).map(({ fact }) => fact);

function ranked(statements: readonly Statement[]): Statement[] {
  const uses = new Map<string, number>();
  for (const { words } of statements) for (const word of words) uses.set(word, (uses.get(word) ?? 0) + 1);
  return statements
    .map((statement, index) => {
      const { fact, words } = statement;
      // Routine remarks are made of the same words over and over.
      const novelty =
        [...words].reduce((sum, word) => sum + Math.min(2 / (uses.get(word) ?? 1), 1), 0) / Math.max(words.size, 1);
      const recency = (index + 1) / statements.length;
      const founding = fact.kind === 'instruction' && index < FOUNDING_INSTRUCTIONS / 2;
      const score = (fact.strength ?? 2) + Number(fact.from === 'user') + 3 * novelty + (founding ? 1 : recency) / 2;
      return { statement, score };
    })
    .sort((a, b) => b.score - a.score)
    .map(({ statement }) => statement);
}

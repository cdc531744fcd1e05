import type { Entry } from './entry';
import type { Fact } from './state';

/** Picks the sentences worth keeping out of a session. */
export class FactCollector {
  private found: Fact[] = [];

  add(entry: Entry): void {
    if (entry.kind !== 'prompt') return;
    const rules = entry.text.match(/\b(?:never|always|do not|don't) [^.\n]{3,200}/gi) ?? [];
    this.found = mergeFacts(
      this.found,
      rules.map((text) => ({ kind: 'instruction', text, from: 'user' })),
    );
  }

  facts(): Fact[] {
    return [...this.found];
  }
}

export const mergeFacts = (older: Fact[], newer: Fact[]): Fact[] => [
  ...older.filter((fact) => !newer.some(({ text }) => text === fact.text)),
  ...newer,
];

export const byImportance = (facts: readonly Fact[]): Fact[] => [...facts];

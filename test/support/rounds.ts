import fc from 'fast-check';

const FIRST_ROUNDS = 5;

/**
 * Declares a property whose rounds are slow as two tests: the first few rounds, and the rest for `npm run test:long`.
 * Between them they try exactly the cases that one run with `seed` and `numRuns` would.
 */
export function describeSlowProperty(title, property, { seed, numRuns }) {
  describe(title, function () {
    this.timeout(300_000);
    it(`in the first ${FIRST_ROUNDS} rounds`, () => fc.assert(property, { seed, numRuns: FIRST_ROUNDS }));
    it('in the other rounds @long', () =>
      fc.assert(property, { seed, numRuns: numRuns - FIRST_ROUNDS, path: String(FIRST_ROUNDS) }));
  });
}

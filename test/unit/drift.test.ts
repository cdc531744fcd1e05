import assert from 'node:assert/strict';
import { describeDrift } from '../../src/render/drift';
import { many } from '../support/briefings';

const NO_DRIFT = { newCommits: [], changed: [], gone: [], testOutdated: false };

describe('drift', () => {
  it('is nothing where nothing moved', () => assert.deepEqual(describeDrift(NO_DRIFT), []));

  it('has a sentence for each kind', () => {
    const drift = {
      branch: { then: 'main', now: 'retry' },
      newCommits: ['abc1234 Add retries'],
      changed: many(7, (n) => `${n}.ts`),
      gone: ['old\n.ts'],
      testOutdated: true,
    };
    assert.deepEqual(describeDrift(drift), [
      'The branch was main and is now retry.',
      '1 new commit: abc1234 Add retries.',
      '7 files changed since: 0.ts, 1.ts, 2.ts, 3.ts, 4.ts and 2 more.',
      '1 file gone since: old .ts.',
      'The last test result is older than the last edit, so run the tests again.',
    ]);
  });
});

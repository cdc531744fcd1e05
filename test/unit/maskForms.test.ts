import assert from 'node:assert/strict';
import { mask } from '../../src/session/mask';
import { DEVELOPMENT_HARMLESS, DEVELOPMENT_SECRETS } from '../support/maskingDevelopmentSet';
import { fakeSecret, seededRandom } from '../support/secrets';

const random = seededRandom(1);
const SECRETS = DEVELOPMENT_SECRETS.map((form) => fakeSecret(random, ...form));
const HARMLESS = DEVELOPMENT_HARMLESS.map((template) => fakeSecret(random, 'id', template, 'token').text);

describe('masking of everyday forms', () => {
  for (const { name, text, value } of SECRETS) {
    it(`hides a secret: ${name}`, () => {
      const masked = mask(`before\n${text}\nand after`);
      assert.ok(!masked.includes(value.slice(0, 6)) && !masked.includes(value.slice(-6)), masked);
      assert.match(masked, /^before\n[^]*\nand after$/);
      assert.equal(mask(masked), masked);
    });
  }

  it('leaves versions, modes, types, ids and temporary paths readable', () => {
    assert.deepEqual(HARMLESS.map(mask), HARMLESS);
  });
});

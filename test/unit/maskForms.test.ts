import assert from 'node:assert/strict';
import fc from 'fast-check';
import { mask } from '../../src/analysis/secrets/mask';
import { DEVELOPMENT_HARMLESS, DEVELOPMENT_SECRETS } from '../support/maskingDevelopmentSet';
import { FIFTH_HARMLESS, FIFTH_SECRETS } from '../support/maskingFifthSet';
import { FOURTH_HARMLESS, FOURTH_SECRETS } from '../support/maskingFourthSet';
import { SECOND_HARMLESS, SECOND_SECRETS } from '../support/maskingSecondSet';
import { THIRD_HARMLESS, THIRD_SECRETS } from '../support/maskingThirdSet';
import { fakeSecret, seededRandom } from '../support/secrets';

const random = seededRandom(1);
const SECRETS = [...DEVELOPMENT_SECRETS, ...SECOND_SECRETS, ...THIRD_SECRETS, ...FOURTH_SECRETS].map((form) =>
  fakeSecret(random, ...form),
);
const HARMLESS = [
  ...DEVELOPMENT_HARMLESS,
  ...SECOND_HARMLESS,
  ...THIRD_HARMLESS,
  ...FOURTH_HARMLESS,
  ...FIFTH_HARMLESS,
].map((template) => fakeSecret(random, 'id', template, 'token').text);

describe('masking of everyday forms', () => {
  for (const { name, text, value } of SECRETS) {
    it(`hides a secret: ${name}`, () => {
      const masked = mask(`before\n${text}\nand after`);
      assert.ok(!masked.includes(value.slice(0, 6)) && !masked.includes(value.slice(-6)), masked);
      assert.match(masked, /^before\n[^]*\nand after$/);
      assert.equal(mask(masked), masked);
    });
  }

  for (const [template, value] of FIFTH_SECRETS) {
    it(`hides a secret in ${JSON.stringify(template)}`, () => {
      const masked = mask(template.replace('§', () => value));
      assert.ok(!masked.includes(value.slice(-6)), masked);
      assert.equal(mask(masked), masked);
    });
  }

  it('leaves versions, modes, types, ids and temporary paths readable', () => {
    assert.deepEqual(HARMLESS.map(mask), HARMLESS);
  });

  it('keeps the lines of a continued command as they were written', () => {
    const command = (first, second) => `mysql \\\r\n\t-p${first} \\\n  shop && sqlcmd \`\n -P ${second} ^\n -Q x`;
    assert.equal(mask(command('jellyfish', 'marzipan')), command('[masked]', '[masked]'));
  });

  it('hides only the secret ones among the values that a command stores', () => {
    assert.equal(
      mask('fly secrets set SMTP_HOST=mail RELAY="blue otter" PORT=2525'),
      'fly secrets set SMTP_HOST=mail RELAY="[masked]" PORT=2525',
    );
  });

  it('still hides a secret that resembles a harmless value', () => {
    const { value } = fakeSecret(random, 'bare', '§', 'token');
    const forms = [
      ['DB_PASSWORD=§', 'default123'],
      ['DB_PASSWORD=§', 'password'],
      ['DB_PASSWORD=§', '1990-04-01'],
      ['JWT_SECRET = "§"', 'MY_OWN_SECRET'],
      ['gh secret set RELAY -b §', 'MyOwnSecret'],
      ['REFRESH_TOKEN=§', `1000.5b3${value}`],
      ['password: §', 'postgres_password'],
      ['password: "§"', 'senha'],
      ['secret_id: §', value],
      ['session id: §', value],
      ['/tmp/out.log,§', value],
    ];
    for (const [form, secret] of forms) assert.equal(mask(form.replace('§', secret)), form.replace('§', '[masked]'));
  });

  it('changes nothing the second time, however the forms are joined', () => {
    const form = fc.constantFrom(...SECRETS.map(({ text }) => text), ...HARMLESS);
    const joint = fc.constantFrom('', ' ', '\n', ' \\\n', '"', '; ');
    const mixture = fc.array(fc.tuple(form, joint), { maxLength: 8 }).map((pairs) => pairs.flat().join(''));
    fc.assert(
      fc.property(mixture, (text) => assert.equal(mask(mask(text)), mask(text))),
      { seed: 7, numRuns: 1000 },
    );
  });
});

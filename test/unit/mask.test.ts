import assert from 'node:assert/strict';
import fc from 'fast-check';
import { countMasked, mask, maskAll, maskAndClip } from '../../src/analysis/secrets/mask';
import { clip } from '../../src/base/text';
import { fakeSecret, fakeSecrets, seededRandom } from '../support/secrets';

const SECRETS = fakeSecrets(seededRandom(1));
const TOKEN = SECRETS[0];
const seeded = { seed: 7, numRuns: 300 };

const READABLE = [
  'commit 8f24a6b2cd3147d52f85ae6c00e1b6efa700382b',
  'session b50b5a59-6f91-4627-a28e-04bc64311b08',
  '/Users/dev/Library/Caches/6F9619FF-8B86-D011-B42D-00C04FC964FF/output',
  'src/components/UserProfile2/AccountSettingsPanel/index',
  'baton-handoff-0123456789ab',
  'const token = getToken();',
  'token = await auth.refresh(user)',
  'max_tokens: 4096',
  'MAX_TOKENS=4096',
  'The auth token regression came with 9fceb02d0ae598e95dc970b74767f19372d61af8',
  'password: string;',
  'The passphrase is stored in the keychain.',
  'password = request.form["password"]',
  'login({ password: newPassword })',
  'connect(password=typed)',
  'apiKey: process.env.OPENAI_API_KEY,',
  'API_KEY=${API_KEY}',
  'API_KEY=<your-key>',
  'token: ${{ secrets.GITHUB_TOKEN }}',
  'Authorization: Bearer $TOKEN',
  'headers: { Authorization: `Bearer ${token}` }',
  'postgres://app:${DB_PASSWORD}@db/shop',
  'http://localhost:3000/users/@me',
  'git@github.com:shop/app.git',
  'PWD=/home/dev/shop',
  'GOOGLE_APPLICATION_CREDENTIALS=./keys/service.json',
  'cat: /etc/passwd: Permission denied',
  '--- PASS: TestLoginWithOAuth2 (0.00s)',
  'The password is hashed. The token is expired, and the secret is missing.',
  'Add a --password flag',
  "command.option('--token', 'Signs each request')",
  'Reset password: it should send an email',
  'if (password === confirmation) return;',
  'print("password: " + hidden + "!")',
  '{ "password": "Enter your password" }',
  "{ token: 'identifier', key: 'user-1234' }",
  'task-management-and-scheduling-service',
  'docker run -p 8080:80 app && mkdir -p out',
  'src/auth/token.ts:12:5',
  'auth = base64.b64encode(pair)',
  '[Refresh Token Grant](https://example.com/2/grants)',
  'Fixed the token refresh in 8f24a6b2cd3147d52f85ae6c00e1b6efa700382b',
  '8f24a6b2cd3147d52f85ae6c00e1b6efa700382b Hash the password',
  'login failed for b50b5a59-6f91-4627-a28e-04bc64311b08 at 20260302T100000Z',
  'Reset the password of qa2@example.com with bcrypt@5.1.0 and argon2id',
  'let password = env::var("DB_PASSWORD")?;',
  'password = getpass("Password for the database")',
  'const secret = config.get("signing");',
  '<input type="password" name="current" autocomplete="off">',
  'echo "$TOKEN" | docker login --password-stdin',
  'mkdir -p build/release2024 && cargo test -p shop_core2',
  'uses: actions/checkout@v4 and docker.io/library/postgres16@sha256',
  'the token docs are at https://example.com/v2/auth.html#refresh',
  'htpasswd -c .htpasswd admin',
  'convertUtf8ToBase64WithPaddingAndLineBreaks',
  `"integrity": "sha512-${TOKEN.value}=="`,
];

describe('masking', () => {
  for (const { name, text, value } of SECRETS) {
    it(`hides a secret: ${name}`, () => {
      const masked = mask(`before ${text}\nand after`);
      assert.ok(!masked.includes(value.slice(0, 6)) && !masked.includes(value.slice(-6)), masked);
      assert.match(masked, /^before [^]*\nand after$/);
      assert.equal(countMasked(masked), 1, masked);
    });
  }

  it('leaves hashes, ids, paths and code readable', () => {
    assert.deepEqual(READABLE.map(mask), READABLE);
  });

  it('keeps what stands around a secret', () => {
    const { value } = TOKEN;
    assert.equal(mask(`postgres://app:${value}@db:5432/shop`), 'postgres://app:[masked]@db:5432/shop');
    assert.equal(mask(`/v1?token=${value}&page=2`), '/v1?token=[masked]&page=2');
    assert.equal(mask(`{"secret":"${value}","n":1}`), '{"secret":"[masked]","n":1}');
  });

  it('hides every word of an unquoted passphrase', () => {
    const words = 'correct otter battery staple';
    assert.equal(mask(`The passphrase is ${words}. Use it once.`), 'The passphrase is [masked]. Use it once.');
    assert.equal(mask(`GPG_PASSPHRASE=${words}\r\nPORT=80`), 'GPG_PASSPHRASE=[masked]\r\nPORT=80');
  });

  it('hides long random strings that nothing labels', () => {
    const random = seededRandom(2);
    const values = Array.from({ length: 2000 }, () => fakeSecret(random, 'bare', '§', 'token').value);
    assert.deepEqual(
      values.filter((value) => mask(`use ${value}.`) !== 'use [masked].'),
      [],
    );
  });

  it('hides a value everywhere once it has been labelled, unless it is a word', () => {
    const { text, value } = fakeSecret(seededRandom(3), 'variable', 'DB_PASSWORD=§', 'password');
    assert.equal(mask(`I typed ${value}\n\n\n${text}`), 'I typed [masked]\n\n\nDB_PASSWORD=[masked]');
    assert.equal(mask('DB_PASSWORD=postgres postgres'), 'DB_PASSWORD=[masked] postgres');
  });

  const piece = fc.oneof(
    fc.constantFrom(...SECRETS.map(({ text }) => text), ...READABLE),
    fc.constantFrom(' ', '\n', '"', '=', ': ', '@', 'password', 'token=', '[masked]', '😀'),
    fc.string({ maxLength: 6 }),
  );
  const mixture = fc.array(piece, { maxLength: 12 }).map((pieces) => pieces.join(''));

  it('changes nothing the second time', () => {
    fc.assert(
      fc.property(mixture, (text) => assert.equal(mask(mask(text)), mask(text))),
      seeded,
    );
  });

  it('quotes the start of a long text as if it had masked all of it', () => {
    fc.assert(
      fc.property(mixture, fc.integer({ min: 1, max: 300 }), (text, max) => {
        const long = `${text}\n`.repeat(80);
        assert.equal(maskAndClip(long, max), clip(mask(long), max));
      }),
      { ...seeded, numRuns: 60 },
    );
  });

  it('never shows half a secret, wherever the cut falls', () => {
    for (const { text, value } of SECRETS) {
      for (let max = 1; max <= text.length; max++) assert.ok(!maskAndClip(text, max).includes(value.slice(0, 5)), text);
    }
  });

  it('reads on past a secret that is longer than the quote', () => {
    assert.equal(maskAndClip(`API_KEY=${'a1'.repeat(50_000)} then this`, 40), 'API_KEY=[masked] then this');
  });

  // Quadratic time on any of these would take many minutes.
  it('gets through hostile input', () => {
    const begin = SECRETS.find(({ name }) => name === 'private key').text.split('\n')[0];
    const units = [
      'a',
      ' ',
      'key=',
      'token:"',
      'eyJ-',
      'sk-',
      'a://b:',
      'curl ',
      'secret',
      'pass word ',
      'echo a|',
      'htpasswd -b ',
      'cookie:a=',
      'authorization:basic ',
      'secret set a=b ',
      ' \\\n',
      '<a name="b" ',
      'machine a ',
      'login("a", ',
      'login(     ',
      '@a.bc:',
      '$6$',
      begin,
    ];
    for (const unit of units) assert.ok(mask(`${unit.repeat(300_000 / unit.length)}.`).length > 0);
    assert.equal(mask(TOKEN.text + 'a'.repeat(8_000_000)), '[masked]');
  });

  it('masks every string of a value, in a copy', () => {
    const value = { list: [{ text: TOKEN.text }], count: 3, none: null };
    assert.deepEqual(maskAll(value), { list: [{ text: '[masked]' }], count: 3, none: null });
    assert.equal(value.list[0].text, TOKEN.text);
  });
});

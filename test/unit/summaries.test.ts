import assert from 'node:assert/strict';
import { summarizerFromEnv } from '../../src/engine/checkpoints/summarizers';
import { UsageError } from '../../src/base/problem';
import { httpSummarizer } from '../../src/summaries/backends';
import { summarize } from '../../src/summaries/summarizer';
import { stateOf, user } from '../support/briefings';
import { API_KEY, modelServer } from '../support/modelServer';

const TOKEN = `ghp_${'a1B2'.repeat(9)}`;
const INPUT = { title: 'Add paging', state: stateOf([user('Page the orders')]), entries: [] };

describe('model summaries', () => {
  let server;
  beforeEach(async () => (server = await modelServer()));
  afterEach(() => server.close());

  const ask = (choice = {}, options = {}, input = INPUT) =>
    summarize(
      httpSummarizer({ backend: 'openai', endpoint: server.endpoint, model: 'small', apiKey: API_KEY, ...choice }),
      input,
      options,
    );

  for (const backend of ['openai', 'anthropic']) {
    describe(backend, () => {
      it('gets a summary, from any spelling of the endpoint', async () => {
        assert.equal(await ask({ backend }), 'Paging is half done.');
        const origin = new URL(server.endpoint).origin;
        for (const endpoint of [origin, `${server.endpoint}/`, origin + server.requests[0].url]) {
          assert.equal(await ask({ backend, endpoint }), 'Paging is half done.');
        }
      });

      it('gives the reason for an HTTP error, without the key', () =>
        assert.rejects(ask({ backend, apiKey: 'wrong-key' }), {
          message: 'small: HTTP 401: Incorrect API key provided: [key]',
        }));

      it('tries again after a passing error, no sooner than the server asks', async () => {
        const times = [];
        server.respond = (to, api) => {
          if (times.push(performance.now()) === 1) to.setHeader('retry-after', '1').send(529, api.error('Overloaded'));
          else if (times.length === 2) to.destroy();
          else to.send(200, api.reply('At last.'));
        };
        assert.equal(await ask({ backend }), 'At last.');
        assert.ok(times[1] - times[0] > 990);
      });

      it('reports a reply that was cut off or refused', async () => {
        const [cut, refused] = backend === 'openai' ? ['length', 'content_filter'] : ['max_tokens', 'refusal'];
        for (const [text, stop, reason] of [
          ['Paging is ha', cut, /cut off/],
          [null, cut, /cut off.*thinking/],
          [null, refused, /refused/],
        ]) {
          server.respond = (to, api) => to.send(200, api.reply(text, stop));
          await assert.rejects(ask({ backend }), reason);
        }
      });

      it('turns down an empty reply', async () => {
        for (server.text of [null, ' \n', '<think>never finished']) {
          await assert.rejects(ask({ backend }), { message: 'small: the reply was empty' });
        }
      });
    });
  }

  it('sends masked text within its budget, and keeps the newest events', async () => {
    const entries = Array.from({ length: 2000 }, (_, n) => ({
      kind: 'file',
      action: 'modify',
      path: `src/${n}.ts`,
      summary: `uses ${TOKEN}`,
      key: String(n),
      at: '2026-01-01T10:00:00.000Z',
    }));
    entries.push({ kind: 'system', text: 'hidden instructions', key: 'system', at: null });
    await ask({}, {}, { ...INPUT, title: `Rotate ${TOKEN}`, entries });
    const prompt = server.requests[0].body.messages[1].content;
    assert.ok(Buffer.byteLength(prompt) <= 10_000 && Buffer.byteLength(prompt) > 9000);
    assert.match(prompt, /Page the orders[^]*\(\d+ earlier events left out\)\n/);
    assert.match(prompt.split('\n').at(-1), /^\[2026-01-01T10:00:00.000Z\] modify: src\/1999.ts — uses /);
    assert.doesNotMatch(prompt, /a1B2|src\/0\.ts|hidden instructions/);
  });

  it("masks the reply, and drops a model's thoughts and terminal escapes", async () => {
    server.text = `<think>Let me see</think>\n\x1b[31mIt uses ${TOKEN}`;
    assert.match(await ask(), /^It uses (?!.*a1B2)/);
    server.text = 'Let me see.\n</think>\nDone.';
    assert.equal(await ask(), 'Done.');
  });

  const failures = {
    'an error under status 200': [
      (to) => to.send(200, { error: { code: 502, message: 'Provider down' } }),
      /: Provider down$/,
    ],
    'an error as a bare string': [(to) => to.send(404, { error: 'model not found' }), /HTTP 404: model not found$/],
    'a refusal': [
      (to) => to.send(200, { choices: [{ message: { content: null, refusal: 'No.' } }] }),
      /refused to answer: No\.$/,
    ],
    'the cause behind a router’s error': [
      (to) => to.send(400, { error: { message: 'Provider returned error', metadata: { raw: 'No such region' } } }),
      /HTTP 400: Provider returned error: No such region$/,
    ],
    'a wait that is too long to sit out': [
      (to) => to.setHeader('retry-after', '3600').send(429, { error: 'Slow down' }),
      /HTTP 429: Slow down; it asks to wait 3600 s$/,
    ],
    "a proxy's error page": [(to) => to.writeHead(502).end('<html>'), /HTTP 502: Bad Gateway$/, 3],
    'a page in place of JSON': [(to) => to.end('<html>'), /not JSON/],
    'an endless reply': [(to) => to.write('x'.repeat(2 ** 21)), /larger than the limit/],
    'a redirect, which it does not follow': [(to) => to.writeHead(307, { location: '/v1/messages' }).end(), /HTTP 307/],
    'a connection that breaks': [
      (to) => to.write('{', () => to.destroy()),
      /the connection to 127\.0\.0\.1:\d+ failed: \w/,
    ],
  };
  for (const [failure, [respond, reason, tries = 1]] of Object.entries(failures)) {
    it(`explains ${failure}`, async () => {
      server.respond = respond;
      await assert.rejects(ask(), reason);
      assert.equal(server.requests.length, tries);
    });
  }

  it('explains an unusable endpoint or key without repeating it', async () => {
    await assert.rejects(ask({ endpoint: server.endpoint.replace('http://', '') }), /must start with http/);
    await assert.rejects(ask({ endpoint: server.endpoint.replace('//', '//me:hunter2@') }), /password$/);
    await assert.rejects(ask({ apiKey: 'hunter\n2' }), ({ message }) => !message.includes('hunter'));
    assert.deepEqual(server.requests, []);
  });

  it('gives up on a model that never answers', async () => {
    const silent = { label: 'silent', complete: () => new Promise(() => undefined) };
    await assert.rejects(summarize(silent, INPUT, { timeoutMs: 20 }), { message: 'silent: no reply within 0.02 s' });
  });

  it('hangs up when cancelled', async () => {
    const cancel = new AbortController();
    const hungUp = new Promise((resolve) => {
      server.respond = (response) => {
        response.on('close', resolve);
        cancel.abort();
      };
    });
    await assert.rejects(ask({}, { signal: cancel.signal }), { name: 'AbortError' });
    await hungUp;
  });

  describe('chosen by the environment', () => {
    const chosen = () => ({
      BATON_SUMMARY_BACKEND: 'openai',
      BATON_SUMMARY_ENDPOINT: server.endpoint,
      BATON_SUMMARY_MODEL: 'small',
    });

    it('is off until a backend is named', () => {
      for (const BATON_SUMMARY_BACKEND of [undefined, '', 'off']) {
        assert.equal(summarizerFromEnv({ ...chosen(), OPENAI_API_KEY: API_KEY, BATON_SUMMARY_BACKEND }), undefined);
      }
    });

    it('names the variable that is wrong', () => {
      for (const wrong of [
        { BATON_SUMMARY_BACKEND: 'editor' },
        { BATON_SUMMARY_MODEL: '' },
        { BATON_SUMMARY_TIMEOUT: 'soon' },
      ]) {
        assert.throws(
          () => summarizerFromEnv({ ...chosen(), ...wrong }),
          (error) => error instanceof UsageError && error.message.includes(Object.keys(wrong)[0]),
        );
      }
    });

    it("sends no vendor's key to another endpoint", async () => {
      server.key = undefined;
      const env = { ...chosen(), OPENAI_API_KEY: API_KEY, OPENROUTER_API_KEY: API_KEY, ANTHROPIC_API_KEY: API_KEY };
      assert.equal(await summarize(summarizerFromEnv(env), INPUT), server.text);
      assert.ok(!JSON.stringify(server.requests).includes(API_KEY));
    });
  });
});

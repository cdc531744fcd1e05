import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { batonAsync, batonJson } from '../support/cli';
import { API_KEY, modelServer } from '../support/modelServer';
import { sandbox } from '../support/sandbox';

const TOKEN = `ghp_${'a1B2'.repeat(9)}`;

describe('baton regenerate with a model', () => {
  let box, server, session;
  before(() => {
    box = sandbox();
    session = batonJson(box, 'connect', 'aider');
    batonJson(box, 'record', 'modify', 'src/orders.ts', '--summary', `Page the query with ${TOKEN}`);
  });
  beforeEach(async () => (server = await modelServer()));
  afterEach(() => server.close());

  function start(variables = {}) {
    const env = {
      ...box.env,
      BATON_SUMMARY_BACKEND: 'openai',
      BATON_SUMMARY_ENDPOINT: server.endpoint,
      BATON_SUMMARY_MODEL: 'small',
      BATON_SUMMARY_API_KEY: API_KEY,
      ...variables,
    };
    return batonAsync({ ...box, env }, ['regenerate', '--json']);
  }

  async function regenerate(variables?) {
    const { status, stdout, stderr } = await start(variables);
    assert.equal(status, 0, stderr);
    const shared = box.read(`.agent-trace/session_checkpoints/${session.id}.md`);
    return { text: fs.readFileSync(JSON.parse(stdout).path, 'utf8'), shared, output: stdout + stderr, stderr };
  }

  for (const backend of ['openai', 'anthropic']) {
    it(`adds the summary from an ${backend} endpoint, which gets masked text`, async () => {
      server.text = `Written through ${backend}.`;
      const { text, shared } = await regenerate({ BATON_SUMMARY_BACKEND: backend });
      assert.ok(text.includes(server.text) && shared.includes(server.text));
      const sent = JSON.stringify(server.requests.map(({ body }) => body));
      assert.match(sent, /modify: src\/orders\.ts — Page the query/);
      assert.doesNotMatch(sent, /a1B2/);
    });
  }

  it('sends nothing until a backend is chosen', async () => {
    const { text } = await regenerate({ BATON_SUMMARY_BACKEND: undefined });
    assert.deepEqual(server.requests, []);
    assert.doesNotMatch(text, /No model summary/);
  });

  const failures = {
    'a refused key': [() => (server.key = 'another'), /HTTP 401: Incorrect API key/],
    'a server error': [
      () => (server.respond = (to, api) => to.send(500, api.error('Overloaded'))),
      /HTTP 500: Overloaded/,
    ],
    'an empty reply': [() => (server.text = ''), /the reply was empty/],
    'a broken connection': [() => (server.respond = (to) => to.destroy()), /the connection to \S+ failed/],
    'a timeout': [() => (server.respond = () => undefined), /no reply within 0\.2 s/, { BATON_SUMMARY_TIMEOUT: '0.2' }],
  };
  for (const [failure, [arrange, reason, variables]] of Object.entries(failures)) {
    it(`writes the checkpoint after ${failure}, and says why`, async () => {
      arrange();
      const { text, output, stderr } = await regenerate(variables);
      assert.match(stderr, reason);
      assert.match(text, reason);
      assert.match(text, /src\/orders\.ts/);
      assert.ok(!(text + output).includes(API_KEY));
    });
  }

  it('keeps the summary that was there when a call fails', async () => {
    server.text = 'The first summary.';
    await regenerate();
    server.respond = (to, api) => to.send(200, api.reply('The second su', 'length'));
    const { text, stderr } = await regenerate();
    assert.match(stderr, /the earlier one stays: small: the reply was cut off/);
    assert.match(text, /The first summary\./);
    assert.doesNotMatch(text, /The second/);
  });

  it('leaves the checkpoint as it was when interrupted', async () => {
    const { text } = await regenerate();
    const running = start();
    server.respond = () => running.child.kill('SIGINT');
    assert.notEqual((await running).status, 0);
    assert.equal(fs.readFileSync(batonJson(box, 'checkpoints').at(-1).path, 'utf8'), text);
  });

  it('treats a half-made choice as wrong usage', async () => {
    const { status, stderr } = await start({ BATON_SUMMARY_MODEL: undefined });
    assert.equal(status, 2);
    assert.match(stderr, /BATON_SUMMARY_MODEL/);
  });
});

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { statusOf } from '../../src/model/status';
import { claudeCode } from '../../src/sources/tools/claude-code';
import { connector } from '../../src/sources/tools/claude-code/connector';
import { claudeRows } from '../support/claudeRows';
import { readSession, written, writeSession } from '../support/claudeSession';
import { jsonLines, sandbox, writeFile } from '../support/sandbox';
import { catalogOf, collector, readAll, scopeOf } from '../support/sources';

const announce = (box, state) =>
  writeFile(
    join(box.home, '.claude', 'sessions', '900.json'),
    JSON.stringify({ pid: process.pid, sessionId: 'one', ...state }),
  );

describe('Claude Code: throttles and limits', () => {
  const STOPS = {
    'API Error: Server is temporarily limiting requests (not your usage limit) · Rate limited': 'error',
    'API Error: 429 This request would exceed the rate limit of 30,000 input tokens per minute': 'error',
    'Opus is experiencing high load, please use /model to switch to Sonnet': 'error',
    "You've hit your limit": 'rate_limit',
  };
  for (const [text, reason] of Object.entries(STOPS)) {
    it(`takes "${text}" for ${reason}, in the transcript and in a hook`, async () => {
      const error = { error: 'rate_limit', apiErrorStatus: 429 };
      const { head } = await written((rows) => [rows.prompt('Go'), rows.apiError(text, error)]);
      const hook = connector.readHook(
        { hook_event_name: 'StopFailure', last_assistant_message: text, ...error },
        { env: {} },
      );
      assert.deepEqual([head.stop.reason, hook.stop], [reason, reason]);
    });
  }

  it("takes the context from a reply's last own pass", async () => {
    const pass = (type, input_tokens) => ({ type, input_tokens });
    const iterations = [pass('message', 90), pass('message', 91), pass('advisor_message', 500)];
    const { state } = await written((rows) => [
      rows.prompt('Go'),
      rows.reply('Done', { usage: { input_tokens: 181, iterations } }),
    ]);
    assert.deepEqual([state.context.used, state.counters.tokensIn], [91, 181]);
  });
});

describe('Claude Code: a last reply with no stop reason', () => {
  const lastWords = (rows) => [rows.prompt('Go'), rows.reply('Done', { stop_reason: null })];
  async function stop(startMs, process) {
    const box = sandbox();
    writeSession(box, lastWords, { startMs });
    if (process) announce(box, process);
    return (await readSession(box, 'one')).head.stop?.reason;
  }

  it('ends the turn once the session has fallen silent', async () => {
    assert.equal(await stop(Date.now() - 600_000), 'completed');
    assert.equal(await stop(Date.now(), { status: 'idle' }), 'completed');
  });

  it('leaves the turn open while more may come', async () => {
    assert.equal(await stop(Date.now()), undefined);
    assert.equal(await stop(Date.now() - 600_000, { status: 'busy' }), undefined);
  });

  it('ends the turn under the same key when a prompt follows', async () => {
    const silent = await written(lastWords);
    const resumed = await written((rows) => [...lastWords(rows), rows.prompt('More')]);
    assert.equal(silent.of('turn_end').length, 1);
    assert.deepEqual(resumed.of('turn_end'), silent.of('turn_end'));
  });

  it('takes the end back when the reply goes on', async () => {
    const box = sandbox();
    let call;
    const path = writeSession(box, (rows) => {
      const turn = lastWords(rows);
      call = rows.call('a', 'Read', {});
      return turn;
    });
    const finder = catalogOf(claudeCode, scopeOf(box));
    const [reader, sink] = [finder.reader((await finder.scan()).sessions[0]), collector()];
    await reader.read(sink);
    assert.equal(sink.state().stop.reason, 'completed');
    fs.appendFileSync(path, jsonLines([call]));
    const [head] = (await finder.scan([path])).sessions;
    await reader.read(sink);
    assert.equal(head.stop, null);
    assert.deepEqual(sink.entries, (await readAll(finder, head)).entries);
  });
});

describe('Claude Code: sub-agents in the background', () => {
  const START_MS = Date.now() - 120_000;
  const edit = (rows) => rows.tool('Edit', { file_path: '/a.ts' }, 'ok');
  const command = (rows) => [rows.call('a', 'Bash', { command: 'make' })];

  /** The main turn has ended, and a workflow's sub-agent starts `afterMs` later. */
  function withSubagent(write, afterMs) {
    const box = sandbox();
    const path = writeSession(box, (rows) => [rows.prompt('Go'), rows.reply('Started')], { startMs: START_MS });
    const rows = claudeRows({
      id: 'one',
      cwd: box.root,
      agentId: 'a1',
      isSidechain: true,
      startMs: START_MS + afterMs,
    });
    const folder = join(dirname(path), 'one', 'subagents', 'workflows', 'wf_1');
    writeFile(join(folder, 'agent-a1.jsonl'), jsonLines([rows.user('Fix it'), ...write(rows)]));
    writeFile(join(folder, 'journal.jsonl'), 'no transcript');
    return { box, folder };
  }

  async function status(write, { afterMs = 10_000, process, meta } = {}) {
    const { box, folder } = withSubagent(write, afterMs);
    if (process) announce(box, process);
    if (meta) writeFile(join(folder, 'agent-a1.meta.json'), JSON.stringify(meta));
    const { liveness } = (await readSession(box, 'one')).head;
    return [statusOf(liveness, Date.now()), liveness.detail].filter(Boolean).join(': ');
  }

  it("reads a workflow's sub-agents", async () => {
    const { state } = await readSession(withSubagent(edit, 0).box, 'one');
    assert.deepEqual(state.subagents, [{ id: 'a1', title: 'Fix it', changes: 1 }]);
  });

  it('keeps the session working while one is', async () => {
    assert.equal(await status(edit), 'working: 1 sub-agent');
    assert.equal(await status(edit, { process: { status: 'idle' } }), 'working: 1 sub-agent');
    assert.equal(await status(command, { afterMs: -60_000 }), 'working: 1 sub-agent');
  });

  it('leaves the session idle when it has finished or was left behind', async () => {
    assert.equal(await status((rows) => [rows.reply('Fixed')]), 'idle');
    assert.equal(await status(edit, { meta: { finished: true } }), 'idle');
    assert.equal(await status(edit, { afterMs: -60_000 }), 'idle');
    assert.equal(await status(command, { afterMs: -3_600_000 }), 'idle');
    assert.equal(await status(edit, { process: { status: 'idle', startedAt: Date.now() } }), 'idle');
  });
});

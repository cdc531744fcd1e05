import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { opencode } from '../../src/sources/tools/opencode';
import { stopFrom } from '../../src/sources/tools/opencode/stops';
import { installOlderFiles, SAMPLES } from '../support/opencodeSessions';
import { describeReaderProperties } from '../support/readerProperties';
import { sandbox, writeFile } from '../support/sandbox';
import { catalogOf, readAll, scopeOf } from '../support/sources';

const LAST_MESSAGE = join('message', SAMPLES.older, 'msg_2ae2c73f3001yEzQPjJXh5d88t.json');

describeReaderProperties('OpenCode’s older files', opencode, (box) => join(installOlderFiles(box), LAST_MESSAGE), {
  format: 'json',
  id: SAMPLES.older,
});

describe('OpenCode’s older files', () => {
  it('give a session with its work, and follow a later prompt', async () => {
    const box = sandbox();
    const storage = installOlderFiles(box);
    const finder = catalogOf(opencode, scopeOf(box));
    const { sessions, problems } = await finder.scan();
    const [head] = sessions;
    assert.deepEqual([sessions.length, problems, head.title, head.stop], [1, [], 'Shop work', { reason: 'completed' }]);
    const state = (await readAll(finder, head)).state();
    assert.equal(state.turns.length, 1);
    assert.ok(state.todos.length > 0 && state.lastTest && state.files.some(({ modified }) => modified));

    const prompt = { role: 'user', time: { created: Date.now() } };
    writeFile(join(storage, 'message', head.id, 'msg_3.json'), JSON.stringify(prompt));
    writeFile(join(storage, 'part', 'msg_3', 'prt_3.json'), JSON.stringify({ type: 'text', text: 'Go on' }));
    fs.utimesSync(head.file, new Date(), new Date());
    const [later] = (await finder.scan([head.file])).sessions;
    assert.deepEqual([later.stop, later.liveness.turn], [null, 'open']);
    assert.equal((await readAll(finder, later)).entries.at(-1).text, 'Go on');
  });
});

describe('why an OpenCode request failed', () => {
  const at = '2026-01-01T00:00:00.000Z';
  const refusal = (message, more = {}) => ({ name: 'APIError', data: { message, statusCode: 429, ...more } });
  const CASES = [
    [refusal('Usage limit reached.'), 'rate_limit'],
    [refusal('Usage limit reached. Try again in 1 hour.'), 'rate_limit', '2026-01-01T01:00:00.000Z'],
    [refusal('Slow down', { responseHeaders: { 'retry-after': '7200' } }), 'rate_limit', '2026-01-01T02:00:00.000Z'],
    [refusal('Too many requests', { responseHeaders: { 'retry-after': '20' } }), 'error'],
    [refusal('Quota exceeded for requests per minute'), 'error'],
    [refusal('Overloaded', { statusCode: 529 }), 'error'],
    [{ name: 'ContextOverflowError', data: { message: 'Too large' } }, 'context_full'],
  ];
  for (const [error, reason, resetsAt] of CASES) {
    it(`is ${reason} for "${error.data.message}"`, () => {
      assert.deepEqual(stopFrom(error, at), { reason, message: error.data.message, ...(resetsAt && { resetsAt }) });
    });
  }
});

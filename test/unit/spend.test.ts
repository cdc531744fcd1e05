import assert from 'node:assert/strict';
import { readTranscript } from '../../src/sources/tools/g3/transcript';
import { ChatLog } from '../../src/sources/tools/gemini-cli/chatLog';
import { written } from '../support/claudeSession';
import { answered, asked, event, item, threadId, writeRollout } from '../support/codexRollouts';
import { sandbox } from '../support/sandbox';
import { openWorkspace } from '../support/turns';

const spent = (entries) =>
  entries
    .filter(({ kind }) => kind === 'spend')
    .map(({ model, input, cacheRead, cacheWrite, output }) => [model, input, cacheRead, cacheWrite, output]);

async function read(box) {
  const workspace = await openWorkspace(box);
  const [session] = workspace.sessions();
  return { entries: await workspace.entries(session), log: await workspace.log(session) };
}

const usage = ([input_tokens, cached_input_tokens, output_tokens]) => ({
  input_tokens,
  cached_input_tokens,
  output_tokens,
  total_tokens: input_tokens + output_tokens,
});
const tokens = (total, last) =>
  event('token_count', { info: { total_token_usage: usage(total), last_token_usage: usage(last) } });
const model = (name) => ({ type: 'turn_context', payload: { model: name } });

describe('what each request spent', () => {
  it('keeps the kinds of input apart in Claude Code, and counts a reply once', async () => {
    const reply = (output_tokens) => ({
      id: 'm1',
      model: 'opus',
      usage: { input_tokens: 1, cache_read_input_tokens: 20, cache_creation_input_tokens: 300, output_tokens },
    });
    const { entries, state } = await written((rows) => [
      rows.prompt('Go'),
      rows.reply('a', reply(2)),
      rows.reply('b', reply(9)),
    ]);
    assert.deepEqual(spent(entries).at(-1), ['opus', 1, 20, 300, 9]);
    assert.deepEqual([state.counters.tokensIn, state.counters.tokensOut], [321, 9]);
  });

  it('turns the totals of Codex into deltas, past a repeat and a restart', async () => {
    const box = sandbox();
    const first = tokens([100, 0, 5], [100, 0, 5]);
    const later = [tokens([250, 90, 12], [150, 90, 7]), tokens([40, 0, 1], [40, 0, 1])];
    writeRollout(box, 1, [...asked('Go'), model('a'), first, first, model('b'), ...later, ...answered('Done.')]);
    const { entries, log } = await read(box);
    assert.deepEqual(spent(entries), [
      ['a', 100, 0, 0, 5],
      ['b', 60, 90, 0, 7],
      ['b', 40, 0, 0, 1],
    ]);
    assert.equal(log.state().counters.tokensIn, 290);
  });

  it('leaves out the requests that a Codex fork copied from its parent', async () => {
    const box = sandbox();
    const turn = (time, text, count) => [
      event('task_started', { turn_id: `${time}-0000-7000-8000-000000000000` }),
      item('UserMessage', { content: [{ type: 'text', text }] }),
      count,
      ...answered('Done.'),
    ];
    const copied = turn('01900000', 'Go', tokens([100, 0, 5], [100, 0, 5]));
    const own = turn('01b00000', 'Go on', tokens([230, 0, 8], [130, 0, 3]));
    writeRollout(box, 2, [...copied, ...own], { meta: { forked_from_id: threadId(1) } });
    const { entries, log } = await read(box);
    assert.deepEqual(spent(entries), [[null, 130, 0, 0, 3]]);
    assert.equal(log.state().turns.length, 2);
  });

  it('gives the sums of g3 by model', () => {
    const sums = (input_tokens) => ({ api_calls: 1, input_tokens, cache_read_tokens: input_tokens * 2 });
    const totalsOf = (by_model) =>
      readTranscript({ context_window: {}, token_usage: { ...sums(3), by_model } }, () => undefined).totals;
    assert.deepEqual(spent(totalsOf({ a: sums(1), b: sums(2) })), [
      ['a', 1, 2, 0, 0],
      ['b', 2, 4, 0, 0],
    ]);
    assert.deepEqual(spent(totalsOf({ a: sums(1) })), [[null, 3, 6, 0, 0]]);
  });

  it('takes the cached tokens out of the input of Gemini CLI', () => {
    const counts = { input: 100, cached: 70, output: 4, thoughts: 2 };
    const answer = { id: 'a', type: 'gemini', content: 'Done.', model: 'gemini-pro', tokens: counts };
    assert.deepEqual(spent(new ChatLog('').read(answer)), [['gemini-pro', 30, 70, 0, 6]]);
  });

  it('adds nothing to the counts and keys that stored checkpoints hold', async () => {
    const box = sandbox();
    writeRollout(box, 1, [...asked('Go'), tokens([100, 0, 5], [100, 0, 5])]);
    const { entries, log } = await read(box);
    assert.deepEqual(
      entries.map(({ kind }) => kind),
      ['prompt', 'spend', 'context'],
    );
    const lastKey = '000000000001:4.0';
    assert.deepEqual(log.coverage(), { streams: { main: lastKey }, entries: 2, events: 0, lastKey });
  });
});

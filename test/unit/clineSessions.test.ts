import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { cline } from '../../src/sources/tools/cline';
import { answered, called, clineSession, clineTask, said, say, typed } from '../support/clineSessions';
import { followSession } from '../support/followedSession';
import { describeReaderProperties } from '../support/readerProperties';
import { sandbox, until } from '../support/sandbox';
import { catalogOf, readAll, scopeOf } from '../support/sources';
import { watchEach } from '../support/watched';

const [FIXED, LIMITED, DENIED] = ['1798217426908_xtae1', '1798217465419_y9hv2', '1798217478216_y3p1a'];

async function read(box, id) {
  const catalog = catalogOf(cline, scopeOf(box));
  const head = (await catalog.scan()).sessions.find((session) => session.id === id);
  return Object.assign(await readAll(catalog, head), { head });
}

function recorded(id) {
  const box = sandbox();
  box.install('cline/store', box.home);
  return read(box, id);
}

function written(messages, manifest) {
  const box = sandbox();
  clineSession(box, 's1', messages, manifest);
  return read(box, 's1');
}

const ofKind = ({ entries }, wanted) => entries.filter(({ kind }) => kind === wanted);

describeReaderProperties(
  'Cline’s session store',
  cline,
  (box) => {
    box.install('cline/store', box.home);
    return join(box.home, '.cline/data/sessions', FIXED, `${FIXED}.messages.json`);
  },
  { format: 'json' },
);

describe('Cline’s session store', () => {
  it('gives the files, commands, context and spend of a recorded session', async () => {
    const session = await recorded(FIXED);
    assert.deepEqual(
      ofKind(session, 'file').map(({ action, path, added, removed }) => [
        action,
        path.split(/[\\/]/).at(-1),
        added,
        removed,
      ]),
      [
        ['read', 'cart.js', undefined, undefined],
        ['modify', 'cart.js', 1, 1],
        ['create', 'NOTES.md', 1, 0],
      ],
    );
    assert.deepEqual(
      ofKind(session, 'command').map(({ exitCode, output }) => [exitCode, output]),
      [
        [1, 'total is wrong\n'],
        [0, 'passed\n'],
      ],
    );
    assert.deepEqual(
      ofKind(session, 'tool').map(({ name, failed }) => [name, failed]),
      [['editor', true]],
    );
    const { context, counters, stop } = session.state();
    // The manifest's own sums are 32,558 and 299.
    const spent = ofKind(session, 'spend').reduce(
      (sum, { input, cacheRead, cacheWrite }) => sum + input + cacheRead + cacheWrite,
      0,
    );
    assert.deepEqual([spent, counters.tokensOut, context.used, stop.reason], [32_558, 299, 6854, 'completed']);
    assert.deepEqual(
      [session.head.agent, session.head.title, session.head.liveness.presence],
      ['cline', null, 'closed'],
    );
  });

  it('tells a usage limit, and takes injected text for nobody’s words', async () => {
    const session = await recorded(LIMITED);
    assert.deepEqual(session.head.stop, { reason: 'rate_limit', message: 'Rate limit reached for this key.' });
    assert.deepEqual(
      ofKind(session, 'prompt').map(({ text }) => text),
      ['Add discounts.'],
    );
  });

  it('keeps the first prompt that a compaction has marked as its own', async () => {
    const texts = ['Add gift cards.', '<SYSTEM_NOTICE>\nEarlier context was compacted.\n</SYSTEM_NOTICE>'];
    const content = texts.map((text) => ({ type: 'text', text }));
    const first = { role: 'user', content, metadata: { kind: 'compaction', displayRole: 'system' } };
    const session = await written([first, said('Added.'), typed('Test them.')]);
    assert.deepEqual(
      [session.head.firstPrompt, ...ofKind(session, 'prompt').map(({ text }) => text)],
      ['Add gift cards.', 'Add gift cards.', 'Test them.'],
    );
  });

  it('gives a refused command, an interrupted turn and a compaction', async () => {
    const session = await recorded(DENIED);
    assert.deepEqual(ofKind(session, 'command'), []);
    assert.deepEqual(
      ofKind(session, 'tool').map(({ input, failed }) => [input, failed]),
      [['rm NOTES.md', true]],
    );
    assert.deepEqual(
      ofKind(session, 'turn_end').map(({ reason }) => reason),
      ['completed', 'interrupted', 'completed'],
    );
    assert.match(session.entries.at(-1).summary, /Shop work/);
  });

  const run = called('run_commands', { commands: [{ command: 'npm', args: ['test'] }] });
  const error = (text) => said(text, { metadata: { displayRole: 'error' } });
  for (const [what, last, manifest, expected] of [
    ['a request for approval', run, { status: 'pending' }, ['waiting', 'npm test', undefined]],
    ['a command that runs', run, { status: 'running' }, ['open', 'npm test', undefined]],
    ['a question', called('ask_question', {}), { status: 'running' }, ['waiting', 'a question', undefined]],
    ['a prompt that is not saved yet', said('Done.'), { status: 'running' }, ['open', undefined, 'completed']],
    ['an interrupt', run, { status: 'idle' }, ['finished', undefined, 'interrupted']],
    ['a failure', run, { status: 'failed' }, ['finished', undefined, 'error']],
    [
      'a killed server',
      run,
      { status: 'failed', metadata: { terminal_marker: 'x' } },
      ['finished', undefined, 'interrupted'],
    ],
    ['a throttle', error('Rate limit of 50 requests per minute'), {}, ['finished', undefined, 'error']],
    ['a full context', error('prompt is too long'), {}, ['finished', undefined, 'context_full']],
  ]) {
    it(`tells ${what}, in the list as in the entries`, async () => {
      const { head, state } = await written([typed('Go'), last], manifest);
      assert.deepEqual([head.liveness.turn, head.liveness.detail, head.stop?.reason], expected);
      assert.equal(state().stop?.reason, head.stop?.reason);
    });
  }

  it('gives the first prompt one key before and after the messages hold it', async () => {
    const before = await written([], { status: 'running', prompt: 'Go' });
    const after = await written([typed('Go'), said('Done.')]);
    assert.equal(before.head.firstPrompt, 'Go');
    assert.equal(before.entries[0].key, after.entries[0].key);
  });

  it('reads an answer, a patch and a submitted summary, and passes over an unknown record', async () => {
    const ok = JSON.stringify({ query: 'q', result: 'ok', success: true });
    const session = await written([
      typed('Go'),
      called('ask_question', { question: 'Which?' }),
      answered('ask_question', 'Red'),
      { role: 'oracle', content: [{ type: 'hologram' }] },
      called('apply_patch', { input: '*** Begin Patch\n*** Add File: a.js\n+red\n*** End Patch' }),
      answered('apply_patch', ok),
      called('submit_and_exit', { summary: 'It is red.' }),
      answered('submit_and_exit', 'Submitted.'),
    ]);
    const { turns, files, stop } = session.state();
    assert.deepEqual(
      turns.map(({ messages }) => messages.map(({ text }) => text)),
      [['Go', 'Red', 'It is red.']],
    );
    assert.deepEqual([files[0].path, stop.reason, session.problems], ['a.js', 'completed', []]);
  });

  it('counts a sub-agent’s work, and leaves out the spend that a rewind copied', async () => {
    const box = sandbox();
    const metrics = { inputTokens: 100, outputTokens: 5 };
    const made = JSON.stringify({ query: 'edit:a.js', result: 'File created successfully', success: true });
    clineSession(box, 's1', [typed('Write it'), called('editor', { path: 'a.js' }), answered('editor', made)], {
      file: 'agent_1',
    });
    clineSession(box, 's1', [
      { ...typed('Old'), ts: 1e12 },
      said('Old', { metrics, ts: 1e12 }),
      typed('New'),
      said('New', { metrics }),
    ]);
    const session = await read(box, 's1');
    assert.deepEqual(session.state().subagents, [{ id: 'agent_1', title: 'Write it', changes: 1 }]);
    assert.equal(ofKind(session, 'spend').length, 1);
  });

  it('prefers a session to the task that it continues, and skips another project’s', async () => {
    const box = sandbox();
    clineTask(box, 's1', [say('task', 'Go')]);
    const file = clineSession(box, 's1', [typed('Go')]);
    clineSession(box, 's2', [typed('Go')], { cwd: box.home });
    const { sessions, skipped } = await catalogOf(cline, scopeOf(box)).scan();
    assert.deepEqual(
      sessions.map((session) => session.file),
      [file],
    );
    assert.deepEqual(
      skipped.map(({ cause }) => cause),
      [`it belongs to another project (${box.home})`, `it goes on in ${file}`],
    );
  });

  it('lists a large session by its ends, and keeps it while it is half written', async () => {
    const filler = Array.from({ length: 60 }, () => said('"]}\\'.repeat(1000)));
    const install = (box) =>
      clineSession(box, 's1', [typed('Go'), ...filler, typed('More'), error(`Quota ${'\\"{['.repeat(9000)}`)]);
    const session = await followSession({ source: cline, install });
    const entries = [...session.sink.entries];
    for (const content of [session.original, session.original.subarray(0, 200_000)]) {
      const { firstPrompt, stop, problems } = await session.write(content);
      assert.deepEqual([firstPrompt, stop.reason, problems], ['Go', 'rate_limit', []]);
      assert.deepEqual(session.sink.entries, entries);
    }
    const cut = await session.anew();
    assert.deepEqual(
      [cut.head.firstPrompt, cut.head.problems[0].file, cut.entries[0].text],
      ['Go', session.path, 'Go'],
    );
    // The list cannot have read the middle if it does not notice that this is gone.
    fs.writeFileSync(session.path, Buffer.from(session.original).fill(0, 100_000, 200_000));
    const { head, problems } = await session.anew();
    assert.deepEqual([head.problems.length, problems.length], [0, 1]);
  });

  it('resumes only a session of the store, and always with approvals on', async () => {
    const { head } = await recorded(FIXED);
    assert.deepEqual(cline.cli.resume(head).args, ['--id', FIXED, '--auto-approve', 'false']);
    assert.equal(cline.cli.resume({ ...head, id: '--yolo' }), undefined);
    assert.equal(cline.cli.resume({ ...head, file: 'ui_messages.json' }), undefined);
    assert.deepEqual(cline.cli.start({ prompt: 'Read it' }), ['-i', '--auto-approve', 'false', 'Read it']);
  });

  describe('in an open window', () => {
    let box, workspace;
    watchEach((opened) => ({ box, workspace } = opened));

    it('appears and follows its status', async () => {
      for (const [status, shown] of [
        ['running', 'working'],
        ['pending', 'waiting'],
        ['idle', 'idle'],
      ]) {
        clineSession(box, 's1', [typed('Go'), run], { status });
        await until(() => workspace.session('cline:s1')?.status === shown, shown);
      }
    });
  });
});

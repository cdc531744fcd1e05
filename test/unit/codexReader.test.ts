import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { codex } from '../../src/sources/tools/codex';
import { Script } from '../../src/sources/tools/codex/script';
import { resetTimeIn } from '../../src/sources/resetTime';
import { promptsOf } from '../support/briefings';
import {
  answered,
  asked,
  call,
  event,
  item,
  output,
  response,
  rolloutPath,
  script,
  threadId,
  timeAt,
  writeRollout,
} from '../support/codexRollouts';
import { describeReaderProperties } from '../support/readerProperties';
import { jsonLines, sandbox, writeFile } from '../support/sandbox';
import { catalogOf, readAll, scopeOf } from '../support/sources';

async function open(box, idEnding = '') {
  const finder = catalogOf(codex, scopeOf(box));
  const head = (await finder.scan()).sessions.find(({ id }) => id.endsWith(idEnding));
  const { entries, problems, state } = await readAll(finder, head);
  assert.deepEqual(problems, []);
  const of = (kind) => entries.filter((entry) => entry.kind === kind);
  return { box, head, entries, of, state: state() };
}

function recorded(generation, idEnding) {
  const box = sandbox();
  box.install(`codex/${generation}`, box.home);
  return open(box, idEnding);
}

function written(records, options) {
  const box = sandbox();
  writeRollout(box, 1, records, options);
  return open(box);
}

const changes = (entries) =>
  entries.filter(({ kind }) => kind === 'file').map(({ action, path }) => `${action} ${path}`);
const GOAL = 'Add percentage discount codes to the cart and cover them with tests.';

describe('Codex: recorded rollouts', () => {
  it('adds up a thread in code mode', async () => {
    const { box, head, of, state } = await recorded('current', 'da722ed84293');
    assert.equal(head.firstPrompt, GOAL);
    assert.deepEqual(
      of('prompt')
        .filter((entry) => !entry.subagent)
        .map(({ text }) => text),
      [GOAL, 'Look at logo.png, then have a sub-agent review the cart.', 'Now write the README section.'],
    );
    assert.deepEqual(
      state.todos.map(({ status }) => status),
      ['completed', 'completed', 'pending'],
    );
    assert.deepEqual(
      of('file')
        .filter(({ action }) => action !== 'read')
        .map(({ path, added, removed }) => [path, added, removed]),
      [
        [`${box.root}/src/cart.js`, 4, 0],
        [`${box.root}/test/cart.test.js`, 7, 0],
        [`${box.root}/src/cart.js`, 1, 1],
      ],
    );
    assert.deepEqual(
      of('command').map(({ command, exitCode }) => [command, exitCode]),
      [
        ['npm test', 1],
        ['npm test', 0],
      ],
    );
    assert.equal(state.lastTest.result, 'pass');
    assert.equal(of('tool')[0].name, 'mcp__notes__save_note');
    assert.equal(state.compactionSummary, 'The work so far is done and tested; see the plan for what is open.');
    assert.deepEqual(state.context, { used: 11_923, total: 258_400, percent: 4.6 });
    assert.equal(state.stop.reason, 'rate_limit');
  });

  it('puts a sub-agent under its parent, without the history that it copied', async () => {
    const { entries, state } = await recorded('current', 'da722ed84293');
    assert.deepEqual(
      state.subagents.map(({ title }) => title),
      ['Review src/cart.js for edge cases.'],
    );
    assert.deepEqual(
      entries.filter(({ subagent, kind }) => subagent && !['context', 'spend'].includes(kind)).map(({ kind }) => kind),
      ['prompt', 'file', 'reply', 'turn_end'],
    );
    assert.equal(state.counters.tokensIn, 208_443 + 31_718);
  });

  it('gives a fork its parent’s history up to the fork, once', async () => {
    const { head, state } = await recorded('current', '3a42fd012d55');
    assert.deepEqual([head.title, head.firstPrompt], ['Try fixed-amount discounts instead.', GOAL]);
    assert.deepEqual([promptsOf(state)[0], promptsOf(state).at(-1)], [GOAL, 'Try fixed-amount discounts instead.']);
    assert.equal(state.eventCount, 3);
    assert.deepEqual([state.stop.reason, state.errors], ['completed', []]);
    // The fork's own totals start at its parent's.
    assert.equal(state.counters.tokensIn, 221_315 - 208_443);
  });

  it('does not count a declined command as run', async () => {
    const { of } = await recorded('current', '7341bd06f7d5');
    assert.deepEqual(
      of('command').map(({ command }) => command),
      ['mkdir build && git tag build-1'],
    );
    assert.deepEqual(
      of('tool').map(({ input, failed }) => [input, failed]),
      [['rm src/legacy.js', true]],
    );
    assert.deepEqual(
      of('turn_end').map(({ reason }) => reason),
      ['completed', 'interrupted', 'interrupted'],
    );
  });

  it('counts a call and its item once without code mode', async () => {
    const { entries } = await recorded('current', '06f24a49dd99');
    assert.deepEqual(
      entries.map(({ kind }) => kind).filter((kind) => !['context', 'spend'].includes(kind)),
      ['prompt', 'plan', 'file', 'command', 'reply', 'turn_end'],
    );
  });

  it('names the call that an open turn is on', async () => {
    const { head } = await recorded('waiting');
    assert.deepEqual(
      [head.liveness.turn, head.liveness.detail, head.stop],
      ['open', 'mkdir build && git tag build-1', null],
    );
  });

  it('reads 0.80.0, which has no items and marks no turns', async () => {
    const { box, head, of, entries, state } = await recorded('v0.80.0');
    assert.equal(head.firstPrompt, GOAL);
    assert.deepEqual(changes(entries), [
      `read ${box.root}/src/cart.js`,
      `modify ${box.root}/src/cart.js`,
      `create ${box.root}/test/cart.test.js`,
      `modify ${box.root}/src/cart.js`,
    ]);
    assert.deepEqual(
      of('command').map(({ failed }) => failed),
      [true, false],
    );
    assert.deepEqual([of('prompt').length, of('turn_end').length, head.stop], [3, 2, null]);
    assert.deepEqual([state.todos.length, state.counters.tokensIn], [3, 57_184]);
  });
});

describe('Codex: prompts', () => {
  it('takes the request out of what the editor extension sends', async () => {
    const { head } = await written(
      asked('# Context from my IDE setup:\n\n## Active file: a.js\n\n## My request for Codex:\nFix it\n'),
    );
    assert.equal(head.firstPrompt, 'Fix it');
  });

  it('reads a rollout with no envelope, and finds its folder in the injected text', async () => {
    const box = sandbox();
    const message = (role, text) => ({ type: 'message', role, content: [{ type: 'input_text', text }] });
    const result = (id, code) => output(id, JSON.stringify({ output: 'out', metadata: { exit_code: code } })).payload;
    const patch = '*** Begin Patch\n*** Delete File: old.js\n*** End Patch';
    writeFile(
      rolloutPath(box, 1),
      jsonLines([
        { id: threadId(1), timestamp: timeAt(0), instructions: null },
        { record_type: 'state' },
        message('user', '<user_instructions>Be brief</user_instructions>'),
        message('user', `<environment_context>\nCurrent working directory: ${box.root}\n</environment_context>`),
        message('user', 'Tidy up'),
        call('a', 'shell', { command: ['apply_patch', patch] }).payload,
        result('a', 0),
        call('b', 'shell', { command: ['bash', '-lc', 'cargo test'] }).payload,
        result('b', 101),
        message('assistant', 'Tidied.'),
      ]),
    );
    const { head, entries, state } = await open(box);
    assert.deepEqual(
      [head.id, head.cwd, head.firstPrompt, head.startedAt],
      [threadId(1), box.root, 'Tidy up', timeAt(0)],
    );
    assert.deepEqual(
      entries.map(({ kind }) => kind),
      ['prompt', 'file', 'command', 'reply'],
    );
    assert.deepEqual([changes(entries), state.lastTest.result], [['delete old.js'], 'fail']);
  });
});

describe('Codex: edits and commands', () => {
  const old = (...records) => written([event('user_message', { message: 'Go' }), ...records], { paginated: false });
  const patchCall = (id, input) => response('custom_tool_call', { call_id: id, name: 'apply_patch', input });

  it('changes nothing with a patch that did not apply', async () => {
    const patch = '*** Begin Patch\n*** Update File: a.js\n@@\n-a\n+b\n*** End Patch';
    const sessions = await Promise.all([
      written([
        ...asked('Go'),
        script('a', `await tools.apply_patch(${JSON.stringify(patch)})`),
        output('a', 'Script failed\nOutput:\nno'),
      ]),
      written([...asked('Go'), item('FileChange', { status: 'failed', changes: { '/a.js': { type: 'update' } } })]),
      old(patchCall('a', patch), output('a', 'apply_patch verification failed: no such lines')),
    ]);
    for (const { of } of sessions) {
      assert.deepEqual(of('file'), []);
      assert.deepEqual(
        of('tool').map(({ name, failed }) => [name, failed]),
        [['apply_patch', true]],
      );
    }
  });

  it('reads a move as a deletion and a creation', async () => {
    const moved = { '/a.js': { type: 'update', unified_diff: '', move_path: '/b.js' }, '/c.js': { type: 'delete' } };
    const current = await written([...asked('Go'), item('FileChange', { status: 'completed', changes: moved })]);
    const patch = '*** Begin Patch\n*** Update File: /a.js\n*** Move to: /b.js\n*** Delete File: /c.js\n*** End Patch';
    const older = await old(patchCall('a', patch), output('a', 'Exit code: 0\nOutput:\nSuccess.'));
    for (const { entries } of [current, older]) {
      assert.deepEqual(changes(entries), ['delete /a.js', 'create /b.js', 'delete /c.js']);
    }
  });

  it('finds a read file from the folder that the command ran in, on any system', async () => {
    const read = (cwd) =>
      item('CommandExecution', {
        cwd,
        status: 'completed',
        exit_code: 0,
        parsed_cmd: [{ type: 'read', path: 'a.js' }],
      });
    const { entries } = await written([...asked('Go'), read('file:///my%20caf%C3%A9/src'), read('file:///C:/shop')]);
    assert.deepEqual(changes(entries), ['read /my café/src/a.js', 'read C:\\shop\\a.js']);
  });

  it('gives a command that outlasted its call the exit code that a later poll saw', async () => {
    const { of } = await old(
      call('a', 'exec_command', { cmd: 'pytest' }),
      output('a', 'Wall time: 10 seconds\nProcess running with session ID 7\nOutput:\n'),
      call('b', 'write_stdin', { session_id: 7, chars: '' }),
      output('b', 'Wall time: 2 seconds\nProcess exited with code 1\nOutput:\n1 failed'),
    );
    assert.deepEqual(
      of('command').map(({ command, exitCode, output }) => [command, exitCode, output]),
      [['pytest', 1, '1 failed']],
    );
    assert.deepEqual(of('tool'), []);
  });

  it('follows an old thread that a current Codex resumed in code mode', async () => {
    const { entries, of } = await old(
      script('a', 'await tools.apply_patch("…"); text(await tools.exec_command({cmd: "npm test"}))'),
      event('patch_apply_end', {
        call_id: 'exec-1',
        success: true,
        changes: { '/n.txt': { type: 'add', content: 'x\n' } },
      }),
      output('a', [{ text: 'Script completed\nOutput:\n' }, { text: '{"exit_code":1,"output":"not ok"}' }]),
      patchCall('b', '*** Begin Patch\n*** Add File: /m.txt\n+x\n*** End Patch'),
      event('patch_apply_end', { call_id: 'b', success: true, changes: { '/m.txt': { type: 'add', content: 'x\n' } } }),
      output('b', 'Exit code: 0\nOutput:\nSuccess.'),
    );
    assert.deepEqual(changes(entries), ['create /n.txt', 'create /m.txt']);
    assert.deepEqual(
      of('command').map(({ command, failed, output }) => [command, failed, output]),
      [['npm test', true, 'not ok']],
    );
  });
});

describe('Codex: plans in code mode', () => {
  it('reads free JavaScript without running it', () => {
    const source = `
      // don't use {step: "in a comment"}]
      const plan = [
        { status: 'completed', step: 'It\\'s {done}' },
        { "step": \`Caf\\u00e9\`, status: "in_progress", },
        { step: "Later", status: later() },
      ];
      await tools.update_plan({ explanation: "step: 'no'", plan }); process.exit(1);`;
    assert.deepEqual(new Script(source).plan(), [
      { text: "It's {done}", status: 'completed' },
      { text: 'Café', status: 'in_progress' },
      { text: 'Later', status: 'pending' },
    ]);
  });

  it('takes the last of two plans, and none from text that only mentions one', () => {
    const update = (step) => `await tools.update_plan({plan: [{step: "${step}", status: "pending"}]});`;
    assert.equal(new Script(update('one') + update('two')).plan()[0].text, 'two');
    assert.equal(new Script(`await tools.apply_patch(${JSON.stringify(update('one'))})`).plan(), undefined);
  });

  it('survives any text', () => {
    const pieces = fc.constantFrom(
      'tools.update_plan(',
      '{',
      '}',
      '[',
      ']',
      'step',
      ':',
      '"',
      "'",
      '`',
      '\\',
      '/*',
      '//',
      '\n',
    );
    fc.assert(
      fc.property(
        fc.array(pieces, { size: 'large' }),
        (parts) => new Script(parts.join('')).plan()?.every(({ text }) => text) ?? true,
      ),
      { seed: 1 },
    );
  });
});

describe('Codex: why a turn stopped', () => {
  const failed = (message, info) => event('task_complete', { error: { message, codex_error_info: info } });
  const limits = (primary, secondary) => event('token_count', { info: null, rate_limits: { primary, secondary } });

  async function stopOf(records, options) {
    const { head, state } = await written([...asked('Go'), ...records], options);
    assert.equal(JSON.stringify(head.stop), JSON.stringify(state.stop));
    return head.stop;
  }

  it('tells a limit, a full context and another error apart', async () => {
    assert.equal((await stopOf([failed('No more', 'usage_limit_exceeded')])).reason, 'rate_limit');
    assert.equal((await stopOf([failed('No room', 'context_window_exceeded')])).reason, 'context_full');
    assert.equal((await stopOf([failed('Stream closed', { other: {} })])).reason, 'error');
    assert.equal(
      (await stopOf([event('error', { message: 'Stream closed' }), event('task_complete')])).reason,
      'error',
    );
  });

  it('takes the reset time from the window that is full', async () => {
    const windows = limits(
      { used_percent: 40, resets_at: 1_800_000_000 },
      { used_percent: 100, resets_at: 1_800_500_000 },
    );
    const { resetsAt } = await stopOf([windows, failed('Limit', 'usage_limit_exceeded')]);
    assert.equal(resetsAt, new Date(1_800_500_000_000).toISOString());
  });

  it('else takes it from the message, in the zone of this machine', () => {
    const at = new Date(2026, 0, 5, 9).toISOString();
    const local = (...parts) => new Date(2026, ...parts).toISOString();
    assert.equal(resetTimeIn('Try again at 12:30 PM.', at), local(0, 5, 12, 30));
    assert.equal(resetTimeIn('or try again at Feb 2nd, 2026 12:05 AM.', at), local(1, 2, 0, 5));
    assert.equal(resetTimeIn('Try again in 2 days 3 hours 1 minute.', at), local(0, 7, 12, 1));
    assert.equal(resetTimeIn('Your quota will reset after 1h2m3s.', at), local(0, 5, 10, 2, 3));
    assert.equal(resetTimeIn('Try again later.', at), undefined);
  });

  it('stays finished when a background command ends after the turn', async () => {
    const late = item('CommandExecution', { command: 'npm start', status: 'completed', exit_code: 0 });
    assert.equal((await stopOf([...answered('Started.'), late])).reason, 'completed');
  });

  it('is waiting while a question is unanswered', async () => {
    const question = call('a', 'request_user_input', {});
    assert.equal((await written([...asked('Go'), question])).head.liveness.turn, 'waiting');
    assert.equal((await written([...asked('Go'), question, output('a', '{}')])).head.liveness.turn, 'open');
  });
});

for (const [generation, ending] of [
  ['current', 'da722ed84293'],
  ['current', '7341bd06f7d5'],
  ['v0.80.0', 'abebd01d0fb8'],
]) {
  describeReaderProperties(`Codex ${generation} …${ending}`, codex, (box) => {
    box.install(`codex/${generation}`, box.home);
    const day = join(box.home, '.codex', 'sessions', '2026', '12', '25');
    return join(
      day,
      fs.readdirSync(day).find((name) => name.includes(ending)),
    );
  });
}

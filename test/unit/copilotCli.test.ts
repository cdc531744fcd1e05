import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { statusOf } from '../../src/model/status';
import { copilotCli } from '../../src/sources/tools/copilot-cli';
import { copilotFolder, liveCopilotSession } from '../support/copilotSessions';
import { describeReaderProperties } from '../support/readerProperties';
import { sandbox, until, writeFile } from '../support/sandbox';
import { catalogOf, readAll, scopeOf } from '../support/sources';
import { watchEach } from '../support/watched';

const INTERACTIVE = '05cbd747-a58f-439e-b3bb-4d36566c137b';

async function read(box, env = {}) {
  const finder = catalogOf(copilotCli, scopeOf(box, env));
  const scan = await finder.scan();
  const [head] = scan.sessions;
  const sink = head && (await readAll(finder, head));
  const of = (kind) => sink.entries.filter((entry) => entry.kind === kind);
  return { ...scan, head, sink, of, state: sink?.state(), status: head && statusOf(head.liveness, Date.now()) };
}

function recorded(name) {
  const box = sandbox();
  box.install(`copilot-cli/${name}`, box.home);
  return box;
}

function live() {
  const box = sandbox();
  return { box, session: liveCopilotSession(box, 'one', 'Add discounts.') };
}

describe('Copilot CLI', () => {
  it('reads the files, tests, sub-agent, tokens and limit of a session that was resumed twice', async () => {
    const box = recorded('headless');
    const { head, of, state, status, sink } = await read(box);
    assert.deepEqual(
      [head.agent, head.title, head.cwd, status, sink.problems],
      ['copilot', null, box.root, 'ended', []],
    );
    assert.deepEqual(
      of('file').map(({ action, path, added, removed }) => [action, path.slice(box.root.length), added, removed]),
      [
        ['read', '/src/cart.js', undefined, undefined],
        ['create', '/src/discount.js', 3, 0],
        ['create', '/test/discount.test.js', 4, 0],
        ['modify', '/src/discount.js', 1, 1],
      ],
    );
    assert.deepEqual(
      of('command').map(({ exitCode }) => exitCode),
      [1, 0, 0],
    );
    assert.deepEqual(
      of('tool')
        .filter(({ failed }) => failed)
        .map(({ output }) => output),
      ['No match found'],
    );
    assert.deepEqual(
      of('turn_end').map(({ reason }) => reason),
      ['completed', 'completed', 'rate_limit'],
    );
    assert.deepEqual([state.turns.length, state.subagents.map(({ title }) => title)], [3, ['Review src/cart.js.']]);
    assert.equal(state.context.total, 168_000);
    const exit = JSON.parse(fs.readFileSync(head.file, 'utf8').trim().split('\n').at(-1));
    const { inputTokens, outputTokens } = exit.data.modelMetrics['claude-sonnet-4.5'].usage;
    assert.deepEqual([state.counters.tokensIn, state.counters.tokensOut], [inputTokens, outputTokens]);
  });

  it('reads a name, a cancelled approval and a compaction', async () => {
    const { head, of, state } = await read(recorded('interactive'));
    assert.deepEqual([head.title, state.compactionSummary], ['build chores', 'Summary of the work so far.']);
    assert.deepEqual(
      of('turn_end').map(({ reason }) => reason),
      ['completed', 'interrupted', 'completed'],
    );
    // Copilot's own total leaves out the request that made the summary.
    assert.deepEqual([of('command').length, state.context.used, state.counters.tokensIn], [1, 13_860, 58_786 + 16_179]);
  });

  it('takes answers and reasons for the user’s words, and no text of a hook', async () => {
    const { of, state } = await read(recorded('dialogs'));
    assert.deepEqual(
      of('prompt')
        .filter(({ subagent }) => !subagent)
        .map(({ text, question }) => [text, question]),
      [
        ['First prompt', undefined],
        ['Teal', 'Which colour?'],
        ['Use dist instead', undefined],
        ['Second prompt', undefined],
      ],
    );
    assert.deepEqual([state.turns.length, of('command')], [2, []]);
    assert.deepEqual(
      of('tool')
        .slice(1)
        .map(({ name, output }) => [name, output]),
      [
        ['task', 'Sub done.'],
        ['Shell (run by the user)', 'hi'],
      ],
    );
  });

  it('tells what it runs or waits for, and whether its process is there', async () => {
    const { box, session } = live();
    const now = async () => read(box).then(({ status, head }) => [status, head.liveness.detail]);
    session.call('bash', { command: 'make' });
    assert.deepEqual(await now(), ['working', 'make']);
    session.append(['permission.requested', { requestId: 'r', permissionRequest: { fileName: 'a.js' } }]);
    assert.deepEqual(await now(), ['waiting', 'a.js']);
    session.append(['permission.completed', { requestId: 'r' }]);
    session.call('ask_user', { message: 'Which?' });
    assert.deepEqual(await now(), ['waiting', 'a question']);
    session.reply('It runs in the background.');
    session.append(['assistant.turn_start', {}, { agentId: 'helper' }]);
    assert.deepEqual(await now(), ['working', 'a sub-agent']);
    session.append(['subagent.completed', {}, { agentId: 'helper' }]);
    assert.deepEqual(await now(), ['idle', undefined]);
    writeFile(join(session.folder, `inuse.${spawnSync(process.execPath, ['-v'], { env: box.env }).pid}.lock`), '');
    assert.deepEqual(await now(), ['ended', undefined]);
    writeFile(join(session.folder, `inuse.${process.pid}.lock`), '');
    assert.equal((await read(box)).head.liveness.presence, 'running');
  });

  for (const [error, reason] of [
    [{ errorType: 'quota', message: 'No premium requests are left.' }, 'rate_limit'],
    [{ errorType: 'rate_limit', errorCode: 'user_weekly_rate_limited', message: '429' }, 'rate_limit'],
    [{ errorType: 'rate_limit', message: 'Please try again in 2 hours.' }, 'rate_limit'],
    [{ errorType: 'rate_limit', message: 'Please try again in 30 seconds.' }, 'error'],
    [{ errorType: 'context_limit', message: 'Too long.' }, 'context_full'],
    [{ errorType: 'authentication', message: 'Sign in.' }, 'error'],
  ]) {
    it(`stops with ${reason} on "${error.message}"`, async () => {
      const { box, session } = live();
      session.append(['session.error', error]);
      const { head, state } = await read(box);
      assert.deepEqual([head.stop.reason, state.stop.reason], [reason, reason]);
    });
  }

  it('keeps steering in its turn, and ends a turn that a crash left open', async () => {
    const { box, session } = live();
    session.append(['user.message', { content: 'Use cents.', delivery: 'steering' }], ['session.resume']);
    const { head, state } = await read(box);
    assert.deepEqual([state.turns.length, head.stop.reason, state.stop.reason], [1, 'interrupted', 'interrupted']);
  });

  it('follows a move to another project, and places a patch by the folder of its time', async () => {
    const box = sandbox();
    const other = join(box.base, 'other');
    const session = liveCopilotSession(box, 'one', 'Go.', { cwd: other });
    assert.match((await read(box)).skipped[0].cause, /another project/);
    session.call('apply_patch', '*** Begin Patch\n*** Add File: a.js\n+a\n*** End Patch', {});
    writeFile(join(session.folder, 'workspace.yaml'), `cwd: ${JSON.stringify(box.root)}\r\nname: |-\r\n  2024\r\n`);
    const { head, of } = await read(box);
    assert.deepEqual([head.cwd, head.earlierCwds, head.title], [box.root, [other], '2024']);
    assert.equal(of('file')[0].path, join(other, 'a.js'));
  });

  it('counts no request that a fork copied from its parent', async () => {
    const { box, session } = live();
    const request = (sourceSessionId, inputTokens) => [
      'session.usage_record',
      { usage: { inputTokens, accounting: { sourceSessionId } } },
    ];
    session.append(request('parent', 100), request('one', 7));
    assert.equal((await read(box)).state.counters.tokensIn, 7);
  });

  it('reads an older log with no folder, exit codes only in the output, and only totals', async () => {
    const { box, session } = live();
    session.call('bash', { command: 'npm test' }, { result: { content: '1 failing\n<exited with exit code 2>' } });
    session.call('edit', { path: 'a.js', new_str: 'b' }, {});
    for (const inputTokens of [10, 30])
      session.append(['session.shutdown', { modelMetrics: { m: { usage: { inputTokens } } } }]);
    writeFile(join(box.base, 'moved', 'session-state', 'old.jsonl'), fs.readFileSync(session.file));
    const { head, of, state } = await read(box, { COPILOT_HOME: join(box.base, 'moved') });
    assert.deepEqual(
      [head.id, of('command')[0].exitCode, of('file')[0].action, state.counters.tokensIn],
      ['old', 2, 'modify', 30],
    );
  });

  it('passes over a session with no log, and lists one whose workspace.yaml is damaged', async () => {
    const { box, session } = live();
    writeFile(join(copilotFolder(box, 'empty'), 'workspace.yaml'), `cwd: ${JSON.stringify(box.root)}\n`);
    const damaged = writeFile(join(session.folder, 'workspace.yaml'), 'name: "half');
    const { head, skipped, problems } = await read(box);
    assert.deepEqual([skipped.map(({ cause }) => cause), problems], [['Copilot has written no log for it'], []]);
    assert.deepEqual(head.problems, [{ file: damaged, cause: 'it is not valid YAML' }]);
  });

  describe('in an open window', () => {
    let box, workspace;
    watchEach((ready) => ({ box, workspace } = ready));

    it('follows a session from its first line to its new name', async () => {
      const session = liveCopilotSession(box, 'one', 'Add discounts.');
      await until(() => workspace.sessions()[0].status === 'working', 'the session');
      session.reply('Done.');
      await until(() => workspace.sessions()[0].status === 'idle', 'the end of the turn');
      writeFile(join(session.folder, 'workspace.yaml'), 'name: Coupons\nuser_named: true\n');
      await until(() => workspace.sessions()[0].title === 'Coupons', 'the name');
    });
  });
});

describeReaderProperties('Copilot CLI', copilotCli, (box) => {
  box.install('copilot-cli/interactive', box.home);
  return join(copilotFolder(box, INTERACTIVE), 'events.jsonl');
});

for (const name of ['headless', 'dialogs']) {
  describeReaderProperties(`Copilot CLI, ${name} @long`, copilotCli, (box) => {
    box.install(`copilot-cli/${name}`, box.home);
    const [id] = fs.readdirSync(copilotFolder(box, ''));
    return join(copilotFolder(box, id), 'events.jsonl');
  });
}

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { liveClaudeSession } from '../support/agents';
import { assertHolds, assertLacks, sectionOf } from '../support/briefings';
import { baton, batonAsync, batonJson } from '../support/cli';
import { exchange, threadId, writeRollout } from '../support/codexRollouts';
import { sandbox, until } from '../support/sandbox';
import { contentsOf } from '../support/trace';
import { SESSION_IDS, workingAgent } from '../support/turns';

const [ID] = SESSION_IDS;

function enabled() {
  const box = sandbox();
  box.git('init', '-b', 'main');
  box.write('cart.ts', 'one\n');
  box.write('old.ts', 'old\n');
  box.git('add', '.');
  box.git('commit', '-m', 'Start');
  batonJson(box, 'init');
  return box;
}

const viewsOf = (box, id, checkpoint = batonJson(box, 'checkpoint', id)) => [
  baton(box, 'resume', id, '--print').stdout,
  baton(box, 'show', id).stdout,
  baton(box, 'show', id, '--format', 'markdown').stdout.split('## Timeline')[0],
  fs.readFileSync(checkpoint.path, 'utf8'),
];

describe('one working memory', () => {
  it('calls only saved notes instructions, decisions and dead ends, in every view', () => {
    const box = sandbox();
    liveClaudeSession(box, ID, 'Add VAT. Never use floats.');
    batonJson(box, 'note', 'instruction', 'Ask before a release', '--session', ID);
    batonJson(
      box,
      'note',
      'dead-end',
      'A global lock',
      '--rationale',
      'it deadlocks',
      '--agent',
      'claude',
      '--session',
      ID,
    );
    assert.deepEqual(batonJson(box, 'show').facts, [
      { kind: 'instruction', text: 'Ask before a release', from: 'user' },
      { kind: 'dead_end', text: 'A global lock', from: 'agent' },
    ]);
    for (const view of viewsOf(box, ID)) {
      assert.match(
        view,
        /Standing instructions\W+Ask before a release\W+Dead ends\W+A global lock\W+why: it deadlocks/,
      );
    }
  });

  it('shows a failure that a narrower run did not cover, and each todo once, in every view', async () => {
    const box = enabled();
    const agent = workingAgent(box, ID);
    await agent.begin('Add VAT');
    batonJson(
      box,
      'note',
      'test',
      'npm test',
      '--passed',
      '9',
      '--failed',
      '1',
      '--detail',
      'expected 3',
      '--session',
      ID,
    );
    batonJson(box, 'note', 'test', 'npm test a.test.js', '--passed', '2', '--failed', '0', '--session', ID);
    batonJson(box, 'note', 'todo', 'Run the linter', '--session', ID);
    agent.plan([{ content: 'Run the linter', status: 'completed' }]);
    for (const view of viewsOf(box, ID, await agent.end())) {
      assert.match(view, /Failing test[^]*expected 3[^]*Done so far[^]*Run the linter/);
      assertLacks(view, ['Open todos']);
    }
    assert.equal(batonJson(box, 'show').failingTest.command, 'npm test');
  });

  const INHERITED = ['Ship VAT', 'Round last', 'Port the refunds'];
  function codexWork(box) {
    writeRollout(box, 1, exchange('Add VAT'));
    for (const [index, kind] of ['task', 'decision', 'todo'].entries()) {
      batonJson(box, 'note', kind, INHERITED[index], '--session', threadId(1));
    }
    return { ...box, env: { ...box.env, BATON_CONTINUES: `codex:${threadId(1)}` } };
  }

  it('gives every view of a connected agent what it inherits', () => {
    const box = enabled();
    const { id } = batonJson(codexWork(box), 'connect', 'aider');
    for (const view of viewsOf(box, id)) assertHolds(view, INHERITED);
  });

  it('gives a hook’s checkpoint what it inherits from another agent', async () => {
    const box = enabled();
    codexWork(box);
    const [pointer] = batonJson(box, 'resume', '--in', 'claude', '--dry-run').args;
    const claude = liveClaudeSession(box, ID, pointer);
    claude.edit('cart.ts', 'two\n');
    claude.append(claude.rows.reply('VAT is in.'));
    const input = JSON.stringify({ session_id: ID, cwd: box.root, hook_event_name: 'Stop' });
    await batonAsync(box, ['hook', 'claude'], { input });
    const checkpoint = await until(() => batonJson(box, 'checkpoints', ID)[0], 'the hook’s checkpoint');
    for (const view of viewsOf(box, ID, checkpoint)) assertHolds(view, INHERITED);
  });

  it('names the shell’s edits that a snapshot saw, and not the user’s own between turns', async () => {
    const box = enabled();
    const agent = workingAgent(box, ID);
    await agent.turn('Add VAT', { 'cart.ts': 'two\n' });
    box.write('mine.ts', 'by hand\n');
    await agent.begin('Generate the client');
    agent.shell('client.ts', 'generated\n');
    agent.shell('old.ts', null);
    await agent.end();
    const changed = sectionOf(batonJson(box, 'resume', '--print').text, 'Changed files');
    assert.deepEqual(changed.split('\n').toSorted(), [
      '- cart.ts',
      '- client.ts (seen by a snapshot)',
      '- old.ts (deleted, seen by a snapshot)',
    ]);
  });

  it('leaves out a file that another session says it changed during the turn', async () => {
    const box = enabled();
    const [agent, other] = [workingAgent(box, ID), workingAgent(box, 'other')];
    await agent.begin('Generate the client');
    other.prompt('Write the docs');
    other.write('docs.md', 'theirs\n');
    agent.shell('client.ts', 'generated\n');
    agent.reply();
    const input = JSON.stringify({ session_id: ID, cwd: box.root, hook_event_name: 'Stop' });
    await batonAsync(box, ['hook', 'claude'], { input });
    await until(() => batonJson(box, 'checkpoints', ID)[0], 'the hook’s checkpoint');
    const changed = sectionOf(batonJson(box, 'resume', ID, '--print').text, 'Changed files');
    assert.equal(changed, '- client.ts (seen by a snapshot)');
  });

  it('stores nothing when a briefing is read, though it tells of drift', async () => {
    const box = enabled();
    const { id } = await workingAgent(box, ID).turn('Add VAT', { 'cart.ts': 'two\n' });
    box.write('cart.ts', 'three\n');
    box.write('private.txt', 'not for the store\n');
    const before = contentsOf(join(box.root, '.agent-trace'));
    for (const subject of [ID, id])
      assert.match(batonJson(box, 'resume', subject, '--print').drift.join(), /changed.*cart\.ts/);
    assert.deepEqual(contentsOf(join(box.root, '.agent-trace')), before);
  });
});

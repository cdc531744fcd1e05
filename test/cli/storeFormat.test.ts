import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { assertHolds, assertLacks, SAVED_HEADINGS } from '../support/briefings';
import { baton, batonJson } from '../support/cli';
import { FIXTURES, sandbox } from '../support/sandbox';
import { claudeSession, contentsOf, LOG, traceEvents } from '../support/trace';

describe('the store’s format', () => {
  it('leaves a newer one untouched, says so, and still shows other tools’ sessions', () => {
    const box = sandbox();
    box.write(LOG, traceEvents(0, 2));
    batonJson(box, 'checkpoint');
    box.write('.agent-trace/baton/format.json', '{"version":3}');
    const before = contentsOf(box.root);
    const writes = [
      ['init'],
      ['connect', 'a'],
      ['record', 'modify', 'x'],
      ['note', 'todo', 'x'],
      ['checkpoint'],
      ['regenerate'],
      ['clear', '--undo'],
      ['trash', '--empty', '--yes'],
    ];
    for (const args of writes) {
      const { status, stderr } = baton(box, ...args);
      assert.equal(status, 1, args.join(' '));
      assert.match(stderr, /format\.json: a newer Baton wrote this store/);
    }
    const { stdout, stderr } = baton(box, 'list');
    assert.match(stdout, /s1/);
    assert.match(stderr, /a newer Baton/);
    assert.deepEqual(contentsOf(box.root), before);
  });

  it('never overwrites a record that it cannot read, and other sessions go on', () => {
    const box = sandbox();
    box.write(LOG, traceEvents(0, 2));
    const record = join(dirname(dirname(batonJson(box, 'checkpoint').path)), 'session.json');
    fs.writeFileSync(record, '{"source":');
    assert.match(batonJson(box, 'show', 's1').problems[0], /session\.json: it is not valid JSON/);
    assert.match(baton(box, 'note', 'todo', 'x', '--session', 's1').stderr, /session\.json: it is not valid JSON/);
    assert.equal(batonJson(box, 'connect', 'b').status, 'working');
    assert.equal(fs.readFileSync(record, 'utf8'), '{"source":');
  });

  it('lets an agent whose record is damaged go on and disconnect', () => {
    const box = sandbox();
    const { id } = batonJson(box, 'connect', 'a');
    box.write(`.agent-trace/baton/sessions/agent-trace--${id}/session.json`, '{');
    batonJson(box, 'record', 'modify', 'x');
    batonJson(box, 'disconnect');
    assert.equal(batonJson(box, 'connect', 'b').status, 'working');
    assert.equal(batonJson(box, 'show', id).eventCount, 1);
  });

  it('falls back on an older checkpoint where the newest is all that is left, and damaged', () => {
    const box = sandbox();
    const claude = claudeSession(box, 'gone');
    claude.add(claude.prompt('Add VAT'), claude.reply('Done.'));
    batonJson(box, 'checkpoint');
    fs.writeFileSync(batonJson(box, 'checkpoint').path.replace(/md$/, 'json'), '{');
    fs.rmSync(claude.path);
    const { goal, problems } = batonJson(box, 'show');
    assert.deepEqual([goal, problems.length], ['Add VAT', 1]);
  });

  it('opens, whole, a store written in format 1', () => {
    const box = sandbox();
    fs.cpSync(join(FIXTURES, 'store-v1', 'dot-agent-trace'), join(box.root, '.agent-trace'), { recursive: true });
    const [own, claude] = batonJson(box, 'list');
    assert.deepEqual([own.agent, own.title, claude.title, claude.pinned], ['aider', 'Fix VAT', 'The VAT work', true]);
    assert.equal(own.continues, claude.key);
    const detail = batonJson(box, 'show', own.id);
    assert.deepEqual(
      [detail.eventCount, detail.todos, detail.lastTest.result],
      [2, [{ text: 'Write a test', status: 'pending' }], 'fail'],
    );
    assert.equal(batonJson(box, 'show', claude.id).goal, 'Add VAT to the cart. Never use floats.');
    assert.match(baton(box, 'resume', own.id, '--print').stdout, /Keep the old API[^]*Never use floats/);

    batonJson(box, 'clear', '--undo');
    const checkpoints = batonJson(box, 'checkpoints', own.id);
    assert.deepEqual(
      checkpoints.map(({ label }) => label),
      ['first', 'cleared', null],
    );
    assert.equal(batonJson(box, 'regenerate', checkpoints[0].id).fromStoredState, false);
    batonJson(box, 'restore', checkpoints[0].id, '--yes');
    assert.equal(box.read('cart.ts'), 'one\n');
    assert.deepEqual(batonJson(box, 'doctor').problems, []);
  });

  it('loses nothing of a checkpoint without turns, and calls none of its guessed lines an instruction', () => {
    const box = sandbox();
    fs.cpSync(join(FIXTURES, 'store-v1', 'dot-agent-trace'), join(box.root, '.agent-trace'), { recursive: true });
    const { text } = batonJson(box, 'resume', 'cp-abea5b881e72', '--print');
    assertHolds(text, ['> Add VAT to the cart. Never use floats.', '- cart.ts', 'hit a usage limit', 'API Error: 429']);
    assertLacks(text, SAVED_HEADINGS);
    assert.deepEqual(batonJson(box, 'show', '11111111').facts, []);
  });

  it('rebuilds a checkpoint whose files were damaged', () => {
    const box = sandbox();
    box.write(LOG, traceEvents(0, 2));
    const { id, path } = batonJson(box, 'checkpoint');
    fs.rmSync(path);
    fs.writeFileSync(path.replace(/md$/, 'json'), '[]');
    assert.match(baton(box, 'resume', id, '--print').stderr, /\.json: it is not one of Baton’s records/);
    batonJson(box, 'regenerate', id);
    assert.match(baton(box, 'resume', id, '--print').stdout, /src\/f1\.ts/);
    assert.match(fs.readFileSync(path, 'utf8'), /src\/f1\.ts/);
  });
});

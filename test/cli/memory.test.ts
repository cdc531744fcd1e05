import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { pinSession } from '../../src/engine/sessions/label';
import { Workspace } from '../../src/catalog/workspace';
import { baton, batonJson } from '../support/cli';
import { sandbox } from '../support/sandbox';
import { claudeSession, LOG, traceEvents } from '../support/trace';

describe('working memory', () => {
  it('holds every kind of note', () => {
    const box = sandbox();
    batonJson(box, 'connect', 'claude');
    const notes = [
      ['task', 'Fix VAT', '--intent', 'bug', '--percent', '10'],
      ['finding', 'Rounds each line', '--file', 'src/cart.ts', '--line', '88'],
      ['decision', 'Round once', '--rationale', 'the law says so'],
      ['progress', 'Found it', '--percent', '60'],
      ['next', 'Update the changelog'],
      ['todo', 'Write a test'],
      ['todo', 'Fix the rounding'],
      ['done', 'rounding'],
      ['test', 'npm test', '--passed', '11', '--failed', '1'],
      ['error', 'Timed out', '--detail', 'after 30 s'],
    ];
    for (const note of notes) batonJson(box, 'note', ...note);
    const detail = batonJson(box, 'show');
    assert.deepEqual([detail.title, detail.goal], ['Fix VAT', 'Fix VAT']);
    assert.deepEqual(detail.task, { text: 'Fix VAT', intent: 'bug', percent: 60 });
    assert.deepEqual(detail.findings, [
      { summary: 'Rounds each line', file: 'src/cart.ts', line: 88, author: 'agent' },
    ]);
    assert.deepEqual(detail.decisions, [{ summary: 'Round once', rationale: 'the law says so', author: 'agent' }]);
    assert.deepEqual(detail.todos, [
      { text: 'Write a test', status: 'pending' },
      { text: 'Fix the rounding', status: 'completed' },
    ]);
    assert.deepEqual([detail.lastTest.result, detail.lastTest.total], ['fail', 12]);
    assert.deepEqual(detail.nextSteps, ['Update the changelog']);
    assert.deepEqual(detail.errors, [{ message: 'Timed out', detail: 'after 30 s' }]);
    assert.match(
      baton(box, 'show', '--format', 'compact').stdout,
      /^Task: Fix VAT \[60%\]$[^]*^Tests: 11\/12 pass \(npm test\)$/m,
    );
  });

  it('puts a note on another tool’s session without touching its transcript', () => {
    const box = sandbox();
    const claude = claudeSession(box, 'aaaa1111');
    claude.add(claude.prompt('Add VAT'), claude.reply('Done.'));
    const before = fs.readFileSync(claude.path, 'utf8');
    batonJson(box, 'note', 'decision', 'Cents only', '--session', 'aaaa');
    assert.deepEqual(batonJson(box, 'show').decisions, [{ summary: 'Cents only', author: 'user' }]);
    assert.equal(fs.readFileSync(claude.path, 'utf8'), before);
    assert.deepEqual(
      batonJson(box, 'list').map(({ updatedAt }) => updatedAt),
      ['2026-03-02T10:00:02.000Z'],
    );
  });
});

describe('cleanup', () => {
  it('spares the newest, pinned and annotated, and what survives nowhere else', async () => {
    const box = sandbox();
    const names = ['plain', 'pinned', 'annotated', 'deleted', 'newest'];
    const made = {};
    names.forEach((name, day) => {
      const claude = claudeSession(box, name, { startMs: Date.parse('2025-03-01') + day * 86_400_000 });
      claude.add(claude.prompt(`Task ${name}`), claude.reply('Done.'));
      made[name] = { ...claude, checkpoints: [1, 2].map(() => batonJson(box, 'checkpoint', name)) };
    });
    const workspace = await Workspace.open(box);
    await pinSession(workspace, workspace.session('claude-code:pinned'), true);
    fs.appendFileSync(made.annotated.checkpoints[0].path, 'Keep this.');
    fs.rmSync(made.deleted.path);
    const left = () => names.map((name) => batonJson(box, 'checkpoints', name).length);

    assert.equal(batonJson(box, 'cleanup', '--dry-run').moved, false);
    assert.equal(batonJson(box, 'cleanup', '--days', '100000').moved, false);
    assert.equal(batonJson(box, 'cleanup').moved, true);
    assert.deepEqual(left(), [0, 2, 1, 1, 2]);
    assert.equal(batonJson(box, 'show', 'deleted').goal, 'Task deleted');
    batonJson(box, 'clear', '--undo');
    assert.deepEqual(left(), [2, 2, 2, 2, 2]);

    batonJson(box, 'cleanup');
    assert.ok(batonJson(box, 'trash', '--empty', '--yes').freedBytes > 0);
    assert.ok(fs.existsSync(made.plain.path));
  });

  it('leaves a checkpoint of all that a session did, where its events are nowhere else', () => {
    const box = sandbox();
    box.write(LOG, traceEvents(0, 2));
    batonJson(box, 'checkpoint');
    box.write(LOG, traceEvents(2, 3));
    batonJson(box, 'init');
    box.write(LOG, traceEvents(10, 11, { session_id: 's2' }));
    const state = () => {
      const { title, eventCount, findings } = batonJson(box, 'show', 's1');
      return { title, eventCount, findings: findings.length };
    };
    const before = state();
    assert.deepEqual([before.eventCount, before.title.startsWith('Work on')], [3, true]);
    batonJson(box, 'cleanup');
    batonJson(box, 'trash', '--empty', '--yes');
    assert.deepEqual(state(), before);

    batonJson(box, 'note', 'finding', 'Late', '--session', 's1');
    assert.equal(batonJson(box, 'cleanup').moved, false, 'a fresh note makes it recent');
    assert.deepEqual(
      batonJson(box, 'cleanup', '--days', '0').sessions.flatMap(({ events }) => events || []),
      [],
    );
    assert.deepEqual(state(), { ...before, findings: 1 });
  });

  it('does not archive again what it took, and an undo keeps what was noted since', () => {
    const box = sandbox();
    box.write(LOG, traceEvents(0, 3) + traceEvents(10, 11, { session_id: 's2' }));
    batonJson(box, 'init');
    assert.deepEqual(
      batonJson(box, 'cleanup').sessions.map(({ id }) => id),
      ['s1'],
    );
    batonJson(box, 'init');
    assert.deepEqual(batonJson(box, 'cleanup').sessions, []);
    batonJson(box, 'note', 'todo', 'Later', '--session', 's1');
    batonJson(box, 'clear', '--undo');
    box.write(LOG, '');
    const { eventCount, todos } = batonJson(box, 'show', 's1');
    assert.deepEqual([eventCount, todos.length], [3, 1]);
  });
});

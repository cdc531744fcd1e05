import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { cleanup, planCleanup } from '../../src/engine/tidy/cleanup';
import { storeTransaction } from '../../src/engine/transaction';
import { baton, batonJson } from '../support/cli';
import { sandbox } from '../support/sandbox';
import { claudeSession, LOG, traceEvents } from '../support/trace';
import { openWorkspace } from '../support/turns';

/** A finished session on that day of March 2025, with two checkpoints. */
function oldSession(box, id, day, prompt = `Task ${id}`) {
  const claude = claudeSession(box, id, { startMs: Date.UTC(2025, 2, day) });
  claude.add(claude.prompt(prompt), claude.reply('Done.'));
  return { ...claude, checkpoints: [1, 2].map(() => batonJson(box, 'checkpoint', id)) };
}

function withNewest() {
  const box = sandbox();
  const newest = claudeSession(box, 'newest', { live: true });
  newest.add(newest.prompt('Something else'), newest.reply('Done.'));
  return box;
}

const briefingOf = (box, id) => baton(box, 'resume', id, '--print').stdout;
const countOf = (box, id) => batonJson(box, 'checkpoints', id).length;

describe('what a clean-up spares', () => {
  it('leaves notes and labelled checkpoints, and its preview says so', () => {
    const box = withNewest();
    const { checkpoints } = oldSession(box, 'vat', 1);
    const labelled = batonJson(box, 'checkpoint', 'vat', '--label', 'Green');
    batonJson(box, 'note', 'decision', 'Cents only', '--session', 'vat');
    const preview = baton(box, 'cleanup', '--days', '0', '--dry-run').stdout;
    assert.match(preview, /Task vat +Takes 2 checkpoints \(.*\)\. Spares 1 checkpoint and 1 note\./);

    const [item] = batonJson(box, 'cleanup', '--days', '0').sessions;
    assert.deepEqual([item.checkpoints, item.spared], [checkpoints.map(({ id }) => id), [labelled.id]]);
    batonJson(box, 'trash', '--empty', '--yes');
    assert.equal(batonJson(box, 'show', 'vat').decisions[0].summary, 'Cents only');
    assert.deepEqual(batonJson(box, 'checkpoints', 'vat'), [labelled]);
    assert.match(baton(box, 'cleanup', '--days', '0').stdout, /Left whole \(with only notes[^]*Nothing was moved/);
  });

  it('counts the events that go, and leaves a journal that holds a note or a damaged line', async () => {
    const box = withNewest();
    box.write(LOG, ['s1', 's2', 's3'].map((id, n) => traceEvents(3 * n, 3 * n + 3, { session_id: id })).join(''));
    batonJson(box, 'note', 'finding', 'Rounds twice', '--session', 's2');
    const { store } = await openWorkspace(box);
    const journalOf = (id) => store.session({ source: 'agent-trace', id }).journal.locate();
    fs.appendFileSync(journalOf('s3'), '{"kind":"note","no\n');
    assert.match(baton(box, 'cleanup', '--days', '0').stdout, /^s1 .*Takes 3 file events/m);
    assert.deepEqual(['s1', 's2', 's3'].map(journalOf).map(fs.existsSync), [false, true, true]);
    box.write(LOG, '');
    const { eventCount, findings } = batonJson(box, 'show', 's2');
    assert.deepEqual([eventCount, findings.length], [3, 1]);
  });

  it('leaves whole every session that a live one inherits from', () => {
    const box = withNewest();
    oldSession(box, 'first', 1);
    oldSession(box, 'second', 2, briefingOf(box, 'first'));
    oldSession(box, 'other', 3);
    const live = claudeSession(box, 'third', { live: true });
    live.add(live.prompt(briefingOf(box, 'second')));
    const { sessions, sparedSessions } = batonJson(box, 'cleanup');
    assert.deepEqual(
      sessions.map(({ id }) => id),
      ['other'],
    );
    assert.deepEqual(
      sparedSessions.map(({ id, reason }) => `${id} ${reason}`),
      ['second inherited', 'first inherited'],
    );
    assert.deepEqual(
      ['first', 'second', 'other'].map((id) => countOf(box, id)),
      [2, 2, 0],
    );
  });

  it('leaves what an unticked session inherits, and a session that was continued since the preview', async () => {
    const box = withNewest();
    oldSession(box, 'first', 1);
    oldSession(box, 'second', 2, briefingOf(box, 'first'));
    oldSession(box, 'other', 3);
    const workspace = await openWorkspace(box);
    const plan = await planCleanup(workspace, 7);
    assert.equal(plan.items.length, 3);
    const live = claudeSession(box, 'late', { live: true });
    live.add(live.prompt(briefingOf(box, 'other')));
    assert.equal(await cleanup(workspace, plan, ['claude-code:second']), undefined);
  });

  it('leaves a briefing that the user added to, and takes no checkpoint that it did not preview', () => {
    const box = withNewest();
    const first = oldSession(box, 'first', 1);
    const { briefingFile, args } = batonJson(box, 'resume', 'first', '--in', 'codex', '--dry-run');
    fs.appendFileSync(briefingFile, '\nNever touch payments.\n');
    oldSession(
      box,
      'second',
      2,
      args.find((arg) => arg.includes('briefing')),
    );
    first.add(first.prompt('One more thing'), first.reply('Done.'));
    const previewed = batonJson(box, 'cleanup').sessions.flatMap(({ checkpoints }) => checkpoints);
    assert.deepEqual(batonJson(box, 'trash')[0].checkpoints, previewed);
    assert.match(briefingOf(box, 'second'), /Never touch payments/);
  });
});

describe('emptying the trash', () => {
  it('first names the sessions, and counts checkpoints, notes and bytes', async () => {
    const box = sandbox();
    const gone = oldSession(box, 'vat', 1);
    oldSession(box, 'tax', 2);
    fs.appendFileSync(gone.checkpoints[0].path, 'Ask Ana first.');
    batonJson(box, 'clear', 'vat');
    fs.rmSync(gone.path);
    batonJson(box, 'note', 'todo', 'Round it', '--session', 'tax');
    // An earlier version's clean-up took notes along.
    const session = { source: 'claude-code', id: 'tax' };
    const what = { kind: 'cleanup', description: 'old data of 1 session', sessions: [session], checkpoints: [] };
    await storeTransaction(await openWorkspace(box), (tx) =>
      tx.trash.put(what, [tx.writer(session).folder.journal.locate()]),
    );

    const { status, stdout, stderr } = baton(box, 'trash', '--empty');
    assert.match(
      stdout,
      /^The trash holds 2 checkpoints and 2 notes in [\d.]+ KB, from 2 sessions:\n• Task vat\n• Task tax\n$/,
    );
    assert.deepEqual([status !== 0, /Add --yes/.test(stderr)], [true, true]);
    assert.deepEqual(
      batonJson(box, 'trash').map(({ titles, checkpointCount, noteCount }) => [titles, checkpointCount, noteCount]),
      [
        [['Task vat'], 2, 1],
        [['Task tax'], 0, 1],
      ],
    );
    batonJson(box, 'trash', '--empty', '--yes');
    assert.equal(baton(box, 'trash').stdout, 'The trash is empty.\n');
  });
});

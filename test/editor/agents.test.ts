import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { batonJson } from '../support/cli';
import { writeFile } from '../support/sandbox';
import { claudeSession, TOKEN } from '../support/trace';
import { useEditor } from './support/editor';
import { eventually } from './support/patience';
import { startOver } from './support/startOver';

describe('every agent in one list', () => {
  const editor = useEditor();
  let box, window;
  const rowFor = async (label) => (await window.tree.rows()).find((row) => row.label.includes(label));
  const described = (label, wanted) =>
    eventually(async () => wanted.test((await rowFor(label)).description), `${label}: ${wanted}`);

  const tooltipShows = (wanted) =>
    eventually(async () => wanted.test(await window.tooltip(window.statusBar)), `the tooltip: ${wanted}`);

  function liveSession(id, prompt) {
    const claude = claudeSession(box, id, { live: true });
    claude.add(claude.prompt(prompt));
    return claude;
  }

  const workOnCart = (claude) =>
    claude.add(
      claude.edit('src/cart.ts'),
      claude.tool('Bash', { command: 'ls' }, `a-needle.txt ${TOKEN}`),
      claude.reply('Done.'),
    );

  async function finishedSession(id = 'vat', prompt = 'Add VAT to the cart') {
    workOnCart(liveSession(id, prompt));
    await window.tree.row(prompt).waitFor();
  }

  async function workingSession() {
    liveSession('newer', 'Something newer');
    await window.tree.row('Something newer').waitFor();
  }

  before(async () => {
    box = editor.sandbox();
    box.write('src/cart.ts', 'one\ntwo\nthree\n');
    window = await editor.open(box.root);
    await window.tree.show();
    await editor.started();
  });

  afterEach(async () => {
    assert.doesNotMatch(editor.log(), /\[(error|warning)\]/);
    await startOver(window, [join(box.home, '.claude'), join(box.root, '.agent-trace')]);
  });

  it('follows a transcript as it grows, and marks a finished turn until it is looked at', async () => {
    const claude = liveSession('vat', 'Add VAT to the cart');
    await eventually(async () => /claude working/.test(await window.statusBar.innerText()), 'the heartbeat');
    await window.tree.row('Checkpoints are off').waitFor();
    await tooltipShows(/Add VAT to the cart[^]*Checkpoints are off\. Enable/);
    workOnCart(claude);
    await described('Add VAT', /finished/);
    await window.tree.click('Add VAT to the cart');
    await described('Add VAT', /^claude · just now$/);
    assert.equal(box.exists('.agent-trace'), false);
  });

  it('shows a waiting agent in the status bar and as a badge, and marks a file that two have changed', async () => {
    await finishedSession();
    const claude = liveSession('tax', 'Round the $(zap) tax');
    claude.add(claude.edit('src/cart.ts'));
    const state = {
      pid: process.pid,
      sessionId: 'tax',
      cwd: box.root,
      status: 'waiting',
      waitingFor: 'permission prompt',
    };
    const file = writeFile(join(box.home, '.claude', 'sessions', `${process.pid}.json`), JSON.stringify(state));
    await eventually(async () => /claude waiting · claude idle/.test(await window.statusBar.innerText()), 'the count');
    await eventually(async () => (await window.tree.badge.innerText()) === '1', 'the badge');
    await tooltipShows(/Round the \$\(zap\) tax/);
    await window.tree.expand('Round the');
    await described('cart.ts', /also changed by claude/);
    await window.screenshot('agents-waiting');
    fs.rmSync(file);
    claude.add(claude.reply('Done.'));
    await window.tree.badge.waitFor({ state: 'hidden' });
  });

  it('tells of a usage limit in one window only, and goes on in another agent @long', async () => {
    const claude = liveSession('limit', 'Ship [it](command:workbench.action.reloadWindow)');
    await window.tree.click('Checkpoints are off');
    await window.notifications.with('Checkpoints are on').waitFor();
    const second = await editor.open(box.root);
    await second.statusBar.waitFor();
    claude.add(claude.limit());
    const told = async () => {
      const counts = await Promise.all(
        [window, second].map((one) => one.notifications.with('hit a usage limit').count()),
      );
      return [window, second].filter((_, index) => counts[index] > 0);
    };
    const first = await eventually(async () => (await told())[0], 'the notification');
    await eventually(
      () => batonJson(box, 'checkpoints', 'limit').some(({ reason }) => reason === 'limit'),
      'the checkpoint',
    );
    assert.equal((await told()).length, 1);
    assert.equal(
      await first.notifications.with('hit a usage limit').locator('.notification-list-item-message a').count(),
      0,
    );

    await first.notifications.click('hit a usage limit', 'Continue in…');
    await first.quickInput.row('Codex').waitFor();
    await first.screenshot('agents-continue-in');
    const launch = await editor.launchedBy(() => first.quickInput.accept());
    assert.equal(launch.name, 'codex');
    assert.match(launch.briefing, /hit a usage limit[^]*Ship/);
  });

  it('ranks a session at its limit first for Resume', async () => {
    const claude = liveSession('limited', 'Ship it');
    claude.add(claude.limit());
    await described('Ship it', /at its limit/);
    await workingSession();
    await window.command('Baton: Resume Session');
    await window.quickInput.row('Something newer').waitFor();
    assert.match((await window.quickInput.rows())[0].text, /Ship[^]*usage limit/);
    await window.screenshot('agents-resume');
    await window.quickInput.cancel();
  });

  it('searches content, and finds the sessions that changed a file', async () => {
    await finishedSession();
    await workingSession();
    const other = liveSession('tax', 'Round the $(zap) tax');
    other.add(other.edit('src/cart.ts'), other.reply('Done.'));
    await window.tree.row('Round the').waitFor();
    await window.command('Baton: Search Sessions');
    await window.page.getByPlaceholder('Text in any prompt').fill('needle');
    await window.quickInput.pick('a-needle.txt');
    await window.timeline.getByText('a-needle.txt').first().waitFor();

    await window.openFile('cart.ts');
    await window.command('Baton: Sessions That Changed This File');
    await window.page.getByText('cart.ts: 2 found').waitFor();
    assert.deepEqual((await window.quickInput.rows()).map(({ label }) => label.trim()).sort(), [
      'Add VAT to the cart',
      'Round the $(zap) tax',
    ]);
    await window.quickInput.cancel();
  });

  it('adds a finding that opens its file at its line', async () => {
    await workingSession();
    await window.openFile('cart.ts');
    await window.page.locator('.view-line', { hasText: 'two' }).click();
    await window.page.getByText('Ln 2, Col 4').waitFor();
    await window.tree.contextMenu('Something newer', 'Add Note');
    await window.quickInput.pick('Finding');
    await window.quickInput.answer('Something learned', 'Rounds twice');
    await window.quickInput.pick('src/cart.ts:2');
    await window.command('View: Close All Editors');
    await window.tree.expand('Something newer');
    await window.tree.expand('Findings');
    await window.tree.click('Rounds twice');
    await window.page.getByText('Ln 2, Col 1').waitFor();
  });

  it('renames, pins, copies and exports a session, masked', async () => {
    await finishedSession();
    await window.tree.contextMenu('Add VAT to the cart', 'Rename Session');
    await window.quickInput.answer('Rename Session', 'VAT work');
    await window.tree.contextMenu('VAT work', 'Pin Session');
    await eventually(() => batonJson(box, 'show', 'vat').pinned, 'the pin');
    await window.tree.contextMenu('VAT work', 'Share or Copy', 'Copy Compact View');
    await eventually(async () => /^SESSION v\d+/.test(await window.clipboard()), 'the compact view');
    await window.tree.contextMenu('VAT work', 'Share or Copy', 'Copy Priority Snapshot');
    await eventually(async () => /^<session_snapshot>/.test(await window.clipboard()), 'the snapshot');
    await window.tree.contextMenu('VAT work', 'Share or Copy', 'Export Session as Markdown');
    await window.waitForEditorText('# VAT work');
    await window.page.keyboard.press('Control+End');
    await window.waitForEditorText('a-needle.txt [masked]');
    await window.command('View: Revert and Close Editor');
  });

  it('cleans up old sessions after a preview, with Undo', async () => {
    // The newest session is never cleaned up.
    await finishedSession();
    const old = claudeSession(box, 'old');
    old.add(old.prompt('Long ago'), old.reply('Done.'));
    batonJson(box, 'checkpoint', 'old');
    batonJson(box, 'checkpoint', 'old', '--label', 'Green');
    await window.tree.expand('March 2026');
    await window.tree.expand('Long ago');
    await window.tree.row('Green').waitFor();
    await window.command('Baton: Clean Up Old Sessions');
    await window.quickInput.answer('older than', '7');
    await window.quickInput.row(/Long ago.*Takes 1 checkpoint .* Spares 1 checkpoint/).waitFor();
    await window.screenshot('cleanup-preview');
    await window.quickInput.accept();
    await window.notifications.with('old data of 1 session').waitFor();
    assert.equal(batonJson(box, 'checkpoints', 'old').length, 1);
    await window.notifications.click('old data of 1 session', 'Undo');
    await eventually(() => batonJson(box, 'checkpoints', 'old').length === 2, 'the undo');
  });

  it('says what the trash holds before it empties it', async () => {
    await finishedSession();
    fs.appendFileSync(batonJson(box, 'checkpoint', 'vat').path, 'Ask Ana first.');
    batonJson(box, 'clear', 'vat');
    await window.command('Baton: Empty Trash');
    assert.match(
      await window.dialog.text(),
      /holds \d checkpoints? and 1 note in [\d.]+ KB, from 1 session:\s+• Add VAT/,
    );
    await window.screenshot('empty-trash');
    await window.dialog.click('Empty Trash');
    await window.notifications.with('Emptied the trash').waitFor();
    assert.deepEqual(batonJson(box, 'trash'), []);
  });

  it('keeps a pinned session, with its later turns, after its transcript is deleted', async () => {
    const kept = claudeSession(box, 'kept', { live: true });
    kept.add(kept.prompt('Port the refunds'), kept.reply('Ported.'));
    await window.tree.contextMenu('Port the refunds', 'Pin Session');
    await eventually(() => batonJson(box, 'show', 'kept').copiedThrough, 'the copy');
    kept.add(
      kept.prompt('Now the vouchers'),
      kept.tool('Bash', { command: 'make vouchers' }, 'ok'),
      kept.reply('Both work.'),
    );
    await eventually(() => {
      const { copiedThrough, updatedAt } = batonJson(box, 'show', 'kept');
      return copiedThrough === updatedAt;
    }, 'the second turn’s copy');
    await window.tree.click('Port the refunds');
    await window.timeline.getByText('make vouchers').first().waitFor();
    fs.rmSync(kept.path);
    await window.timeline.getByText('Baton kept a masked copy').waitFor();
    await window.timeline.getByText('make vouchers').first().waitFor();
    await window.screenshot('pinned-transcript-gone');
  });

  it('says where it looked and what it skipped', async () => {
    claudeSession(box, 'empty');
    await window.command('Baton: Why Is a Session Missing?');
    await window.waitForEditorText('empty.jsonl: it is empty');
  });
});

describe('the recorded transcripts of every tool @long', () => {
  const editor = useEditor();

  it('are each listed once, in the state that they ended in', async () => {
    const box = editor.sandbox();
    const fixtures = [
      'claude-code/current',
      'claude-code/v2.0.76',
      'codex/current',
      'codex/v0.80.0',
      'gemini-cli/current',
      'gemini-cli/resume-stub',
    ];
    for (const fixture of fixtures) box.install(fixture, box.home);
    const sessions = batonJson(box, 'list');
    assert.deepEqual(new Set(sessions.map(({ source }) => source)), new Set(['claude-code', 'codex', 'gemini-cli']));
    const window = await editor.open(box.root);
    await window.tree.show();
    const listed = await eventually(async () => {
      const rows = (await window.tree.rows()).filter(({ level }) => level === 2);
      return rows.length > 0 && rows;
    }, 'the sessions');
    await window.screenshot('agents-samples');
    assert.deepEqual(listed.map(({ label }) => label).sort(), sessions.map(({ title }) => title).sort());
    const limited = sessions.filter(({ stop }) => stop?.reason === 'rate_limit');
    assert.deepEqual(new Set(limited.map(({ agent }) => agent)), new Set(['claude', 'codex']));
    const stillLimited = limited.filter(({ limitOver }) => !limitOver);
    assert.equal(listed.filter(({ description }) => description.includes('at its limit')).length, stillLimited.length);
  });
});

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { batonJson } from '../support/cli';
import { answered, asked, event, writeRollout } from '../support/codexRollouts';
import { repositoryBox } from '../support/repositories';
import { writeFile } from '../support/sandbox';
import { claudeSession, LOCK, lockText, minutesAgo } from '../support/trace';
import { useEditor } from './support/editor';
import { eventually, textHolding } from './support/patience';
import { startOver } from './support/startOver';

const HOUR_MS = 3_600_000;
const LONG = ', and then go through every caller to see that nothing else depends on it';

const working = () => [];
const finished = (claude) => claude.reply('Done.');
const failed = (claude) => claude.apiError('API Error: 500', { error: 'server_error' });
const limitedUntil = (ms) => (claude) =>
  claude.apiError(`Claude AI usage limit reached|${Math.round(ms / 1000)}`, { error: 'rate_limit' });

/** A Claude Code session of one turn, which is live unless `agoMs` is given. */
function turn(box, title, ending, agoMs) {
  const options = agoMs ? { startMs: Date.now() - agoMs } : { live: true };
  const claude = claudeSession(box, title.toLowerCase(), options);
  claude.add(claude.prompt(title + LONG), ending(claude));
  return claude;
}

function waitingTurn(box, title) {
  const { id } = turn(box, title, working);
  const state = { pid: process.pid, sessionId: id, cwd: box.root, status: 'waiting', waitingFor: 'permission prompt' };
  writeFile(join(box.home, '.claude', 'sessions', `${process.pid}.json`), JSON.stringify(state));
}

/** A Codex session that is at work, and has logged how much of its limit is used. */
function codexTurn(box, number, title, usedPercent = 10, resetsMs = Date.now() + 2 * HOUR_MS) {
  const primary = { used_percent: usedPercent, window_minutes: 300, resets_at: Math.round(resetsMs / 1000) };
  const records = [...answered('Ready.'), ...asked(title + LONG), event('token_count', { rate_limits: { primary } })];
  writeRollout(
    box,
    number,
    records.map((record) => ({ ...record, timestamp: new Date().toISOString() })),
  );
}

const signed = ({ tree }, row, sign) =>
  eventually(async () => {
    const marks = await tree.marks(row);
    return marks.sign === sign && marks;
  }, `"${sign}" on ${row}`);
const barSays = ({ statusBar }, wanted) => textHolding(async () => (await statusBar.innerText()).trim(), wanted);
const tooltipSays = (window, wanted) => textHolding(() => window.tooltip(window.statusBar), wanted);

async function filterBy(window, ...choices) {
  await window.command('Baton: Filter Sessions');
  for (const choice of choices) await window.quickInput.pick(choice);
  await window.quickInput.accept();
}

describe('the sidebar and the status bar at a glance', () => {
  const editor = useEditor();
  let box, window;

  before(async () => {
    box = editor.sandbox();
    window = await editor.open(box.root);
    await window.tree.show();
    await window.tree.welcome.getByText('OpenCode').waitFor();
    await editor.started();
  });

  afterEach(async () => {
    assert.doesNotMatch(editor.log(), /\[(error|warning)\]/);
    await startOver(window, [join(box.home, '.claude'), join(box.home, '.codex'), join(box.root, '.agent-trace')]);
  });

  it('shows whose each row is and how it stands, however long its title', async () => {
    waitingTurn(box, 'Ask');
    codexTurn(box, 1, 'Build');
    turn(box, 'Finish', finished);
    turn(box, 'Break', failed, HOUR_MS);
    turn(box, 'Spend', limitedUntil(Date.now() + HOUR_MS), HOUR_MS);
    box.write(LOCK, lockText({ name: 'some-agent', heartbeat: minutesAgo(40) }));
    const wanted = [
      ['Ask', 'CL', '?', 'claude, waiting'],
      ['Build', 'CX', '►', 'codex, working'],
      ['Finish', 'CL', '●', 'claude, finished'],
      ['Break', 'CL', '✕', 'claude, failed'],
      ['Spend', 'CL', '⊘', 'claude, at its limit'],
      ['some-agent', 'SA', '!', 'some-agent, stale'],
    ];
    for (const theme of ['light', 'highContrast', 'dark']) {
      await window.setTheme(theme);
      for (const [row, letters, sign, spoken] of wanted) {
        const marks = await signed(window, row, sign);
        assert.equal(marks.letters, letters);
        assert.ok(marks.spoken.includes(spoken), marks.spoken);
      }
      await window.screenshot(`sidebar-${theme}`);
    }
  });

  it('marks a live session that is pinned, and moves it up', async () => {
    turn(box, 'Older', working, 60_000);
    turn(box, 'Newer', working);
    await window.tree.row('Newer').waitFor();
    await window.tree.contextMenu('Older', 'Pin Session');
    assert.match((await signed(window, 'Older', '★►')).spoken, /working, pinned/);
    assert.match((await window.tree.rows()).find(({ level }) => level === 2).label, /^Older/);
  });

  it('names its filter, filters by limits and errors, and never hides who waits', async () => {
    turn(box, 'Break', failed, HOUR_MS);
    turn(box, 'Spend', limitedUntil(Date.now() + HOUR_MS), HOUR_MS);
    turn(box, 'Build', working);
    for (const row of ['Break', 'Spend', 'Build']) await window.tree.row(row).waitFor();
    for (const [choice, title] of [
      ['stopped by a limit', 'Spend'],
      ['stopped by an error', 'Break'],
      ['working', 'Build'],
    ]) {
      await filterBy(window, choice);
      await window.tree.message.getByText(`Filter: ${choice}. Showing 1 of 3.`).waitFor();
      const titles = async () =>
        (await window.tree.rows()).filter(({ level }) => level === 2).map(({ label }) => label);
      await eventually(async () => String(await titles()) === title + LONG, title);
      await window.command('Baton: Clear Filter');
    }

    await filterBy(window, 'stale');
    await window.tree.row('No session matches').waitFor();
    waitingTurn(box, 'Ask');
    await window.tree.row('Ask').waitFor();
    await window.tree.message.getByText('Showing 1 of 4, including 1 other that waits for you.').waitFor();
    await window.screenshot('sidebar-filter');
    fs.rmSync(join(box.home, '.claude', 'sessions'), { recursive: true });
    await window.tree.click('No session matches');
    await window.tree.message.waitFor({ state: 'hidden' });
    await window.tree.row('Spend').waitFor();
  });

  it('leads the status bar with what needs the user, while another agent is live', async () => {
    codexTurn(box, 1, 'Build');
    await barSays(window, /^codex working · \w+$/);
    box.write(LOCK, lockText({ heartbeat: minutesAgo(40) }));
    await barSays(window, /^aider stale · codex working$/);
    turn(box, 'Spend', limitedUntil(Date.now() + HOUR_MS), HOUR_MS);
    await barSays(window, /^claude at its limit · aider stale · 1 more$/);
    turn(box, 'Splurge', limitedUntil(Date.now() + HOUR_MS), HOUR_MS);
    waitingTurn(box, 'Ask');
    await barSays(window, /^claude waiting · 2 at a limit · 2 more$/);

    await tooltipSays(window, /claude: at its limit, resets[^]*codex: 10% of its 5-hour limit used/);
    await window.page.locator('.workbench-hover a[data-href="command:baton.showOverview"]').waitFor();
    await window.screenshot('status-bar-tooltip');
    await window.statusBar.click();
    await window.quickInput.pick('Spend');
    await window.quickInput.row('Show Overview').waitFor();
    await window.quickInput.cancel();
  });

  it('says that an agent can go on once its limit resets, by the clock alone', async () => {
    const longAgo = 45 * 24 * HOUR_MS;
    turn(box, 'Ancient', limitedUntil(Date.now() - longAgo + HOUR_MS), longAgo);
    turn(box, 'Plain', finished, longAgo);
    const { color: plain } = await signed(window, 'Plain', '');
    const ancient = await signed(window, 'Ancient', '');
    assert.equal(ancient.color, plain);
    assert.match(ancient.spoken, /claude, ended/);
    assert.equal(await window.statusBar.count(), 0);

    // This is long enough for a busy machine to show the limit first.
    turn(box, 'Spend', limitedUntil(Date.now() + 12_000), HOUR_MS);
    const { color: red } = await signed(window, 'Spend', '⊘');
    assert.notEqual(red, plain);
    await barSays(window, /^claude at its limit/);
    assert.notEqual((await signed(window, 'Spend', '↻')).color, red);
    await barSays(window, /^claude can go on/);
    await tooltipSays(window, 'claude: can go on; its limit reset');
  });

  it('keeps the filter and the finished marks over a reload, and warns of a low limit only once @long', async () => {
    const resetsMs = Date.now() + 3 * HOUR_MS;
    const warning = window.notifications.with('of its 5-hour limit used');
    turn(box, 'Read', finished);
    turn(box, 'Unread', finished);
    await signed(window, /^Read/, '●');
    await window.tree.click(/^Read/);
    await signed(window, /^Read/, '○');
    await window.command('View: Close All Editors');
    codexTurn(box, 1, 'Build', 93, resetsMs);
    assert.match(await warning.innerText(), /codex: 93% of its 5-hour limit used, resets/);
    await window.screenshot('limit-warning');
    await filterBy(window, 'claude');
    await window.tree.message.waitFor();

    await window.reload();
    await window.tree.message.getByText('Filter: claude. Showing 2 of 3.').waitFor();
    await signed(window, 'Unread', '●');
    await signed(window, /^Read/, '○');
    await eventually(() => editor.log().includes('Not telling that codex is near its limit'), 'the second look');
    assert.equal(await warning.count(), 0);
    codexTurn(box, 2, 'Later', 95, resetsMs + 5 * HOUR_MS);
    assert.match(await warning.innerText(), /95%/);
    await window.command('Baton: Clear Filter');
  });

  it('ticks Resume in the walkthrough only once there was something to resume', async () => {
    const step = (id) => window.page.locator(`.getting-started-step[data-step-id$="#${id}"]`);
    const openWalkthrough = async () => {
      await window.command('Welcome: Open Walkthrough...');
      await window.quickInput.pick('Get Started with Baton');
      await step('resume').waitFor();
    };
    await openWalkthrough();
    await window.command('Baton: Resume Session');
    await window.notifications.with('no such session').waitFor();
    assert.equal(await step('resume').locator('.complete').count(), 0);

    turn(box, 'Finish', finished);
    await window.tree.inlineAction('Finish', 'Resume Session');
    await window.quickInput.row('Clipboard').waitFor();
    await window.quickInput.cancel();
    await openWalkthrough();
    await step('resume').locator('.complete').waitFor();
  });
});

describe('the sidebar and the status bar with several folders @long', () => {
  const editor = useEditor();

  it('say where checkpoints are off, and give each agent’s latest limit once', async () => {
    const shop = { ...repositoryBox({ 'pkg/cart.ts': 'one\n' }), home: editor.home };
    const docs = editor.sandbox('docs (old');
    const window = await editor.open([shop.root, docs.root, join(shop.root, 'pkg')]);
    await window.tree.show();
    await window.tree.welcome.getByText('Enable Checkpoints').click();
    await window.quickInput.row(shop.root).waitFor();
    await window.quickInput.accept();
    // The first and the last folder are of one repository, and share its store.
    const states = async () => (await window.tree.rows()).map(({ label, description }) => label + description).join();
    await textHolding(states, /are on.*docs \(old,Checkpoints are off.*pkg,Checkpoints are on/);
    await window.screenshot('sidebar-roots');

    codexTurn(docs, 1, 'Write', 20);
    await window.tree.row('Write').waitFor();
    codexTurn(shop, 2, 'Build', 30);
    const tooltip = await tooltipSays(window, /codex: 30%[^]*Checkpoints are off in docs \(old\./);
    assert.equal(tooltip.match(/limit used/g).length, 1);
    await window.page.locator('.workbench-hover').getByText('Enable', { exact: true }).click();
    await window.tree.row('Checkpoints are off').waitFor({ state: 'detached' });
    assert.ok(batonJson(docs, 'doctor').enabled);
  });
});

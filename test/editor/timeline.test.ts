import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { handoffTag } from '../../src/model/handoff';
import { sessionDigest } from '../../src/catalog/listing';
import { claudeProjectFolder, claudeRows } from '../support/claudeRows';
import { baton, batonJson } from '../support/cli';
import { jsonLines, writeFile } from '../support/sandbox';
import { useEditor } from './support/editor';
import { eventually } from './support/patience';

const TOKEN = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;

/** A Claude Code transcript that a test adds to. */
function transcript(box, id, options = {}) {
  const path = writeFile(join(claudeProjectFolder(box.home, box.root), `${id}.jsonl`), '');
  const rows = claudeRows({ id, cwd: box.root, ...options });
  return { ...rows, path, append: (...records) => fs.appendFileSync(path, jsonLines(records.flat(2))) };
}

/** Turns of two rows each. */
function chat(session, from, to) {
  for (let turn = from; turn <= to; turn++)
    session.append(session.prompt(`Question ${turn}.`), session.reply(`Answer ${turn}.`));
}

/** The timeline page in a window. */
function pageIn(window) {
  const frame = window.timeline;
  const scroller = frame.locator('.scroller');
  /** The rows on screen, each with its distance from the top. */
  const onScreen = () =>
    scroller.evaluate((element) =>
      [...element.querySelectorAll('article')]
        .map((row) => ({ label: row.ariaLabel, top: row.offsetTop - element.scrollTop, height: row.offsetHeight }))
        .filter(({ top, height }) => top + height > 0 && top < element.clientHeight),
    );
  const focused = frame.locator('article:focus');
  return {
    frame,
    onScreen,
    filter: frame.getByLabel('Filter entries'),
    inspector: frame.getByRole('tabpanel'),
    row: (text) => frame.getByRole('article').filter({ hasText: text }).first(),
    button: (name) => frame.getByRole('button', { name }).first(),
    tab: (name) => frame.getByRole('tab', { name }),
    shows: (text) =>
      eventually(async () => (await onScreen()).some(({ label }) => label.includes(text)), `"${text}" on screen`),
    holds: (count) => frame.locator(`article[aria-setsize="${count}"]`).first().waitFor({ state: 'attached' }),
    hasFocusOn: (text) => focused.filter({ hasText: text }).waitFor(),
    isAt: async ({ label, top }) =>
      (await onScreen()).some((row) => row.label === label && Math.abs(row.top - top) <= 1),
    /** Resolves with a row that is on screen there. */
    async scrollTo(share) {
      await scroller.evaluate((element, to) => (element.scrollTop = element.scrollHeight * to), share);
      return eventually(async () => {
        const [, row] = await onScreen();
        return (await frame.getByRole('button', { name: 'Go to End' }).isVisible()) && row;
      }, 'rows at the new position');
    },
  };
}

describe('the timeline', () => {
  const editor = useEditor();

  async function show(box) {
    const window = await editor.open(box.root);
    await window.command('Baton: Show Timeline');
    const page = pageIn(window);
    await page.frame.getByRole('article').first().waitFor({ state: 'attached' });
    return { window, page };
  }

  describe('of a long session', () => {
    let session, window, page;
    before(async () => {
      const box = editor.sandbox();
      session = transcript(box, 'long');
      chat(session, 1, 150);
      session.append(
        session.prompt('Build it.'),
        session.tool('Bash', { command: 'make' }, 'linking\nundefined symbol: quokka'),
      );
      chat(session, 151, 400);
      ({ window, page } = await show(box));
    });

    it('opens at the end, holds only some rows, and follows new entries', async () => {
      await page.shows('Answer 400.');
      assert.ok((await page.frame.getByRole('article').count()) < 200);
      chat(session, 401, 410);
      await page.shows('Answer 410.');
    });

    it('stays where it was scrolled to while entries arrive, below and above', async () => {
      const before = await page.scrollTo(0.5);
      const total = Number(await page.row('Answer').getAttribute('aria-setsize'));
      const helper = claudeRows({ id: 'long', cwd: '/', agentId: 'early', isSidechain: true });
      writeFile(
        join(session.path.replace('.jsonl', ''), 'subagents', 'agent-early.jsonl'),
        jsonLines([helper.user('Look around')]),
      );
      chat(session, 411, 415);
      await page.holds(total + 11);
      assert.ok(await page.isAt(before));
      await page.button('Go to End').click();
      await page.shows('Answer 415.');
    });

    it('filters by text, in folded output too, and by kind', async () => {
      await page.filter.fill('QUOKKA');
      await page.holds(1);
      await page.row('make').click();
      await page.row('undefined symbol: quokka').waitFor();
      await page.filter.fill('no such words');
      await page.button('Clear Filter').click();
      await page.button('Commands and tools').click();
      await page.holds(1);
      await page.row('make').getByText('make').click();
      await page.filter.press('Escape');
      await page.shows('Build it.');
    });

    it('works by keyboard alone', async () => {
      const { keyboard } = window.page;
      await page.filter.press('ArrowDown');
      await keyboard.press('Home');
      await page.hasFocusOn('Question 1.');
      await keyboard.press('ArrowDown');
      await page.hasFocusOn('Sub-agent');
      await keyboard.press('ArrowRight');
      await page.shows('Brief, Look around');
      await keyboard.press('ArrowLeft');
      await page.shows('collapsed');
      await keyboard.press('End');
      await page.hasFocusOn(/Answer 41\d/);
      await keyboard.press('/');
      await keyboard.type('question 77.');
      await page.holds(1);
      await keyboard.press('Escape');
    });

    it('opens at a search hit, unfolded and marked', async () => {
      await window.command('Baton: Search Sessions');
      await window.quickInput.answer('Search Sessions', 'quokka');
      await window.quickInput.pick('quokka');
      await page.shows('Ran, make');
      await page.frame.locator('article[data-active]', { hasText: 'undefined symbol: quokka' }).waitFor();
      const marks = () => page.frame.locator('body').evaluate(() => [...CSS.highlights.get('match')].map(String));
      await eventually(async () => (await marks()).includes('quokka'), 'the hit to be marked');
    });

    it('comes back as it was after being hidden, and after a reload', async () => {
      await page.filter.fill('Question');
      await page.frame.getByText(/41\d shown/).waitFor();
      await page.tab('Context').click();
      const before = await page.scrollTo(0.25);
      const isBack = async () => {
        await eventually(() => page.isAt(before), 'the same row in the same place');
        assert.equal(await page.filter.inputValue(), 'Question');
        await page.inspector.getByText('What fills it').waitFor();
      };
      await window.command('File: New Untitled Text File');
      await window.activeTab.filter({ hasText: 'Untitled' }).waitFor();
      await window.command('View: Close Editor');
      await isBack();
      await window.reload();
      await isBack();
    });
  });

  it('shows checkpoints with their files, and opens files and findings', async () => {
    const box = editor.sandbox();
    box.write('src/cart.js', 'one\ntwo\nthree\n');
    baton(box, 'connect', 'aider');
    baton(box, 'checkpoint', '--label', 'Before');
    box.write('src/cart.js', 'one\n2\nthree\nfour\n');
    baton(box, 'record', 'modify', 'src/cart.js');
    baton(box, 'note', 'finding', 'Off by one', '--file', 'src/cart.js', '--line', '3');
    batonJson(box, 'checkpoint', '--label', 'After');
    const { window, page } = await show(box);
    const backToTimeline = () => window.command('View: Close Editor');

    const labels = (await page.onScreen()).map(({ label }) => label.split(', ').slice(0, 2).join(' '));
    assert.deepEqual(labels, ['Checkpoint Before', 'Edited src/cart.js', 'Finding Off by one', 'Checkpoint After']);

    await page.inspector.getByRole('button', { name: 'Open src/cart.js:3' }).click();
    await window.page.locator('.statusbar-item', { hasText: 'Ln 3, Col 1' }).waitFor();
    await backToTimeline();
    await page.row('Edited').getByRole('button').click();
    await window.waitForEditorText('four');
    await backToTimeline();

    await page.frame.getByRole('toolbar', { name: 'Checkpoints' }).getByRole('button', { name: 'After' }).click();
    await page.inspector.getByRole('listitem').getByLabel('2 lines added, 1 removed').waitFor();
    await page.inspector.getByRole('heading', { name: 'Findings' }).waitFor();
    await page.inspector.getByRole('button', { name: 'Open src/cart.js' }).click();
    await window.page.locator('.monaco-diff-editor').waitFor();
    await backToTimeline();

    await page.button('More Checkpoint Actions').click();
    await page.frame.getByRole('menuitem', { name: 'Clear' }).click();
    await page.holds(3);
    await page.inspector.getByRole('heading', { name: 'Before', exact: true }).waitFor();
  });

  it('offers a way on from a usage limit, and links the session that took over', async () => {
    const box = editor.sandbox();
    const first = transcript(box, 'first');
    first.append(first.prompt('Port the parser'), first.apiError("You've hit your limit · resets 3pm (UTC)"));
    const { window, page } = await show(box);
    await page.frame.getByText(/The usage limit has reset .*3:00.* so claude can go on/).waitFor();
    await page.frame.locator('.banner').getByRole('button', { name: 'Resume' }).click();
    await window.quickInput.widget.waitFor();
    await window.quickInput.cancel();
    await window.command('Baton: Show Timeline');
    await window.activeTab.filter({ hasText: 'Port the parser' }).waitFor();

    const second = transcript(box, 'second', { startMs: Date.parse('2026-03-02T11:00:00Z') });
    second.append(
      second.prompt(`Read ${handoffTag(sessionDigest('claude-code:first'))}.md`),
      second.reply('Carrying on.'),
    );
    await page.button('Continued in claude').click();
    await page.shows('Took over with a briefing');
    await page.inspector.getByText('Port the parser').waitFor();
    await page.frame.getByRole('navigation').getByRole('button').click();
    await page.shows('hit a usage limit');
  });

  it('keeps hostile text as text, masks secrets, and names damage', async () => {
    const box = editor.sandbox();
    const hostile = `<img src=x onerror=alert(1)> [run](command:workbench.action.quit) ![i](https://example.com/i.png) <https://example.com> $(bug) \x1b[31m${TOKEN}`;
    const session = transcript(box, 'hostile');
    session.append(session.prompt(hostile), session.tool('Bash', { command: hostile }, hostile));
    fs.appendFileSync(session.path, '{"type": broken\n');
    session.append(session.reply(hostile));
    batonJson(box, 'checkpoint');
    const { page } = await show(box);
    await page.row('Ran').getByText('Ran').click();
    await page.frame.locator('article pre').waitFor();
    await page.frame.getByText('1 problem in reading this session').click();
    await page.frame.getByText(/hostile\.jsonl:4/).waitFor();
    for (const [tab, heading] of [
      ['Memory', 'Totals'],
      ['Checkpoint', 'Notes'],
      ['Context', 'What fills it'],
    ]) {
      await page.tab(tab).click();
      await page.inspector.getByRole('heading', { name: heading }).waitFor();
      assert.equal(await page.frame.locator('a, img, .codicon-bug').count(), 0);
      const html = await page.frame.locator('body').innerHTML();
      assert.ok(!html.includes(TOKEN.slice(4)), `${tab} shows the token`);
    }
    const reply = await page.frame.locator('[data-kind="reply"]').innerText();
    assert.ok(reply.includes('<img src=x onerror=alert(1)> [run](command:workbench.action.quit)'), reply);
  });

  it('takes turns with the inspector in a narrow window, and says when its session is gone', async () => {
    const box = editor.sandbox();
    const session = transcript(box, 'narrow');
    chat(session, 1, 30);
    const { window, page } = await show(box);
    await window.resize(700, 700);
    await page.tab('Entries').waitFor();
    await page.shows('Answer 30.');
    await page.tab('Context').click();
    await page.inspector.getByRole('button', { name: 'Question 3.' }).click();
    await page.inspector.waitFor({ state: 'detached' });
    await page.shows('Question 3.');
    assert.ok(await page.frame.locator('main').evaluate((main) => main.scrollWidth <= main.clientWidth));
    fs.rmSync(session.path);
    await page.frame.getByText('This session is no longer here').waitFor();
  });
});

describe('the timeline in Restricted Mode', () => {
  const editor = useEditor({ trust: true });

  it('only shows', async () => {
    const box = editor.sandbox();
    chat(transcript(box, 'untrusted'), 1, 1);
    batonJson(box, 'checkpoint');
    const window = await editor.open(box.root);
    await window.command('Baton: Show Timeline');
    const page = pageIn(window);
    await page.row('Checkpoint').click();
    await page.inspector.getByRole('heading', { name: 'Last request' }).waitFor();
    await page.frame.getByText('only shows sessions until you trust').waitFor();
    assert.equal(await page.frame.getByRole('button', { name: /Resume|Restore|Create|Enable|More/ }).count(), 0);
  });
});

import assert from 'node:assert/strict';
import { batonJson } from '../support/cli';
import { claudeSession } from '../support/trace';
import { useEditor } from './support/editor';
import { eventually } from './support/patience';

const TASK = 'Port the parser';

const lines = (count, words) => Array.from({ length: count }, (_, index) => `${words} ${index + 1}`).join('\n');

describe('the timeline in use', () => {
  const editor = useEditor({ settings: { 'workbench.quickOpen.closeOnFocusLost': true } });
  let box, window, frame;

  before(async () => {
    box = editor.sandbox();
    box.write('cart.js', 'one\ntwo\nthree\nfour\n');
    const session = claudeSession(box, 'main', { live: true });
    session.add(
      session.prompt(TASK),
      session.tool('Bash', { command: 'make' }, `${lines(30, 'linking')}\nundefined: quokka\n${lines(30, 'more')}`),
      session.reply(`${lines(120, '- Point')}\n\nThe **wombat** is \`late\` here.\n\n${lines(60, '- After')}`),
      session.prompt('Show the log.'),
      session.tool('Bash', { command: 'cat log' }, `${lines(9000, 'a line of the log')}\nfatal: numbat\nthe end`),
      session.reply(`${lines(5000, 'A sentence of the long reply')}\nA bilby ends it.`),
    );
    for (let turn = 1; turn <= 30; turn++) session.add(session.prompt(`Ask ${turn}.`), session.reply(`Say ${turn}.`));
    window = await editor.open(box.root);
    frame = window.timeline;
    await window.tree.show();
  });

  const hasFocusOn = (text) => frame.locator('article:focus').filter({ hasText: text }).waitFor();
  const timelineTabs = () => window.page.locator('.tab', { hasText: TASK });

  /** Whether the middle of a marked text is what the user sees at that point. */
  const isInView = (text) =>
    frame.locator('body').evaluate(
      (_, wanted) =>
        [...CSS.highlights.get('match')].some((range) => {
          const { x, y, width, height } = range.getClientRects()[0];
          const onTop = document.elementFromPoint(x + width / 2, y + height / 2);
          return String(range) === wanted && onTop === range.startContainer.parentElement;
        }),
      text,
    );

  async function closeAll() {
    await window.command('View: Close All Editors');
    await window.page.locator('.tab').first().waitFor({ state: 'detached' });
  }

  it('opens with the focus on its last row, and clears a filter from a row with Escape', async () => {
    const { keyboard } = window.page;
    await window.tree.click(TASK);
    await hasFocusOn('Say 30.');
    await keyboard.press('ArrowUp');
    await hasFocusOn('Ask 30.');

    await keyboard.press('/');
    await keyboard.type('Ask 7.');
    await frame.getByText('1 shown').waitFor();
    await keyboard.press('ArrowDown');
    await hasFocusOn('Ask 7.');
    await keyboard.press('Escape');
    await frame.getByRole('article').filter({ hasText: 'Say 7.' }).waitFor();
    assert.equal(await frame.getByLabel('Filter entries').inputValue(), '');
    await keyboard.press('ArrowDown');
    await hasFocusOn('Say 7.');

    await frame.getByRole('heading', { name: TASK }).click();
    await keyboard.press('ArrowDown');
    await hasFocusOn('Ask 8.');
  });

  for (const [where, query, match = query] of [
    ['on line 31 of a command’s output', 'quokka'],
    ['late in a reply, across its Markdown', '"wombat is late"', 'wombat is late'],
    ['past 100,000 characters of output', 'numbat'],
    ['past 100,000 characters of a reply', 'bilby'],
  ]) {
    it(`shows a search’s match ${where}`, async () => {
      if (query === 'quokka') await closeAll();
      await window.command('Baton: Search Sessions');
      await window.quickInput.title.filter({ hasText: 'Search Sessions' }).waitFor();
      await window.quickInput.input.fill(query);
      await window.quickInput.pick(match.split(' ')[0]);
      await eventually(() => isInView(match), 'the match to be in view');
      await hasFocusOn(match);
      await window.screenshot(`timeline-hit-${match.split(' ')[0]}`);
    });
  }

  describe('beside a file', () => {
    const clickLine = async (text, number) => {
      await window.page.locator('.view-line', { hasText: text }).click({ position: { x: 5, y: 5 } });
      await window.page.locator('.statusbar-item', { hasText: `Ln ${number},` }).waitFor();
    };
    before(() => window.openFile('cart.js'));

    it('keeps a finding open while its line is chosen, and names the session', async () => {
      const { quickInput } = window;
      await window.command('Baton: Add Note');
      await quickInput.title.filter({ hasText: `Add Note: ${TASK} (claude)` }).waitFor();
      await quickInput.pick('Finding');
      await quickInput.answer('Something learned', 'Off by one');
      await quickInput.row('cart.js:1').waitFor();
      await clickLine('three', 3);
      await quickInput.row('cart.js:3').waitFor();
      await window.screenshot('note-place');
      await quickInput.pick('cart.js:3');
      const { summary, file, line } = await eventually(() => batonJson(box, 'show', 'main').findings[0], 'the finding');
      assert.deepEqual([summary, file, line], ['Off by one', 'cart.js', 3]);
    });

    it('keeps what was typed into a label or a search through a click in the editor', async () => {
      const { quickInput } = window;
      await window.command('Baton: Create Checkpoint');
      await quickInput.title.filter({ hasText: `Create Checkpoint: ${TASK}` }).waitFor();
      await quickInput.input.fill('Half done');
      await clickLine('two', 2);
      await quickInput.accept();
      await window.notifications.with('Half done').waitFor();

      await window.command('Baton: Search Sessions');
      await quickInput.title.filter({ hasText: 'Search Sessions' }).waitFor();
      await quickInput.input.fill('quokka');
      await quickInput.row('quokka').waitFor();
      await clickLine('four', 4);
      await quickInput.widget.waitFor({ state: 'hidden' });
      await window.command('Baton: Search Sessions');
      await quickInput.row('undefined: quokka').waitFor();
      await quickInput.cancel();
    });
  });

  it('has one tab after a reload that left it in the background @long', async () => {
    await window.tree.click(TASK);
    await frame.getByRole('article').first().waitFor({ state: 'attached' });
    await window.openFile('cart.js');
    await window.reload();
    await window.activeTab.filter({ hasText: 'cart.js' }).waitFor();
    await timelineTabs().waitFor();
    await window.tree.click(TASK);
    await frame.getByRole('heading', { name: TASK }).waitFor();
    await window.activeTab.filter({ hasText: TASK }).waitFor();
    assert.equal(await timelineTabs().count(), 1);
  });
});

describe('the timeline of a session at its limit @long', () => {
  const editor = useEditor();

  it('leaves room for entries in a small window, and says when the limit has reset', async () => {
    const box = editor.sandbox();
    const session = claudeSession(box, 'limited', { startMs: Date.now() - 60_000 });
    const limitFor = (seconds) =>
      session.apiError(`Claude AI usage limit reached|${Math.ceil(Date.now() / 1000) + seconds}`);
    session.add(session.prompt(TASK), limitFor(3600));
    const window = await editor.open(box.root);
    const frame = window.timeline;
    await window.command('Baton: Show Timeline');
    await frame.getByText(/Claude hit a usage limit\. It resets in/).waitFor();
    await frame.getByText('1 failure', { exact: true }).waitFor();

    await window.resize(700, 600);
    await frame.getByRole('tab', { name: 'Entries' }).waitFor();
    assert.equal(await frame.locator('.banner').count(), 2);
    const height = () => frame.locator('.scroller').evaluate((list) => list.clientHeight);
    await eventually(async () => (await height()) >= 200, 'room for the entries');
    await window.screenshot('timeline-small');
    await frame.getByRole('button', { name: 'Continue in…' }).click();
    await window.quickInput.row('Clipboard').waitFor();
    await window.quickInput.cancel();
    await window.command('Baton: Show Timeline');

    session.add(session.prompt('Try again'), limitFor(10));
    await frame.getByText(/It resets in 1 min/).waitFor();
    const banner = frame.locator('.banner[data-tone="info"]', { hasText: 'so claude can go on' });
    await banner.getByRole('button', { name: 'Resume' }).waitFor();
    assert.equal(await frame.getByText('It resets in').count(), 0);
    await window.screenshot('timeline-reset');
  });
});

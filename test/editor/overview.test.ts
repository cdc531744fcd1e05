import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { sessionDigest } from '../../src/catalog/listing';
import { handoffTag } from '../../src/model/handoff';
import { liveClaudeSession } from '../support/agents';
import { HOUR_MS, limitRow, spending, writeClaude, writeCodexQuota } from '../support/spending';
import { useEditor } from './support/editor';
import { eventually } from './support/patience';

const HOSTILE = '<img src=x> [x](command:baton.emptyTrash)';

describe('the overview', () => {
  const editor = useEditor();
  let shop, blog, window, page;
  const group = (attention) => page.locator(`[data-attention="${attention}"]`);
  const need = (attention, title) => group(attention).getByRole('listitem').filter({ hasText: title });
  const lane = (title) => page.locator('.lane').filter({ hasText: title }).first();
  const press = (name) => page.getByRole('button', { name, exact: true }).click();

  async function show(reach) {
    await window.command('Baton: Show Overview');
    await press(reach);
    // A week is shown, since a test may run just after midnight.
    await press('Week');
  }

  before(async () => {
    [shop, blog] = [editor.sandbox('shop'), editor.sandbox('blog')];
    const file = shop.write('cart.js', 'vat');
    const stopped = (rows) => [
      rows.prompt('Add VAT to the cart'),
      rows.tool('Write', { file_path: file, content: 'vat' }, 'ok', { toolUseResult: { filePath: file } }),
      rows.tool('Bash', { command: 'npm test' }, 'Exit code 1\n# tests 3\n# pass 2\n# fail 1', { failed: true }),
      rows.reply('Half done.', spending(0.2e6, 0.04e6)),
      rows.prompt('Go on'),
      limitRow(rows, Date.now() + 2 * HOUR_MS),
    ];
    writeClaude(shop, 'vat', stopped, { startMs: Date.now() - HOUR_MS });
    writeCodexQuota(blog, 1, [[100, 300, Date.now() + HOUR_MS]], { prompt: HOSTILE });
    window = await editor.open(shop.root);
    page = window.timeline;
  });

  it('says who is stopped, what they did and what it cost, with every project’s limits', async () => {
    await show('This workspace');
    await need('stopped', 'Add VAT').filter({ hasText: 'hit a usage limit, resets' }).waitFor();
    await page.locator('.limit', { hasText: 'codex: at its 5-hour limit' }).waitFor();
    await page.locator('.limit', { hasText: 'claude: at its limit' }).waitFor();
    await lane('Add VAT').getByRole('img', { name: 'Tests failed (2 of 3 passed)' }).waitFor();
    await page.getByRole('row', { name: /^Total .*~\$2\.00\+$/ }).waitFor();
    await press('Model');
    await page.getByRole('row', { name: /^claude-opus-5-6 .* no price$/ }).waitFor();
    assert.equal(await page.getByText(HOSTILE).count(), 0);

    await press('Files and tests of Add VAT to the cart');
    await press('Open cart.js');
    await window.activeTab.filter({ hasText: 'cart.js' }).waitFor();
  });

  it('resumes in an agent that has room and says why, also when the clipboard was used last', async () => {
    for (const destination of ['Clipboard', undefined]) {
      await show('This workspace');
      await need('stopped', 'Add VAT').getByRole('button', { name: 'Resume' }).click();
      const suggested = window.quickInput.focused.filter({ hasText: /Gemini CLI.*preferred to claude .* and codex/s });
      await suggested.waitFor();
      await window.quickInput.row(/^ *Codex.*at its 5-hour limit, resets/s).waitFor();
      if (!destination) return window.quickInput.cancel();
      await window.quickInput.input.fill(destination);
      await window.quickInput.pick(destination);
      await window.notifications.with('on the clipboard').waitFor();
    }
  });

  it('shows the cost in the session’s header', async () => {
    await show('This workspace');
    await lane('Add VAT').getByRole('button', { name: 'Add VAT to the cart', exact: true }).click();
    await page.locator('.spent', { hasText: '~$2.00+ · 264.9K tokens' }).waitFor();
  });

  it('joins a handoff to its session, which then needs nobody', async () => {
    await show('This workspace');
    await need('stopped', 'Add VAT').waitFor();
    writeCodexQuota(shop, 2, [], { prompt: `Read ${handoffTag(sessionDigest('claude-code:vat'))}.md` });
    await lane('Add VAT').locator('.handoff').waitFor();
    await group('stopped').waitFor({ state: 'detached' });
  });

  it('follows another project live, from work to a finished turn that is then seen', async () => {
    await show('All projects');
    await lane(HOSTILE).waitFor();
    assert.equal(await page.locator('img').count(), 0);
    const session = liveClaudeSession(blog, 'feed', 'Add a feed', { agoMs: 1000 });
    await need('working', 'Add a feed').filter({ hasText: 'blog' }).waitFor();
    session.append({ ...session.rows.reply('Done.', spending(0.2e6, 0)), timestamp: new Date().toISOString() });
    await need('finished', 'Add a feed').waitFor();
    await press('Project');
    await page.getByRole('row', { name: /^blog .*~\$1\.00$/ }).waitFor();
    await press('Mark all as seen');
    await group('finished').waitFor({ state: 'detached' });
  });

  it('says that an agent can go on once its limit resets, with no file changing', async () => {
    await show('All projects');
    writeClaude(blog, 'tags', (rows) => [rows.prompt('Add tags'), limitRow(rows, Date.now() + 5000)], {
      startMs: Date.now() - 2000,
    });
    await need('stopped', 'Add tags').filter({ hasText: 'can go on' }).waitFor();
    await page.locator('.limit', { hasText: 'claude: can go on' }).waitFor();
  });

  it('keeps its choices over a reload, and opens another project’s window unless that is gone @long', async () => {
    await show('All projects');
    await lane(HOSTILE).waitFor();
    await window.reload();
    const opening = window.page.context().waitForEvent('page');
    await lane(HOSTILE).getByRole('button', { name: HOSTILE, exact: true }).click();
    const opened = await opening;
    await eventually(() => decodeURIComponent(opened.url()).endsWith(blog.root), 'a window on the other project');
    await opened.close();

    fs.rmSync(blog.root, { recursive: true });
    await lane(HOSTILE).getByRole('button', { name: HOSTILE, exact: true }).click();
    await window.notifications.with('no longer exists').waitFor();
  });
});

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { claudeProjectFolder, claudeRows } from '../support/claudeRows';
import { batonJson } from '../support/cli';
import { jsonLines, writeFile } from '../support/sandbox';
import { useEditor } from './support/editor';
import { eventually } from './support/patience';

const TASK = 'Add discount codes';
const ADDED = 'Use the staging database.';
const SECRET = 'a1B2c3D4e5F6'.repeat(3);

/** A Claude Code transcript that a test adds to. */
function transcript(box, id, options = {}) {
  const path = writeFile(join(claudeProjectFolder(box.home, box.root), `${id}.jsonl`), '');
  const rows = claudeRows({ id, cwd: box.root, ...options });
  return { ...rows, append: (...records) => fs.appendFileSync(path, jsonLines(records.flat())) };
}

function startWork(box) {
  const session = transcript(box, 'first');
  session.append(session.prompt(TASK), session.reply('The codes are in.'));
  return session;
}

const rowIn = (window, text) => window.timeline.getByRole('article').filter({ hasText: text }).first();

const memorySection = (window, title) =>
  window.timeline.locator('.section', { has: window.timeline.getByRole('heading', { name: title, exact: true }) });

async function resume(window) {
  await window.command('Baton: Resume Session');
  await window.quickInput.focused.filter({ hasText: 'claude' }).waitFor();
  await window.quickInput.accept();
  await window.quickInput.row('Clipboard').waitFor();
}

async function typeAtEnd(window, text) {
  await window.page.locator('.editor-group-container.active .view-line').last().click();
  await window.page.keyboard.press('Control+End');
  await window.page.keyboard.insertText(text);
  await window.waitForEditorText(new RegExp(`\\n${text}$`));
}

describe('a handoff', () => {
  const editor = useEditor();
  const send = (window, destination) => editor.launchedBy(() => window.quickInput.pick(destination));

  async function showTimeline(box) {
    const window = await editor.open(box.root);
    await window.command('Baton: Show Timeline');
    await rowIn(window, TASK).waitFor();
    return window;
  }

  /** Leaves the briefing that is open with a line of the user's, and offers it again after a reload. */
  async function editAndReload(window) {
    await window.quickInput.cancel();
    await typeAtEnd(window, ADDED);
    await window.command('File: Save');
    await window.page.locator('.tab.dirty').waitFor({ state: 'detached' });
    await window.reload();
    await window.waitForEditorText(ADDED);
    await window.page.getByRole('button', { name: 'Send Briefing' }).click();
    await window.quickInput.row('Clipboard').waitFor();
  }

  it('carries what was kept from a message, a selection, the K key and Add Note', async () => {
    const box = editor.sandbox();
    const session = startWork(box);
    session.append(
      session.prompt('Never touch the tax rules.'),
      session.reply('I tried two things.\n\nFloats lose cents.\n\nThe rest went well.'),
      session.prompt(`Pay with ghp_\x1b[31m${SECRET} for now.`),
    );
    const window = await showTimeline(box);
    const { quickInput, timeline } = window;
    const keepAs = async (kind, section, words) => {
      await quickInput.pick(kind);
      await quickInput.widget.getByText('Shorten it').waitFor();
      assert.equal(await quickInput.input.inputValue(), words);
      await quickInput.accept();
      await memorySection(window, section).getByText(words).waitFor();
    };

    await rowIn(window, 'Never touch').hover();
    await rowIn(window, 'Never touch').getByRole('button', { name: 'Keep as…' }).click();
    await keepAs('Instruction', 'Standing instructions', 'Never touch the tax rules.');

    await rowIn(window, 'Floats').getByText('Floats lose cents.').click({ clickCount: 3 });
    await timeline.locator('.keep-selection').getByRole('button').click();
    await keepAs('Dead end', 'Dead ends', 'Floats lose cents.');
    assert.equal(await timeline.locator('.keep-selection').count(), 0);

    await rowIn(window, 'Pay with').press('k');
    await keepAs('Decision', 'Decisions', 'Pay with [masked] for now.');
    assert.ok(!(await timeline.locator('body').innerText()).includes(SECRET));

    await timeline.getByRole('button', { name: 'Add Note' }).click();
    await quickInput.pick('Dead end');
    await quickInput.answer('What was tried', 'Caching totals');
    await quickInput.answer('Why?', 'they go stale');
    await memorySection(window, 'Dead ends').getByText('they go stale').waitFor();
    await window.tree.show();
    for (const row of ['March 2026', TASK, 'Standing instructions']) await window.tree.expand(row);
    await window.tree.row('Never touch the tax rules.').waitFor();
    await window.screenshot('handoff-kept');

    await resume(window);
    const { briefing } = await send(window, /Codex.*briefing/);
    assert.match(briefing, /## Standing instructions\n- Never touch the tax rules\./);
    assert.match(briefing, /## Dead ends\n[^#]*Floats lose cents/);
    assert.match(briefing, /Caching totals.*they go stale/);
    assert.ok(!briefing.includes(SECRET));
  });

  it('shows an answer with its question, and drops a turn as it is rewound', async () => {
    const box = editor.sandbox();
    const session = transcript(box, 'first');
    const question = 'Should codes stack?';
    const answers = { [question]: 'One code an order' };
    const opening = [
      session.prompt(TASK),
      ...session.tool('AskUserQuestion', { questions: [{ question }] }, 'Answered', { toolUseResult: { answers } }),
      session.reply('The codes are in.'),
    ];
    session.append(opening, session.prompt('Rewrite it in Rust'));
    session.append(session.tool('Bash', { command: 'cargo init' }, ''), session.reply('It is in Rust now.'));
    const window = await showTimeline(box);
    await window.timeline.getByRole('article', { name: `You, ${question}, One code an order` }).waitFor();
    await memorySection(window, 'Last request').getByText('Rust').waitFor();

    session.append(session.prompt('Add an expiry date', { parentUuid: opening.at(-1).uuid }));
    await rowIn(window, 'You rewound the conversation').waitFor();
    await memorySection(window, 'Last request').getByText('Add an expiry date').waitFor();
    const rewound = await window.timeline.getByRole('article', { name: /, rewound,/ }).allInnerTexts();
    assert.equal(rewound.length, 3);
    assert.match(rewound.join(), /Rewrite it in Rust[^]*cargo init[^]*It is in Rust now/);
    await window.screenshot('handoff-rewound');

    await resume(window);
    const { briefing } = await send(window, /Codex.*briefing/);
    assert.match(briefing, /Should codes stack\?.*One code an order/);
    assert.doesNotMatch(briefing, /Rust/);
  });

  it('gives 16 KB with the story beside it, or the whole conversation', async () => {
    const box = editor.sandbox();
    const session = startWork(box);
    for (let turn = 1; turn <= 150; turn++) {
      session.append(session.prompt(`Handle case ${turn}.`), session.reply(`Case ${turn} is handled. `.repeat(12)));
    }
    const window = await editor.open(box.root);
    await resume(window);
    const { briefing, briefingPath } = await send(window, /Codex.*briefing/);
    const bytes = Buffer.byteLength(briefing);
    assert.ok(bytes > 8192 && bytes <= 16_384, `${bytes} bytes`);
    const story = /^Whole story: (.*)/m.exec(briefing)[1];
    assert.equal(dirname(story), dirname(briefingPath));
    assert.equal(fs.readFileSync(story, 'utf8').match(/Case \d+ is handled/g).length, 150 * 12);

    await resume(window);
    const { name, args } = await send(window, /Codex.*whole conversation/);
    const copy = batonJson(box, 'list').find(({ source }) => source === 'codex');
    assert.deepEqual([name, copy.continues], ['codex', 'claude-code:first']);
    assert.ok(args.includes(copy.id));

    await window.tree.show();
    await window.tree.contextMenu(/codex ·/, 'Resume');
    await window.quickInput.row('Clipboard').waitFor();
    await window.screenshot('handoff-destinations');
    const back = await send(window, /Claude Code.*takes the work back/);
    assert.equal(back.args[back.args.indexOf('--resume') + 1], 'first');
  });

  it('sends an edited briefing after a reload, and passes the added line along the chain @long', async () => {
    const box = editor.sandbox();
    startWork(box);
    const window = await editor.open(box.root);
    await resume(window);
    await editAndReload(window);
    const launch = await send(window, /Claude Code.*briefing/);
    assert.ok(launch.briefing.includes(ADDED));

    const second = transcript(box, 'second', { startMs: Date.parse('2026-03-02T11:00:00Z') });
    const pointer = launch.args.find((arg) => arg.includes('Read this briefing'));
    second.append(second.prompt(`${pointer}\nKeep it short.`), second.reply('Carrying on.'));
    await window.command('View: Toggle Panel Visibility');
    await window.tree.show();
    await window.tree.expand('March 2026');
    await eventually(async () => (await window.tree.rows()).filter(({ level }) => level === 2).length === 2, 'both');
    await window.tree.click(TASK);
    await rowIn(window, 'Took over with a briefing').filter({ hasText: ADDED }).getByText('Keep it short.').waitFor();
    await window.screenshot('handoff-added');

    await window.timeline.getByRole('button', { name: 'Resume' }).click();
    const { briefing } = await send(window, /Codex.*briefing/);
    for (const words of [TASK, ADDED, 'Keep it short.', 'Carrying on.']) assert.ok(briefing.includes(words), words);
  });

  it('takes unsaved Notes, and remembers after a reload that a briefing is of a checkpoint @long', async () => {
    const box = editor.sandbox();
    const session = startWork(box);
    batonJson(box, 'checkpoint', 'first', '--label', 'Codes work');
    session.append(session.prompt('Now add gift cards'), session.reply('Gift cards are in.'));
    const window = await editor.open(box.root);
    await window.tree.show();
    for (const row of ['March 2026', TASK, 'Checkpoints']) await window.tree.expand(row);
    await window.tree.contextMenu('Codes work', 'Open');
    await window.waitForEditorText('Codes work');
    await typeAtEnd(window, 'Ask Dana about refunds.');

    await window.tree.contextMenu('Codes work', 'Resume');
    await window.quickInput.row('Clipboard').waitFor();
    await editAndReload(window);
    assert.equal(await window.quickInput.row('resumes its own session').count(), 0);
    const { briefing } = await send(window, /Codex.*briefing/);
    for (const words of ['Ask Dana about refunds.', ADDED]) assert.ok(briefing.includes(words), words);
    const story = fs.readFileSync(/^Whole story: (.*)/m.exec(briefing)[1], 'utf8');
    assert.match(story, /The codes are in/);
    assert.doesNotMatch(briefing + story, /gift cards/i);
  });
});

describe('a handoff in Restricted Mode', () => {
  const editor = useEditor({ trust: true });

  it('shows the memory, and offers nothing to keep', async () => {
    const box = editor.sandbox();
    startWork(box);
    const window = await editor.open(box.root);
    await window.command('Baton: Show Timeline');
    await memorySection(window, 'Last reply').getByText('The codes are in.').waitFor();
    await rowIn(window, TASK).getByText(TASK).click({ clickCount: 3 });
    await window.screenshot('handoff-untrusted');
    assert.equal(await window.timeline.getByText('Keep as…').count(), 0);
  });
});

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { writeChatIn, writeCursorChat, writeDesktopChat, writeRooTask } from '../support/editorSessions';
import { claudeSession } from '../support/trace';
import { useEditor } from './support/editor';
import { eventually } from './support/patience';
import { useStandInExtensions } from './support/standInExtensions';

const FOLDER = 'shop & café';
const TASK = 'Add discount codes';

const briefingNamedBy = (prompt) => fs.readFileSync(/carry on with the work: (.*)$/.exec(prompt)[1], 'utf8');

describe('resuming inside the editor @long', () => {
  const editor = useEditor({ settings: { 'chat.disableAIFeatures': false } });
  const { calledBy, whileBroken } = useStandInExtensions(editor);
  let box, window, cursorChat;

  before(async () => {
    box = editor.sandbox(FOLDER);
    editor.profile.configure({ 'baton.agents.claude': join(box.base, 'no-such-program') });
    claudeWork('first', TASK);
    writeRooTask(box, 'known-task', 'Sort the orders');
    writeRooTask(box, 'foreign-task', 'Page the orders');
    cursorChat = writeCursorChat(box, 'Print the receipt');
    window = await editor.open(box.root);
  });

  function claudeWork(id, prompt, options) {
    const session = claudeSession(box, id, options);
    session.add(session.prompt(prompt), session.reply(`The work of ${id} is done.`));
  }

  /** Opens the list of destinations for the session with this text, and gives its rows. */
  async function destinations(session = TASK) {
    await eventually(async () => {
      await window.command('Baton: Resume Session');
      await window.quickInput.title.getByText('Resume Session').waitFor();
      await window.quickInput.row(session).waitFor({ timeout: 5_000 });
      return true;
    }, 'the session in the list');
    await window.quickInput.pick(session);
    await window.quickInput.row('Clipboard').waitFor();
    return (await window.quickInput.rows()).map(({ text }) => text.replace(/\s+/g, ' ').trim());
  }

  async function send(session, destination) {
    await destinations(session);
    return calledBy(() => window.quickInput.pick(destination));
  }

  const chatTab = () => window.page.locator('.editor-group-container.active .interactive-session');
  const chatInput = (chat) => chat.locator('.interactive-input-part .view-lines');

  /** The box draws only the lines in view, so its text is copied out. */
  async function filledIn(chat) {
    await chatInput(chat).filter({ hasText: /baton/ }).click();
    await window.page.keyboard.press('Control+A');
    await window.page.keyboard.press('Control+C');
    return window.clipboard();
  }

  it('suggests Claude Code’s extension where its program is missing', async () => {
    const rows = await destinations();
    await window.screenshot('targets-list');
    assert.match(rows[0], /Claude Code extension.*resumes its own session/);
    assert.doesNotMatch(rows.join('\n'), /claude was not found/);
    assert.deepEqual(await calledBy(() => window.quickInput.accept()), ['claude-vscode.primaryEditor.open', 'first']);

    const [, session, prompt] = await send(TASK, /Claude Code extension.*briefing/);
    assert.equal(session, null);
    assert.match(prompt, /^# Briefing[^]*Add discount codes/);
  });

  it('does not offer Claude Code’s extension a session of another folder', async () => {
    fs.mkdirSync(join(box.root, 'web'));
    claudeWork('nested', 'Style the basket', { cwd: join(box.root, 'web') });
    assert.doesNotMatch((await destinations('Style the basket')).join('\n'), /resumes its own session/);
    await window.quickInput.cancel();
  });

  it('fills in a new chat, and leaves the current one alone', async () => {
    await window.command('Chat: Open Chat');
    const current = window.page.locator('.auxiliarybar .interactive-session');
    await chatInput(current).click();
    await window.page.keyboard.insertText('My own question');
    await destinations();
    await window.quickInput.pick(/Chat.*nothing is sent/);
    assert.match(await filledIn(chatTab()), /^# Briefing[^]*Add discount codes/);
    await window.screenshot('targets-new-chat');
    assert.match(await chatInput(current).innerText(), /^My\sown\squestion$/);
    assert.equal(await window.page.locator('.interactive-request').count(), 0);
  });

  it('opens a chat of this window, and fills in the news when it takes the work back', async () => {
    const storages = join(editor.profile.userData, 'User', 'workspaceStorage');
    const isOurs = (path) =>
      path.endsWith('meta.json') && fs.readFileSync(join(storages, path), 'utf8').includes(FOLDER);
    const storage = dirname(join(storages, fs.readdirSync(storages, { recursive: true }).find(isOurs)));
    writeChatIn(storage, 'chat-of-this-window', 'Round the totals');
    assert.match((await destinations('Round the totals'))[0], /^Chat ?resumes its own session/);
    await window.quickInput.accept();
    await chatTab().locator('.interactive-request').getByText('Round the totals').waitFor();
    assert.doesNotMatch(await chatInput(chatTab()).innerText(), /baton/);

    await destinations('Round the totals');
    const { args } = await editor.launchedBy(() => window.quickInput.pick(/Codex.*briefing/));
    claudeWork(
      'after-chat',
      args.find((arg) => arg.includes('Read this briefing')),
      { startMs: Date.parse('2026-03-05') },
    );
    await destinations(/Round the totals[^]*claude/);
    await window.quickInput.pick(/Chat.*takes the work back/);
    assert.match(await filledIn(chatTab()), /^# Since you stopped[^]*The work of after-chat is done/);
    assert.deepEqual(await chatTab().locator('.interactive-request').count(), 1);
    await window.screenshot('targets-taken-back');
  });

  it('offers only a new chat for the chat of another editor', async () => {
    writeDesktopChat(box, 'chat-of-the-desktop', 'Rename the basket');
    assert.doesNotMatch((await destinations('Rename the basket')).join('\n'), /resumes its own session/);
    await window.quickInput.pick(/Chat.*nothing is sent/);
    await chatInput(chatTab())
      .filter({ hasText: /Rename\sthe\sbasket|baton/ })
      .waitFor();
  });

  it('remembers the chat only while it is switched on', async () => {
    assert.match((await destinations())[0], /^Chat/);
    await window.quickInput.cancel();
    editor.profile.configure({ 'chat.disableAIFeatures': true });
    const rows = await eventually(async () => {
      const listed = await destinations();
      await window.quickInput.cancel();
      return listed.every((row) => !row.startsWith('Chat')) && listed;
    }, 'the chat to leave the list');
    assert.match(rows[0], /Claude Code extension/);
  });

  it('starts Cline, Roo Code and Kilo Code with the briefing’s file and no settings', async () => {
    const [name, prompt, ...rest] = await send(TASK, /Cline extension.*starts at once/);
    assert.deepEqual([name, rest], ['cline startNewTask', []]);
    assert.match(briefingNamedBy(prompt), /Add discount codes/);
    assert.deepEqual(await send(TASK, 'Roo Code'), ['roo-cline.newTask', { prompt }]);
    assert.deepEqual(await send(TASK, 'Kilo Code'), ['kilo-code.newTask', { prompt }]);
  });

  it('opens a task that Roo Code knows, and copies the news when it takes the work back', async () => {
    assert.doesNotMatch((await destinations('Page the orders')).join('\n'), /resumes its own session/);
    await window.quickInput.cancel();
    assert.deepEqual(await send('Sort the orders', /Roo Code.*its own session/), [
      'roo-cline resumeTask',
      'known-task',
    ]);

    const [, { prompt }] = await send('Sort the orders', 'Kilo Code');
    claudeWork('after-roo', prompt, { startMs: Date.parse('2026-03-06') });
    const back = await send(/Sort the orders[^]*claude/, /Roo Code.*takes the work back/);
    assert.deepEqual(back, ['roo-cline resumeTask', 'known-task']);
    await window.notifications.with('Paste it into Roo Code').waitFor();
    assert.match(briefingNamedBy(await window.clipboard()), /^# Since you stopped[^]*The work of after-roo is done/);
  });

  it('falls back on the clipboard where a target fails, and does not remember that target', async () => {
    await send(TASK, 'Kilo Code');
    await whileBroken(async () => {
      await destinations();
      await window.quickInput.pick('Roo Code');
      await window.notifications.with(/Roo Code could not be opened \(not signed in\)/).waitFor();
    });
    assert.match(await window.clipboard(), /^# Briefing/);
    assert.match((await destinations())[0], /^Kilo Code/);
    await window.quickInput.cancel();
  });

  it('uses Cursor’s link in Cursor', async () => {
    await calledBy(() => window.command('Become Cursor'));
    const [name, path, prompt] = await send(TASK, 'Cursor Chat');
    assert.deepEqual([name, path], ['cursor link', '/prompt']);
    assert.match(briefingNamedBy(prompt), /Add discount codes/);
  });

  it('opens Cursor’s own chat in Cursor', async () => {
    assert.deepEqual(await send('Print the receipt', /Cursor Chat.*its own session/), [
      'composer.openComposer',
      cursorChat,
    ]);
  });
});

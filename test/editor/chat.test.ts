import assert from 'node:assert/strict';
import { join } from 'node:path';
import { baton, batonJson } from '../support/cli';
import { claudeSession } from '../support/trace';
import { useEditor } from './support/editor';
import { eventually } from './support/patience';
import { CHAT_SETTINGS, useScriptedChat } from './support/scriptedChat';

const TASK = 'Make the total count quantities';
const BROKEN = 'exports.total = (items) => items.reduce((sum, item) => sum + item.price, 0);\n';
const FIXED = BROKEN.replace('item.price', 'item.price * item.count');
const CHECK = `require('node:assert').equal(require('./cart').total([{ price: 2, count: 3 }]), 6);\n`;
const DONE = 'The total now counts quantities.';

const todos = (status) => ({ tool: ['manage_todo_list', { todoList: [{ id: 1, title: 'Round to cents', status }] }] });

describe('a session of the editor’s own chat @long', () => {
  const editor = useEditor({ settings: CHAT_SETTINGS });
  const chat = useScriptedChat(editor);
  let box, window, handoff;

  before(async () => {
    const project = editor.sandbox();
    box = { ...project, env: { ...project.env, BATON_EDITOR_DATA: join(editor.profile.userData, 'User') } };
    box.write('cart.js', BROKEN);
    box.write('cart.test.js', CHECK);
    box.git('init');
    batonJson(box, 'init');
    chat.script({
      [TASK]: [
        { say: 'I will look at the cart.' },
        todos('not-started'),
        { waitFor: 'seen' },
        { write: ['cart.js', FIXED] },
        { run: 'node --test' },
        { say: DONE },
        { result: { metadata: { promptTokens: 30_000, outputTokens: 200 } } },
      ],
    });
    window = await editor.open(box.root);
    await window.tree.show();
  });

  afterEach(() => assert.doesNotMatch(editor.log(), /\[error\]/));

  // These tests are one story, since a window with a chat is slow to start.
  it('appears in the tree and the status bar as it runs, before it has named any file', async () => {
    await chat.send(window, TASK);
    await window.tree.row(TASK).filter({ hasText: 'copilot' }).waitFor();
    await window.statusBar.getByText('copilot working').waitFor();
    await window.screenshot('chat-working');
  });

  it('is found by the command in the window’s terminal', async () => {
    await window.terminal.open();
    await window.terminal.run('baton list --json | grep vscode-chat');
    await window.terminal.waitFor('"source": "vscode-chat"');
    await window.command('View: Toggle Panel Visibility');
  });

  it('shows that it waits for an approval', async () => {
    chat.open('seen');
    await window.statusBar.getByText('copilot waiting').waitFor();
    assert.match(await window.tooltip(window.statusBar), /node\s--test/);
    await window.screenshot('chat-waiting');
    await chat.press(window, 'Allow');
  });

  it('gets a checkpoint at the end of its turn', async () => {
    const [checkpoint] = await eventually(() => {
      const made = batonJson(box, 'checkpoints');
      return made.length > 0 && made;
    }, 'a checkpoint');
    assert.equal(checkpoint.reason, 'turn');
    assert.equal(checkpoint.hasSnapshot, true);
    assert.match(baton(box, 'diff', checkpoint.id).stdout, /cart\.js/);
    const { lastReply, lastTest, context } = batonJson(box, 'show');
    assert.deepEqual([lastReply, lastTest.command, context.percent], [DONE, 'node --test', 25]);
    await window.tree.click(TASK);
    await window.timeline.getByRole('feed').getByText(DONE).waitFor();
    await window.screenshot('chat-checkpoint');
  });

  it('is handed to a terminal agent', async () => {
    await window.command('Baton: Resume Session');
    await window.quickInput.pick(TASK);
    await window.quickInput.row('Clipboard').waitFor();
    const { name, args, cwd, briefing } = await editor.launchedBy(() => window.quickInput.pick(/Codex.*briefing/));
    handoff = args.find((arg) => arg.includes('Read this briefing'));
    assert.deepEqual([name, cwd], ['codex', box.root]);
    for (const words of [TASK, DONE, 'cart.js', 'Round to cents', 'node --test'])
      assert.ok(briefing.includes(words), words);
    await window.terminal.waitFor('codex');
    await window.screenshot('chat-handed-off');
  });

  /** Resumes the work of the terminal agent, and sends what that fills in. */
  async function handTo(destination) {
    await window.command('Baton: Resume Session');
    await window.quickInput.pick(new RegExp(`${TASK}[^]*claude`));
    await window.quickInput.pick(destination);
    const input = window.page.locator('.editor-group-container.active .interactive-input-editor');
    await input.filter({ hasText: /baton/ }).click();
    return chat.promptedBy(() => window.page.keyboard.press('Enter'));
  }

  it('takes the work back, in the same chat and in a new one', async () => {
    const claude = claudeSession(box, 'in-the-terminal', { startMs: Date.now() });
    claude.add(claude.prompt(handoff), claude.reply('The total is rounded to cents.'));
    chat.script({ 'Since you stopped': [{ say: 'I have it back.' }] });
    const chats = () => batonJson(box, 'list').filter(({ source }) => source === 'vscode-chat');
    const [first] = chats();

    assert.match(await handTo(/Chat.*takes the work back/), /^# Since you stopped[^]*rounded to cents/);
    await eventually(() => batonJson(box, 'show', first.id).lastReply === 'I have it back.', 'the chat to go on');
    assert.equal(chats().length, 1);
    await window.screenshot('chat-taken-back');

    assert.match(await handTo(/Chat.*nothing is sent/), /^# Briefing[^]*rounded to cents/);
    const fresh = await eventually(() => chats().find(({ id }) => id !== first.id), 'the new chat');
    assert.equal(fresh.continues, 'claude-code:in-the-terminal');
    await window.screenshot('chat-new');
  });

  it('is not said to lie on another machine, since a browser’s editor saves it on the server', async () => {
    await window.command('Baton: Why Is a Session Missing?');
    assert.doesNotMatch(await window.waitForEditorText('Workspace:'), /remote window/);
  });
});

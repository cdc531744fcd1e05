import assert from 'node:assert/strict';
import { join } from 'node:path';
import { Workspace } from '../../src/catalog/workspace';
import { SOURCES } from '../../src/sources';
import { batonJson } from '../support/cli';
import * as cline from '../support/clineSessions';
import * as codex from '../support/codexRollouts';
import { liveCopilotSession } from '../support/copilotSessions';
import * as cursor from '../support/cursorChats';
import { G3_SAMPLES } from '../support/g3Sessions';
import * as gemini from '../support/geminiChats';
import { openDatabase } from '../support/opencodeSessions';
import { jsonLines } from '../support/sandbox';
import { writeClaude } from '../support/spending';
import { LOG, traceEvents } from '../support/trace';
import * as chat from '../support/vscodeChats';
import { editorUri, SPELLINGS, windowsBox } from './support';

const EDITED = 'src/cart.ts';
/** g3's sample session changes another file. */
const editedBy = (tool) => (tool === 'g3' ? 'src/checkout.ts' : EDITED);

const editorFolder = (box, product) => join(box.env.APPDATA, product, 'User');

/**
 * Each function writes a session where its tool does on Windows, and gives the session's key. The session ran in
 * `box.root` and changed `file`, and both are in the spelling under test.
 */
const RECORDS = {
  'Claude Code'(box, file) {
    writeClaude(box, 'one', (rows) => [
      rows.prompt('Go'),
      rows.tool('Write', { file_path: file }, 'ok'),
      rows.reply('Done.'),
    ]);
    return 'claude-code:one';
  },
  Codex(box, file) {
    const edit = codex.item('FileChange', { status: 'completed', changes: { [file]: { type: 'update' } } });
    codex.writeRollout(box, 1, [...codex.asked('Go'), edit, ...codex.answered('Done.')]);
    return `codex:${codex.threadId(1)}`;
  },
  'Gemini CLI'(box, file) {
    const edit = gemini.called(2, 'write_file', { file_path: file }, 'success', { output: 'Successfully created' });
    gemini.writeChat(box, 1, [...gemini.user(1, 'Go'), edit, ...gemini.model(3, 'Done.')]);
    return `gemini-cli:${gemini.sessionId(1)}`;
  },
  'Copilot CLI'(box, file) {
    const session = liveCopilotSession(box, 'two', 'Go');
    session.call('edit', { path: file, new_str: 'b' }, {});
    session.reply('Done.');
    return 'copilot-cli:two';
  },
  'Cline’s CLI'(box, file) {
    const edit = [cline.called('editor', { path: file }), cline.answered('editor', 'Edited')];
    cline.clineSession(box, 'three', [cline.typed('Go'), ...edit, cline.said('Done.')]);
    return 'cline:three';
  },
  'Roo Code'(box, file) {
    const steps = [
      cline.say('task', 'Go'),
      cline.request(),
      cline.ask('tool', { tool: 'editedExistingFile', path: file }),
    ];
    const folder = join(editorFolder(box, 'Code'), 'globalStorage', cline.ROO);
    cline.clineTask(box, 'four', [...steps, cline.request('[apply_diff] Result:\nSaved.')], { folder });
    return 'cline:four';
  },
  'VS Code’s chat'(box, file) {
    const folder = chat.chatFolder(box, {
      user: editorFolder(box, 'Code'),
      workspace: { folder: editorUri(box.root) },
    });
    const edit = { kind: 'textEditGroup', uri: chat.uri(file), edits: [[{ text: 'b' }]], done: true };
    chat.writeLog(folder, [chat.whole([chat.request(1, 'Go', [edit])])], 'five');
    return 'vscode-chat:five';
  },
  'Cursor’s transcripts'(box, file) {
    const { prompt, call, end } = cursor.records;
    cursor.writeTranscript(box, 'six', [prompt('Go'), call('StrReplace', { path: file }), end()]);
    return 'cursor:six';
  },
  'Cursor’s database'(box, file) {
    const { prompt, call, reply } = cursor.bubbles;
    const { save, writer } = cursor.cursorDatabase(box, 'WAL', editorFolder(box, 'Cursor'));
    const edit = call('edit_file_v2', { relativeWorkspacePath: file }, { beforeContentId: 'a', afterContentId: 'b' });
    save('seven', [prompt('Go'), edit, reply('Done.')]);
    box.writers.push(writer);
    return 'cursor:seven';
  },
  'OpenCode’s database'(box, file) {
    const { session, connection } = openDatabase(box);
    const { ask, answer } = session('eight');
    ask('Go');
    const answered = answer();
    answered.call('write', { filePath: file, content: 'b' })({ output: 'ok' });
    answered.end();
    // The other database stays open, so both ways of opening one are used.
    connection.close();
    return 'opencode:eight';
  },
  g3(box) {
    box.install('g3', box.root, box.root);
    return `g3:${G3_SAMPLES.current}`;
  },
  'lean-ctx'(box) {
    box.install('lean-ctx', join(box.home, '.lean-ctx'), box.root);
    return 'lean-ctx:20260408-091500-4821';
  },
  'agent-trace'(box) {
    box.write(LOG, traceEvents(0, 1, { path: 'src\\cart.ts' }));
    return 'agent-trace:s1';
  },
  'Agent Trace records'(box, file) {
    const files = [{ path: file, conversations: [{ ranges: [] }] }];
    const record = {
      version: '0.1.0',
      id: 'a',
      timestamp: '2026-03-09T09:00:00Z',
      files,
      metadata: { session_id: 'nine' },
    };
    box.write('.agent-trace/traces.jsonl', jsonLines([record]));
    return 'attribution:nine';
  },
};

for (const [spelling, spell] of Object.entries(SPELLINGS)) {
  describe(`sessions whose folder is recorded ${spelling}`, () => {
    const box = windowsBox();
    const writers = [];
    const keys = {};
    let workspace, listed;
    before(async () => {
      const file = spell(box.write(EDITED, 'b'));
      for (const [tool, write] of Object.entries(RECORDS))
        keys[tool] = write({ ...box, root: spell(box.root), writers }, file);
      workspace = await Workspace.open(box);
      listed = workspace.sessions();
    });
    after(() => writers.forEach((writer) => writer.close()));

    it('come from every source', () => {
      assert.deepEqual(new Set(listed.map(({ source }) => source)), new Set(SOURCES.map(({ id }) => id)));
    });

    for (const tool of Object.keys(RECORDS)) {
      it(`${tool}: work in the project, and name its files`, async () => {
        const session = listed.find(({ key }) => key === keys[tool]);
        assert.deepEqual([session.cwd, session.checkout], [box.root, box.root]);
        const { files } = (await workspace.log(session)).state();
        assert.ok(
          files.some(({ path, modified }) => modified && path === editedBy(tool)),
          JSON.stringify(files),
        );
      });
    }

    it('are one project among all, and are not listed in a folder of a similar name', () => {
      const elsewhere = { ...box, root: join(box.write('../My Shop 2/a.ts', ''), '..') };
      const all = batonJson(elsewhere, 'list', '--all');
      assert.deepEqual(new Set(all.map(({ project }) => project)), new Set([box.root]));
      assert.deepEqual(all.map(({ key }) => key).sort(), listed.map(({ key }) => key).sort());
      assert.deepEqual(batonJson(elsewhere, 'list'), []);
    });

    it('are found when the command is given the folder in that spelling', () => {
      const found = batonJson({ ...box, root: box.home }, '-C', spell(box.root), 'list');
      assert.deepEqual(
        found.map(({ key }) => key),
        listed.map(({ key }) => key),
      );
    });
  });
}

describe('a chat of a window that is connected to WSL', () => {
  it('keeps its Linux folder as its project', () => {
    const box = windowsBox();
    const workspace = { folder: 'vscode-remote://wsl%2Bubuntu/home/dev/shop' };
    const folder = chat.chatFolder(box, { user: editorFolder(box, 'Code'), workspace });
    chat.writeLog(folder, [chat.whole([chat.request(1, 'Go')])]);
    assert.deepEqual(
      batonJson(box, 'list', '--all').map(({ project }) => project),
      ['/home/dev/shop'],
    );
  });
});

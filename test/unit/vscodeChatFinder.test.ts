import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { openAllProjects, sessionsAcross } from '../../src/catalog/allProjects';
import { Workspace } from '../../src/catalog/workspace';
import { searchSessions } from '../../src/engine/search/search';
import { editorVariables } from '../../src/model/editorWindow';
import { vscodeChat } from '../../src/sources/tools/vscode-chat';
import { jsonLines, sandbox, until, writeFile } from '../support/sandbox';
import { catalogOf, scopeOf } from '../support/sources';
import {
  chatFolder,
  installChat,
  OPEN,
  push,
  request,
  set,
  uri,
  userFolder,
  whole,
  writeLog,
} from '../support/vscodeChats';
import { watchEach } from '../support/watched';

const CHAT = [whole([request(1, 'Go')])];
const scan = (box, env = {}) => catalogOf(vscodeChat, scopeOf(box, env)).scan();
const idsIn = async (box, env = {}) => (await scan(box, env)).sessions.map(({ id }) => id).sort();
const causesIn = async (box) => (await scan(box)).skipped.map(({ cause }) => cause);

describe('finding VS Code’s chats', () => {
  it('looks in each edition’s folder, and in the one that the extension names', async () => {
    const box = sandbox('shop & café');
    const products = ['Code', 'Code - Insiders', 'VSCodium'];
    for (const name of products) writeLog(chatFolder(box, { user: join(box.base, name, 'User') }), CHAT, name);
    writeLog(chatFolder(box, { user: join(box.base, 'stick') }), CHAT, 'portable');
    const env = { VSCODE_APPDATA: box.base, ...editorVariables(join(box.base, 'stick'), undefined) };
    assert.deepEqual(await idsIn(box, env), [...products, 'portable']);
  });

  it('says why it passes over an empty chat, another project, another machine and a window without a folder', async () => {
    const box = sandbox();
    const remote = `vscode-remote://ssh-remote%2Bbox${uri(box.root).path}`;
    writeLog(chatFolder(box), [whole([])]);
    writeLog(chatFolder(box, { id: 'b', workspace: { folder: 'file:///c%3A/other' } }), CHAT);
    writeLog(chatFolder(box, { id: 'c', workspace: { folder: remote } }), CHAT);
    writeLog(join(userFolder(box), 'globalStorage', 'emptyWindowChatSessions'), CHAT);
    assert.deepEqual(await idsIn(box), []);
    assert.deepEqual(await causesIn(box), [
      'nothing was said in it',
      'it belongs to another project (c:\\other)',
      `it belongs to another project (${remote})`,
      'its chats were held in windows without a folder',
    ]);
  });

  it('lists a chat once, where it has an older form or a copy in another storage', async () => {
    const box = sandbox();
    const log = writeLog(chatFolder(box), [whole([request(1, 'Go'), request(2, 'On')])]);
    writeFile(log.slice(0, -1), JSON.stringify(whole([request(9, 'Old')]).v));
    writeLog(chatFolder(box, { id: 'b' }), CHAT);
    assert.deepEqual(
      (await scan(box)).sessions.map(({ file }) => file),
      [log],
    );
  });

  it('reports a file that is no chat, and lists the others', async () => {
    const box = sandbox();
    writeLog(chatFolder(box), CHAT);
    const damaged = ['a.json', 'b.jsonl'].map((name) => writeFile(join(chatFolder(box), name), '{"vers'));
    damaged.push(writeFile(join(chatFolder(box), 'c.jsonl'), 'large '.repeat(100_000)));
    const { sessions, problems } = await scan(box);
    assert.deepEqual([sessions.length, problems.map(({ file }) => file)], [1, damaged]);
  });

  it('gives a chat of a window with several folders to each of them, and lists it once among all projects', async () => {
    const box = sandbox();
    const api = { ...box, root: join(box.base, 'api') };
    fs.mkdirSync(api.root);
    const text = `\ufeff{\r\n// Both halves.\r\n"folders": [{"path": "shop"}, {"uri": "${pathToFileURL(api.root)}"},]}`;
    const file = writeFile(join(box.base, 'all.code-workspace'), text);
    writeLog(chatFolder(box, { workspace: { workspace: pathToFileURL(file).href } }), CHAT, 'desktop');
    const configuration = `vscode-remote://127.0.0.1:8080${uri(file).path}`;
    writeLog(chatFolder(box, { id: 'b', meta: { name: 'all (Workspace)', configuration } }), CHAT, 'browser');
    for (const one of [box, api]) {
      const folders = (await Workspace.open(one)).sessions().map(({ cwd }) => cwd);
      assert.deepEqual(folders, [one.root, one.root]);
    }
    assert.equal(sessionsAcross((await openAllProjects(box)).workspaces()).length, 2);
  });

  describe('where a browser’s editor recorded only a folder’s name', () => {
    const meta = { name: 'shop' };
    const naming = (path) => [
      whole([request(1, 'Go', [{ kind: 'codeblockUri', uri: { path, scheme: 'vscode-remote' } }])]),
    ];

    it('places a storage by the paths in any of its chats', async function () {
      if (process.platform === 'win32') this.skip();
      const box = sandbox();
      writeLog(chatFolder(box, { meta }), naming(`${box.root}/src/a.js`), 'naming');
      writeLog(chatFolder(box, { meta }), CHAT, 'silent');
      writeLog(chatFolder(box, { id: 'b', meta }), naming('/srv/shop/a.js'), 'namesake');
      assert.deepEqual(await idsIn(box), ['naming', 'silent']);
      assert.deepEqual(await causesIn(box), ['it belongs to another project (/srv/shop)']);
    });

    it('goes by the name alone for no storage, and knows the window’s own', async () => {
      const box = sandbox();
      writeLog(chatFolder(box, { id: '-5f', meta }), CHAT);
      assert.deepEqual(await causesIn(box), ['it does not say which project it belongs to']);
      const env = editorVariables(userFolder(box), { storageId: '-5f', folder: box.root });
      assert.deepEqual(await idsIn(box, env), ['chat']);
      assert.deepEqual(await idsIn(sandbox(), env), []);
    });
  });

  it('searches what was said, run and written', async () => {
    const box = sandbox();
    installChat(box, 'log');
    const workspaces = [await Workspace.open(box)];
    for (const text of ['"start with cart.js"', '"total is wrong"', 'i.qty', 'Declined'])
      assert.equal(await searchSessions(workspaces, text, { onHit: () => undefined }), 1, text);
  });
});

describe('VS Code’s chats under a watch', () => {
  let box, workspace;
  watchEach((watched) => ({ box, workspace } = watched));

  const only = () => workspace.sessions()[0];
  const lastWords = async () => (await workspace.log(only())).state().turns.at(-1).messages.at(-1).text;

  it('follows a chat from the editor’s first start, and from a document into a log', async () => {
    const first = request(1, 'Go', [{ value: 'Gone.' }]);
    const folder = chatFolder(box);
    writeFile(join(folder, 'chat.json'), JSON.stringify(whole([first]).v));
    await until(async () => (await lastWords()) === 'Gone.', 'the document');

    const path = writeLog(folder, [whole([first, request(2, 'On', [], { ...OPEN, timestamp: Date.now() })])]);
    await until(async () => only().status === 'working' && (await lastWords()) === 'On', 'the log');

    const end = set(['requests', 1, 'modelState'], { value: 1, completedAt: Date.now() });
    fs.appendFileSync(path, jsonLines([end, push(['requests', 1, 'response'], [{ value: 'Done.' }])]));
    await until(async () => only().status === 'idle' && (await lastWords()) === 'Done.', 'the answer');
  });
});

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { cacheFolder } from '../../src/disk/cacheFolder';
import { SOURCES } from '../../src/sources';
import { openAllProjects, sessionsAcross } from '../../src/catalog/allProjects';
import { digest } from '../../src/disk/digest';
import { chatName, exchange, header } from '../support/geminiChats';
import { WorkspaceWatcher } from '../../src/catalog/watcher';
import { Workspace } from '../../src/catalog/workspace';
import { claudeProjectFolder, claudeRows } from '../support/claudeRows';
import { jsonLines, sandbox, until, writeFile } from '../support/sandbox';
import { fakeSecrets, seededRandom } from '../support/secrets';
import { LOCK, lockText, minutesAgo } from '../support/trace';

const indexFolder = (box) => join(cacheFolder(box), 'index');
const shards = (box) =>
  fs.existsSync(indexFolder(box)) ? fs.readdirSync(indexFolder(box)).map((name) => join(indexFolder(box), name)) : [];
const indexText = (box) =>
  shards(box)
    .map((file) => fs.readFileSync(file, 'utf8'))
    .join('\n');
const sessionsOf = async (box) => (await Workspace.open(box)).sessions(0);

function session(box, id, prompt, { cwd = box.root, more = () => [], ...options } = {}) {
  const rows = claudeRows({ id, cwd, ...options });
  const path = join(claudeProjectFolder(box.home, cwd), `${id}.jsonl`);
  writeFile(path, jsonLines([rows.prompt(prompt), ...more(rows), rows.reply('Done.')]));
  return { path, rows };
}

/** A file that has only just been written is not saved, so this opens the workspace until it is. */
const indexed = (box, text) =>
  until(async () => (await Workspace.open(box)) && indexText(box).includes(text), `the index to hold ${text}`);

describe('the catalog’s index', () => {
  it('gives the same sessions whether it is whole, missing, cut, garbled or cannot be written', async () => {
    const box = sandbox();
    for (const tool of ['claude-code/current', 'codex', 'gemini-cli']) box.install(tool, box.home);
    session(box, 'one', 'Fix the cart');
    const fresh = await sessionsOf(box);
    await indexed(box, 'Fix the cart');
    const damages = [
      (text) => text,
      (text) => text.slice(0, text.length / 2),
      (text) => text.replaceAll('Fix the cart', 'Fix the cat!'),
      () => '',
      () => 'null\n[1]',
    ];
    for (const damage of damages) {
      for (const file of shards(box)) fs.writeFileSync(file, damage(fs.readFileSync(file, 'utf8')));
      assert.deepEqual(await sessionsOf(box), fresh);
    }
    fs.rmSync(cacheFolder(box), { recursive: true });
    writeFile(cacheFolder(box), 'a file in its place');
    const workspace = await Workspace.open(box);
    assert.deepEqual([workspace.sessions(0), workspace.problems()], [fresh, []]);
    assert.ok(workspace.catalog.index.problems.length > 0);
  });

  it('notices a rewrite that keeps the size and the modification time', async () => {
    const box = sandbox();
    const { path } = session(box, 'one', 'Fix the cart');
    const time = new Date('2026-03-02T10:00:00Z');
    fs.utimesSync(path, time, time);
    await indexed(box, 'Fix the cart');
    fs.writeFileSync(path, fs.readFileSync(path, 'utf8').replace('the cart', 'the menu'));
    fs.utimesSync(path, time, time);
    assert.equal((await sessionsOf(box))[0].title, 'Fix the menu');
  });

  it('is private and masked', async () => {
    const box = sandbox();
    const { text, value } = fakeSecrets(seededRandom(3)).find(({ name }) => name === 'AWS id');
    const rows = claudeRows({ id: 'one', cwd: box.root });
    const title = { type: 'custom-title', customTitle: `Deploy ${text}`, sessionId: 'one' };
    const made = [rows.prompt(`Use ${text}`), rows.apiError(`Refused ${text}`), title];
    writeFile(join(claudeProjectFolder(box.home, box.root), 'one.jsonl'), jsonLines(made));
    await indexed(box, 'Refused');
    assert.ok(!indexText(box).includes(value));
    const modes = [indexFolder(box), ...shards(box)].map((path) => fs.statSync(path).mode & 0o077);
    if (process.platform !== 'win32') assert.deepEqual(new Set(modes), new Set([0]));
  });

  it('forgets what was deleted, also in a project that is not the one opened', async () => {
    const box = sandbox();
    const other = { ...box, root: join(box.base, 'other') };
    const paths = [session(box, 'a', 'First here'), session(other, 'b', 'Second there')].map(({ path }) => path);
    session(box, 'c', 'Third stays');
    await indexed(other, 'Second there');
    await indexed(box, 'Third stays');
    for (const path of paths) fs.rmSync(path);
    await Workspace.open(box);
    assert.deepEqual(
      indexText(box)
        .match(/First here|Second there|Third stays/g)
        .filter((text) => text !== 'Third stays'),
      [],
    );
  });

  it('keeps the state of a large session until it changes', async () => {
    const box = sandbox();
    const output = (rows) => rows.tool('Bash', { command: 'ls' }, 'x '.repeat(2_200_000));
    const { path, rows } = session(box, 'one', 'List the files', { more: output });
    const settle = () => fs.utimesSync(path, new Date(0), new Date(0));
    const read = async () => {
      const workspace = await Workspace.open(box);
      const log = await workspace.log(workspace.sessions()[0]);
      return { workspace, log, answer: JSON.stringify([log.state(), log.coverage(), log.tally.turn]) };
    };
    settle();
    const { answer } = await read();
    assert.ok(shards(box).some((file) => file.includes('state-')));
    const again = await read();
    assert.equal(again.answer, answer);
    fs.appendFileSync(path, jsonLines([rows.prompt('Now sort them')]));
    settle();
    assert.equal((await again.log.update()).state().turns.length, 2);
    assert.equal((await read()).log.state().turns.length, 2);
  });
});

describe('the catalog', () => {
  it('gives each session of the machine to one project, and a worktree’s to its main checkout', async () => {
    const box = sandbox();
    box.git('init', '-q');
    box.git('commit', '-q', '--allow-empty', '-m', 'Start');
    const [worktree, other, gone] = ['feature', 'other', 'gone'].map((name) => join(box.base, name));
    box.git('worktree', 'add', '-q', worktree);
    fs.mkdirSync(other);
    const folders = { root: box.root, sub: join(box.root, 'sub'), worktree, other, gone, above: box.base };
    for (const [id, cwd] of Object.entries(folders)) session(box, id, 'Go', { cwd });
    const found = (await openAllProjects(box))
      .workspaces()
      .flatMap((workspace) => workspace.sessions().map(({ id }) => [id, workspace.root]));
    assert.deepEqual(Object.fromEntries(found), { ...folders, sub: box.root, worktree: box.root });
    assert.equal(found.length, 6);
  });

  it('finds the chats that Gemini knows only by a hash in every project, wherever it starts', async () => {
    const box = sandbox();
    box.git('init', '-q');
    const other = join(box.base, 'other');
    fs.mkdirSync(other);
    for (const [number, cwd] of [box.root, other].entries()) {
      session(box, `claude-${number}`, 'Go', { cwd });
      const path = join(box.home, '.gemini', 'tmp', digest(cwd, 64), 'chats', chatName(number));
      writeFile(path, jsonLines([header(number), ...exchange(1)]));
    }
    for (const root of [box.root, other, box.base]) {
      const found = sessionsAcross((await openAllProjects({ ...box, root })).workspaces());
      const projects = found.filter(({ session }) => session.agent === 'gemini').map(({ workspace }) => workspace.root);
      assert.deepEqual(projects.sort(), [other, box.root]);
    }
  });

  it('polls a live session whose writes raise no event', async () => {
    const box = sandbox();
    const { path, rows } = session(box, 'one', 'Go', { startMs: Date.now() });
    const workspace = new Workspace(box);
    workspace.watchTargets = () => [];
    const watcher = new WorkspaceWatcher(workspace, { tick: () => undefined, failed: assert.fail });
    try {
      await workspace.refresh();
      assert.equal(workspace.sessions()[0].status, 'idle');
      fs.appendFileSync(path, jsonLines([rows.prompt('More')]));
      await until(() => workspace.sessions()[0].status === 'working', 'the poll');
    } finally {
      await watcher.close();
    }
  });

  it('drops the sessions of a folder that is deleted between a scan and its events', async () => {
    const box = sandbox();
    box.write(LOCK, lockText({ heartbeat: minutesAgo(40) }));
    const workspace = new Workspace(box);
    let afterScan = () => undefined;
    workspace.onDidRefresh(() => afterScan());
    const watcher = new WorkspaceWatcher(workspace, { tick: () => undefined, failed: assert.fail });
    try {
      await workspace.refresh();
      assert.equal(workspace.sessions().length, 1);
      afterScan = () => fs.rmSync(join(box.root, '.agent-trace'), { recursive: true, force: true });
      await workspace.refresh([]);
      await until(() => workspace.sessions().length === 0, 'the session to go');
    } finally {
      await watcher.close();
    }
  });

  it('agrees with the manifest on the agents that can be started', () => {
    const { contributes } = JSON.parse(fs.readFileSync(join(__dirname, '../../package.json'), 'utf8'));
    const settings = Object.keys(
      [contributes.configuration].flat().reduce((all, part) => ({ ...all, ...part.properties }), {}),
    );
    const clis = SOURCES.flatMap(({ cli }) => cli ?? []);
    assert.deepEqual(
      settings.filter((name) => name.startsWith('baton.agents.')).sort(),
      clis.map(({ name }) => `baton.agents.${name}`).sort(),
    );
    const welcome = JSON.stringify(contributes.viewsWelcome);
    assert.deepEqual(
      clis.filter(({ label }) => !welcome.includes(label)),
      [],
    );
  });
});

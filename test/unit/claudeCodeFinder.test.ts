import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { statusOf } from '../../src/model/status';
import { claudeCode } from '../../src/sources/tools/claude-code';
import { projectNameMatcher } from '../../src/sources/tools/claude-code/layout';
import { Scope } from '../../src/sources/scope';
import { claudeProjectFolder, claudeRows } from '../support/claudeRows';
import { jsonLines, sandbox, writeFile } from '../support/sandbox';
import { catalogOf, collector, readAll, scopeOf } from '../support/sources';

const finishedTurn = (rows) => [rows.prompt('Fix the cart'), rows.reply('Fixed')];

function session(
  box,
  id,
  { cwd = box.root, folder = claudeProjectFolder(box.home, cwd), turn = finishedTurn, ...shared } = {},
) {
  const rows = claudeRows({ id, cwd, ...shared });
  const path = writeFile(join(folder, `${id}.jsonl`), jsonLines(turn(rows)));
  return { rows, path, append: (...more) => fs.appendFileSync(path, jsonLines(more)) };
}

const scan = (box, env = {}, worktrees = []) => catalogOf(claudeCode, scopeOf(box, env, worktrees)).scan();
const idsOf = ({ sessions }) => sessions.map(({ id }) => id).sort();
const causesOf = (problems) => Object.fromEntries(problems.map(({ file, cause }) => [basename(file), cause]));
const onlyHead = async (box) => (await scan(box)).sessions[0];

describe('Claude Code: finding sessions', () => {
  it('finds nothing, and says where it looked, where Claude Code has never run', async () => {
    const box = sandbox();
    const looked = ['projects', 'sessions'].map((name) => join(box.home, '.claude', name));
    assert.deepEqual(await scan(box), { sessions: [], looked, skipped: [], problems: [] });
  });

  it('lists each recorded session once, and says why it left out the empty ones', async () => {
    const box = sandbox();
    for (const generation of ['current', 'v2.0.76']) box.install(`claude-code/${generation}`, box.home);
    const found = await scan(box);
    assert.deepEqual(
      idsOf(found).map((id) => id.slice(0, 4)),
      ['32bf', '8783', 'af3b', 'b50b', 'c028'],
    );
    assert.deepEqual(Object.values(causesOf(found.skipped)).sort(), ['it has no prompt and no reply', 'it is empty']);
    assert.deepEqual(found.problems, []);
    const { startedAt, updatedAt, liveness } = found.sessions.find(({ id }) => id.startsWith('32bf'));
    assert.deepEqual([startedAt, updatedAt], ['2026-12-25T09:16:53.077Z', '2026-12-25T09:17:14.025Z']);
    assert.equal(liveness.presence, 'closed');
  });

  it('honours CLAUDE_CONFIG_DIR', async () => {
    const box = sandbox();
    session(box, 'default');
    session(box, 'moved', { folder: claudeProjectFolder(box.base, box.root) });
    assert.deepEqual(idsOf(await scan(box, { CLAUDE_CONFIG_DIR: join(box.base, '.claude') })), ['moved']);
    assert.deepEqual(idsOf(await scan(box, { CLAUDE_CONFIG_DIR: ' ' })), ['default']);
  });

  it('goes by the recorded folder where two share a name', async () => {
    const box = sandbox('my café 店');
    const worktree = join(box.base, 'feature');
    session(box, 'root');
    session(box, 'inside', { cwd: join(box.root, 'v2') });
    session(box, 'beside', { cwd: `${box.root}-v2` });
    session(box, 'worktree', { cwd: worktree });
    session(box, 'above', { cwd: box.base });
    const found = await scan(box, {}, [worktree]);
    assert.deepEqual(idsOf(found), ['inside', 'root', 'worktree']);
    assert.deepEqual(causesOf(found.skipped), { 'beside.jsonl': `it belongs to another project (${box.root}-v2)` });
  });

  it('finds a session that was recorded through a link', async () => {
    const box = sandbox();
    const link = join(box.base, 'link');
    fs.symlinkSync(box.root, link, 'junction');
    session(box, 'linked', { cwd: link });
    assert.deepEqual(idsOf(await scan(box)), ['linked']);
  });

  it('knows cut folder names and either case of a drive letter', () => {
    const matches = (root, name) => projectNameMatcher(new Scope({ root, home: '', env: {} }))(name);
    assert.ok(matches(`/${'a'.repeat(250)}`, `-${'a'.repeat(199)}-1x2y3z`));
    assert.ok(matches('c:\\Users\\dev\\shop', 'C--Users-dev-shop'));
    assert.ok(!matches('/home/dev/shop', '-home-dev-shopping'));
  });

  it('lists a session that is in two folders once, where it went on', async () => {
    const box = sandbox();
    const earlier = session(box, 'one');
    const later = session(box, 'one', { cwd: join(box.root, 'sub'), startMs: Date.parse('2026-04-01T00:00:00Z') });
    const found = await scan(box);
    assert.deepEqual([found.sessions.map(({ file }) => file), found.skipped[0].file], [[later.path], earlier.path]);
  });

  it('reports what cannot be read, and lists the rest', async () => {
    const box = sandbox();
    const folder = dirname(session(box, 'good').path);
    writeFile(join(folder, 'noise.jsonl'), 'not json\n');
    fs.mkdirSync(join(folder, 'folder.jsonl'));
    writeFile(join(box.home, '.claude', 'sessions', '1.json'), '{');
    const found = await scan(box);
    assert.deepEqual(idsOf(found), ['good']);
    assert.deepEqual(Object.keys(causesOf(found.problems)).sort(), ['1.json', 'folder.jsonl', 'noise.jsonl']);
  });

  it('reads past a first and a last line of many megabytes', async () => {
    const box = sandbox();
    const image = { type: 'image', source: { data: 'A'.repeat(6_000_000) } };
    session(box, 'one', {
      turn: (rows) => [
        rows.prompt([image, { type: 'text', text: 'Look' }]),
        ...rows.tool('Read', { file_path: '/a.png' }, [image]),
      ],
    });
    const { firstPrompt, updatedAt, liveness } = await onlyHead(box);
    assert.deepEqual([firstPrompt, updatedAt, liveness.turn], ['Look', '2026-03-02T10:00:03.000Z', 'open']);
  });

  it("prefers the user's title, then the latest generated one, then an old summary", async () => {
    const box = sandbox();
    const one = session(box, 'one', { turn: (rows) => [{ type: 'summary', summary: 'Old' }, ...finishedTurn(rows)] });
    const title = async () => (await onlyHead(box)).title;
    assert.equal(await title(), 'Old');
    one.append({ type: 'ai-title', aiTitle: 'First' }, one.rows.reply('x'.repeat(200_000)));
    assert.equal(await title(), 'First');
    one.append({ type: 'ai-title', aiTitle: 'Second' });
    assert.equal(await title(), 'Second');
    writeFile(join(dirname(one.path), 'one', 'custom-title.json'), '{"customTitle":"Saved"}');
    assert.equal(await title(), 'Saved');
    one.append({ type: 'custom-title', customTitle: 'Mine' }, { type: 'ai-title', aiTitle: 'Third' });
    assert.equal(await title(), 'Mine');
  });
});

describe('Claude Code: following changes', () => {
  it('looks only at the changed files, and keeps the other heads', async () => {
    const box = sandbox();
    const [a, b] = [session(box, 'a'), session(box, 'b')];
    const finder = catalogOf(claudeCode, scopeOf(box));
    const before = (await finder.scan()).sessions;
    assert.equal((await finder.scan()).sessions[0], before[0]);
    for (const { rows, append } of [a, b]) append(rows.prompt('More'));
    const after = (await finder.scan([a.path, join(box.root, 'unrelated.jsonl')])).sessions;
    assert.equal(after[0].stop, null);
    assert.notEqual(after[0].revision, before[0].revision);
    assert.equal(after[1], before[1]);
  });

  it('notices sessions and folders that come and go', async () => {
    const box = sandbox();
    const finder = catalogOf(claudeCode, scopeOf(box));
    await finder.scan();
    const a = session(box, 'a');
    const b = session(box, 'b', { cwd: join(box.root, 'sub') });
    assert.deepEqual(idsOf(await finder.scan([a.path, b.path])), ['a', 'b']);
    fs.rmSync(a.path);
    assert.deepEqual(idsOf(await finder.scan([a.path])), ['b']);
    fs.rmSync(join(box.home, '.claude'), { recursive: true });
    assert.deepEqual(idsOf(await finder.scan([join(box.home, '.claude')])), []);
  });

  for (const [layout, place] of Object.entries({ nested: ['one', 'subagents'], loose: [] })) {
    it(`takes a ${layout} sub-agent's work for a sign of life, and counts its edits`, async () => {
      const box = sandbox();
      const { path } = session(box, 'one', { turn: (rows) => [rows.prompt('Go'), rows.call('a', 'Agent', {})] });
      const finder = catalogOf(claudeCode, scopeOf(box));
      const [before] = (await finder.scan()).sessions;
      const [reader, sink] = [finder.reader(before), collector()];
      await reader.read(sink);
      const rows = claudeRows({
        id: 'one',
        cwd: box.root,
        agentId: 'a1',
        isSidechain: true,
        startMs: Date.parse('2026-03-02T11:00:00Z'),
      });
      const work = jsonLines([rows.user('Fix it'), ...rows.tool('Edit', { file_path: '/a.ts' }, 'ok')]);
      const files = ['agent-a1.jsonl', 'agent-acompact-1.jsonl'].map((name) =>
        writeFile(join(dirname(path), ...place, name), work),
      );

      const [after] = (await finder.scan(files)).sessions;
      assert.equal(after.liveness.seenAt, '2026-03-02T11:00:03.000Z');
      assert.notEqual(after.revision, before.revision);
      await reader.read(sink);
      assert.deepEqual(sink.state().subagents, [{ id: 'a1', title: 'Fix it', changes: 1 }]);

      fs.rmSync(files[0]);
      assert.deepEqual((await finder.scan(files)).sessions, [before]);
      await reader.read(sink);
      assert.deepEqual(sink.entries, (await readAll(finder, before)).entries);
    });
  }

  it("watches this workspace's transcripts, and only a live session's sub-agents", async () => {
    const box = sandbox();
    const old = session(box, 'old');
    session(box, 'live', { startMs: Date.now() });
    const other = session(box, 'other', { cwd: join(box.base, 'other') });
    const finder = catalogOf(claudeCode, scopeOf(box));
    await finder.scan();
    const [{ folder, ignored }, , ...rest] = finder.watchTargets();
    const subagents = join(dirname(old.path), 'live', 'subagents');
    assert.deepEqual(
      rest.map((target) => [target.folder, target.depth]),
      [[subagents, 4]],
    );
    assert.deepEqual(
      ['workflows', 'model-calls'].map((name) => rest[0].ignored(join(subagents, name))),
      [false, true],
    );
    assert.deepEqual([folder, dirname(old.path), old.path].map(ignored), [false, false, false]);
    assert.deepEqual([dirname(other.path), join(dirname(old.path), 'old')].map(ignored), [true, true]);
  });
});

describe('Claude Code: who is at work', () => {
  const NOW = Date.parse('2026-03-02T10:05:00Z');
  const askToRun = (rows) => [rows.prompt('Build'), rows.call('a', 'Bash', { command: 'make\n  all' })];
  const announce = (box, state, name = '900') =>
    writeFile(
      join(box.home, '.claude', 'sessions', `${name}.json`),
      JSON.stringify({ pid: process.pid, sessionId: 'one', ...state }),
    );
  const deadPid = () => spawnSync(process.execPath, ['--version'], { env: {} }).pid;

  async function status(options, state = undefined, now = NOW) {
    const box = sandbox();
    session(box, 'one', options);
    if (state) announce(box, state);
    const { liveness } = await onlyHead(box);
    return [statusOf(liveness, now), liveness.detail].filter(Boolean).join(': ');
  }

  it('reads a pending approval from the transcript alone', async () => {
    assert.equal(await status({ turn: askToRun }), 'waiting: Bash: make all');
    assert.equal(await status({ turn: (rows) => [...askToRun(rows), rows.started('a')] }), 'working: Bash: make all');
    assert.equal(await status({ turn: (rows) => [...askToRun(rows), rows.result('a', '')] }), 'working');
  });

  it('assumes no approval where none could be told or asked', async () => {
    assert.equal(await status({ turn: askToRun, version: '2.0.76' }), 'working: Bash: make all');
    assert.equal(await status({ turn: askToRun, entrypoint: 'sdk-cli' }), 'working: Bash: make all');
  });

  it('waits on a question', async () => {
    const turn = (rows) => [
      rows.prompt('Go'),
      rows.call('a', 'AskUserQuestion', { questions: [{ question: 'Which?' }] }),
    ];
    assert.equal(await status({ turn, version: '2.0.76' }), 'waiting: AskUserQuestion: Which?');
  });

  it('names the call that still runs when a later one has finished', async () => {
    const reply = { message: { id: 'm1' } };
    const turn = (rows) => [
      rows.prompt('Go'),
      rows.call('a', 'Agent', { description: 'Review' }, reply),
      rows.call('b', 'Read', { file_path: '/b' }, reply),
      rows.result('b', ''),
    ];
    assert.equal(await status({ turn }), 'working: Agent: Review');
  });

  it('believes a live process, however long it has been quiet', async () => {
    const tomorrow = NOW + 86_400_000;
    assert.equal(await status({ turn: askToRun }, { status: 'busy' }, tomorrow), 'working: Bash: make all');
    assert.equal(await status({}, { status: 'waiting', waitingFor: 'dialog open' }, tomorrow), 'waiting: dialog open');
    assert.equal(await status({ turn: (rows) => [rows.prompt('Then Esc')] }, { status: 'idle' }, tomorrow), 'idle');
  });

  it('does not believe the file of a process that died', async () => {
    assert.equal(await status({ turn: askToRun }, { status: 'busy', pid: deadPid() }), 'stale: Bash: make all');
    assert.equal(await status({}, { status: 'busy', pid: deadPid() }), 'ended');
  });

  it('does not take another program with that pid for the agent', async function () {
    if (process.platform !== 'linux') this.skip();
    const state = { status: 'busy', pidDomain: `linux:id:${fs.readlinkSync('/proc/self/ns/pid')}` };
    const procStart = fs.readFileSync('/proc/self/stat', 'utf8').split(') ')[1].split(' ')[19];
    assert.equal(await status({}, { ...state, procStart }), 'working');
    assert.equal(await status({}, { ...state, procStart: '1' }), 'ended');
  });

  it('lets the clock decide for a process in another container', async () => {
    const state = { status: 'busy', pid: deadPid(), pidDomain: 'linux:id:pid:[1]' };
    assert.equal(await status({}, state), 'working');
    assert.equal(await status({}, state, NOW + 86_400_000), 'stale');
  });

  it('lets the clock decide, inside a container, for a process of its host', async function () {
    if (process.platform !== 'linux') this.skip();
    const state = { status: 'busy', pid: deadPid(), pidDomain: 'darwin' };
    assert.equal(await status({}, state), 'working');
    assert.equal(await status({}, state, NOW + 86_400_000), 'stale');
  });

  it('follows a process that resumes a crashed session, is caught writing, and moves on', async () => {
    const box = sandbox();
    session(box, 'one');
    announce(box, { pid: deadPid(), updatedAt: NOW }, '999');
    const finder = catalogOf(claudeCode, scopeOf(box));
    const presence = async (...changed) => (await finder.scan(changed)).sessions[0].liveness.presence;
    assert.equal(await presence(), 'gone');
    const path = announce(box, { status: 'idle' });
    assert.equal(await presence(path), 'running');
    fs.writeFileSync(path, '');
    assert.equal(await presence(path), 'running');
    assert.equal(await presence(announce(box, { sessionId: 'after-clear' })), 'gone');
  });
});

describe('Claude Code: command lines', () => {
  const { cli } = claudeCode;
  const briefing = { file: join('/briefs', 'b.md'), tag: 'b', prompt: 'Read b.md', outsideCwd: false };

  it('puts the prompt before the files that it may read', () => {
    assert.deepEqual(cli.start(briefing), ['Read b.md']);
    const outside = (file) => cli.start({ ...briefing, file, outsideCwd: true });
    assert.deepEqual(outside('/briefs/b.md'), ['Read b.md', '--allowedTools', 'Read(//briefs/b*)']);
    assert.equal(outside('C:\\My files (1),x\\b.md')[2], 'Read(//c/My*files*1*x/b*)');
  });

  it('resumes by id, and never lets one pass as an option', () => {
    assert.deepEqual(cli.resume({ id: 'abc' }), { args: ['--resume', 'abc'] });
    assert.deepEqual(cli.resume({ id: 'abc' }, undefined, briefing), { args: ['--resume', 'abc', 'Read b.md'] });
    assert.equal(cli.resume({ id: '--help' }), undefined);
  });
});

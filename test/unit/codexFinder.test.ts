import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { codex } from '../../src/sources/tools/codex';
import { Scope } from '../../src/sources/scope';
import {
  asked,
  exchange,
  item,
  rolloutPath,
  rolloutText,
  threadId,
  timeAt,
  writeRollout,
  zstdFrame,
} from '../support/codexRollouts';
import { jsonLines, sandbox, writeFile } from '../support/sandbox';
import { catalogOf, collector, readAll, scopeOf } from '../support/sources';

const ids = ({ sessions }) => sessions.map(({ id }) => id).sort();
const causes = (problems) => problems.map(({ cause }) => cause).sort();
const prompts = ({ entries }) => entries.filter(({ kind }) => kind === 'prompt').map(({ text }) => text);

describe('Codex: finding sessions', () => {
  let box, finder, home;
  beforeEach(() => {
    box = sandbox('my café');
    home = join(box.home, '.codex');
    finder = catalogOf(codex, scopeOf(box));
  });

  it('lists every recorded thread once, archived ones too, under its last name', async () => {
    for (const generation of ['current', 'v0.80.0']) box.install(`codex/${generation}`, box.home);
    const { sessions, skipped, problems } = await finder.scan();
    assert.deepEqual(sessions.map(({ id }) => id.slice(-12)).sort(), [
      '06f24a49dd99',
      '3a42fd012d55',
      '7341bd06f7d5',
      'abebd01d0fb8',
      'da722ed84293',
    ]);
    assert.deepEqual([skipped, problems], [[], []]);
    const { title, startedAt, updatedAt } = sessions.find(({ id }) => id.endsWith('7341bd06f7d5'));
    assert.deepEqual(
      [title, startedAt, updatedAt],
      ['build chores', '2026-12-25T09:10:15.763Z', '2026-12-25T09:10:29.947Z'],
    );
  });

  it('says where it looked when Codex is not installed, and honours CODEX_HOME', async () => {
    const looked = [join(home, 'sessions'), join(home, 'archived_sessions')];
    assert.deepEqual(await finder.scan(), { sessions: [], looked, skipped: [], problems: [] });
    writeRollout(box, 1, exchange());
    fs.renameSync(home, join(box.base, 'elsewhere'));
    assert.deepEqual(ids(await catalogOf(codex, scopeOf(box, { CODEX_HOME: join(box.base, 'elsewhere') })).scan()), [
      threadId(1),
    ]);
  });

  it('includes sub-folders, worktrees and links, and gives the reason for the rest', async () => {
    const [worktree, link] = [join(box.base, 'feature'), join(box.base, 'link')];
    fs.symlinkSync(box.root, link, 'junction');
    [join(box.root, 'src'), worktree, link, `${box.root}-two`].forEach((cwd, index) =>
      writeRollout(box, index, exchange(), { meta: { cwd } }),
    );
    writeRollout(box, 4, []);
    writeRollout(box, 5, exchange(), { meta: { source: { subagent: 'review' } } });
    writeFile(rolloutPath(box, 6), '');
    const scan = await catalogOf(codex, scopeOf(box, {}, [worktree])).scan();
    assert.deepEqual(ids(scan), [0, 1, 2].map(threadId));
    assert.deepEqual(causes(scan.skipped), [
      `it belongs to another project (${box.root}-two)`,
      'it is a sub-agent whose session is not here',
      'it is empty, or does not say which folder it ran in',
      'nothing was said in it',
    ]);
  });

  it('still lists a thread whose first line is damaged', async () => {
    const context = { type: 'turn_context', payload: { cwd: box.root } };
    writeFile(rolloutPath(box, 1), rolloutText(box, 1, [context, ...exchange()]).slice(20));
    const [head] = (await finder.scan()).sessions;
    const read = await readAll(finder, head);
    assert.deepEqual([head.id, prompts(read), read.problems.map(({ line }) => line)], [threadId(1), ['Hello'], [1]]);
  });

  it('names the cause for a file with no readable line', async () => {
    const file = writeFile(rolloutPath(box, 1), rolloutText(box, 1, exchange()).replaceAll('\n', '\r'));
    const { problems } = await finder.scan();
    assert.deepEqual(problems, [{ file, cause: 'none of its lines is a JSON object, so it is not JSON Lines' }]);
  });

  it('matches a Windows folder whatever its drive letter’s case or its prefix', async () => {
    ['c:\\shop\\src', '\\\\?\\C:\\shop', 'D:\\shop'].forEach((cwd, index) =>
      writeRollout(box, index, exchange(), { meta: { cwd } }),
    );
    assert.deepEqual(
      ids(await catalogOf(codex, new Scope({ root: 'C:\\shop', home: box.home, env: {} })).scan()),
      [0, 1].map(threadId),
    );
  });

  it('reports a folder in the place of a rollout, and lists the others', async () => {
    writeRollout(box, 1, exchange());
    fs.mkdirSync(rolloutPath(box, 2));
    const scan = await finder.scan();
    assert.deepEqual([ids(scan), scan.problems.map(({ file }) => file)], [[threadId(1)], [rolloutPath(box, 2)]]);
    fs.rmdirSync(rolloutPath(box, 2));
    assert.deepEqual((await finder.scan()).problems, []);
  });

  it('looks only at the changed files, and keeps the heads of the others', async () => {
    const [first, second] = [1, 2].map((number) => writeRollout(box, number, exchange()));
    const before = (await finder.scan()).sessions;
    for (const number of [1, 2]) writeRollout(box, number, [...exchange(), ...asked('More')]);
    const after = (await finder.scan([first])).sessions;
    assert.equal(after[0].liveness.turn, 'open');
    assert.notEqual(after[0].revision, before[0].revision);
    assert.equal(after[1], before[1]);
    assert.equal((await finder.scan()).sessions[0], after[0]);
    fs.rmSync(second);
    assert.deepEqual(ids(await finder.scan([second])), [threadId(1)]);
  });

  it('notices a new day folder, a new name and a deleted tree', async () => {
    await finder.scan();
    const path = writeRollout(box, 1, exchange());
    assert.deepEqual(ids(await finder.scan([dirname(path)])), [threadId(1)]);
    const index = writeFile(join(home, 'session_index.jsonl'), jsonLines([{ id: threadId(1), thread_name: 'Named' }]));
    assert.equal((await finder.scan([index])).sessions[0].title, 'Named');
    fs.rmSync(home, { recursive: true });
    assert.deepEqual(ids(await finder.scan([home])), []);
  });

  it('follows a thread into the archive with the same entries', async () => {
    const path = writeRollout(box, 1, exchange());
    const reader = finder.reader((await finder.scan()).sessions[0]);
    const sink = collector();
    await reader.read(sink);
    const { entries } = sink;
    const archived = writeFile(join(home, 'archived_sessions', basename(path)), fs.readFileSync(path));
    fs.rmSync(path);
    assert.equal((await finder.scan([path, archived])).sessions[0].file, archived);
    await reader.read(sink);
    assert.deepEqual(sink.entries, entries);
  });

  it('counts the edits and the time of a sub-agent’s own sub-agent', async () => {
    const under = (parent) => ({ thread_source: 'subagent', parent_thread_id: threadId(parent) });
    writeRollout(box, 1, asked('Delegate'));
    writeRollout(box, 2, asked('Delegate again'), { meta: under(1) });
    const [before] = (await finder.scan()).sessions;
    const edit = item('FileChange', { status: 'completed', changes: { '/a.js': { type: 'add', content: '' } } });
    const path = writeRollout(box, 3, [edit], { meta: under(2), first: 50 });
    const [head] = (await finder.scan([path])).sessions;
    assert.notEqual(head.revision, before.revision);
    assert.equal(head.updatedAt, timeAt(51));
    assert.deepEqual(
      (await readAll(finder, head)).state().subagents.map(({ changes }) => changes),
      [0, 1],
    );
  });

  it('reads a fork of a fork, and says so when a parent is gone or is the fork itself', async () => {
    const fork = (parent, end) => ({
      first: end,
      meta: { history_base: { thread_id: threadId(parent), end_ordinal_exclusive: end } },
    });
    const root = writeRollout(box, 1, [...exchange('one'), ...exchange('left behind')]);
    writeRollout(box, 2, exchange('two'), fork(1, 5));
    writeRollout(box, 3, exchange('three'), fork(2, 10));
    writeRollout(box, 4, exchange('loop'), fork(4, 5));
    const headOf = async (number) => (await finder.scan()).sessions.find(({ id }) => id === threadId(number));
    assert.deepEqual(prompts(await readAll(finder, await headOf(3))), ['one', 'two', 'three']);
    assert.deepEqual(prompts(await readAll(finder, await headOf(4))), ['loop']);
    fs.rmSync(root);
    const orphan = await headOf(3);
    assert.deepEqual([orphan.firstPrompt, prompts(await readAll(finder, orphan))], ['two', ['two', 'three']]);
    assert.match(orphan.problems[0].cause, /no longer has/);
  });

  it('watches the folder that a linked `sessions` leads to', async () => {
    const real = dirname(writeFile(join(box.base, 'disk', 'file'), ''));
    fs.mkdirSync(home);
    fs.symlinkSync(real, join(home, 'sessions'), 'junction');
    await finder.scan();
    assert.equal(finder.watchTargets()[0].folder, real);
  });

  it('watches recent days and our own, but no other project’s files and no databases', async () => {
    const days = Array.from({ length: 10 }, (_, index) => String(10 + index));
    const paths = days.map((day, index) =>
      writeRollout(box, index, exchange(), { day, meta: index === 1 ? {} : { cwd: box.base } }),
    );
    await finder.scan();
    const [sessions, , , root] = finder.watchTargets();
    assert.deepEqual(paths.map(dirname).filter(sessions.ignored), [paths[0], paths[2]].map(dirname));
    assert.deepEqual(
      paths.filter((path) => !sessions.ignored(path)),
      [paths[1]],
    );
    assert.deepEqual(
      ['', 'session_index.jsonl', 'state_5.sqlite'].map((name) => root.ignored(join(home, name))),
      [false, false, true],
    );
  });

  describe('compressed rollouts', () => {
    const long = () => rolloutText(box, 1, Array.from({ length: 300 }, (_, turn) => exchange(`Türn ${turn}`)).flat());

    it('opens one that Codex wrote', async () => {
      box.install('codex/compressed', box.home);
      const recordedFinder = catalogOf(codex, new Scope({ root: '/home/dev/shop', home: box.home, env: {} }));
      const [head] = (await recordedFinder.scan()).sessions;
      assert.deepEqual([head.firstPrompt, head.stop], ['hi', { reason: 'completed' }]);
      assert.equal((await readAll(recordedFinder, head)).state().turns.at(-1).messages.at(-1).text, 'OK.');
    });

    it('gives the entries of the plain file, and prefers that while both exist', async () => {
      const packed = writeFile(`${rolloutPath(box, 1)}.zst`, zstdFrame(long()));
      const fromPacked = await readAll(finder, (await finder.scan()).sessions[0]);
      const plain = writeFile(rolloutPath(box, 1), long());
      const { sessions, skipped } = await finder.scan([plain]);
      assert.deepEqual([sessions.map(({ file }) => file), skipped.map(({ file }) => file)], [[plain], [packed]]);
      assert.equal(prompts(fromPacked).length, 300);
      assert.deepEqual(fromPacked.entries, (await readAll(finder, sessions[0])).entries);
    });

    it('keeps what comes before a cut, and names a file that is not Zstandard', async () => {
      writeFile(`${rolloutPath(box, 1)}.zst`, zstdFrame(long()).subarray(0, 50_000));
      const junk = writeFile(`${rolloutPath(box, 2)}.zst`, 'this is not compressed at all');
      const { sessions, problems } = await finder.scan();
      assert.deepEqual(
        problems.map(({ file }) => file),
        [junk],
      );
      const read = await readAll(finder, sessions[0]);
      assert.ok(prompts(read).length > 50);
      assert.match(causes(read.problems).join(), /^the rest cannot be decompressed/);
    });
  });

  describe('whether its process is there', () => {
    const lockPath = (number) => join(home, 'thread-writer-locks', `${threadId(number)}.lock`);
    const presences = async () => (await finder.scan()).sessions.map(({ liveness }) => liveness.presence);

    it('goes by the lock files, for the releases that keep them', async () => {
      writeRollout(box, 1, asked('Locked'));
      writeRollout(box, 2, asked('Cut off'));
      writeRollout(box, 3, exchange());
      writeRollout(box, 4, asked('From an old release'), { paginated: false });
      assert.deepEqual(await presences(), ['unknown', 'unknown', 'unknown', 'unknown']);
      writeFile(lockPath(1), '');
      assert.deepEqual(await presences(), ['held', 'gone', 'closed', 'unknown']);
    });

    it('knows on Linux that a process holds the lock, and then that it has let go', async function () {
      if (!fs.existsSync('/proc/locks') || !fs.existsSync('/usr/bin/flock')) this.skip();
      writeRollout(box, 1, exchange());
      const holder = spawn('/usr/bin/flock', [writeFile(lockPath(1), ''), '/bin/cat'], { env: box.env });
      try {
        holder.stdin.write('locked\n');
        await once(holder.stdout, 'data');
        assert.deepEqual(await presences(), ['running']);
      } finally {
        holder.stdin.end();
        await once(holder, 'exit');
      }
      assert.deepEqual(await presences(), ['closed']);
    });
  });
});

describe('Codex: command lines', () => {
  const briefing = { file: '/briefs/b.md', prompt: 'Read b.md', outsideCwd: true };

  it('starts and resumes with the prompt as one argument, and lets no id pass as an option', () => {
    assert.deepEqual(codex.cli.start(briefing), ['Read b.md']);
    const scope = scopeOf(sandbox());
    const head = { id: 'abc', cwd: scope.root };
    assert.deepEqual(codex.cli.resume(head, scope), { args: ['resume', 'abc'] });
    assert.deepEqual(codex.cli.resume(head, scope, briefing), { args: ['resume', 'abc', 'Read b.md'] });
    assert.equal(codex.cli.resume({ id: '--yolo' }), undefined);
  });
});

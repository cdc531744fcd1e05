import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { geminiCli } from '../../src/sources/tools/gemini-cli';
import { chatName, chatsFolder, exchange, header, sessionId, timeAt, user, writeChat } from '../support/geminiChats';
import { jsonLines, sandbox, writeFile } from '../support/sandbox';
import { catalogOf, collector, readAll, scopeOf } from '../support/sources';

const ids = ({ sessions }) => sessions.map(({ id }) => id).sort();
const prompts = ({ entries }) => entries.filter(({ kind }) => kind === 'prompt').map(({ text }) => text);

describe('Gemini CLI: finding sessions', () => {
  let box, finder, home;
  beforeEach(() => {
    box = sandbox('my café');
    home = join(box.home, '.gemini');
    finder = catalogOf(geminiCli, scopeOf(box));
  });

  function writeDocument(number, cwd, records) {
    const folder = join(home, 'tmp', createHash('sha256').update(cwd).digest('hex'), 'chats');
    const document = { ...header(number), messages: records.filter(({ id }) => id) };
    return writeFile(join(folder, chatName(number).slice(0, -1)), JSON.stringify(document, null, 2));
  }

  it('lists every recorded session once', async () => {
    for (const generation of ['current', 'resume-stub']) box.install(`gemini-cli/${generation}`, box.home);
    const scan = await finder.scan();
    assert.deepEqual(
      ids(scan).map((id) => id.slice(0, 8)),
      ['0b9e85f6', '4f31ed1f', 'eead10d5'],
    );
    assert.deepEqual([scan.skipped, scan.problems], [[], []]);
  });

  it('says where it looked when Gemini is not installed, and honours GEMINI_CLI_HOME', async () => {
    const looked = [join(home, 'tmp'), join(box.home, '.cache', '.gemini', 'tmp')];
    assert.deepEqual(await finder.scan(), { sessions: [], looked, skipped: [], problems: [] });
    writeChat({ ...box, home: box.base }, 1, exchange(1));
    assert.deepEqual(ids(await catalogOf(geminiCli, scopeOf(box, { GEMINI_CLI_HOME: box.base })).scan()), [
      sessionId(1),
    ]);
  });

  it('finds the sessions of the macOS sandbox, and resumes them inside it', async () => {
    const cache = join(box.home, '.cache');
    writeChat(box, 1, exchange(1));
    writeChat({ ...box, home: cache }, 2, exchange(1));
    // This project's folder has no marker, so only the sandbox's own registry places it.
    writeFile(
      join(cache, '.gemini', 'projects.json'),
      JSON.stringify({ projects: { [join(box.root, 'web')]: 'web' } }),
    );
    writeFile(join(cache, '.gemini', 'tmp', 'web', 'chats', chatName(3)), jsonLines([header(3), ...exchange(1)]));
    const { sessions } = await finder.scan();
    assert.deepEqual(
      sessions.sort((a, b) => a.id.localeCompare(b.id)).map((head) => geminiCli.cli.resume(head, scopeOf(box)).args),
      [
        ['--resume', sessionId(1)],
        ['--sandbox', '--resume', sessionId(2)],
        ['--sandbox', '--resume', sessionId(3)],
      ],
    );
  });

  it('includes sub-folders and worktrees, and gives the reason for the rest', async () => {
    const folders = [join(box.root, 'src'), join(box.base, 'feature'), `${box.root}-two`];
    folders.forEach((cwd, index) => writeChat(box, index, exchange(1), cwd));
    writeChat(box, 3, user(1, '<session_context>only this</session_context>'));
    writeFile(join(chatsFolder(box), sessionId(9), 'child.jsonl'), jsonLines(exchange(1)));
    const { sessions, skipped } = await catalogOf(geminiCli, scopeOf(box, {}, [folders[1]])).scan();
    assert.deepEqual(sessions.map(({ cwd }) => cwd).sort(), folders.slice(0, 2).sort());
    assert.deepEqual(skipped.map(({ cause }) => cause).sort(), [
      `it belongs to another project (${folders[2]})`,
      'it is a sub-agent whose session is not here',
      'nothing was said in it',
    ]);
  });

  it('lists a session whose only prompt is damaged, and reports a file with no readable line', async () => {
    const damaged = writeChat(box, 1, exchange(1));
    fs.writeFileSync(damaged, fs.readFileSync(damaged, 'utf8').replace('"Hello"', '"Hel'));
    const junk = writeFile(join(chatsFolder(box), chatName(2)), '[1]');
    const scan = await finder.scan();
    assert.deepEqual([ids(scan), scan.problems.map(({ file }) => file)], [[sessionId(1)], [junk]]);
  });

  it('falls back on the registry where a folder does not name its project', async () => {
    writeFile(join(home, 'tmp', 'slug-1', 'chats', chatName(1)), jsonLines([header(1), ...exchange(1)]));
    assert.match((await finder.scan()).skipped[0].cause, /does not say which project/);
    writeFile(join(home, 'projects.json'), JSON.stringify({ projects: { [box.root]: 'slug-1' } }));
    assert.deepEqual(ids(await finder.scan()), [sessionId(1)]);
  });

  it('finds old sessions by the hash of the workspace or of a folder in it', async () => {
    const deep = dirname(box.write('packages/cart/index.js', ''));
    [box.root, deep, box.base].forEach((cwd, index) => writeDocument(index, cwd, exchange(1)));
    const { sessions, skipped } = await finder.scan();
    assert.deepEqual([sessions.map(({ cwd }) => cwd).sort(), skipped.length], [[box.root, deep], 1]);
  });

  it('prefers the log that a resume made from an old document', async () => {
    writeDocument(1, box.root, exchange(1, 'old'));
    const log = writeChat(box, 1, [...exchange(1, 'old'), ...exchange(5, 'new')]);
    const { sessions } = await finder.scan();
    assert.deepEqual(
      sessions.map(({ file }) => file),
      [log],
    );
    assert.deepEqual(prompts(await readAll(finder, sessions[0])), ['old', 'new']);
  });

  it('follows a document as it is rewritten, and keeps it while it is half written', async () => {
    const path = writeDocument(1, box.root, exchange(1, 'one'));
    const [reader, sink] = [finder.reader((await finder.scan()).sessions[0]), collector()];
    await reader.read(sink);
    fs.truncateSync(path, 50);
    const scan = await finder.scan([path]);
    await reader.read(sink);
    assert.deepEqual(
      [ids(scan), scan.problems, prompts(sink)],
      [[sessionId(1)], [{ file: path, cause: 'it is not valid JSON' }], ['one']],
    );
    writeDocument(1, box.root, [...exchange(1, 'one'), ...exchange(5, 'two')]);
    assert.deepEqual((await finder.scan([path])).problems, []);
    await reader.read(sink);
    assert.deepEqual([prompts(sink), sink.problems], [['one', 'two'], []]);
  });

  it('keeps the title after a resume has buried it', async () => {
    writeChat(box, 1, [...exchange(1), { $set: { summary: 'Cart discounts' } }, ...exchange(5)]);
    assert.equal((await finder.scan()).sessions[0].title, 'Cart discounts');
  });

  it('looks only at the changed files, and keeps the heads of the others', async () => {
    const [first] = [1, 2].map((number) => writeChat(box, number, exchange(1)));
    const byId = ({ sessions }) => sessions.toSorted((a, b) => a.id.localeCompare(b.id));
    const before = byId(await finder.scan());
    for (const number of [1, 2]) writeChat(box, number, [...exchange(1), ...user(5, 'More')]);
    const after = byId(await finder.scan([first]));
    assert.deepEqual([after[0].liveness.turn, after[0].updatedAt], ['open', timeAt(5)]);
    assert.equal(after[1], before[1]);
  });

  it('notices a new project, a new sub-agent and a deleted project', async () => {
    await finder.scan();
    const path = writeChat(box, 1, user(1, 'Delegate'));
    const [before] = (await finder.scan([path])).sessions;
    const child = writeFile(join(dirname(path), sessionId(1), 'child.jsonl'), jsonLines(exchange(7)));
    const [after] = (await finder.scan([child])).sessions;
    assert.notEqual(after.revision, before.revision);
    assert.equal(after.updatedAt, timeAt(8));
    fs.rmSync(dirname(dirname(path)), { recursive: true });
    assert.deepEqual(ids(await finder.scan([dirname(dirname(path))])), []);
  });

  it('watches our chats and new projects, and nothing else', async () => {
    const [ours, theirs] = [box.root, box.base].map((cwd, index) => writeChat(box, index, exchange(1), cwd));
    await finder.scan();
    const [{ folder, ignored }] = finder.watchTargets();
    assert.deepEqual([folder, ours, join(folder, 'new', '.project_root')].filter(ignored), []);
    assert.ok([dirname(dirname(theirs)), theirs, join(dirname(dirname(ours)), 'tool-outputs')].every(ignored));
  });

  describe('command lines', () => {
    const briefing = { file: join('/briefs', 'b.md'), prompt: 'Read b.md', outsideCwd: true };
    const resume = async (news) => geminiCli.cli.resume((await finder.scan()).sessions[0], scopeOf(box), news);
    const retention = (folder, enabled) =>
      writeFile(
        join(folder, '.gemini', 'settings.json'),
        `// mine\n{"general":{"sessionRetention":{"enabled":${enabled}}}}`,
      );

    it('lets a new session read the briefing', () => {
      assert.deepEqual(geminiCli.cli.start(briefing), ['--include-directories', join('/briefs'), '-i', 'Read b.md']);
    });

    it('resumes with no prompt, and names every file that clean-up would take', async () => {
      const main = writeChat(box, 1, exchange(1));
      const stub = writeFile(join(dirname(main), chatName(1, '30')), '');
      const child = writeFile(join(dirname(main), sessionId(1), 'child.jsonl'), '');
      writeChat(box, 2, []);
      const { args, newsLeftOut, hazard } = await resume(briefing);
      assert.deepEqual(
        [args, newsLeftOut],
        [['--resume', sessionId(1), '--include-directories', join('/briefs')], true],
      );
      assert.deepEqual(hazard.files, [main, stub, child]);
      assert.match(hazard.warning, /baton setup gemini/);
    });

    it('sees no hazard once clean-up is off, by the project’s settings before the user’s', async () => {
      writeChat(box, 1, exchange(1));
      retention(box.home, false);
      assert.equal((await resume()).hazard, undefined);
      retention(box.root, true);
      assert.ok((await resume()).hazard);
      retention(box.home, true);
      retention(box.root, false);
      assert.equal((await resume()).hazard, undefined);
    });

    it('lists a stub whose session is gone, but does not offer to resume it', async () => {
      writeFile(join(chatsFolder(box), chatName(1)), jsonLines(exchange(1)));
      assert.equal(await resume(), undefined);
      assert.deepEqual(ids(await finder.scan()), ['aaaaaaa1']);
      assert.equal(geminiCli.cli.resume({ id: '--approval-mode' }), undefined);
    });
  });
});

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { filterFolder, indexFolder } from '../../src/catalog/searchFolders';
import { cacheFolder } from '../../src/disk/cacheFolder';
import { claudeProjectFolder, claudeRows } from '../support/claudeRows';
import { baton, batonJson } from '../support/cli';
import { jsonLines, sandbox, until, writeFile } from '../support/sandbox';

const MB = 1024 * 1024;

function repository() {
  const box = sandbox();
  box.git('init', '--quiet');
  return box;
}

function writeSession(box, number, { bytes = 0, hoursAgo = 1 } = {}) {
  const id = `0000000${number}-0000-4000-8000-000000000000`;
  const rows = claudeRows({ id, cwd: box.root, startMs: Date.now() - hoursAgo * 3_600_000 });
  const padding = Array(bytes / MB).fill({ type: 'api-request', padding: '.'.repeat(MB) });
  const records = [rows.prompt(`Feed quokka ${number}`), ...padding, rows.reply('Done.')];
  return writeFile(join(claudeProjectFolder(box.home, box.root), `${id}.jsonl`), jsonLines(records));
}

describe('baton search', () => {
  it('prints an array of hits, and writes no index for a few sessions', () => {
    const box = repository();
    for (const number of [1, 2]) writeSession(box, number);
    const { stdout } = baton(box, 'search', 'quokka', 'feed', '--json');
    const hits = JSON.parse(stdout);
    assert.equal(stdout, `${JSON.stringify(hits, null, 2)}\n`);
    const keys = ['sessionId', 'source', 'sessionKey', 'agent', 'title', 'kind', 'entry', 'at', 'snippet'];
    assert.deepEqual(hits.map(Object.keys), [keys, keys]);
    assert.equal(fs.existsSync(indexFolder(box)), false);
  });

  it('takes --since, as list does', () => {
    const box = repository();
    writeSession(box, 1, { hoursAgo: 50 });
    writeSession(box, 2);
    for (const command of [['list'], ['search', 'quokka']]) {
      const counts = ['30m', '12h', '3d', '99999999w'].map(
        (since) => batonJson(box, ...command, '--since', since).length,
      );
      assert.deepEqual(counts, [0, 1, 2, 2]);
      assert.equal(baton(box, ...command, '--since', 'soon').status, 2);
    }
  });

  it('takes --all, as list does, and then names each result’s project', () => {
    const box = repository();
    const other = join(box.base, 'another project');
    fs.mkdirSync(join(other, 'sub'), { recursive: true });
    box.git('-C', other, 'init', '--quiet');
    writeSession(box, 1, { hoursAgo: 3 });
    writeSession({ ...box, root: join(other, 'sub') }, 2, { hoursAgo: 2 });
    writeSession({ ...box, root: join(box.base, 'deleted') }, 3);
    for (const command of [['list'], ['search', 'quokka']]) {
      const projects = (...flags) => batonJson(box, ...command, ...flags).map(({ project }) => project);
      assert.deepEqual(projects(), [undefined]);
      assert.deepEqual(projects('--all'), [join(box.base, 'deleted'), other, box.root]);
      assert.deepEqual(projects('--all', '--since', '150m'), [join(box.base, 'deleted'), other]);
      assert.ok(baton(box, ...command, '--all').stdout.includes(other));
    }
  });

  it('builds a private index in the background, which holds no text and forgets deleted files', async () => {
    const box = repository();
    const [first] = [1, 2].map((number) => writeSession(box, number, { bytes: 17 * MB }));
    const hits = batonJson(box, 'search', 'quokka');
    const [index, folder] = [indexFolder(box), filterFolder(indexFolder(box), box.root)];
    await until(() => fs.readdirSync(index).every((name) => !/^(?:lock|job)/.test(name)), 'the indexer to end', 55_000);
    assert.equal(fs.readdirSync(folder).length, 2);
    for (const name of ['', ...fs.readdirSync(index, { recursive: true })]) {
      const stats = fs.statSync(join(index, name));
      if (process.platform !== 'win32') assert.equal(stats.mode & 0o777, stats.isFile() ? 0o600 : 0o700, name);
      if (stats.isFile()) assert.doesNotMatch(fs.readFileSync(join(index, name), 'latin1'), /quokka|baton:/i);
    }
    assert.deepEqual(batonJson(box, 'search', 'quokka'), hits);
    fs.rmSync(first);
    assert.equal(batonJson(box, 'list').length, 1);
    assert.equal(fs.readdirSync(folder).length, 1);
    assert.equal(batonJson(box, 'search', 'quokka').length, 1);
  });

  it('answers where the cache folder cannot be written, and says why it may be slow', () => {
    const box = repository();
    writeSession(box, 1, { bytes: 33 * MB });
    writeFile(cacheFolder(box), 'A file is in the way.');
    const { status, stdout, stderr } = baton(box, 'search', 'quokka');
    assert.equal(status, 0);
    assert.match(stdout, /Feed quokka 1/);
    assert.match(stderr, /Searching may be slow/);
  });
});

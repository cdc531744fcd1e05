import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { attribution } from '../../src/sources/tools/attribution';
import { claudeCode } from '../../src/sources/tools/claude-code';
import { claudeProjectFolder, claudeRows } from '../support/claudeRows';
import { describeReaderProperties } from '../support/readerProperties';
import { jsonLines, sandbox, writeFile } from '../support/sandbox';
import { catalogOf, collector, readAll, scopeOf } from '../support/sources';

const TRACES = join('.agent-trace', 'traces.jsonl');

function install(box) {
  box.install('attribution', box.root);
  return join(box.root, TRACES);
}

const record = (id, fields = {}, conversations = [{ ranges: [] }]) => ({
  version: '0.1.0',
  id,
  timestamp: '2026-03-09T09:00:00Z',
  files: [{ path: 'a.ts', conversations }],
  ...fields,
});

async function open(box, worktrees = []) {
  const finder = catalogOf(attribution, scopeOf(box, {}, worktrees));
  return { finder, ...(await finder.scan()) };
}

describe('Agent Trace records', () => {
  it("groups the reference writer's records into sessions", async () => {
    const box = sandbox();
    install(box);
    const { finder, sessions } = await open(box);
    assert.deepEqual(
      sessions.map(({ id, agent, title, liveness }) => [id, agent, title, liveness.presence]),
      [
        ['s-41', 'claude', 'Changes to tides.ts and tides.test.ts', 'closed'],
        ['c-9', 'cursor', 'Changes to marées.ts', 'unknown'],
      ],
    );
    assert.deepEqual(
      [sessions[0].startedAt, sessions[0].updatedAt],
      ['2026-03-09T08:01:42.120Z', '2026-03-09T08:09:42.120Z'],
    );
    const [claude, cursor] = await Promise.all(sessions.map((head) => readAll(finder, head)));
    assert.deepEqual(
      [...claude.entries, ...cursor.entries].map(({ path, input, summary }) => [path ?? input, summary]),
      [
        [join(box.root, 'lib', 'tides.ts'), 'lines 12-19'],
        [join(box.root, 'test', 'tides.test.ts'), undefined],
        ['npm test', undefined],
        [join(box.root, 'lib', 'marées.ts'), 'lines 3 and 8-10'],
        ['npm run lint', undefined],
      ],
    );
    assert.equal(claude.state().lastTest, null);
  });

  it('groups by URL, or by tool and day, where no session is named', async () => {
    const box = sandbox();
    const conversations = [
      { url: 'file://C:\\my logs\\s-7.jsonl', ranges: [] },
      { url: 'https://example.com/chat/1', ranges: [] },
      { contributor: { type: 'human' }, ranges: [{ start_line: 1, end_line: 4 }] },
    ];
    box.write(TRACES, jsonLines([record('r1', { tool: { name: 'amp' } }, conversations)]));
    const { finder, sessions } = await open(box);
    assert.match(sessions.map(({ id }) => id).join(' '), /^s-7 [0-9a-f]{16} amp-2026-03-09$/);
    assert.equal((await readAll(finder, sessions[2])).entries[0].actor, 'human');
  });

  it('gives a tool call the key that its transcript gives it', async () => {
    const box = sandbox();
    install(box);
    const rows = claudeRows({ id: 's-41', cwd: box.root });
    const transcript = [rows.prompt('Go'), rows.call('call-7', 'Edit', { file_path: '/a' }), rows.result('call-7', '')];
    writeFile(join(claudeProjectFolder(box.home, box.root), 's-41.jsonl'), jsonLines(transcript));
    const keys = [];
    for (const finder of [attribution, claudeCode].map((source) => catalogOf(source, scopeOf(box)))) {
      const { entries } = await readAll(finder, (await finder.scan()).sessions[0]);
      keys.push(entries.find(({ kind }) => kind === 'file').key);
    }
    assert.equal(keys[0], keys[1]);
  });

  it('gives out only what is new, and starts again when the file is replaced', async () => {
    const box = sandbox();
    const path = install(box);
    const { finder, sessions } = await open(box);
    const [reader, sink] = [finder.reader(sessions[1]), collector()];
    await reader.read(sink);
    const more = jsonLines([record('r1', { metadata: { conversation_id: 'c-9' } })]);
    fs.appendFileSync(path, more + more);
    const after = (await finder.scan([path])).sessions;
    assert.equal(after[0], sessions[0]);
    assert.notEqual(after[1].revision, sessions[1].revision);
    await reader.read(sink);
    assert.equal(sink.entries.length, 3);
    fs.writeFileSync(path, more);
    await reader.read(sink);
    assert.equal(sink.entries.length, 1);
  });

  it('names the line and the cause of a record that it cannot use', async () => {
    const box = sandbox();
    box.write(TRACES, jsonLines([{ span: 1 }, record('r1', { timestamp: '09/03/2026' }), record('r2')]));
    const { sessions, problems } = await open(box);
    assert.equal(sessions.length, 1);
    assert.match(
      problems.map(({ line, cause }) => `${line} ${cause}`).join('\n'),
      /^1 .*not an Agent Trace.*\n2 .*timestamp/,
    );
  });

  it('lists a session once where worktrees share the file', async () => {
    const box = sandbox();
    const worktree = join(box.base, 'feature');
    install(box);
    box.install('attribution', worktree);
    assert.deepEqual(
      (await open(box, [worktree])).sessions.map(({ cwd }) => cwd),
      [box.root, box.root],
    );
  });

  it('does not follow a link out of the workspace', async () => {
    const box = sandbox();
    box.install('attribution', box.home);
    fs.symlinkSync(join(box.home, '.agent-trace'), join(box.root, '.agent-trace'), 'junction');
    const { sessions, problems } = await open(box);
    assert.deepEqual(sessions, []);
    assert.match(problems[0].cause, /symbolic link/);
  });
});

describeReaderProperties('Agent Trace records', attribution, install);

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { compactView } from '../../src/render/formats/compact';
import { leanCtx } from '../../src/sources/tools/lean-ctx';
import { sandbox, writeFile } from '../support/sandbox';
import { catalogOf, readAll, scopeOf } from '../support/sources';

const CURRENT = '20260810-140211-482113p41872s0';

describe('lean-ctx', () => {
  let box;
  beforeEach(() => (box = sandbox()));

  const scan = (env?) => catalogOf(leanCtx, scopeOf(box, env)).scan();
  const idsOf = async (env?) => (await scan(env)).sessions.map(({ id }) => id).sort();
  const save = (id, fields = {}, store = join(box.home, '.lean-ctx')) =>
    writeFile(
      join(store, 'sessions', `${id}.json`),
      JSON.stringify({ updated_at: '2026-05-01T10:00:00Z', project_root: box.root, next_steps: ['Go on'], ...fields }),
    );

  it('lists the early and the current sample', async () => {
    box.install('lean-ctx', join(box.home, '.lean-ctx'));
    const { sessions, skipped, problems } = await scan();
    assert.deepEqual([...skipped, ...problems], []);
    assert.deepEqual(
      sessions.map(({ id, agent, title, cwd, startedAt }) => [id, agent, title, cwd, startedAt]),
      [
        [CURRENT, 'Example Editor', 'Add paging to the order history', box.root, '2026-08-10T14:02:11.482Z'],
        ['20260408-091500-4821', 'lean-ctx', 'Fix VAT rounding', box.root, '2026-04-08T09:15:00.204Z'],
      ],
    );
  });

  it('reads notes, files, counters and one entry for each tool call', async () => {
    box.install('lean-ctx', join(box.home, '.lean-ctx'));
    const finder = catalogOf(leanCtx, scopeOf(box));
    const [current, early] = await Promise.all((await finder.scan()).sessions.map((head) => readAll(finder, head)));
    assert.deepEqual(
      current.entries
        .flatMap(({ kind, name, input }) => (kind === 'tool' ? [`${name} ${input}`.trim()] : []))
        .join(', '),
      'ctx_session task, ctx_read, ctx_read, ctx_session finding, ctx_session decision, ctx_read, ctx_edit, ctx_execute',
    );
    assert.ok(current.entries.some(({ text }) => text === 'Playbook (strategy): Use a cursor, not an offset'));
    const { counters, decisions, files, lastTest, eventCount } = early.state();
    assert.deepEqual(counters, {
      toolCalls: 42,
      commands: 9,
      filesRead: 5,
      tokensIn: 26_100,
      tokensSaved: 18_400,
      cacheHits: 3,
      revision: 14,
    });
    assert.equal(decisions[0].rationale, 'Avoids float drift');
    assert.deepEqual([files.map(({ reads }) => reads), eventCount], [[4, 1], 1]);
    assert.deepEqual([lastTest.result, lastTest.failed], ['fail', 1]);
  });

  it('reads what lean-ctx 3.12 wrote, with the figures that it printed itself', async () => {
    box.install('lean-ctx-3.12', join(box.home, '.local', 'share', 'lean-ctx'));
    const finder = catalogOf(leanCtx, scopeOf(box));
    const { sessions, skipped } = await finder.scan();
    assert.deepEqual([sessions.length, sessions[0].problems, skipped[0].cause], [1, [], 'it is empty']);
    const lines = compactView(sessions[0], (await readAll(finder, sessions[0])).state()).split('\n');
    assert.deepEqual(
      [lines[0], lines[1], ...lines.slice(4)],
      [
        'SESSION v16 | 0m | 7 calls | 0 tok saved',
        'Task: Fix VAT rounding',
        'Decisions: Round once',
        'Files (2): [F2 …/src/tax.ts full] [F1 …/src/cart.ts full]',
      ],
    );
  });

  it('looks in every folder that lean-ctx may use', async () => {
    const [data, config, share] = ['data', 'config', 'share'].map((name) => join(box.base, name));
    const stores = [
      data,
      join(box.home, '.lean-ctx'),
      ...[config, share, join(box.home, '.config'), join(box.home, '.local', 'share')].map((base) =>
        join(base, 'lean-ctx'),
      ),
    ];
    stores.forEach((store, n) => save(`s${n}`, {}, store));
    const env = { LEAN_CTX_DATA_DIR: ` ${data} `, XDG_CONFIG_HOME: config, XDG_DATA_HOME: share };
    assert.deepEqual(await idsOf(env), ['s0', 's1', 's2', 's3', 's4', 's5']);
    assert.deepEqual(await idsOf({ LEAN_CTX_DATA_DIR: ' ' }), ['s1', 's4', 's5']);
  });

  it('takes the newest of two copies', async () => {
    save('same');
    const file = save('same', { updated_at: '2026-05-02T10:00:00Z' }, join(box.home, '.config', 'lean-ctx'));
    assert.deepEqual(
      (await scan()).sessions.map((head) => head.file),
      [file],
    );
  });

  it("lists only this workspace's sessions, and no empty ones", async () => {
    const other = join(box.base, 'other');
    writeFile(join(other, 'go.mod'), '');
    save('ours');
    save('ours-below', { project_root: join(box.root, 'web') });
    save('ours-by-shell', { project_root: box.home, shell_cwd: join(box.root, 'src') });
    save('ours-no-root', { project_root: ' ', shell_cwd: box.root });
    save('sibling', { project_root: `${box.root}-old` });
    save('visitor', { project_root: other, shell_cwd: box.root });
    save('nowhere', { project_root: null });
    save('empty', { next_steps: [], stats: { commands_run: 11 } });
    for (const name of ['latest', '.half.json', join('quarantine', 'aside')]) save(name);
    assert.deepEqual(await idsOf(), ['ours', 'ours-below', 'ours-by-shell', 'ours-no-root']);
    assert.deepEqual((await scan()).skipped.map(({ cause }) => cause).sort(), [
      'it belongs to another project',
      'it belongs to another project',
      'it is empty',
      'it names no project',
    ]);
  });

  it('gives the home folder no sessions', async () => {
    box = { ...box, root: box.home };
    save('at-home');
    assert.deepEqual(await idsOf(), []);
  });

  it('lists a session with a mistyped field and names the field', async () => {
    const file = save('odd', { findings: 'none', updated_at: '2026-05-01 10:00:00' });
    assert.deepEqual((await scan()).sessions[0].problems, [
      { file, cause: '"findings" is not a list' },
      { file, cause: '"updated_at" is not a time with a zone' },
    ]);
  });

  it('reads a session that is wrapped with a portable checkpoint', async () => {
    const view = { project_root: box.root, updated_at: '2026-12-01T10:00:00Z', task: { description: 'Wrapped' } };
    writeFile(save('wrapped'), JSON.stringify({ storage_schema: 'any', version: 3, canonical: {}, view }));
    const finder = catalogOf(leanCtx, scopeOf(box));
    const [head] = (await finder.scan()).sessions;
    assert.deepEqual([head.title, (await readAll(finder, head)).state().task.text], ['Wrapped', 'Wrapped']);
  });

  it('reads counts in quotes, so that a failed test run is not taken for a good one', async () => {
    save('quoted', { test_results: { command: 'npm test', passed: '11', failed: '1', total: '12' } });
    const finder = catalogOf(leanCtx, scopeOf(box));
    const { lastTest } = (await readAll(finder, (await finder.scan()).sessions[0])).state();
    assert.deepEqual([lastTest.result, lastTest.passed], ['fail', 11]);
  });

  it('reports a file that is too damaged to place', async () => {
    const file = writeFile(save('lost'), '');
    assert.deepEqual((await scan()).problems, [{ file, cause: 'it is empty' }]);
  });
});

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { statusOf } from '../../src/model/status';
import { g3 } from '../../src/sources/tools/g3';
import { editJson, G3_SAMPLES as IDS, g3Path, installG3 } from '../support/g3Sessions';
import { sandbox, writeFile } from '../support/sandbox';
import { catalogOf, readAll, scopeOf } from '../support/sources';

const NEWS = { file: '/news.md', prompt: 'Read the news', outsideCwd: false };

const freshFiles = (box) => catalogOf(g3, scopeOf(box)).files;
const scan = (box, env?, worktrees?) => catalogOf(g3, scopeOf(box, env, worktrees)).scan();
const headOf = async (box, id, env?) => (await scan(box, env)).sessions.find((head) => head.id === id);
const causes = (problems) => problems.map(({ cause }) => cause).sort();
const transcript = (...prompts) =>
  JSON.stringify({
    timestamp: 1770000000,
    status: 'completed',
    context_window: { conversation_history: prompts.map((content) => ({ role: 'user', content })) },
  });

function moved(box) {
  const root = join(box.base, 'moved');
  fs.renameSync(box.root, root);
  return { ...box, root };
}

describe('g3: finding sessions', () => {
  let box;
  beforeEach(() => (box = installG3(sandbox())));

  it('lists every sample', async () => {
    const { sessions, skipped, problems } = await scan(box);
    assert.deepEqual([...skipped, ...problems, ...sessions.flatMap((head) => head.problems)], []);
    assert.deepEqual(
      sessions.map(({ id, agent, updatedAt, stop, current }) => [id, agent, updatedAt, stop.reason, current]),
      [
        [IDS.current, 'g3', '2026-12-01T09:18:40.418Z', 'completed', true],
        [IDS.agent, 'fowler', '2026-02-03T16:42:10.418Z', 'completed', false],
        [IDS.overflowed, 'g3', '2026-02-02T08:30:13.000Z', 'context_full', false],
        [IDS.full, 'g3', '2026-01-30T14:02:55.418Z', 'completed', false],
        [IDS.olderAgent, 'fowler', '2026-01-27T11:05:33.418Z', 'completed', false],
      ],
    );
    assert.equal(sessions[2].firstPrompt, 'Why does checkout return 500 for café orders?');
  });

  it('tells a running session from one that g3 has left, and from one that crashed', async () => {
    const statusAfter = async (minutes) => {
      const { liveness, updatedAt } = await headOf(box, IDS.current);
      return statusOf(liveness, Date.parse(updatedAt) + minutes * 60_000);
    };
    assert.equal(await statusAfter(1), 'ended');
    const path = g3Path(box, IDS.current, 'session.json');
    editJson(path, (json) => Object.assign(json, { status: 'running', timestamp: json.timestamp + 600 }));
    assert.deepEqual([await statusAfter(5), await statusAfter(31)], ['working', 'stale']);
    editJson(path, (json) => (json.status = 'cancelled'));
    assert.equal(await statusAfter(5), 'idle');
    assert.deepEqual((await headOf(box, IDS.current)).stop, { reason: 'interrupted' });
  });

  it('skips what is no session, and says why', async () => {
    writeFile(g3Path(box, 'killed_1', 'todo.g3.md'), '- [ ] x');
    writeFile(g3Path(box, 'sess_20260101_1200', 'session.json'), '{"id":"other"}');
    writeFile(g3Path(box, 'anonymous_1770000000', 'session.json'), transcript());
    fs.symlinkSync('context_window_gone.txt', g3Path(box, 'current_context_window'));
    const { sessions, skipped, problems } = await scan(box);
    assert.deepEqual([sessions.length, problems], [5, []]);
    assert.deepEqual(causes(skipped), [
      'g3 did not write it',
      'it holds neither session.json nor latest.json',
      'it is empty',
    ]);
  });

  it('falls back on either file when the other is damaged', async () => {
    fs.writeFileSync(g3Path(box, IDS.current, 'latest.json'), 'oops');
    fs.writeFileSync(g3Path(box, IDS.agent, 'session.json'), '{}');
    const [first, second] = [await headOf(box, IDS.current), await headOf(box, IDS.agent)];
    assert.match(first.firstPrompt, /validate it on the server$/);
    assert.deepEqual(first.problems, [
      { file: g3Path(box, IDS.current, 'latest.json'), cause: 'it is not valid JSON' },
    ]);
    assert.deepEqual(
      [second.firstPrompt, causes(second.problems)],
      ['Split the cart module', ['it holds no conversation']],
    );
  });

  it('takes the start of an id for an agent only where the prompt does not explain it', async () => {
    const cases = [
      ['fix_cartts_vat_is_off_1f', 'Fix cart.ts: VAT is off by 1!', 'g3'],
      ['hello_1f', 'Task: Hello!', 'g3'],
      ['anonymous_1770000000', 'Hello', 'g3'],
      ['fowler_1f', 'Hello', 'fowler'],
      ['code-review_1f', 'Hello', 'code-review'],
      ['Big_Boss_1f', 'Hello', 'Big_Boss'],
    ];
    for (const [id, prompt] of cases) writeFile(g3Path(box, id, 'session.json'), transcript(prompt));
    for (const [id, , agent] of cases) assert.equal((await headOf(box, id)).agent, agent, id);
  });

  it('finds legacy logs in the project and in logs/', async () => {
    box.write('g3_session_one_a1.json', transcript('Task: one'));
    box.write('logs/g3_session_two_b2.json', transcript('Task: two'));
    const finder = catalogOf(g3, scopeOf(box));
    const legacy = (await finder.scan()).sessions.filter(({ id }) => /^(one|two)_/.test(id));
    const prompts = await Promise.all(
      legacy.map(async (head) => (await readAll(finder, head)).state().turns[0].messages[0].text),
    );
    assert.deepEqual(prompts, ['one', 'two']);
    assert.equal(g3.cli.resume(legacy[0], scopeOf(box)), undefined);
  });

  it('lists a moved project, with its paths made relative and its current session', async () => {
    editJson(g3Path(box, IDS.current, 'session.json'), (json) => {
      json.context_window.conversation_history[9].tool_calls[0].input.file_path = join(box.root, 'src', 'checkout.ts');
    });
    const there = moved(box);
    for (const _ of ['with the record', 'by the link alone']) {
      const head = await headOf(there, IDS.current);
      const { files } = (await readAll(catalogOf(g3, scopeOf(there)), head)).state();
      assert.deepEqual(
        [head.cwd, head.current, files.map(({ path }) => path)],
        [there.root, true, ['src/checkout.ts']],
        _,
      );
      fs.rmSync(g3Path(there, IDS.current, 'latest.json'), { force: true });
    }
  });

  it("takes only this workspace's sessions from a store that G3_WORKSPACE_PATH shares", async () => {
    const shared = { root: join(box.base, 'shared') };
    fs.rmSync(join(box.root, '.g3'), { recursive: true });
    box.install('g3', shared.root);
    editJson(g3Path(shared, IDS.full, 'latest.json'), (json) => (json.working_directory = join(box.base, 'other')));
    const env = { G3_WORKSPACE_PATH: shared.root };
    const { sessions, skipped } = await scan(box, env);
    assert.equal(sessions.length, 3);
    assert.deepEqual(causes(skipped), ['it belongs to another project', 'it names no project']);

    const link = join(shared.root, '.g3', 'session');
    for (const [id, marker] of [
      [IDS.full, undefined],
      [IDS.agent, link],
    ]) {
      fs.rmSync(link, { force: true });
      fs.symlinkSync(g3Path(shared, id), link, 'junction');
      assert.equal(g3.currentMarker.find(scopeOf(box, env), freshFiles(box)), marker);
    }
  });

  it('lists a store that a worktree has a copy of once', async () => {
    const worktree = join(box.base, 'tree');
    box.install('g3', worktree);
    const { sessions, skipped } = await scan(box, {}, [worktree]);
    assert.deepEqual([...new Set(sessions.map(({ cwd }) => cwd))], [box.root]);
    assert.deepEqual([sessions.length, skipped.length], [5, 5]);
  });

  it('follows no link out of the workspace', async () => {
    const outside = writeFile(join(box.base, 'outside.json'), transcript('private'));
    const path = g3Path(box, IDS.overflowed, 'session.json');
    fs.rmSync(path);
    fs.symlinkSync(outside, path);
    const head = await headOf(box, IDS.overflowed);
    assert.match(head.problems[0].cause, /symbolic link/);
    assert.deepEqual((await readAll(catalogOf(g3, scopeOf(box)), head)).entries, []);

    fs.renameSync(join(box.root, '.g3'), join(box.base, 'store'));
    fs.symlinkSync(join(box.base, 'store'), join(box.root, '.g3'), 'junction');
    const { sessions, problems } = await scan(box);
    assert.deepEqual([sessions, problems.length], [[], 1]);
    assert.throws(() => g3.currentMarker.find(scopeOf(box)), /symbolic link/);
  });

  it('keeps the head of an unchanged session, and notices each kind of change', async () => {
    const finder = catalogOf(g3, scopeOf(box));
    let before = (await finder.scan()).sessions;
    const changedBy = async (paths?) => {
      const known = before;
      before = (await finder.scan(paths)).sessions;
      return before.filter((head) => !known.includes(head)).map(({ id }) => id);
    };
    assert.deepEqual(await changedBy(), []);
    assert.deepEqual(await changedBy([writeFile(g3Path(box, IDS.agent, 'todo.g3.md'), '- [ ] new')]), [IDS.agent]);
    const link = join(box.root, '.g3', 'session');
    fs.rmSync(link);
    assert.deepEqual(await changedBy([link]), [IDS.current]);
    fs.rmSync(g3Path(box, IDS.full), { recursive: true });
    assert.equal((await finder.scan([g3Path(box, IDS.full)])).sessions.length, 4);
  });

  it('names the link as its current marker, but never a real folder', () => {
    const link = join(box.root, '.g3', 'session');
    assert.equal(g3.currentMarker.find(scopeOf(box)), link);
    fs.rmSync(link);
    writeFile(join(link, 'latest.json'), '{}');
    assert.equal(g3.currentMarker.find(scopeOf(box)), undefined);
  });

  describe('native resume', () => {
    const resume = async (id, news?, env?) =>
      g3.cli.resume(await headOf(box, id, env), scopeOf(box, env), news, freshFiles(box));

    it('names the agent, which alone can be given news', async () => {
      assert.deepEqual(await resume(IDS.current, NEWS), { args: ['--resume', IDS.current], newsLeftOut: true });
      assert.deepEqual((await resume(IDS.agent)).args, ['--agent', 'fowler', '--resume', IDS.agent]);
      assert.equal((await resume(IDS.agent, NEWS)).args.at(-1), NEWS.prompt);
      fs.rmSync(g3Path(box, IDS.agent, 'latest.json'));
      assert.deepEqual((await resume(IDS.agent)).args, ['--agent', 'fowler', '--resume', IDS.agent]);
    });

    const editRecord = (edit) => editJson(g3Path(box, IDS.agent, 'latest.json'), edit);
    const refusals = {
      'its transcript is gone': () => fs.rmSync(g3Path(box, IDS.agent, 'session.json')),
      'its transcript is cut short': () => fs.truncateSync(g3Path(box, IDS.agent, 'session.json'), 900),
      'its record is damaged': () => fs.truncateSync(g3Path(box, IDS.agent, 'latest.json'), 100),
      'its record is of the legacy kind': () => editRecord((json) => delete json.is_agent_mode),
      "its agent's name looks like an option": () => editRecord((json) => (json.agent_name = '--help')),
      'another id starts with its id': () => writeFile(g3Path(box, `${IDS.agent}0`, 'session.json'), transcript('x')),
      'the project has moved': () => (box = moved(box)),
    };
    for (const [reason, arrange] of Object.entries(refusals)) {
      it(`is not offered where ${reason}`, async () => {
        arrange();
        assert.equal(await resume(IDS.agent), undefined);
      });
    }

    it('is not offered where g3 would look in another store', async () => {
      assert.equal(await resume(IDS.agent, undefined, { G3_WORKSPACE_PATH: box.home }), undefined);
    });

    it('survives a move where there is no record to name the old folder', async () => {
      box = moved(box);
      assert.deepEqual((await resume(IDS.overflowed)).args, ['--resume', IDS.overflowed]);
    });
  });
});

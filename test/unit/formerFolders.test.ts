import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { WorkspaceWatcher } from '../../src/catalog/watcher';
import { Workspace } from '../../src/catalog/workspace';
import { digest } from '../../src/disk/digest';
import { prepareHandoff } from '../../src/engine/resume/briefing';
import { planLaunch } from '../../src/engine/resume/launch';
import { resumeOptions } from '../../src/engine/resume/options';
import { batonJson } from '../support/cli';
import * as rollouts from '../support/codexRollouts';
import { G3_SAMPLES, installG3 } from '../support/g3Sessions';
import * as chats from '../support/geminiChats';
import { changedPaths, patched, placeOf, roamingClaude, turnContext, workingIn } from '../support/moves';
import { jsonLines, sandbox, until, writeFile } from '../support/sandbox';

const KEYS = {
  claude: 'claude-code:one',
  codex: `codex:${rollouts.threadId(1)}`,
  gemini: `gemini-cli:${chats.sessionId(1)}`,
};

/** Starts a session of each agent in `cwd`. The function that it returns adds a turn to each that edits a file. */
function startAgents(box, cwd) {
  const claude = roamingClaude(box, 'one', cwd);
  const rollout = rollouts.writeRollout(box, 1, [], { meta: { cwd }, paginated: false });
  const chat = chats.writeChat(box, 1, [], cwd);
  let second = 0;
  return (name) => {
    claude.turn(join(cwd, name));
    const turn = [turnContext(cwd), ...rollouts.asked('Go'), ...patched(name), ...rollouts.answered('Done.')];
    fs.appendFileSync(rollout, jsonLines(turn));
    const edit = chats.called((second += 5), 'replace', { file_path: join(cwd, name) }, 'success', { output: 'Done' });
    edit.toolCalls[0].id = name;
    fs.appendFileSync(chat, jsonLines([...chats.user(second - 1, 'Go'), edit, ...chats.model(second + 1, 'Done.')]));
  };
}

/** The launch that Baton prefers for an agent. */
async function launchOf(workspace, key, agent) {
  const handoff = await prepareHandoff(workspace, { session: workspace.session(key) });
  const option = (await resumeOptions(workspace, handoff)).find(({ cli }) => cli.name === agent);
  return (await planLaunch(workspace, handoff, option)).launch;
}

describe('sessions of a folder where the workspace used to be', () => {
  let box, now;
  beforeEach(() => {
    box = sandbox();
    now = join(box.base, 'new place');
    box.git('init');
    batonJson(box, 'init');
  });
  function moved() {
    fs.renameSync(box.root, now);
    return Workspace.open({ ...box, root: now });
  }
  function copied() {
    fs.cpSync(box.root, now, { recursive: true });
    return Workspace.open({ ...box, root: now });
  }

  it('are listed at the new path after a move, and followed live', async () => {
    const edit = startAgents(box, join(box.root, 'src'));
    edit('a.ts');
    const workspace = await moved();
    const failures = [];
    const watcher = new WorkspaceWatcher(workspace, { tick: () => undefined, failed: (error) => failures.push(error) });
    try {
      await workspace.refresh();
      const revisions = Object.values(KEYS).map((key) => workspace.listing(key).head.revision);
      edit('b.ts');
      for (const key of Object.values(KEYS)) {
        await until(() => !revisions.includes(workspace.listing(key).head.revision), `the new turn of ${key}`);
        assert.deepEqual(placeOf(workspace, key), { ...workingIn(now), cwd: join(now, 'src') });
        assert.deepEqual(await changedPaths(workspace, key), ['src/a.ts', 'src/b.ts']);
      }
    } finally {
      await watcher.close();
    }
    assert.deepEqual(failures, []);
  });

  it('resume at the new path, or say why the agent cannot', async () => {
    startAgents(box, box.root)('a.ts');
    const workspace = await moved();
    const [claude, codex, gemini] = await Promise.all(
      Object.entries(KEYS).map(([agent, key]) => launchOf(workspace, key, agent)),
    );
    assert.deepEqual([claude.cwd, codex.cwd, gemini.cwd], [now, now, now]);
    assert.deepEqual(claude.args.slice(0, 2), ['--resume', 'one']);
    assert.deepEqual(codex.args.slice(0, 4), ['resume', rollouts.threadId(1), '--cd', '.']);
    assert.equal(gemini.mode, 'briefing');
    assert.match(gemini.warnings.join(), /Gemini CLI resumes a session only in the folder where it ran/);
  });

  it('resume with no warning after a move where only the store still knows them', async () => {
    roamingClaude(box).turn();
    batonJson(box, 'note', 'decision', 'Round to cents', '--session', 'one');
    fs.rmSync(join(box.home, '.claude'), { recursive: true });
    const { cwd, warnings } = await launchOf(await moved(), KEYS.claude, 'codex');
    assert.deepEqual([cwd, warnings], [now, []]);
  });

  it('stay listed once their worktree is removed, and resume in the root', async () => {
    const side = join(box.root, '.worktrees', 'side');
    box.git('commit', '--allow-empty', '-m', 'Start');
    box.git('worktree', 'add', side);
    startAgents(box, side)('a.ts');
    batonJson(box, 'note', 'decision', 'Round to cents', '--session', 'one');
    box.git('worktree', 'remove', side);
    const workspace = await Workspace.open(box);
    for (const [agent, key] of Object.entries(KEYS)) {
      assert.deepEqual(placeOf(workspace, key), { ...workingIn(side), isElsewhere: true });
      assert.deepEqual(await changedPaths(workspace, key), ['a.ts']);
      const { cwd, warnings } = await launchOf(workspace, key, agent);
      assert.equal(cwd, box.root);
      assert.match(warnings.join(), /side, is gone, so the agent starts in/);
    }
  });

  it('work elsewhere in the original of a copy, until they are resumed in the copy', async () => {
    const claude = roamingClaude(box);
    claude.turn(join(box.root, 'a.ts'));
    batonJson(box, 'note', 'decision', 'Round to cents', '--session', 'one');
    const workspace = await copied();
    const isTaken = () => workspace.scope.isTaken(workspace.listing(claude.key).head.cwd);
    assert.deepEqual([placeOf(workspace, claude.key), isTaken()], [{ ...workingIn(now), isElsewhere: true }, true]);

    claude.resumeIn(now);
    claude.turn(join(now, 'b.ts'));
    await workspace.refresh();
    assert.deepEqual([placeOf(workspace, claude.key), isTaken()], [workingIn(now), false]);
    assert.deepEqual(await changedPaths(workspace, claude.key), ['a.ts', 'b.ts']);
  });

  it('never pass an edit of the original for one of the copy', async () => {
    const claude = roamingClaude(box, 'one', now);
    claude.turn(join(box.root, 'a.ts'));
    assert.deepEqual(await changedPaths(await copied(), claude.key), [`outside ${join(box.root, 'a.ts')}`]);
  });

  it('include an old Gemini chat that names a sub-folder only by a hash', async () => {
    const folder = dirname(box.write('src/a.ts', ''));
    const file = join(box.home, '.gemini', 'tmp', digest(folder, 64), 'chats', chats.chatName(1));
    writeFile(file, jsonLines([chats.header(1), ...chats.exchange(1)]));
    assert.equal((await moved()).session(KEYS.gemini).cwd, join(now, 'src'));
  });

  for (const change of [moved, copied]) {
    it(`of g3, lean-ctx and attribution read as before once the project is ${change.name}`, async () => {
      installG3(box);
      // The original of a copy keeps the sessions that lie outside it.
      if (change === moved) box.install('lean-ctx', join(box.home, '.lean-ctx'));
      const files = [{ path: join(box.root, 'a.ts'), conversations: [{ ranges: [] }] }];
      box.write(
        '.agent-trace/traces.jsonl',
        jsonLines([{ version: '0.1.0', id: 'r', timestamp: chats.timeAt(0), files }]),
      );
      const pathsIn = (workspace) =>
        Promise.all(workspace.sessions().map(async ({ key }) => [key, await changedPaths(workspace, key)]));
      const before = Object.fromEntries(await pathsIn(await Workspace.open(box)));
      const workspace = await change();
      assert.equal(new Set(workspace.sessions().map(({ source }) => source)).size, change === moved ? 3 : 2);
      assert.deepEqual(Object.fromEntries(await pathsIn(workspace)), before);

      const key = `g3:${G3_SAMPLES.current}`;
      assert.deepEqual(placeOf(workspace, key), workingIn(now));
      const { mode, warnings } = await launchOf(workspace, key, 'g3');
      assert.equal(mode, 'briefing');
      assert.match(warnings.join(), /g3 resumes a session only in the folder where it ran/);
    });
  }
});

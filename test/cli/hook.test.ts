import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { upkeep } from '../../src/engine/checkpoints/upkeep';
import { Workspace } from '../../src/catalog/workspace';
import { liveClaudeSession } from '../support/agents';
import { baton, batonAsync, batonJson, CLI } from '../support/cli';
import { storeOf } from '../support/repositories';
import { jsonLines, sandbox, until, writeFile } from '../support/sandbox';

const ID = '11111111-0000-4000-8000-000000000000';

function enabled() {
  const box = sandbox();
  box.git('init');
  baton(box, 'init');
  return box;
}

async function hook(box, agent, payload) {
  const input = typeof payload === 'string' ? payload : JSON.stringify({ session_id: ID, cwd: box.root, ...payload });
  const { status, stdout } = await batonAsync(box, ['hook', agent], { input });
  assert.equal(status, 0);
  return JSON.parse(stdout);
}
const claude = (box, event, fields = {}) => hook(box, 'claude', { hook_event_name: event, ...fields });
const open = (box) => Workspace.open({ root: box.root, home: box.home, env: box.env });
const sessionOf = async (box, id) => (await open(box)).sessions().find((session) => session.id === id);
const failures = (box) => batonJson(box, 'doctor').failures.map(({ during, message }) => `${during}: ${message}`);
const contextOf = (reply) => reply.hookSpecificOutput?.additionalContext;
/** On a busy machine a hook's work may finish after the hook. */
const checkpoints = (box, count, id = ID) =>
  until(() => [batonJson(box, 'checkpoints', id)].find((made) => made.length >= count), `${count} checkpoints`);

/** Installs an agent's recorded transcripts, last written an hour ago, and gives the payloads of one recorded run. */
function recorded(box, source, name) {
  box.install(`${source}/current`, box.home);
  const hourAgo = new Date(Date.now() - 3_600_000);
  for (const path of fs.readdirSync(box.home, { recursive: true, encoding: 'utf8' })) {
    const file = join(box.home, path);
    if (!file.endsWith('.jsonl')) continue;
    const aged = fs.readFileSync(file, 'utf8').replace(/"\d{4}(-\d\d-\d\dT)/g, '"2020$1');
    fs.writeFileSync(file, aged);
    fs.utimesSync(file, hourAgo, hourAgo);
  }
  box.install('hooks', box.base);
  return fs
    .readFileSync(join(box.base, `${name}.jsonl`), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

describe('baton hook', function () {
  this.timeout(180_000);

  describe('replays recorded payloads to the right statuses', () => {
    const runs = [
      [
        'claude',
        'claude-code',
        'claude-interactive',
        'idle working working waiting waiting working idle working working waiting working idle ended',
      ],
      ['claude', 'claude-code', 'claude-interactive-resume', 'idle working idle working idle ended'],
      [
        'codex',
        'codex',
        'codex-interactive',
        'idle working working waiting working idle working working waiting idle working idle',
      ],
      [
        'gemini',
        'gemini-cli',
        'gemini-interactive',
        'idle working working working waiting working working idle working working working waiting working working ended',
      ],
    ];
    for (const [agent, source, name, expected] of runs) {
      it(name, async () => {
        const box = enabled();
        const payloads = recorded(box, source, name);
        const id = payloads[0].session_id;
        const seen = [];
        for (const payload of payloads) {
          assert.deepEqual(await hook(box, agent, payload), {});
          if (payload.session_id === id) seen.push(await sessionOf(box, id));
        }
        assert.equal(seen.map(({ status }) => status).join(' '), expected);
        const waiting = seen.find(({ status }) => status === 'waiting');
        if (waiting) assert.equal(waiting.activity, 'mkdir build && git tag build-1');
      });
    }
  });

  it('keeps a turn’s files from its start to its end, once, whoever else sees it', async () => {
    const box = enabled();
    box.write('mine.txt', 'by the user\n');
    await claude(box, 'UserPromptSubmit');
    const session = liveClaudeSession(box, ID, 'Add a discount', { agoMs: 1000 });
    session.edit('cart.js', 'discount\n');
    const stop = { context_window: { context_window_size: 1_000_000 } };
    await Promise.all([claude(box, 'Stop', stop), claude(box, 'Stop', stop)]);
    await checkpoints(box, 1);
    session.append(session.rows.reply('Done.'));
    const editor = await open(box);
    await upkeep(editor, editor.sessions()[0]);
    await claude(box, 'SessionEnd');

    const [checkpoint, ...others] = await checkpoints(box, 1);
    assert.deepEqual([checkpoint.reason, checkpoint.hasSnapshot, others], ['turn', true, []]);
    const { stdout } = baton(box, 'diff', checkpoint.id);
    assert.match(stdout, /cart\.js/);
    assert.doesNotMatch(stdout, /mine\.txt/);
    assert.equal(batonJson(box, 'show', ID).context.total, 1_000_000);
  });

  it('checkpoints an interrupted turn when the next begins, with files only if it has just happened', async () => {
    for (const [agoMs, hasSnapshot] of [
      [30_000, true],
      [3_600_000, false],
    ]) {
      const box = enabled();
      await claude(box, 'UserPromptSubmit');
      const session = liveClaudeSession(box, ID, 'Add a discount', { agoMs });
      session.edit('bad.js', 'wrong\n');
      session.append(session.rows.user([{ type: 'text', text: '[Request interrupted by user]' }]));
      await claude(box, 'UserPromptSubmit');
      const [checkpoint] = await checkpoints(box, 1);
      assert.equal(checkpoint.hasSnapshot, hasSnapshot);
      if (hasSnapshot) assert.match(baton(box, 'revert', checkpoint.id).stdout, /bad\.js/);
    }
  });

  it('checkpoints a turn that hit a limit when the session ends', async () => {
    const box = enabled();
    const session = liveClaudeSession(box, ID, 'Add a discount');
    session.append(session.rows.apiError('Limit reached', { error: 'rate_limit' }));
    await claude(box, 'SessionEnd');
    assert.deepEqual(
      (await checkpoints(box, 1)).map(({ reason }) => reason),
      ['limit'],
    );
  });

  it('checkpoints before a compaction, briefs that session after it, and no other', async () => {
    const box = enabled();
    liveClaudeSession(box, ID, 'Add a discount');
    baton(box, 'note', 'decision', 'Round to whole cents');
    await claude(box, 'PreCompact', { trigger: 'auto' });
    assert.equal((await checkpoints(box, 1))[0].reason, 'compaction');
    assert.deepEqual(await claude(box, 'SessionStart', { source: 'startup', session_id: 'another' }), {});
    const reply = (await claude(box, 'SessionStart', { source: 'compact' })).hookSpecificOutput;
    assert.equal(reply.hookEventName, 'SessionStart');
    assert.match(reply.additionalContext, /your own session[^]*Round to whole cents/);
  });

  it('gives Codex its briefing once, with the first event that can carry it', async () => {
    const box = enabled();
    const [{ session_id }] = recorded(box, 'codex', 'codex-interactive');
    const codex = (event, fields) => hook(box, 'codex', { session_id, hook_event_name: event, ...fields });
    await codex('PreCompact');
    assert.deepEqual(await codex('PostToolUse', { agent_id: 'a-subagent' }), {});
    assert.match(contextOf(await codex('PostToolUse')), /Create a build folder/);
    assert.deepEqual(await codex('UserPromptSubmit'), {});
  });

  it('briefs Codex once where a resume and a compaction both start the session', async () => {
    const box = enabled();
    const [{ session_id }] = recorded(box, 'codex', 'codex-interactive');
    const briefed = [];
    for (const [hook_event_name, source] of [
      ['PreCompact'],
      ['SessionStart', 'resume'],
      ['SessionStart', 'compact'],
      ['UserPromptSubmit'],
    ]) {
      briefed.push(contextOf(await hook(box, 'codex', { session_id, hook_event_name, source })) !== undefined);
    }
    assert.deepEqual(briefed, [false, false, true, false]);
  });

  it('tells a real compression in Gemini CLI from the check before every request', async () => {
    const box = enabled();
    const [{ session_id, transcript_path }] = recorded(box, 'gemini-cli', 'gemini-interactive');
    const gemini = (event, fields) =>
      hook(box, 'gemini', { session_id, transcript_path, hook_event_name: event, ...fields });
    const reply = {
      id: 'big',
      timestamp: new Date().toISOString(),
      type: 'gemini',
      content: 'OK',
      tokens: { input: 600_000 },
    };

    await gemini('PreCompress', { trigger: 'auto' });
    fs.appendFileSync(transcript_path, jsonLines([reply]));
    box.write('.gemini/settings.json', '{ "model": { "compressionThreshold": 0.8 } }');
    await gemini('PreCompress', { trigger: 'auto' });
    assert.deepEqual(await gemini('AfterTool'), {});
    assert.deepEqual(batonJson(box, 'checkpoints', session_id), []);

    box.write('.gemini/settings.json', '{}');
    await gemini('PreCompress', { trigger: 'auto' });
    assert.equal((await checkpoints(box, 1, session_id))[0].reason, 'compaction');
    assert.deepEqual(await gemini('SessionStart', { source: 'resume' }), {});
    assert.match(contextOf(await gemini('BeforeAgent')), /Create a build folder/);
  });

  it('lets a sub-agent ask for approval, but not reopen a finished turn', async () => {
    const box = enabled();
    liveClaudeSession(box, ID, 'Add a discount');
    const statusAfter = async (event, fields) => {
      await claude(box, event, fields);
      return (await sessionOf(box, ID)).status;
    };
    assert.equal(await statusAfter('PermissionRequest', { agent_id: 'a1' }), 'waiting');
    assert.equal(await statusAfter('PostToolUse', { agent_id: 'a1' }), 'working');
    assert.equal(await statusAfter('Stop'), 'idle');
    assert.equal(await statusAfter('PostToolUse', { agent_id: 'a1' }), 'idle');
  });

  it('finds the workspace from a sub-folder, a worktree, and a folder that the agent wandered to', async () => {
    const box = enabled();
    box.git('commit', '--allow-empty', '-m', 'Start');
    const worktree = join(box.base, 'feature');
    box.git('worktree', 'add', worktree);
    const places = [
      [join(box.root, 'src', 'deep'), join(box.root, 'src', 'deep'), {}],
      [worktree, worktree, {}],
      [box.root, box.home, { CLAUDE_PROJECT_DIR: box.root }],
    ];
    for (const [index, [started, cwd, env]] of places.entries()) {
      const { id } = liveClaudeSession(box, `${index}${ID.slice(1)}`, 'Work', { cwd: started });
      fs.mkdirSync(cwd, { recursive: true });
      await claude({ ...box, root: cwd, env: { ...box.env, ...env } }, 'PermissionRequest', { session_id: id });
      assert.equal((await sessionOf(box, id)).status, 'waiting', cwd);
    }
    assert.deepEqual(fs.readdirSync(worktree), ['.git']);
  });

  it('keeps a worktree’s session in one store, whoever writes, and says so when the worktree is gone', async () => {
    const box = enabled();
    box.git('commit', '--allow-empty', '-m', 'Start');
    const worktree = { ...box, root: join(box.base, 'feature') };
    box.git('worktree', 'add', worktree.root);
    liveClaudeSession(worktree, ID, 'Work');
    await claude(worktree, 'Stop');
    assert.deepEqual(await checkpoints(worktree, 1), await checkpoints(box, 1));
    batonJson(worktree, 'note', 'decision', 'Round to cents');
    assert.equal(batonJson(box, 'show', ID).decisions[0].summary, 'Round to cents');
    assert.deepEqual(fs.readdirSync(worktree.root), ['.git']);

    box.git('worktree', 'remove', worktree.root);
    assert.match(
      baton(box, 'resume', ID, '--in', 'codex', '--dry-run').stderr,
      /feature, is gone, so the agent starts in/,
    );
  });

  it('writes nothing where the workspace is not enabled', async () => {
    const box = sandbox();
    liveClaudeSession(box, ID, 'Add a discount');
    for (const event of ['UserPromptSubmit', 'PreCompact', 'Stop']) assert.deepEqual(await claude(box, event), {});
    await hook(box, 'claude', 'not JSON');
    assert.deepEqual(fs.readdirSync(box.root), []);
  });

  it('stores no secret of a command that waits for approval', async () => {
    const box = enabled();
    await claude(box, 'PermissionRequest', { tool_input: { command: 'deploy --password=Xk93jfLq02mZ' } });
    const signal = fs.readFileSync(storeOf(box, `sessions/claude-code--${ID}/signal.json`), 'utf8');
    assert.match(signal, /deploy/);
    assert.doesNotMatch(signal, /Xk93jfLq02mZ/);
  });

  describe('never fails its agent, and tells doctor', () => {
    it('on bad input', async () => {
      const box = enabled();
      for (const input of ['', '[1]', '{"session_id":', '{}']) assert.deepEqual(await hook(box, 'codex', input), {});
      assert.deepEqual(await hook(box, 'emacs', { hook_event_name: 'Stop' }), {});
      assert.deepEqual(await claude(box, 'AnEventOfNextYear'), {});
      const [unknown, incomplete, ...unreadable] = failures(box);
      assert.match(unknown, /^Hook emacs: Unknown agent/);
      assert.match(incomplete, /no "session_id"/);
      assert.deepEqual(unreadable, Array(3).fill('Hook codex: its input is not a JSON object'));
    });

    it('on input that never ends', async () => {
      const box = enabled();
      const child = spawn(process.execPath, [CLI, 'hook', 'claude'], { cwd: box.root, env: box.env });
      child.stdin.write('{"session_id":');
      const [output, [status]] = await Promise.all([text(child.stdout), once(child, 'exit')]);
      assert.deepEqual([output, status], ['{}\n', 0]);
      assert.match(failures(box)[0], /did not arrive in time/);
    });

    it('on a held lock, where the checkpoint follows later', async () => {
      const box = enabled();
      liveClaudeSession(box, ID, 'Add a discount');
      await (await open(box)).store.exclusive(async () => assert.deepEqual(await claude(box, 'Stop'), {}));
      assert.equal((await checkpoints(box, 1))[0].reason, 'turn');
      assert.match(failures(box)[0], /^Hook claude Stop: .*went on in the background/);
    });

    it('on a damaged store', async () => {
      const box = enabled();
      liveClaudeSession(box, ID, 'Add a discount');
      writeFile(storeOf(box, `sessions/claude-code--${ID}/signal.json`), '');
      await claude(box, 'PermissionRequest');
      assert.equal((await sessionOf(box, ID)).status, 'waiting');
      writeFile(storeOf(box, 'sessions/claude-code--blocked'), 'a file where a folder belongs');
      assert.deepEqual(await claude(box, 'Stop', { session_id: 'blocked' }), {});
      assert.match(failures(box)[0], /claude-code--blocked/);
    });
  });
});

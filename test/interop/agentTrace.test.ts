import assert from 'node:assert/strict';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { mask } from '../../src/analysis/secrets/mask';
import { baton, batonAsync, batonJson } from '../support/cli';
import { storeOf } from '../support/repositories';
import { jsonLines, sandbox, until } from '../support/sandbox';
import { TOKEN } from '../support/trace';
import { agentTrace, installAgentTrace, startAgentTrace, tryAgentTrace } from './support/agentTrace';

const LOCK = '.agent-trace/locks/agent-lock.toml';
const LOG = '.agent-trace/summary_events.jsonl';
const checkpointOf = (id) => `.agent-trace/session_checkpoints/${id}.md`;
const recapOf = (id) => `.agent-trace/session_recaps/${id}.md`;

const range = (count) => Array.from({ length: count }, (_, index) => index);
const lockedId = (box) => /session_id = "(.*)"/.exec(box.read(LOCK))[1];
const logLines = (box) => box.read(LOG).trimEnd().split('\n');
const changedFiles = (box, id) => batonJson(box, 'show', id).files.map((file) => file.path);
const write = (box, path) => agentTrace(box, 'write', path, '--content', 'text\n');
const expireLock = (box) =>
  box.write(LOCK, box.read(LOCK).replace(/last_heartbeat = ".*"/, 'last_heartbeat = "2020-01-01T00:00:00+00:00"'));

function ok(box, ...args) {
  const { status, stderr } = baton(box, ...args);
  assert.equal(status, 0, stderr);
}

/** A store that the program made, with a session that it started. */
async function theirSession() {
  const box = sandbox();
  await agentTrace(box, 'init');
  await agentTrace(box, 'connect', 'aider');
  return { box, id: lockedId(box) };
}

/** The program checkpoints on a background thread, which its command does not wait for. Its MCP server lives on. */
async function writeUntilCheckpoint(box, id) {
  const config = '.agent-trace/config.toml';
  box.write(config, box.read(config).replace('enabled = true', 'enabled = false'));
  const server = startAgentTrace(box, 'mcp');
  const closed = once(server, 'close');
  const calls = range(10).map((index) => ({
    jsonrpc: '2.0',
    id: index,
    method: 'tools/call',
    params: { name: 'write_file', arguments: { path: `notes/é ${index}.md`, content: 'text\n' } },
  }));
  server.stdin.write(jsonLines(calls));
  try {
    await until(() => box.exists(checkpointOf(id)), 'its checkpoint', 120_000);
  } finally {
    server.kill();
    await closed;
  }
}

/** The program's MCP server is also its poller. */
async function whilePolling(box, work) {
  const server = startAgentTrace(box, 'mcp');
  const closed = once(server, 'close');
  try {
    await until(() => box.exists('.agent-trace/locks/poll.lock'), 'the poller');
    return await work();
  } finally {
    server.kill();
    await closed;
  }
}

describe('the real agent-trace program', function () {
  this.timeout(300_000);
  before(installAgentTrace).timeout(0);

  describe('read by Baton', () => {
    it('shows its session, agent and files, and looking changes nothing', async () => {
      const { box, id } = await theirSession();
      await write(box, 'plan.md');
      await write(box, 'docs/größe.md');
      const before = fs.readdirSync(box.root, { recursive: true });

      const { source, agent, status, eventCount, problems } = batonJson(box, 'show', id);
      assert.deepEqual([source, agent, status, eventCount, problems], ['agent-trace', 'aider', 'working', 2, []]);
      assert.deepEqual(changedFiles(box, id).sort(), ['docs/größe.md', 'plan.md']);
      assert.deepEqual(fs.readdirSync(box.root, { recursive: true }), before);

      await agentTrace(box, 'disconnect');
      assert.equal(batonJson(box, 'show', id).status, 'ended');
    });

    it('shows a write of no session as Unattributed', async () => {
      const box = sandbox();
      await agentTrace(box, 'init');
      await write(box, 'plan.md');
      const [session, ...others] = batonJson(box, 'list');
      assert.match(session.title, /Unattributed/);
      assert.deepEqual([changedFiles(box, session.id), others], [['plan.md'], []]);
    });

    it('keeps the events that it drops beyond 500', async () => {
      const { box, id } = await theirSession();
      await write(box, 'first.md');
      const event = JSON.parse(logLines(box)[0]);
      box.write(LOG, jsonLines([event, ...range(499).map((index) => ({ ...event, path: `${index}.md` }))]));
      ok(box, 'checkpoint', id);

      await write(box, 'last.md');
      assert.equal(JSON.parse(logLines(box)[0]).path, '0.md');
      assert.equal(batonJson(box, 'show', id).eventCount, 501);
    });

    it('keeps its checkpoint when a later one replaces it', async () => {
      const { box, id } = await theirSession();
      await writeUntilCheckpoint(box, id);
      const theirs = fs.readFileSync(join(box.root, checkpointOf(id)));
      ok(box, 'record', 'modify', 'later.md');
      ok(box, 'checkpoint', id);

      assert.match(box.read(checkpointOf(id)), /later\.md/);
      const kept = fs
        .readdirSync(storeOf(box), { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile());
      assert.ok(kept.some((entry) => fs.readFileSync(join(entry.parentPath, entry.name)).equals(theirs)));
    });
  });

  describe('its documents and permissions', () => {
    /** The user has registered a plan and a reference document before the session starts. */
    async function guardedSession() {
      const box = sandbox();
      await agentTrace(box, 'init');
      box.write('plan.md', 'one\n');
      box.write('docs/größe.md', 'The rules\n');
      await agentTrace(box, 'add', 'plan', 'plan.md');
      await agentTrace(box, 'add', 'reference', 'docs/größe.md');
      await agentTrace(box, 'connect', 'aider');
      return { box, id: lockedId(box) };
    }

    it('shows what a session changed as diffs, before and after git has packed the history', async () => {
      const { box, id } = await guardedSession();
      await agentTrace(box, 'write', 'plan.md', '--content', 'one\ntwo\n');
      await agentTrace(box, 'write', 'plan.md', '--content', 'one\ntwo\nthree\n');
      await write(box, 'notes/é.md');

      const documents = batonJson(box, 'documents', id, '--patch');
      assert.deepEqual(
        documents.changes.map(({ path, change, writes }) => [path, change, writes]),
        [
          ['plan.md', 'modified', 2],
          ['notes/é.md', 'added', 1],
        ],
      );
      assert.ok(documents.patch.includes('@@ -1,1 +1,3 @@\n one\n+two\n+three\n'), documents.patch);
      assert.deepEqual(documents.problems, []);
      box.git('gc', '--aggressive', '--prune=now');
      assert.deepEqual(batonJson(box, 'documents', id, '--patch'), documents);
    });

    it('shows the write that its poller reverted, and says that the rejected text is lost', async () => {
      const { box, id } = await guardedSession();
      const reverted = () => batonJson(box, 'documents', id).reverted;
      await whilePolling(box, async () => {
        box.write('docs/größe.md', 'No rules\n');
        await until(() => reverted().length > 0, 'the revert');
      });

      const [{ path, agent, reason, restored, text, textNote }] = reverted();
      assert.deepEqual(
        [path, agent, reason, restored, text],
        ['docs/größe.md', 'aider', 'Agents cannot modify reference documents', true, null],
      );
      assert.match(textNote, /only after restoring it/);
      const [copy] = fs.readdirSync(join(box.root, '.agent-trace/rejected'));
      assert.deepEqual([box.read(path), box.read(`.agent-trace/rejected/${copy}`)], ['The rules\n', 'The rules\n']);
    });

    it('shows the rejected text where it had no version to put back', async () => {
      const { box, id } = await guardedSession();
      const entry = '\n[[document]]\nid = "1"\npath = "new.md"\ndoc_type = "reference"\n';
      box.write('.agent-trace/manifest.toml', box.read('.agent-trace/manifest.toml') + entry);
      box.write('new.md', `The key is ${TOKEN}\n`);
      const { restored, text } = await whilePolling(box, () =>
        until(() => batonJson(box, 'documents', id).reverted[0], 'the violation'),
      );
      assert.deepEqual([restored, text], [false, `The key is ${mask(TOKEN)}\n`]);
    });

    it('shows a reverted deletion once, although it records two violations', async () => {
      const { box, id } = await guardedSession();
      await whilePolling(box, async () => {
        fs.rmSync(join(box.root, 'docs/größe.md'));
        await until(() => box.git('log', '--format=%s').match(/ violation /g).length === 2, 'both violations');
      });
      assert.deepEqual(
        batonJson(box, 'documents', id).reverted.map(({ restored, textNote }) => [restored, textNote]),
        [[true, 'The agent had deleted the document.']],
      );
    });

    it('names in a briefing exactly the documents that it refuses an agent', async () => {
      const { box, id } = await guardedSession();
      await write(box, 'scratch.md');
      const briefing = () => baton(box, 'resume', id, '--print').stdout;
      const named = /agent-trace protects\n((?:- .*\n)+)/.exec(briefing())[1].match(/(?<=^- )\S+/gm);
      const refused = [];
      for (const { path } of JSON.parse(await agentTrace(box, 'ls', '--json'))) {
        const { stderr } = await tryAgentTrace(box, 'write', path, '--content', 'text\n');
        if (stderr.includes('Permission denied')) refused.push(path);
      }
      assert.deepEqual(named, ['docs/größe.md', 'running_summary.md']);
      assert.deepEqual(refused.sort(), named);

      await agentTrace(box, 'unlock', 'docs/größe.md', '--for', 'agent:aider');
      assert.match(briefing(), /- docs\/größe\.md \(reference; unlocked for aider until .* UTC\)/);
      await write(box, 'docs/größe.md');
    });
  });

  describe('reading Baton', () => {
    it('accepts a store that Baton made, and shows its session and events', async () => {
      const box = sandbox();
      const { id } = batonJson(box, 'connect', 'aider');
      ok(box, 'record', 'create', 'src/größe.js', '--summary', 'Said "hi"\nand more');
      for (const command of ['status', 'ls', 'log', 'violations']) await agentTrace(box, command);

      const briefing = await agentTrace(box, 'resume', 'show');
      assert.ok(briefing.includes(`SESSION: aider / ${id} (cli)`), briefing);
      assert.ok(briefing.includes('src/größe.js — Said "hi"\nand more'), briefing);

      await write(box, 'plan.md');
      assert.deepEqual(changedFiles(box, id).sort(), ['plan.md', 'src/größe.js']);
    });

    it('works in a git checkout that Baton enabled, and leaves its history alone', async () => {
      const box = sandbox();
      box.write('a.js', '1\n');
      box.git('init');
      box.git('add', '.');
      box.git('commit', '-m', 'First');
      const refs = box.git('for-each-ref');

      const { id } = batonJson(box, 'connect', 'aider');
      ok(box, 'record', 'modify', 'a.js');
      ok(box, 'checkpoint');
      assert.equal(box.git('status', '--porcelain'), '');

      await write(box, 'plan.md');
      assert.match(await agentTrace(box, 'log'), /plan\.md/);
      assert.deepEqual(changedFiles(box, id).sort(), ['a.js', 'plan.md']);
      assert.equal(box.git('for-each-ref'), refs);
      assert.doesNotMatch(box.git('status', '--porcelain', '--untracked-files=all'), /\.agent-trace\/(baton|repo)/);
    });

    it('leaves Baton usable after its own init has failed in a git checkout', async () => {
      const box = sandbox();
      box.git('init');
      assert.equal((await tryAgentTrace(box, 'init')).status, 1);
      const { id } = batonJson(box, 'connect', 'aider');
      ok(box, 'record', 'create', 'a.js');
      assert.deepEqual(changedFiles(box, id), ['a.js']);
    });

    it('gives a change that its poller finds to the session that Baton started', async () => {
      const box = sandbox();
      const { id } = batonJson(box, 'connect', 'aider');
      await whilePolling(box, async () => {
        box.write('found.md', 'text\n');
        await until(() => changedFiles(box, id).length > 0, 'its event');
        assert.deepEqual(changedFiles(box, id), ['found.md']);
      });
      const [{ path, change }] = batonJson(box, 'documents', id).changes;
      assert.deepEqual([path, change], ['found.md', 'added']);
    });
  });

  describe('byte for byte', () => {
    it('rewrites Baton’s lock and events unchanged', async () => {
      const box = sandbox();
      ok(box, 'connect', 'aider');
      ok(box, 'record', 'modify', 'a "b" é.js', '--summary', 'tab\t, slash /, backslash \\, 日本語 🚲 \u2028');
      const [lock, line] = [box.read(LOCK), logLines(box)[0]];

      await write(box, 'plan.md');
      const withoutHeartbeat = (text) => text.replace(/last_heartbeat = ".*"/, '');
      assert.notEqual(box.read(LOCK), lock);
      assert.equal(withoutHeartbeat(box.read(LOCK)), withoutHeartbeat(lock));
      assert.equal(logLines(box)[0], line);
    });

    it('writes the checkpoint that Baton writes', async () => {
      const { box, id } = await theirSession();
      await writeUntilCheckpoint(box, id);
      const theirs = box.read(checkpointOf(id));
      fs.rmSync(join(box.root, checkpointOf(id)));
      ok(box, 'checkpoint', id);
      assert.equal(box.read(checkpointOf(id)), theirs);
    });

    for (const events of [0, 3]) {
      it(`writes the recap that Baton writes, for a stale session of ${events} events`, async () => {
        const { box, id } = await theirSession();
        for (const index of range(events)) await write(box, `${index % 2}.md`);
        expireLock(box);
        await agentTrace(box, 'resume', 'show');
        const theirs = box.read(recapOf(id));
        fs.rmSync(join(box.root, recapOf(id)));
        ok(box, 'connect', 'next');
        assert.equal(box.read(recapOf(id)), theirs);
      });
    }
  });

  describe('at the same time as Baton', () => {
    it('shares one lock', async () => {
      const { box, id } = await theirSession();
      assert.equal(baton(box, 'connect', 'cline').status, 1);
      ok(box, 'disconnect');
      assert.match(await agentTrace(box, 'resume', 'show'), /SESSION: user/);
      assert.ok(box.exists(recapOf(id)));

      const ours = batonJson(box, 'connect', 'cline');
      assert.equal((await tryAgentTrace(box, 'connect', 'aider')).status, 1);
      expireLock(box);
      await agentTrace(box, 'connect', 'aider');
      assert.notEqual(lockedId(box), ours.id);
      assert.equal(batonJson(box, 'show', lockedId(box)).status, 'working');
    });

    it('loses no event of either, and counts none twice', async () => {
      const { box, id } = await theirSession();
      const ours = range(24).map((index) => `ours/${index}.js`);
      const theirs = [];
      const refused = [];
      let recording = true;
      const record = async (paths) => {
        for (const path of paths) {
          const { status, stderr } = await batonAsync(box, ['record', 'create', path]);
          assert.equal(status, 0, stderr);
        }
      };
      const writeMeanwhile = async () => {
        while (recording) {
          const path = `theirs/${theirs.length + refused.length}.md`;
          const { status, stderr } = await tryAgentTrace(box, 'write', path, '--content', 'text\n');
          // The program's own background thread can hold its git index, and it does not try again.
          if (status !== 0) assert.match(stderr, /the index is locked/);
          (status === 0 ? theirs : refused).push(path);
        }
      };
      const recorders = Promise.all([record(ours.slice(0, 12)), record(ours.slice(12))]);
      await Promise.all([recorders.finally(() => (recording = false)), writeMeanwhile()]);

      const { eventCount, problems } = batonJson(box, 'show', id);
      const files = changedFiles(box, id);
      assert.deepEqual(files.filter((path) => !refused.includes(path)).sort(), [...ours, ...theirs].sort());
      assert.deepEqual([eventCount, problems], [files.length, []]);
    });
  });
});

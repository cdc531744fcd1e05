import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { liveClaudeSession } from '../support/agents';
import { baton, batonAsync, batonJson, CLI } from '../support/cli';
import { jsonLines, sandbox, until, writeFile } from '../support/sandbox';

const [OLD, NEW, OTHER] = ['1', '2', '3'].map((digit) => `${digit.repeat(8)}-0000-4000-8000-000000000000`);
const LOCK = '.agent-trace/locks/agent-lock.toml';

describe('baton mcp', function () {
  this.timeout(120_000);
  const clients = [];
  afterEach(() => Promise.all(clients.splice(0).map((client) => client.close())));

  async function connect(box, name = 'Cline', { args = [], env = {}, options } = {}) {
    const client = new Client({ name, version: '1' }, options);
    const server = { command: process.execPath, args: [CLI, 'mcp', ...args], cwd: box.root, stderr: 'ignore' };
    const transport = new StdioClientTransport({ ...server, env: { ...box.env, ...env } });
    clients.push(client);
    await client.connect(transport);
    const attempt = async (tool, input = {}, _meta) => {
      const { content, isError } = await client.callTool({ name: tool, arguments: input, _meta });
      return { text: content[0].text, isError };
    };
    const call = async (...request) => {
      const { text, isError } = await attempt(...request);
      assert.ok(!isError, text);
      return text;
    };
    const decide = (text, meta) => call('add_note', { kind: 'decision', text }, meta);
    return { client, pid: transport.pid, attempt, call, decide };
  }
  const decisions = (box, id) => batonJson(box, 'show', id).decisions.map(({ summary }) => summary);
  const statusBecomes = (box, status) => until(() => batonJson(box, 'list')[0].status === status, status);

  function stoppedWork(box) {
    const session = liveClaudeSession(box, OLD, 'Add percentage discounts', { agoMs: 600_000 });
    session.edit('cart.js', 'discount\n');
    session.append(session.rows.apiError('Limit reached', { error: 'rate_limit' }));
  }

  it('serves every tool to a client with no transcript, in a session of its own', async () => {
    const box = sandbox();
    const { client, call, decide } = await connect(box);
    const { tools } = await client.listTools();
    assert.deepEqual(
      tools.map(({ name }) => name),
      [
        'get_resume_context',
        'read_session',
        'list_sessions',
        'search_sessions',
        'add_note',
        'record_change',
        'create_checkpoint',
      ],
    );
    assert.match(await call('get_resume_context'), /no earlier work/);
    assert.match(await call('list_sessions'), /no earlier work/);
    assert.deepEqual(fs.readdirSync(box.root), []);

    await Promise.all([
      call('add_note', { kind: 'task', text: 'Fix cart.ts: VAT is off by 1!' }),
      decide('Round last'),
    ]);
    box.write('cart.ts', 'fixed\n');
    await call('record_change', { action: 'create', path: 'cart.ts', summary: 'VAT' });
    assert.match(await call('create_checkpoint', { label: 'green' }), /cp-\w+ .* with files/);
    assert.match(await call('get_resume_context'), /your own session[^]*Round last/);
    assert.match(await call('list_sessions'), /Cline \(you\) \| working .* Fix cart\.ts/);
    assert.match(await call('search_sessions', { query: 'ROUND' }), /note: Round last/);

    const [session, ...others] = batonJson(box, 'list');
    assert.match(session.id, /^fix_cartts_vat_is_off_[0-9a-f]{16}$/);
    assert.deepEqual([session.agent, session.source, others], ['Cline', 'agent-trace', []]);
    assert.deepEqual(
      batonJson(box, 'show').files.map(({ path }) => path),
      ['cart.ts'],
    );
    assert.equal(batonJson(box, 'checkpoints')[0].label, 'green');
    assert.ok(!box.exists(LOCK));
    await client.close();
    await statusBecomes(box, 'ended');
  });

  it('keeps several callers live at once, on either protocol', async () => {
    const box = sandbox();
    const modern = { options: { versionNegotiation: { mode: 'auto' } } };
    const callers = await Promise.all([connect(box, 'Visual Studio Code'), connect(box, '../cursor', modern)]);
    await Promise.all(callers.map(({ decide }, index) => decide(`Choice ${index}`)));
    const sessions = batonJson(box, 'list').sort((a, b) => a.id.localeCompare(b.id));
    assert.deepEqual(
      sessions.map(({ id, agent, status }) => [id.slice(0, -17), agent, status, decisions(box, id)]),
      [
        ['cursor', 'cursor', 'working', ['Choice 1']],
        ['visual_studio_code', 'Visual Studio Code', 'working', ['Choice 0']],
      ],
    );
  });

  it('answers bad arguments with a tool error, starts no session for them, and lives on', async () => {
    const box = sandbox();
    const { attempt, decide } = await connect(box);
    for (const [tool, input, cause] of [
      ['add_note', { kind: 'poem', text: 'x' }, /kind/],
      ['add_note', { kind: 'todo', text: '  ' }, /needs some text/],
      ['record_change', { action: 'modify', path: '../outside.txt' }, /is not a file in/],
      ['get_resume_context', { session: 'nobody' }, /No session matches/],
      ['get_resume_context', { budget: 1 }, /budget/],
      ['search_sessions', {}, /query/],
    ]) {
      const { text, isError } = await attempt(tool, input);
      assert.ok(isError, tool);
      assert.match(text, cause);
    }
    assert.deepEqual(fs.readdirSync(box.root), []);
    assert.match(await decide('Still here'), /Saved/);
  });

  it('bounds and masks its replies', async () => {
    const box = sandbox();
    for (let n = 0; n < 30; n++) {
      liveClaudeSession(
        box,
        `${String(n).padStart(8, '0')}${OLD.slice(8)}`,
        `Deploy with password=Xk93jfLq02mZ ${'now '.repeat(5000)}`,
      );
    }
    const { call } = await connect(box);
    const replies = [
      await call('list_sessions'),
      await call('search_sessions', { query: 'deploy', limit: 2 }),
      await call('get_resume_context', { budget: 600 }),
    ];
    assert.equal(replies[0].split('\n')[20], '10 older ones are not shown.');
    assert.equal(replies[1].split('\n')[2], 'There are more matches.');
    assert.ok(Buffer.byteLength(replies[2]) <= 600);
    assert.doesNotMatch(replies.join(), /Xk93jfLq02mZ/);
  });

  describe('a caller with a transcript', () => {
    it('is briefed on the work that it continues, and linked to it once it saves', async () => {
      const box = sandbox();
      stoppedWork(box);
      liveClaudeSession(box, OTHER, 'What time is it?', { agoMs: 120_000 });
      liveClaudeSession(box, NEW, 'Carry on');
      const { call, decide } = await connect(box, 'claude-code', { env: { CLAUDE_CODE_SESSION_ID: NEW } });
      assert.match(await call('get_resume_context'), /taking over[^]*Add percentage discounts/);
      assert.ok(!box.exists('.agent-trace'));
      await decide('Round last');
      assert.deepEqual(decisions(box, NEW), ['Round last']);
      assert.equal(batonJson(box, 'show', NEW).continues, `claude-code:${OLD}`);
      assert.equal(batonJson(box, 'list').length, 3);
    });

    it('is linked also where it was briefed before its transcript was written', async () => {
      const box = sandbox();
      stoppedWork(box);
      const { call, decide } = await connect(box, 'claude-code', { env: { CLAUDE_CODE_SESSION_ID: NEW } });
      await call('get_resume_context');
      liveClaudeSession(box, NEW, 'Carry on');
      await decide('Round last');
      assert.equal(batonJson(box, 'show', NEW).continues, `claude-code:${OLD}`);
    });

    it('is not linked to work that it looks up half-way through its own', async () => {
      const box = sandbox();
      stoppedWork(box);
      liveClaudeSession(box, NEW, 'Write the README').edit('README.md', 'Shop\n');
      const { call, decide } = await connect(box, 'claude-code', { env: { CLAUDE_CODE_SESSION_ID: NEW } });
      assert.match(await call('get_resume_context'), /your own session[^]*Write the README/);
      assert.match(await call('get_resume_context', { session: OLD.slice(0, 4) }), /Add percentage discounts/);
      await decide('Keep it short');
      assert.equal(batonJson(box, 'show', NEW).continues, null);
    });

    it('is followed through /clear in Claude Code', async () => {
      const box = sandbox();
      const [, cleared] = [OLD, NEW, OTHER].map((id) => liveClaudeSession(box, id, 'Work'));
      const { decide } = await connect(box, 'claude-code', { env: { CLAUDE_CODE_SESSION_ID: OLD } });
      cleared.append(cleared.rows.call('toolu_1', 'mcp__baton__add_note', {}));
      await decide('By its call', { 'claudecode/toolUseId': 'toolu_1' });
      writeFile(
        join(box.home, '.claude', 'sessions', `${process.pid}.json`),
        JSON.stringify({ pid: process.pid, sessionId: OTHER }),
      );
      await decide('By its process', { 'claudecode/toolUseId': 'toolu_not_written_yet' });
      assert.deepEqual(
        [OLD, NEW, OTHER].map((id) => decisions(box, id)),
        [[], ['By its call'], ['By its process']],
      );
    });

    it('is not taken for the Claude Code session whose terminal it was started in', async () => {
      const box = sandbox();
      liveClaudeSession(box, OLD, 'Work');
      const { decide } = await connect(box, 'Cline', { env: { CLAUDE_CODE_SESSION_ID: OLD } });
      assert.match(await decide('Mine'), /agent-trace:cline_/);
    });

    it('is known by its thread in Codex, also from a sub-agent', async () => {
      const box = sandbox();
      box.install('codex/current', box.home);
      const [main, subagent] = ['01a2ac77-6bb9-7fc3-ae10-da722ed84293', '01a2ac77-9956-76c3-af4b-683877ebc110'];
      const { decide } = await connect(box, 'codex-mcp-client');
      await decide('By the thread', { threadId: main });
      await decide('By its sub-agent', { threadId: subagent, sessionId: main });
      assert.deepEqual(decisions(box, main), ['By the thread', 'By its sub-agent']);
      assert.match(await decide('Not recorded', { threadId: 'ephemeral' }), /agent-trace:codex_/);
    });

    it('is known by its pending call among two live sessions of Gemini CLI', async () => {
      const box = sandbox();
      const project = join(box.home, '.gemini', 'tmp', 'shop');
      writeFile(join(project, '.project_root'), box.root);
      for (const [index, id] of [OLD, NEW].entries()) {
        const timestamp = new Date(Date.now() - 10_000 + index * 1000).toISOString();
        const pending = {
          id: 'c',
          name: 'mcp_baton_add_note',
          args: { kind: 'decision', text: `From ${id}` },
          status: 'scheduled',
        };
        writeFile(
          join(project, 'chats', `session-2026-01-01T00-00-${id.slice(0, 8)}.jsonl`),
          jsonLines([
            { sessionId: id, startTime: timestamp, lastUpdated: timestamp, kind: 'main' },
            { id: 'p', timestamp, type: 'user', content: [{ text: 'Work' }] },
            { id: 'r', timestamp, type: 'gemini', content: '', toolCalls: [pending] },
          ]),
        );
      }
      const { decide } = await connect(box, 'gemini-cli-mcp-client');
      for (const id of [OLD, NEW]) assert.match(await decide(`From ${id}`), new RegExp(`gemini-cli:${id}`));
    });
  });

  it('keeps a session in the worktree that it was started in, listed by the enabled checkout', async () => {
    const box = sandbox();
    box.git('init');
    box.git('commit', '--allow-empty', '-m', 'Start');
    box.git('worktree', 'add', join(box.base, 'feature'));
    baton(box, 'init');
    const { call } = await connect({ ...box, root: join(box.base, 'feature') });
    await call('record_change', { action: 'modify', path: join(box.base, 'feature', 'cart.ts') });
    const { worktree, files } = batonJson(box, 'show');
    assert.deepEqual([worktree, files[0].path], ['feature', 'cart.ts']);
  });

  describe('with --actor', () => {
    const actor = { args: ['--actor', 'aider'] };

    it('holds the agent-trace lock, refreshes it on any request, and lets go on a signal', async () => {
      const box = sandbox();
      const { client, pid, decide } = await connect(box, 'Cline', actor);
      await decide('Round last');
      const lock = box.read(LOCK);
      assert.match(lock, /name = "aider"[^]*transport = "mcp"/);
      await client.ping();
      await until(() => box.read(LOCK) !== lock, 'a heartbeat');
      await (process.platform === 'win32' ? client.close() : process.kill(pid, 'SIGTERM'));
      await until(() => !box.exists(LOCK), 'the lock to go');
      await statusBecomes(box, 'ended');
      assert.deepEqual(decisions(box, batonJson(box, 'list')[0].id), ['Round last']);
    });

    it('leaves another agent’s lock alone', async () => {
      const box = sandbox();
      const { id } = batonJson(box, 'connect', 'goose');
      const { client, decide } = await connect(box, 'Cline', actor);
      assert.match(await decide('Mine'), /agent-trace:aider_/);
      await client.close();
      assert.ok(box.read(LOCK).includes(id));
    });

    it('works without a lock that is damaged', async () => {
      const box = sandbox();
      box.write(LOCK, '[agent');
      const { decide } = await connect(box, 'Cline', actor);
      assert.match(await decide('Mine'), /agent-trace:aider_/);
      assert.equal(box.read(LOCK), '[agent');
    });

    it('carries on in a new session after its own was ended from outside', async () => {
      const box = sandbox();
      const { decide } = await connect(box, 'Cline', actor);
      await decide('First');
      baton(box, 'disconnect');
      await decide('Second');
      const [second, first] = batonJson(box, 'list');
      assert.deepEqual([second.continues, decisions(box, second.id)], [first.key, ['First', 'Second']]);
      assert.deepEqual(decisions(box, first.id), ['First']);
    });
  });

  it('passes over a broken line, and answers what was sent before the input closed', async () => {
    const box = sandbox();
    const params = { name: 'add_note', arguments: { kind: 'todo', text: 'Ship' } };
    const input = `not JSON\n${jsonLines([{ jsonrpc: '2.0', id: 1, method: 'tools/call', params }])}`;
    const { status, stdout } = await batonAsync(box, ['mcp'], { input });
    assert.equal(status, 0);
    assert.match(JSON.parse(stdout).result.content[0].text, /Saved the todo note/);
    assert.equal(batonJson(box, 'list')[0].status, 'ended');
  });
});

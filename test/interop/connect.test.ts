import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { baton, batonJson } from '../support/cli';
import { until } from '../support/sandbox';
import { AGENTS } from './support/agentClis';
import { openAgentLab } from './support/agentLab';

const GOAL = 'Add discount codes to the cart.';
const DECISION = 'Discounts round to whole cents.';
/** In Baton's store alone, so that only a briefing can bring it to the model. */
const USER_NOTE = 'Coupons expire at midnight UTC.';
const CODEX_CONFIG = '../home/.codex/config.toml';
const TOOL_PREFIXES = { claude: 'mcp__baton__', codex: 'mcp__baton__', gemini: 'mcp_baton_' };

describe('the real agent CLIs, connected by baton setup, with no editor', function () {
  this.timeout(600_000);
  let lab, box, model;

  beforeEach(async () => {
    lab = await openAgentLab();
    ({ box, model } = lab);
  });
  afterEach(() => lab?.close());

  const call = (agent, tool, input) => ({ tool: TOOL_PREFIXES[agent] + tool, input });
  const checkpoints = (id, reason) => batonJson(box, 'checkpoints', id).filter((made) => made.reason === reason);
  const asked = (text) => model.requests.map((request) => request.text.includes(text));

  async function connect(agent, ways = [[]]) {
    for (const flags of ways) assert.equal(baton(box, 'setup', agent, ...flags).status, 0);
    if (agent !== 'codex') return;
    // By default Codex goes on without a server that takes over a second to start, as one may on a busy machine.
    box.write(CODEX_CONFIG, `mcp_optional_startup_grace_ms = 30000\n${box.read(CODEX_CONFIG)}`);
    // The user must approve the hooks, once.
    const terminal = lab.terminal(['codex']);
    await terminal.shows(/Hooks need review/);
    await terminal.until(() => {
      // It drops the keys that are pressed while it starts.
      const screen = terminal.screen();
      if (/2\. Trust all/.test(screen)) terminal.press(/› 2\./.test(screen) ? 'Enter' : '2');
      return box.read(CODEX_CONFIG).includes('hooks.state');
    }, 'the approval');
    await terminal.close();
  }

  async function turn(agent, prompt, steps, options) {
    model.script(...steps);
    const { status, output } = await lab.headless(agent, prompt, options);
    assert.equal(status, 0, output);
    return batonJson(box, 'list')[0];
  }

  /** Checks that a compaction gets one checkpoint, and the next request one briefing. */
  async function compact(agent) {
    const { id } = await turn(agent, GOAL, [{ say: 'Started.' }]);
    baton(box, 'note', 'finding', USER_NOTE);
    const terminal = lab.terminal(agent === 'codex' ? ['codex', 'resume', id] : [agent, '--resume', id]);
    await terminal.shows(/Started\./);
    await terminal.shows(AGENTS[agent].ready);
    model.script({ say: 'A summary.' });
    await terminal.submit(agent === 'gemini' ? '/compress' : '/compact');
    await terminal.shows(/Compacted|Context compacted|history compressed|not beneficial|did not reduce/);
    await terminal.until(() => checkpoints(id, 'compaction').length === 1, 'a checkpoint');
    assert.ok(!asked(USER_NOTE).includes(true));

    model.script({ say: 'Going on.' });
    await terminal.submit('Please go on.');
    await terminal.shows(/Going on\./);
    assert.equal(model.requests[0].text.split(USER_NOTE).length - 1, 1);
    await terminal.until(() => checkpoints(id, 'turn').length === 2, 'the turn’s checkpoint');
    const briefing = baton(box, 'resume', id, '--print').stdout;
    assert.match(briefing, /Please go on\./);
    assert.doesNotMatch(briefing, /your own session/);
  }

  for (const [agent, { source, quit }] of Object.entries(AGENTS)) {
    describe(agent, () => {
      beforeEach(() => connect(agent));

      it('saves a note on its own session, and leaves a checkpoint with the turn’s files', async () => {
        box.write('mine.txt', 'by the user\n');
        const session = await turn(agent, GOAL, [
          { write: join(box.root, 'cart.js'), content: 'export const codes = [];\n' },
          call(agent, 'add_note', { kind: 'decision', text: DECISION }),
        ]);
        assert.deepEqual([session.source, session.status, batonJson(box, 'list').length], [source, 'ended', 1]);
        assert.deepEqual(
          batonJson(box, 'show').decisions.map(({ summary }) => summary),
          [DECISION],
        );
        await until(() => checkpoints(session.id, 'turn').length > 0, 'a checkpoint');
        const [checkpoint, ...others] = batonJson(box, 'checkpoints');
        assert.deepEqual([checkpoint.hasSnapshot, others], [true, []]);
        const { stdout } = baton(box, 'diff', checkpoint.id);
        assert.match(stdout, /cart\.js/);
        assert.doesNotMatch(stdout, /mine\.txt/);
        assert.deepEqual(
          batonJson(box, 'doctor').connections.flatMap(({ problems }) => problems),
          [],
        );

        const next = await turn(agent, 'Carry on.', [
          call(agent, 'get_resume_context', {}),
          call(agent, 'add_note', { kind: 'next', text: 'Test it.' }),
        ]);
        assert.deepEqual(asked(DECISION), [false, true, true]);
        assert.deepEqual([next.source, next.continues], [source, session.key]);
      });

      it('is checkpointed before a compaction, and has its briefing in the next request', () => compact(agent));

      it('shows as waiting for an approval, then idle, then ended', async () => {
        const status = (wanted) =>
          terminal.until(() => batonJson(box, 'list').find((each) => each.status === wanted), wanted);
        const command = 'git tag build-1';
        const escalated = {
          tool: 'exec_command',
          input: { cmd: command, sandbox_permissions: 'require_escalated', justification: 'Tag it?' },
        };
        model.script(agent === 'codex' ? escalated : { run: command }, { say: 'Tagged.' });
        const terminal = lab.terminal(agent === 'gemini' ? [agent, '-i', 'Tag the build.'] : [agent, 'Tag the build.']);
        await terminal.shows(/1\. (Yes|Allow once)/);
        assert.match((await status('waiting')).activity, /git tag build-1/);
        terminal.press('Enter');
        await terminal.shows(/Tagged\./);
        await status('idle');
        await terminal.quit(quit);
        await status('ended');
      });
    });

    describe(`${agent} for all projects`, () => {
      const note = call(agent, 'add_note', { kind: 'decision', text: DECISION });

      it('does nothing until the project is enabled, and then works in its worktrees too', async () => {
        await connect(agent, [['--user']]);
        const files = () => [readdirSync(box.root), readdirSync(join(box.root, '.git'))];
        const before = files();
        await turn(agent, GOAL, [note]);
        assert.match(model.requests.at(-1).text, /Baton is turned off in this project/);
        assert.deepEqual(files(), before);

        baton(box, 'init');
        const cwd = join(box.root, 'trees', 'fix');
        box.git('worktree', 'add', cwd);
        const write = { write: join(cwd, 'cart.js'), content: 'export const codes = [];\n' };
        const session = await turn(agent, GOAL, [write, note], { cwd });
        assert.deepEqual([session.source, session.worktree], [source, 'fix']);
        assert.equal(batonJson(box, 'show', session.id).decisions[0].summary, DECISION);
        const checkpoint = await until(() => checkpoints(session.id, 'turn')[0], 'a checkpoint');
        assert.match(baton(box, 'diff', checkpoint.id).stdout, /cart\.js/);
        const { connections, failures } = batonJson(box, 'doctor');
        assert.deepEqual([connections.flatMap(({ problems }) => problems), failures], [[], []]);

        assert.equal(baton(box, 'setup', agent, '--user', '--remove').status, 0);
        await turn(agent, 'Once more.', [{ say: 'Done.' }]);
        assert.deepEqual(checkpoints(batonJson(box, 'list')[0].id, 'turn'), []);
      });

      it('does nothing twice beside the project’s own connection', async () => {
        await connect(agent, [['--user'], []]);
        // Each start of the launcher is logged, to see that both hooks do run, and only one server.
        const [launcher, starts] = ['../home/.baton/bin/baton', '../starts.log'];
        box.write(launcher, box.read(launcher).replace('\n', `\necho "$*" >> '${join(box.root, starts)}'\n`));
        await compact(agent);
        const started = new Set(box.read(starts).trim().split('\n'));
        assert.deepEqual([...started].sort(), [`hook ${agent}`, `hook ${agent} --user`, 'mcp']);
        assert.deepEqual(batonJson(box, 'doctor').failures, []);
      });
    });
  }

  it('briefs Gemini CLI after it compresses of its own accord, in the middle of a turn', async () => {
    await connect('gemini');
    const read = { read: join(box.root, 'package.json') };
    const { id } = await turn('gemini', GOAL, [
      read,
      () => (baton(box, 'note', 'finding', USER_NOTE), { ...read, tokens: 600_000 }),
      read,
    ]);
    assert.deepEqual(asked(USER_NOTE), [false, false, false, true]);
    assert.equal(checkpoints(id, 'compaction').length, 1);
  });
});

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { baton, batonAsync, batonJson } from '../support/cli';
import { jsonLines, sandbox } from '../support/sandbox';
import {
  contentsOf,
  LOCK,
  lockText,
  LOG,
  loggedEvents,
  minutesAgo,
  SAMPLE,
  sampleStore,
  TOKEN,
  traceEvent,
  traceEvents,
} from '../support/trace';

const heartbeatOf = (box) => /last_heartbeat = "(.*)"/.exec(box.read(LOCK))[1];

describe('sessions of agent-trace', () => {
  it('lists a store’s sessions newest first, and looking changes nothing', () => {
    const box = sampleStore();
    const before = contentsOf(box.root);
    assert.deepEqual(
      batonJson(box, 'list').map(({ id, agent, status }) => [id, agent, status]),
      [
        [SAMPLE.aider, 'aider', 'stale'],
        ['unattributed', 'user', 'ended'],
        [SAMPLE.codex, 'codex', 'ended'],
        [SAMPLE.claude, 'claude', 'ended'],
      ],
    );
    const detail = batonJson(box, 'show', SAMPLE.claude);
    assert.equal(detail.eventCount, 12);
    assert.equal(detail.files.length, 6);
    assert.equal(detail.startedAt, '2026-07-06T09:01:12.048Z');
    assert.equal(batonJson(box, 'checkpoints', SAMPLE.claude).length, 1);
    assert.match(baton(box, 'resume', SAMPLE.claude, '--print').stdout, /Phase 3: find turning points/);
    for (const args of [['doctor'], ['search', 'lag'], ['trash'], ['resume', '--in', 'claude', '--dry-run']])
      batonJson(box, ...args);
    assert.deepEqual(contentsOf(box.root), before);
  });

  it('writes the lock and the events in the program’s own form', () => {
    const box = sandbox();
    const { id, status } = batonJson(box, 'connect', 'claude');
    assert.match(id, /^\d{8}-\d{6}-\d{3}$/);
    assert.equal(status, 'working');
    const stamp = String.raw`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{3}|\.\d{6})?\+00:00`;
    const lock = `^\\[agent\\]\nname = "claude"\nsession_id = "${id}"\ntransport = "cli"\nstarted_at = "${stamp}"\nlast_heartbeat = "${stamp}"\n$`;
    assert.match(box.read(LOCK), new RegExp(lock));

    fs.mkdirSync(join(box.root, 'docs'));
    batonJson(box, '-C', 'docs', 'record', 'create', './é.md', '--summary', 'Begun.');
    const [{ timestamp }] = loggedEvents(box);
    assert.match(timestamp, new RegExp(`^${stamp}$`));
    assert.equal(
      box.read(LOG),
      `{"timestamp":"${timestamp}","session_id":"${id}","agent_name":"claude","actor":"agent:claude","action":"create","change_kind":"create","path":"docs/é.md","doc_type":"scratch","summary":"Begun.","source":"cli_write","detected_by":"cli","lines_added":0,"lines_removed":0}\n`,
    );
  });

  it('keeps what it creates out of git status, and other tools’ files in it', () => {
    const box = sandbox();
    box.git('init');
    for (const args of [['connect', 'a'], ['record', 'modify', 'x'], ['disconnect']]) batonJson(box, ...args);
    assert.equal(box.git('status', '--porcelain'), '');
    assert.equal(box.git('-C', '.agent-trace/repo', 'log', '--format=%s'), 'agent-trace store initialized\n');
    box.write('.agent-trace/traces.jsonl', '');
    assert.equal(box.git('status', '--porcelain', '-uall'), '?? .agent-trace/traces.jsonl\n');
    if (process.platform !== 'win32') assert.equal(fs.statSync(join(box.root, '.git/baton')).mode & 0o777, 0o700);
  });

  it('credits the live lock, then --agent, then the user, and refreshes only its own heartbeat', () => {
    const box = sandbox();
    batonJson(box, 'record', 'modify', 'a');
    batonJson(box, 'record', 'modify', 'b', '--agent', 'bot');
    const heartbeat = minutesAgo(10);
    box.write(LOCK, lockText({ heartbeat }));
    batonJson(box, 'record', 'modify', 'c', '--agent', 'bot');
    assert.equal(heartbeatOf(box), heartbeat);
    batonJson(box, 'record', 'modify', 'd');
    assert.ok(heartbeatOf(box) > heartbeat);
    assert.deepEqual(
      loggedEvents(box).map((event) => [event.session_id, event.actor]),
      [
        [null, 'user'],
        [null, 'agent:bot'],
        ['s1', 'agent:aider'],
        ['s1', 'agent:aider'],
      ],
    );
    assert.equal(batonJson(box, 'show', 'unattributed').eventCount, 2);
  });

  it('judges a lock by its heartbeat', () => {
    const box = sandbox();
    const statuses = [minutesAgo(0), minutesAgo(29), minutesAgo(31), minutesAgo(-90), 'yesterday'].map((heartbeat) => {
      box.write(LOCK, lockText({ heartbeat }));
      return batonJson(box, 'list')[0].status;
    });
    assert.deepEqual(statuses, ['working', 'idle', 'stale', 'working', 'stale']);
  });

  it('lets exactly one of several simultaneous connects win', async () => {
    const box = sandbox();
    const results = await Promise.all(['a', 'b', 'c', 'd'].map((name) => batonAsync(box, ['connect', name, '--json'])));
    assert.deepEqual(results.map(({ status }) => status).sort(), [0, 1, 1, 1]);
    const winner = JSON.parse(results.find(({ status }) => status === 0).stdout);
    assert.deepEqual(
      batonJson(box, 'list').map(({ id }) => id),
      [winner.id],
    );
  });

  it('never steals an unreadable lock; clearing it goes through the trash', () => {
    const box = sandbox();
    box.write(LOCK, '[agent]\nname = ');
    for (const args of [['connect', 'a'], ['disconnect']]) {
      const { status, stderr } = baton(box, ...args);
      assert.equal(status, 1);
      assert.match(stderr, /agent-lock\.toml: it is not valid TOML.*clear --current/);
    }
    batonJson(box, 'clear', '--current');
    assert.equal(box.exists(LOCK), false);
    batonJson(box, 'clear', '--undo');
    assert.equal(box.read(LOCK), '[agent]\nname = ');
  });

  it('gives a stale lock its recap, in the program’s words, before the next write removes it', () => {
    const box = sampleStore();
    batonJson(box, 'record', 'modify', 'plan.md');
    assert.equal(box.exists(LOCK), false);
    assert.equal(
      box.read(`.agent-trace/session_recaps/${SAMPLE.aider}.md`),
      `# Prior Session Recap

*Agent: aider / 20260708-160203-005 (cli)*
*Started: 2026-07-08T16:02:03.005118240+00:00*
*Ended: stale lock — new session started*

## Activity Summary

3 event(s) across 3 file(s).

- [16:03:15.284470953+00:00] modify plan.md — plan.md: +1 lines, -1 lines.
- [16:06:49.619032178+00:00] modify decisions.md — decisions.md: +1 lines, -1 lines.
- [16:10:27.450318664+00:00] modify progress.md — progress.md: +1 lines, -1 lines.
`,
    );
    assert.deepEqual(
      batonJson(box, 'checkpoints', SAMPLE.aider).map(({ reason, hasSnapshot }) => [reason, hasSnapshot]),
      [['stale', false]],
    );
    assert.equal(batonJson(box, 'show', SAMPLE.aider).stopReason, 'interrupted');
    const { session_id, doc_type } = loggedEvents(box).at(-1);
    assert.deepEqual([session_id, doc_type], [null, 'plan']);
  });

  it('ends a session with a final checkpoint and a recap', () => {
    const box = sandbox();
    const { id } = batonJson(box, 'connect', 'a');
    assert.equal(batonJson(box, 'disconnect').status, 'ended');
    assert.deepEqual(
      batonJson(box, 'checkpoints').map(({ reason }) => reason),
      ['ended'],
    );
    assert.match(box.read(`.agent-trace/session_recaps/${id}.md`), /no recorded events for this session/);
    assert.equal(batonJson(box, 'disconnect'), null);
  });

  it('releases the current session with a recap, and an undo never replaces a newer lock', () => {
    const box = sandbox();
    const { id } = batonJson(box, 'connect', 'a');
    batonJson(box, 'record', 'modify', 'x');
    batonJson(box, 'clear', '--current');
    assert.ok(box.exists(`.agent-trace/session_recaps/${id}.md`));
    assert.equal(batonJson(box, 'show', id).eventCount, 1);
    batonJson(box, 'connect', 'b');
    assert.equal(batonJson(box, 'clear', '--undo').blocked.length, 1);
    assert.match(box.read(LOCK), /name = "b"/);
  });

  it('keeps every event once when the program drops old ones', () => {
    const box = sandbox();
    box.write(LOG, traceEvents(0, 500));
    batonJson(box, 'init');
    box.write(LOG, traceEvents(100, 600));
    assert.equal(batonJson(box, 'show', 's1').eventCount, 600);
    batonJson(box, 'init');
    for (const halfWritten of ['', traceEvents(100, 600).slice(0, 5000)]) {
      box.write(LOG, halfWritten);
      const { eventCount, problems, agent } = batonJson(box, 'show', 's1');
      assert.deepEqual({ eventCount, problems, agent }, { eventCount: 600, problems: [], agent: 'aider' });
    }
  });

  it('loses only a damaged line, names it, and leaves it as it is', () => {
    const box = sandbox();
    const log = `${traceEvents(0, 1)}{"broken\n${jsonLines([traceEvent(1, { timestamp: 'noon' })])}${traceEvents(2, 3)}`;
    box.write(LOG, log);
    const { eventCount, problems } = batonJson(box, 'show', 's1');
    assert.equal(eventCount, 2);
    assert.match(problems[0], /summary_events\.jsonl:2: the line is not valid JSON$/);
    assert.match(problems[1], /summary_events\.jsonl:3: .*"timestamp"/);
    batonJson(box, 'record', 'modify', 'x');
    assert.ok(box.read(LOG).startsWith(log));
  });

  it('masks secrets in all that it derives or shares', () => {
    const box = sandbox();
    batonJson(box, 'connect', 'a');
    const outputs = [
      ['record', 'modify', 'x', '--summary', `use ${TOKEN}`],
      ['note', 'task', `deploy with ${TOKEN}`],
      ['checkpoint', '--label', TOKEN],
      ['list'],
      ['show'],
      ['show', '--format', 'markdown'],
      ['search', 'deploy'],
      ['resume', '--print'],
      ['disconnect'],
    ].map((args) => JSON.stringify(batonJson(box, ...args)));
    assert.deepEqual(
      outputs.filter((output) => output.includes(TOKEN)),
      [],
    );
    assert.deepEqual(batonJson(box, 'search', TOKEN.slice(0, 12)), []);
    const holders = Object.entries(contentsOf(box.root)).filter(([, content]) => content.includes(TOKEN));
    assert.deepEqual(
      holders.map(([path]) => path.split(/[\\/]/).at(-1)),
      ['journal.jsonl'],
    );
  });

  it('prefers an exact id, and lists what an ambiguous prefix matches', () => {
    const box = sandbox();
    box.write(LOG, ['ab', 'abc', 'abd'].map((id, index) => traceEvents(index, index + 1, { session_id: id })).join(''));
    assert.equal(batonJson(box, 'show', 'ab').id, 'ab');
    assert.equal(batonJson(box, 'show', 'agent-trace:abc').id, 'abc');
    const { status, stderr } = baton(box, 'show', 'a');
    assert.equal(status, 1);
    assert.match(stderr, /abd[^]*abc[^]*:ab /);
  });

  it('exits with 2 for wrong usage', () => {
    const box = sandbox();
    const wrong = [
      ['frobnicate'],
      ['record', 'eat', 'x'],
      ['record', 'modify', '../x'],
      ['connect', '../a'],
      ['resume', '--budget', 'big'],
      ['trash', '--empty'],
    ];
    assert.deepEqual(
      wrong.map((args) => baton(box, ...args).status),
      [2, 2, 2, 2, 2, 2],
    );
    assert.equal(baton(box, 'show').status, 1);
    assert.deepEqual(fs.readdirSync(box.root), []);
  });
});

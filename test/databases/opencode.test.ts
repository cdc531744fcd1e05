import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { opencode } from '../../src/sources/tools/opencode';
import { baton, batonAsync, batonJson } from '../support/cli';
import { installOlderFiles, openDatabase, SAMPLES } from '../support/opencodeSessions';
import { assertWellFormed, RUNS, slotsOf, WRONG_VALUES } from '../support/readerProperties';
import { sandbox } from '../support/sandbox';
import { catalogOf, collector, readAll, scopeOf } from '../support/sources';

const ofKind = ({ entries }, kind) => entries.filter((entry) => entry.kind === kind);
const plain = (value) => JSON.parse(JSON.stringify(value));

/** A database with its writer open, and `look`, which follows one of its sessions as the editor does. */
function followed(options = {}) {
  const box = sandbox();
  const database = openDatabase(box, options);
  const finder = catalogOf(opencode, scopeOf(box));
  const readers = new Map();
  async function look(id = 'ses_1') {
    const { sessions, problems, skipped } = await finder.scan();
    const head = sessions.find((session) => session.id === id);
    if (!readers.has(id)) readers.set(id, { reader: finder.reader(head), sink: collector() });
    const { reader, sink } = readers.get(id);
    const [first] = sink.entries;
    await reader.read(sink);
    assertWellFormed(sink.entries);
    assert.deepEqual(plain(head.stop), plain(sink.state().stop));
    const wasReset = first !== undefined && first !== sink.entries[0];
    return { ...sink, head, sessions, skipped, wasReset, listProblems: problems };
  }
  return { box, database, finder, look };
}

describe('OpenCode’s recorded database', () => {
  let box, look;
  before(() => {
    const made = followed();
    ({ box, look } = made);
    made.database.addSamples();
  });

  it('gives a session’s conversation, work, todos and sub-agent', async () => {
    const seen = await look(SAMPLES.main);
    const state = seen.state();
    assert.deepEqual([seen.sessions.length, seen.problems, seen.listProblems], [3, [], []]);
    assert.match(seen.head.firstPrompt, /^Add percentage discount codes .* src\/legacy\.js\.$/);
    assert.deepEqual(
      state.turns.map(({ messages }) => messages.at(-1).text),
      ['Discounts work and the test passes.', 'The review found nothing.', 'Now write the README section.'],
    );
    assert.deepEqual(
      ofKind(seen, 'file').map(({ action, path, added }) => [action, path.slice(box.root.length + 1), added]),
      [
        ['read', 'src/cart.js', undefined],
        ['create', 'src/discount.js', 3],
        ['create', 'test/discount.test.js', 4],
        ['modify', 'src/discount.js', 1],
      ],
    );
    assert.deepEqual(
      ofKind(seen, 'command').map(({ exitCode, subagent }) => [exitCode, subagent]),
      [
        [1, undefined],
        [0, undefined],
        [0, SAMPLES.subagent],
      ],
    );
    assert.deepEqual(
      state.todos.map(({ status }) => status),
      ['completed', 'completed', 'pending'],
    );
    assert.deepEqual(state.subagents, [{ id: SAMPLES.subagent, title: 'Review src/cart.js.', changes: 0 }]);
    // These are OpenCode's own totals for the session and its sub-agent.
    assert.deepEqual([state.counters.tokensIn, state.counters.tokensOut], [112_412 + 12_274, 738 + 68]);
    assert.deepEqual([state.context.used, seen.head.liveness.turn], [9411, 'open']);
  });

  it('counts only a fork’s own requests, and tells that a limit stopped it', async () => {
    const seen = await look(SAMPLES.fork);
    assert.deepEqual([seen.state().counters.tokensIn, seen.state().turns.length], [9792, 4]);
    assert.deepEqual(seen.head.stop, { reason: 'rate_limit', message: 'Usage limit reached.' });
  });

  it('tells a finished turn from a declined and an interrupted one, and keeps a compaction’s summary', async () => {
    const seen = await look(SAMPLES.interactive);
    const reasons = ofKind(seen, 'turn_end').map(({ reason }) => reason);
    assert.deepEqual(reasons, ['completed', 'interrupted', 'interrupted', 'interrupted']);
    assert.deepEqual([seen.state().turns.length, seen.state().compactionSummary], [4, 'Summary of the work so far.']);
  });
});

describe('a session in OpenCode’s database', () => {
  it('only gains entries while calls, a sub-agent and a queued prompt run side by side', async () => {
    const { database, look } = followed();
    const session = database.session('ses_1');
    async function stands(turn, detail) {
      const seen = await look();
      assert.deepEqual([seen.head.liveness.turn, seen.head.liveness.detail, seen.wasReset], [turn, detail, false]);
      return seen;
    }
    session.ask('Fix the cart');
    await stands('open', undefined);
    const answer = session.answer();
    const endTests = answer.call('bash', { command: 'npm test' });
    const endQuestion = answer.call('question', { questions: [{ question: 'Which way?' }] });
    await stands('waiting', 'a question');
    endQuestion({ metadata: { answers: [['Round down']] } });
    session.ask('Keep the prices');
    await stands('open', 'npm test');
    const subagent = database.session('ses_2', { parent_id: 'ses_1' });
    subagent.ask('Review it');
    const review = subagent.answer();
    const endRead = review.call('read', { filePath: 'cart.js' });
    await stands('open', 'read cart.js');
    endTests({ output: 'ok', metadata: { exit: 0 } });
    assert.equal(ofKind(await stands('open', undefined), 'command').length, 1);
    endRead({});
    review.end({ finish: 'tool-calls' });
    answer.end({ finish: 'tool-calls' });
    const last = session.answer();
    last.say('Done.');
    last.end();
    const { turns } = (await stands('finished', undefined)).state();
    assert.deepEqual(
      turns.map(({ messages }) => messages.map(({ text }) => text)),
      [['Fix the cart', 'Round down', 'Keep the prices', 'Done.']],
    );
  });

  it('starts a new turn after a crash, and keeps the reason for declining a call', async () => {
    const { database, look } = followed();
    const session = database.session('ses_1');
    session.ask('Clean up');
    session.answer().call('bash', { command: 'sleep 9' });
    await look();
    session.ask('Try again');
    const answer = session.answer();
    const error = 'The user rejected permission to use this specific tool call with the following feedback: Keep it';
    answer.call('bash', { command: 'rm x' })({ status: 'error', error });
    answer.call('apply_patch', { patchText: '*** Begin Patch\n*** Delete File: old.js\n*** End Patch' })({});
    answer.end({ finish: 'tool-calls' });
    const seen = await look();
    const words = seen.state().turns.map(({ messages }) => messages.map(({ text }) => text));
    assert.deepEqual([words, seen.head.stop], [[['Clean up'], ['Try again', 'Keep it']], null]);
    assert.deepEqual([ofKind(seen, 'command'), ofKind(seen, 'file').map(({ action }) => action)], [[], ['delete']]);
  });

  it('loses the turns that /undo takes back, and has them again after /redo', async () => {
    const { database, look } = followed();
    const session = database.session('ses_1');
    session.turn('One', 'First.');
    const second = session.turn('Two', 'Second.');
    const turnsWith = async (revert) => {
      database.connection.prepare('UPDATE session SET revert = ?').run(revert);
      return (await look()).state().turns.length;
    };
    const undo = JSON.stringify({ messageID: second });
    assert.deepEqual([await turnsWith(null), await turnsWith(undo), await turnsWith(null)], [2, 1, 2]);
  });

  it('stays as it was while the database is busy, and shows no problem afterwards', async () => {
    const { database, finder, look } = followed({ journal: 'DELETE' });
    const session = database.session('ses_1');
    session.turn('One', 'First.');
    const { head } = await look();
    session.turn('Two', 'Second.');
    const [reader, sink] = [finder.reader(head), collector()];
    database.connection.exec('BEGIN EXCLUSIVE; DELETE FROM part');
    const busy = await look();
    await reader.read(sink);
    assert.deepEqual([busy.state().turns.length, busy.listProblems.length, sink.problems.length], [1, 1, 1]);
    database.connection.exec('ROLLBACK');
    const later = await look();
    await reader.read(sink);
    assert.deepEqual([later.listProblems, sink.problems, sink.state().turns.length], [[], [], 2]);
  });

  it('is not called gone while its database cannot be read', () => {
    const { box, database } = followed({ journal: 'DELETE' });
    database.session('ses_1').turn('One', 'First.');
    assert.equal(baton(box, 'checkpoint').status, 0);
    database.connection.exec('BEGIN EXCLUSIVE; DELETE FROM session');
    assert.match(baton(box, 'list').stdout, /\[transcript not read\]/);
    assert.match(baton(box, 'show').stdout, /only what Baton saved, because it could not read .*database is locked/);
    database.connection.exec('COMMIT');
    assert.match(baton(box, 'list').stdout, /\[transcript gone\]/);
  });

  it('loses only a damaged or unknown row', async () => {
    const { database, look } = followed();
    const session = database.session('ses_1');
    const asked = session.turn('One', 'First.');
    const links = { message_id: asked, session_id: 'ses_1', time_updated: 1 };
    database.put('part', { id: 'prt_cut', ...links, data: '{"type":' });
    database.put('part', { id: 'prt_new', ...links, data: { type: 'hologram' } });
    database.put('message', { id: 'msg_new', session_id: 'ses_1', time_created: 1, data: { role: 'referee' } });
    const seen = await look();
    assert.deepEqual(seen.problems, [{ file: database.path, cause: 'its part prt_cut is not valid JSON' }]);
    assert.deepEqual([seen.head.firstPrompt, seen.state().turns[0].messages.length], ['One', 2]);
  });

  it('survives values of the wrong type in any row', async () => {
    const { box, database } = followed();
    database.addSamples();
    const rows = ['message', 'part'].flatMap((table) =>
      database.connection.prepare(`SELECT *, '${table}' AS source FROM ${table}`).all(),
    );
    const change = fc.tuple(fc.nat(rows.length - 1), fc.nat(), fc.constantFrom(...WRONG_VALUES));
    const property = fc.asyncProperty(fc.array(change, { minLength: 30, maxLength: 60 }), async (changes) => {
      for (const [index, choice, value] of changes) {
        const { source, ...row } = rows[index];
        const data = JSON.parse(row.data);
        const slots = slotsOf(data);
        const [holder, field] = slots[choice % slots.length];
        holder[field] = value;
        database.put(source, { ...row, data });
      }
      const finder = catalogOf(opencode, scopeOf(box));
      const { sessions, problems } = await finder.scan();
      assert.deepEqual([sessions.length, problems], [3, []]);
      for (const head of sessions) {
        const sink = await readAll(finder, head);
        assertWellFormed(sink.entries);
        assert.equal(head.stop?.reason, sink.state().stop?.reason);
      }
    });
    await fc.assert(property, { ...RUNS, numRuns: 15 });
  });

  it('is found beside Kilo’s and a preview build’s, and replaces its older files', async () => {
    const { box, database, look } = followed();
    installOlderFiles(box);
    database.session(SAMPLES.older).turn('Taken over', 'Yes.');
    database.session('ses_far', { directory: box.home }).turn('Elsewhere', 'Yes.');
    database.session('ses_empty');
    openDatabase(box, { agent: 'kilo' }).session('ses_kilo').turn('In Kilo', 'Yes.');
    openDatabase(box, { name: 'opencode-dev.db' }).session('ses_dev').turn('In a preview', 'Yes.');
    const { sessions, skipped } = await look('ses_kilo');
    assert.deepEqual(
      sessions.map(({ agent, firstPrompt, title }) => [agent, firstPrompt, title]),
      [
        ['opencode', 'Taken over', null],
        ['opencode', 'In a preview', null],
        ['kilo', 'In Kilo', null],
      ],
    );
    assert.deepEqual(
      skipped.map(({ cause }) => cause),
      [`it belongs to another project (${box.home})`, 'nothing was said in ses_empty'],
    );
    const resumed = sessions.map((head) => opencode.cli.resume(head, scopeOf(box), undefined, undefined)?.args);
    assert.deepEqual(resumed, [['--session', SAMPLES.older], ['--session', 'ses_dev'], undefined]);
  });
});

describe('a connected OpenCode', () => {
  const problemsIn = (box) => batonJson(box, 'doctor').connections.flatMap(({ problems }) => problems);

  it('is not expected to run hooks for Kilo, and waits while it sits out a limit', async () => {
    const { box, database } = followed();
    batonJson(box, 'setup', 'opencode');
    openDatabase(box, { agent: 'kilo' }).session('ses_kilo').turn('In Kilo', 'Yes.');
    assert.deepEqual(problemsIn(box), []);
    database.session('ses_1').ask('Add gift cards');
    const status = { type: 'retry', message: 'Usage limit reached.', next: Date.now() + 3_600_000 };
    const input = JSON.stringify({ hook_event_name: 'session.status', session_id: 'ses_1', cwd: box.root, status });
    await batonAsync(box, ['hook', 'opencode'], { input });
    const [session] = batonJson(box, 'list');
    assert.deepEqual([session.id, session.status, session.activity], ['ses_1', 'waiting', status.message]);
  });
});

describe('the logins in OpenCode’s database', () => {
  it('reach no output and no file of Baton’s, and no briefing names the database', () => {
    // Plain words, which masking would let through.
    const LOGIN = 'plantedmarmalade';
    const { box, database } = followed();
    database.addSamples();
    for (const table of ['account', 'control_account', 'credential', 'session_share'])
      database.connection.exec(`INSERT INTO ${table} VALUES ('${LOGIN}')`);
    database.connection.exec(`UPDATE session SET share_url = '${LOGIN}'`);
    database.connection.close();
    const commands = [
      ['init'],
      ['checkpoint', SAMPLES.main],
      ['doctor', '--json'],
      ['resume', SAMPLES.main, '--print'],
    ];
    const outputs = commands.map((args) => baton(box, ...args));
    for (const { status, stdout, stderr } of outputs) {
      assert.deepEqual([status, stderr, stdout.includes(LOGIN)], [0, '', false]);
    }
    assert.match(
      outputs.at(-1).stdout,
      /Discounts work and the test passes[^]*Full record: opencode export ses_\w{26}\n/,
    );
    assert.deepEqual(batonJson(box, 'search', LOGIN), []);
    assert.equal(batonJson(box, 'search', 'gift cards').length, 1);
    const files = fs.readdirSync(box.base, { recursive: true }).map((path) => join(box.base, path));
    const holders = files.filter((path) => fs.statSync(path).isFile() && fs.readFileSync(path).includes(LOGIN));
    assert.deepEqual(holders, [database.path]);
  });
});

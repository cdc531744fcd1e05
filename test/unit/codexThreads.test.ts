import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { codex } from '../../src/sources/tools/codex';
import {
  answered,
  asked,
  event,
  exchange,
  rolloutPath,
  rolloutText,
  threadId,
  timeAt,
  writeRollout,
} from '../support/codexRollouts';
import { sandbox, writeFile } from '../support/sandbox';
import { catalogOf, collector, readAll, scopeOf } from '../support/sources';
import { conversationOf } from '../support/spokenLines';

describe('Codex: which rollouts make a session', () => {
  let box, finder;
  beforeEach(() => {
    box = sandbox();
    finder = catalogOf(codex, scopeOf(box));
  });

  const headOf = async (number) => (await finder.scan()).sessions.find(({ id }) => id === threadId(number));
  const words = ({ entries }) => conversationOf(entries).filter((line) => !line.startsWith('agent'));
  const after = (rollout, end) => ({
    first: end,
    meta: { history_base: { thread_id: threadId(rollout), end_ordinal_exclusive: end } },
  });
  const writeEdit = (number, records, options) =>
    writeFile(
      rolloutPath(box, 1).replace('.jsonl', `_${threadId(number)}.jsonl`),
      rolloutText(box, 1, records, options),
    );

  describe('an edited message', () => {
    it('joins the rollouts, and reads on without starting over', async () => {
      writeRollout(box, 1, [...exchange('one'), ...exchange('tow')]);
      const reader = finder.reader(await headOf(1));
      const sink = { ...collector(), reset: () => assert.fail('it started over') };
      await reader.read(sink);
      writeEdit(2, [...exchange('two'), ...exchange('there')], after(1, 5));
      const file = writeEdit(3, exchange('three'), after(2, 10));
      const { sessions, skipped } = await finder.scan();
      await reader.read(sink);
      assert.deepEqual(words(sink), [
        'user: one',
        'user: tow',
        'rewind: tow',
        'user: two',
        'user: there',
        'rewind: there',
        'user: three',
      ]);
      assert.deepEqual(sink.entries, (await readAll(finder, sessions[0])).entries);
      assert.deepEqual(skipped, []);
      assert.deepEqual(
        sessions.map((head) => [head.file, head.title, head.firstPrompt, head.startedAt, head.problems]),
        [[file, null, 'one', timeAt(0), []]],
      );
    });

    it('names the session by the first message as it is now', async () => {
      writeRollout(box, 1, exchange('noe'));
      writeEdit(2, []);
      assert.equal((await headOf(1)).firstPrompt, 'noe');
      writeEdit(2, exchange('one'));
      const head = await headOf(1);
      assert.deepEqual(
        [head.firstPrompt, words(await readAll(finder, head))],
        ['one', ['user: noe', 'rewind: noe', 'user: one']],
      );
    });

    it('gives a fork only what stood', async () => {
      writeRollout(box, 1, [...exchange('one'), ...exchange('tow')]);
      writeEdit(2, exchange('two'), after(1, 5));
      writeRollout(box, 3, exchange('fork'), after(2, 10));
      assert.deepEqual(words(await readAll(finder, await headOf(3))), ['user: one', 'user: two', 'user: fork']);
    });

    it('reports a missing rollout, and starts over when it is back', async () => {
      writeEdit(2, exchange('two'), after(1, 5));
      const head = await headOf(1);
      assert.match(head.problems[0].cause, /no longer has/);
      const [reader, sink] = [finder.reader(head), collector()];
      await reader.read(sink);
      writeRollout(box, 1, exchange('one'));
      await finder.scan();
      await reader.read(sink);
      assert.deepEqual(words(sink), ['user: one', 'user: two']);
    });
  });

  describe('a copy of another agent’s session', () => {
    const copy = [...asked('one'), ...answered('<EXTERNAL SESSION IMPORTED>')];
    let original, ledger;
    beforeEach(() => {
      original = writeFile(join(box.base, 'original.jsonl'), '');
      const records = [{ source_path: original, imported_thread_id: threadId(1) }];
      ledger = writeFile(join(box.home, '.codex', 'external_agent_session_imports.json'), JSON.stringify({ records }));
      writeRollout(box, 1, copy);
    });

    it('is skipped until its original is gone', async () => {
      const { sessions, skipped } = await finder.scan();
      assert.deepEqual(
        [sessions, skipped.map(({ cause }) => cause)],
        [[], [`it is a copy of ${original} with no new turn`]],
      );
      fs.rmSync(original);
      assert.deepEqual(conversationOf((await readAll(finder, await headOf(1))).entries), ['user: one']);
    });

    it('is listed once it goes on', async () => {
      await finder.scan();
      const path = writeRollout(box, 1, [...copy, ...asked('two')]);
      assert.equal((await finder.scan([path])).sessions.length, 1);
    });

    it('is listed, with a problem, when the ledger is damaged', async () => {
      writeFile(ledger, '{');
      const { sessions, problems } = await finder.scan();
      assert.deepEqual([sessions.length, problems.map(({ file }) => file)], [1, [ledger]]);
    });
  });

  describe('sub-agents', () => {
    const meta = { thread_source: 'subagent', parent_thread_id: threadId(1) };

    it('lists a delegated thread under its task', async () => {
      const task =
        '<codex_delegation>\n<source_thread_id>x</source_thread_id>\n<input>Look</input>\n</codex_delegation>';
      writeRollout(box, 1, exchange(task), { meta: { source: 'vscode', thread_source: 'subagent' } });
      assert.equal((await headOf(1)).firstPrompt, 'Look');
    });

    it('keeps a session at work until its sub-agent ends', async () => {
      writeRollout(box, 1, exchange());
      writeRollout(box, 2, asked('Dig'), { meta, first: 2 });
      const head = await headOf(1);
      assert.deepEqual([head.liveness.turn, head.stop.reason], ['open', 'completed']);
      writeRollout(box, 2, exchange('Dig'), { meta, first: 2 });
      assert.equal((await headOf(1)).liveness.turn, 'finished');
    });

    it('does not count one that was cut off long ago, or whose lock is gone', async () => {
      writeRollout(box, 1, [...exchange(), { ...event('task_complete'), timestamp: timeAt(7200) }]);
      writeRollout(box, 2, asked('Dig'), { meta, first: 2 });
      assert.equal((await headOf(1)).liveness.turn, 'finished');
      writeRollout(box, 2, asked('Dig more'), { meta, first: 7200 });
      assert.equal((await headOf(1)).liveness.turn, 'open');
      fs.mkdirSync(join(box.home, '.codex', 'thread-writer-locks'));
      assert.equal((await headOf(1)).liveness.turn, 'finished');
    });

    it('leaves out the parent’s turns that an older release copied', async () => {
      const turn = (time, message) => [
        event('task_started', { turn_id: `${time}-7000-8000-000000000000` }),
        event('user_message', { message }),
      ];
      writeRollout(box, 1, exchange());
      writeRollout(box, 2, [...turn('019fffff-0000', 'Hello'), ...turn('01a00000-0001', 'Dig')], {
        meta,
        paginated: false,
      });
      const { entries } = await readAll(finder, await headOf(1));
      assert.deepEqual(
        entries.filter(({ subagent }) => subagent).map(({ text }) => text),
        ['Dig'],
      );
    });
  });
});

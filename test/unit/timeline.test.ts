import assert from 'node:assert/strict';
import fc from 'fast-check';
import { Activity } from '../../src/render/timeline/activity';
import { summarizeContext } from '../../src/render/timeline/contextSummary';
import { NO_FILTER } from '../../src/render/timeline/filter';
import { rowIdOf } from '../../src/render/timeline/items';
import { rowOf } from '../../src/render/timeline/rows';
import { Timeline } from '../../src/render/timeline/timeline';
import { parseToHost } from '../../src/webview/protocol';

const START = Date.parse('2026-03-02T09:00:00Z');
const MINUTE = 60;
const TOKEN = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;

const time = (seconds) => (seconds === null ? null : new Date(START + seconds * 1000).toISOString());
const reply = (key, seconds, rest = {}) => ({ kind: 'reply', text: key, key, at: time(seconds), ...rest });
const command = (key, seconds, rest = {}) =>
  reply(key, seconds, { kind: 'command', command: 'npm test', output: '', failed: false, ...rest });
const checkpoint = (id, lastKey, seconds, rest = {}) => ({
  id,
  createdAt: time(seconds),
  reason: 'turn',
  label: null,
  title: 'Work',
  covers: { lastKey },
  ...rest,
});

function timelineOf(entries, checkpoints = []) {
  const timeline = new Timeline();
  for (const entry of entries) timeline.add(entry, entry.stream ?? entry.subagent ?? 'main');
  timeline.setCheckpoints(checkpoints);
  return timeline;
}

function shown(timeline, filter = {}, unfolded = []) {
  timeline.setView({ ...NO_FILTER, ...filter }, unfolded);
  while (timeline.sift(3));
  return timeline.slice({ index: 0 }, 1000).items.map((item) => rowIdOf(item).replace('entry:', ''));
}

const rowFor = (entry, unfolded = false) => rowOf(timelineOf([entry]).find(`entry:${entry.key}`), unfolded);

describe('the timeline', () => {
  describe('order', () => {
    it('merges streams by time, and keeps the order of each whatever its clock did', () => {
      const entries = [
        reply('a', 10),
        reply('b', 5),
        reply('c', null),
        reply('d', 30),
        reply('n', 20, { stream: 'journal' }),
      ];
      assert.deepEqual(shown(timelineOf(entries)), ['a', 'b', 'c', 'n', 'd']);
    });

    it('keeps the order of a session with no times', () => {
      assert.deepEqual(shown(timelineOf([reply('b', null), reply('a', null)])), ['b', 'a']);
    });

    it("gathers each sub-agent's steps where it began, folded", () => {
      const steps = [
        reply('x1', 2, { subagent: 'x' }),
        reply('y1', 3, { subagent: 'y' }),
        reply('x2', 6, { subagent: 'x' }),
      ];
      const timeline = timelineOf([reply('a', 1), reply('b', 5), ...steps]);
      assert.deepEqual(shown(timeline), ['a', 'subagent:x', 'subagent:y', 'b']);
      assert.deepEqual(shown(timeline, {}, ['subagent:x']), ['a', 'subagent:x', 'x1', 'x2', 'subagent:y', 'b']);
    });

    it('puts a checkpoint after the last entry it covers, else at its time', () => {
      const checkpoints = [checkpoint('late', 'a', 99), checkpoint('orphan', 'gone', 25), checkpoint('empty', null, 0)];
      assert.deepEqual(shown(timelineOf([reply('a', 10), reply('b', 20), reply('c', 30)], checkpoints)), [
        'checkpoint:empty',
        'a',
        'checkpoint:late',
        'b',
        'checkpoint:orphan',
        'c',
      ]);
    });

    it('moves a checkpoint when its entry arrives, and drops a cleared one', () => {
      const both = [checkpoint('1', 'a', 10), checkpoint('2', 'b', 99)];
      const timeline = timelineOf([reply('a', 10)], both);
      assert.deepEqual(shown(timeline), ['a', 'checkpoint:1', 'checkpoint:2']);
      for (const entry of [reply('b', 20), reply('c', 30)]) timeline.add(entry, 'main');
      timeline.setCheckpoints(both.slice(1));
      assert.deepEqual(shown(timeline), ['a', 'b', 'checkpoint:2', 'c']);
    });

    it('shows the same rows whether it was followed live or read at once', () => {
      const step = fc.record({
        seconds: fc.option(fc.nat(20)),
        subagent: fc.constantFrom(undefined, undefined, 'x', 'y'),
        text: fc.constantFrom('red', 'blue'),
        checkpointed: fc.boolean(),
      });
      const property = fc.property(fc.array(step), fc.constantFrom('', 'red'), (steps, text) => {
        const entries = steps.map(({ seconds, subagent, text }, index) =>
          reply(`k${index}`, seconds, { subagent, text }),
        );
        const checkpoints = [];
        const live = new Timeline();
        entries.forEach((entry, index) => {
          live.add(entry, entry.subagent ?? 'main');
          if (steps[index].checkpointed) checkpoints.push(checkpoint(`c${index}`, entry.key, index));
          live.setCheckpoints(checkpoints);
          shown(live, { text }, ['subagent:x']);
        });
        const atOnce = shown(timelineOf(entries, checkpoints), { text }, ['subagent:x']);
        assert.deepEqual(shown(live, { text }, ['subagent:x']), atOnce);
        assert.equal(new Set(atOnce).size, atOnce.length);
      });
      fc.assert(property, { seed: 1, numRuns: 200 });
    });

    it('does not read earlier entries again for an append', () => {
      let reads = 0;
      const old = Object.defineProperty(reply('old', 1), 'text', { get: () => (reads++, 'needle') });
      const timeline = timelineOf([old]);
      shown(timeline, { text: 'needle' });
      timeline.add(reply('needle', 2), 'main');
      assert.deepEqual(shown(timeline, { text: 'needle' }, ['entry:old']), ['old', 'needle']);
      assert.equal(reads, 1);
    });
  });

  describe('filters', () => {
    const timeline = timelineOf(
      [
        reply('rules', 0, { kind: 'system', text: 'Total recall' }),
        reply('said', 1, { text: 'The TOTAL is off (a+b)' }),
        reply('usage', 2, { kind: 'context', used: 5 }),
        command('passed', 3),
        command('failed', 4, { failed: true, output: 'total differs' }),
        command('nested', 5, { subagent: 'x', output: 'subtotal' }),
        reply('end', 6, { kind: 'turn_end', reason: 'completed' }),
      ],
      [checkpoint('1', 'end', 7, { label: 'Before the rewrite' })],
    );

    it('leaves out bookkeeping, and system text until it is revealed', () => {
      assert.deepEqual(shown(timeline), ['said', 'passed', 'failed', 'subagent:x', 'checkpoint:1']);
      assert.equal(shown(timeline, {}, ['entry:rules'])[0], 'rules');
    });

    it('finds text in any case, in folded output, system text and sub-agents', () => {
      assert.deepEqual(shown(timeline, { text: ' total ' }), ['rules', 'said', 'failed', 'subagent:x', 'nested']);
      assert.deepEqual(shown(timeline, { text: '(a+b' }), ['said']);
      assert.deepEqual(shown(timeline, { text: 'rewrite' }), ['checkpoint:1']);
    });

    it('adds kinds up, and narrows them by text', () => {
      assert.deepEqual(shown(timeline, { kinds: ['errors', 'checkpoints'] }), ['failed', 'checkpoint:1']);
      assert.deepEqual(shown(timeline, { kinds: ['conversation'], text: 'total' }), ['said']);
    });
  });

  describe('slices', () => {
    const timeline = timelineOf(Array.from({ length: 100 }, (_, index) => reply(`k${index}`, index)));
    const place = (anchor) => {
      const { items, start, anchor: at, total } = timeline.slice(anchor, 9);
      return [start, at, items.length, total];
    };

    it('cuts a full slice around a row, a number or the end', () => {
      shown(timeline);
      assert.deepEqual(place({ id: 'entry:k50' }), [47, 50, 9, 100]);
      assert.deepEqual(place({ index: -5 }), [0, 0, 9, 100]);
      assert.deepEqual(place('end'), [91, 99, 9, 100]);
      assert.deepEqual(place({ id: 'entry:unknown' }), place('end'));
    });

    it('falls back on the next row where the filter hides the anchor', () => {
      assert.equal(shown(timeline, { text: '7' })[place({ id: 'entry:k20' })[1]], 'k27');
    });
  });

  describe('rows', () => {
    it('sends output only when it is unfolded', () => {
      const entry = command('c', 0, { output: 'boom', failed: true, exitCode: 2 });
      assert.deepEqual([rowFor(entry).body, rowFor(entry).unfolded, rowFor(entry).aside], [undefined, false, 'exit 2']);
      assert.equal(rowFor(entry, true).body, 'boom');
      assert.equal(rowFor(command('quiet', 0)).unfolded, undefined);
    });

    it('says in words how a noted test went', () => {
      const aside = (rest) =>
        rowFor(reply('t', 0, { kind: 'note', note: { kind: 'test', text: 'make', ...rest } })).aside;
      assert.equal(aside({ passed: 1, total: 2 }), 'failed (1 of 2 passed)');
      assert.deepEqual(
        [aside({ passed: 2 }), aside({ failed: 1 }), aside({ result: 'fail' })],
        ['passed', 'failed', 'failed'],
      );
    });

    it('cuts a long message, and says how much of a huge one it leaves out', () => {
      const entry = reply('r', 0, { text: 'word '.repeat(30_000) });
      assert.ok(rowFor(entry).text.length <= 1200);
      assert.match(rowFor(entry, true).text, /\(50000 more characters in the transcript\)$/);
    });

    it('masks every field of every kind, and strips terminal escapes', () => {
      const text = `red ${TOKEN.replace('_', '_\x1b[31m')}`;
      const bodies = [
        { kind: 'prompt', text },
        { kind: 'system', text },
        { kind: 'file', action: 'modify', path: text, summary: text, actor: text },
        { kind: 'command', command: text, output: text },
        { kind: 'tool', name: text, input: text, output: text },
        { kind: 'plan', todos: [{ text, status: 'in_progress' }] },
        { kind: 'note', note: { kind: 'finding', text, file: text, rationale: text, intent: text, detail: text } },
        { kind: 'compaction', summary: text },
        { kind: 'error', message: text, detail: text },
        { kind: 'turn_end', reason: 'error', message: text },
      ];
      for (const body of bodies) {
        const sent = JSON.stringify(rowFor({ key: 'k', at: null, ...body }, true));
        assert.ok(sent.includes('red') && !sent.includes(TOKEN.slice(4)) && !sent.includes('[31m'), sent);
      }
    });

    it('does not offer to open a deleted file, or one outside the checkout', () => {
      const opens = (rest) =>
        rowFor(reply('f', 0, { kind: 'file', action: 'modify', path: 'a.ts', ...rest })).file.opens;
      assert.deepEqual([opens({}), opens({ action: 'delete' }), opens({ outside: true })], [true, false, false]);
    });
  });

  describe('chart', () => {
    const chartOf = (entries, checkpoints = []) => {
      const activity = new Activity();
      for (const entry of entries) activity.add(entry);
      return activity.chart(checkpoints);
    };

    it('draws a long pause as one column, and marks checkpoints where they were made', () => {
      const day = 24 * 60 * MINUTE;
      const checkpoints = [
        checkpoint('1', 'b', 1),
        checkpoint('2', 'c', day),
        checkpoint('3', 'c', 2 * day, { label: TOKEN }),
      ];
      const { columns, markers } = chartOf(
        [reply('c', day), reply('a', 0), command('b', 1, { failed: true })],
        checkpoints,
      );
      assert.deepEqual(
        columns.map((column) => column.row ?? column.isBreak),
        ['entry:a', 'entry:b', true, 'entry:c'],
      );
      assert.equal(columns[1].counts.failures, 1);
      assert.deepEqual(
        markers.map(({ column, ids }) => [column, ids]),
        [
          [1, ['1']],
          [3, ['2', '3']],
        ],
      );
      assert.ok(!markers[1].title.includes(TOKEN));
    });

    it('is empty for a session with no times', () => {
      assert.deepEqual(chartOf([reply('a', null)], [checkpoint('1', 'a', 0)]), { columns: [], markers: [] });
    });

    it('counts every entry once, in a bounded number of adjoining columns', () => {
      const times = fc.array(fc.oneof(fc.nat(60 * MINUTE), fc.nat()), { maxLength: 400, size: 'max' });
      const property = fc.property(times, (seconds) => {
        const { columns } = chartOf(seconds.map((second, index) => reply(`k${index}`, second)));
        assert.ok(columns.length <= 120);
        assert.equal(
          columns.reduce((sum, { counts }) => sum + counts.messages, 0),
          seconds.length,
        );
        columns.slice(1).forEach((column, index) => assert.equal(column.from, columns[index].to));
      });
      fc.assert(property, { seed: 1, numRuns: 50 });
    });
  });

  it('picks the largest or the latest messages of the context, and totals them all', () => {
    const property = fc.property(
      fc.array(fc.nat(30), { size: 'medium' }),
      fc.integer({ min: 1, max: 5 }),
      (sizes, limit) => {
        const rows = sizes.map((tokens) => ({ role: 'tool', tokens }));
        const picked = (order) => summarizeContext(rows, order, limit).rows.map((row) => row.tokens);
        assert.deepEqual(picked('largest'), sizes.toSorted((a, b) => b - a).slice(0, limit));
        assert.deepEqual(picked('latest'), sizes.toReversed().slice(0, limit));
        assert.equal(
          summarizeContext(rows, 'latest', limit).tokens.tool,
          sizes.reduce((a, b) => a + b, 0),
        );
      },
    );
    fc.assert(property, { seed: 1 });
  });

  it('takes from the page only the requests it knows', () => {
    const subject = { root: '/shop', session: 'codex:1' };
    assert.equal(parseToHost({ type: 'act', action: 'resume', subject }).action, 'resume');
    for (const message of [
      null,
      { type: 'act', action: 'resume' },
      { type: 'act', action: 'emptyTrash', subject },
      { type: 'openFile', ref: 'a.ts', subject },
    ]) {
      assert.equal(parseToHost(message), undefined);
    }
  });
});

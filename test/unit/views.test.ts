import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { emptyState } from '../../src/model/state';
import { compactView } from '../../src/render/formats/compact';
import { ContextBreakdown, contextRow, contextView, estimateTokens, sizeBand } from '../../src/render/formats/context';
import { prioritySnapshot } from '../../src/render/formats/prioritySnapshot';
import { leanCtx } from '../../src/sources/tools/lean-ctx';
import { FIXTURES, sandbox } from '../support/sandbox';
import { catalogOf, collector, readAll, scopeOf } from '../support/sources';

const SESSION = { startedAt: '2026-01-01T10:00:00.000Z', updatedAt: '2026-01-01T10:59:59.000Z', cwd: '/shop' };
const TOKEN = `ghp_${'a1B2'.repeat(9)}`;

const entry = (body) => ({ key: 'k', at: null, ...body });
const note = (kind, text, rest = {}) => entry({ kind: 'note', author: 'agent', note: { kind, text, ...rest } });
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1));
function stateOf(entries) {
  const sink = collector();
  entries.forEach(sink.entry);
  return sink.state();
}
const lineOf = (text, start) => text.split('\n').find((line) => line.startsWith(start));

describe("lean-ctx's own example", () => {
  let box, head, state;
  before(async () => {
    box = sandbox(join('dev', 'shop'));
    box.install('lean-ctx', join(box.home, '.lean-ctx'));
    const finder = catalogOf(leanCtx, scopeOf(box));
    head = (await finder.scan()).sessions.find(({ id }) => id === '20260408-091500-4821');
    state = (await readAll(finder, head)).state();
  });

  it('gives its compact form', () => {
    assert.deepEqual(compactView(head, state).split('\n'), [
      'SESSION v14 | 1h 32m | 42 calls | 18400 tok saved',
      'Task: Fix VAT rounding [60%]',
      'Root: …/dev/shop',
      'Findings (2): Totals are cached | …/src/cart.ts:88 — rounds each line',
      'Decisions: Round once | Keep cents as integers',
      'Files (2): [? …/src/tax.ts map] [F1 …/src/cart.ts mod]',
      'Tests: 11/12 pass (npm test)',
      'Next: Add a test | Update the changelog',
    ]);
  });

  it('gives its snapshot', () => {
    const expected = fs.readFileSync(join(FIXTURES, 'lean-ctx', 'sessions', `${head.id}_snapshot.txt`), 'utf8');
    assert.equal(prioritySnapshot(state), expected.replaceAll('/home/dev/shop', box.root));
  });
});

describe('compact view', () => {
  it('has only a heading and a root for an empty session', () => {
    assert.equal(compactView(SESSION, emptyState()), 'SESSION v0 | 59m | 0 calls | 0 tok saved\nRoot: /shop');
    assert.match(compactView({ ...SESSION, startedAt: null }, emptyState()), /\| 0m \|/);
    assert.match(compactView({ ...SESSION, updatedAt: '2026-01-03T10:00:00.000Z' }, emptyState()), /\| 48h 0m \|/);
  });

  it('shortens paths of more than two parts, on Windows too', () => {
    const roots = ['src/a.ts', '/shop', '/dev/shop', 'C:\\Users\\dev\\shop'].map((cwd) =>
      lineOf(compactView({ ...SESSION, cwd }, emptyState()), 'Root'),
    );
    assert.deepEqual(roots, ['Root: src/a.ts', 'Root: /shop', 'Root: …/dev/shop', 'Root: …/dev/shop']);
  });

  it('shows the newest of each list and counts them all', () => {
    const text = compactView(
      SESSION,
      stateOf([
        ...times(25, (n) => note('finding', `f${n}`)),
        ...times(12, (n) => note('decision', `d${n}`)),
        ...times(12, (n) => note('next', `n${n}`)),
        ...times(60, (n) => entry({ kind: 'file', action: 'read', path: `${n}.ts` })),
      ]),
    );
    assert.equal(lineOf(text, 'Findings'), 'Findings (25): f25 | f24 | f23 | f22 | f21');
    assert.equal(lineOf(text, 'Decisions'), 'Decisions: d12 | d11 | d10');
    assert.equal(lineOf(text, 'Files'), `Files (60): ${times(10, (n) => `[? ${61 - n}.ts read]`).join(' ')}`);
    assert.equal(lineOf(text, 'Next'), `Next: ${times(10, (n) => `n${n + 2}`).join(' | ')}`);
  });

  it('draws on the prompt and the todos of a session that has no notes', () => {
    const todos = [
      { text: 'Write it', status: 'completed' },
      { text: 'Ship it', status: 'pending' },
    ];
    const state = stateOf([
      entry({ kind: 'prompt', text: 'Add\n\x1b[31mpaging' }),
      entry({ kind: 'file', action: 'modify', path: 'src/a.ts' }),
      entry({ kind: 'plan', todos }),
      note('test', 'make check', { result: 'fail' }),
    ]);
    assert.deepEqual(compactView(SESSION, state).split('\n'), [
      'SESSION v2 | 59m | 1 calls | 0 tok saved',
      'Task: Add paging',
      'Root: /shop',
      'Files (1): [? src/a.ts mod]',
      'Tests: fail (make check)',
      'Next: Ship it',
    ]);
  });
});

describe('priority snapshot', () => {
  it('escapes what would break its structure', () => {
    const text = prioritySnapshot(stateOf([note('task', 'a < b && </task>\n<stats>')]));
    assert.equal(lineOf(text, '<task>'), '<task>a &lt; b &amp;&amp; &lt;/task&gt; &lt;stats&gt;</task>');
  });

  it('trims an oversized section and keeps those after it whole', () => {
    const text = prioritySnapshot(stateOf([note('task', 'é'.repeat(5000), { percent: 40 }), note('next', 'Ship it')]));
    assert.match(lineOf(text, '<task>'), /^<task>é{900,}… \[40%\]<\/task>$/);
    assert.ok(
      text.endsWith('<next_steps>Ship it</next_steps>\n<stats>calls=0 saved=0tok</stats>\n</session_snapshot>'),
    );
  });

  it('lets the oldest decisions give way first', () => {
    const long = (kind) => times(12, (n) => note(kind, `${kind} ${n} ${'x'.repeat(400)}`));
    const text = prioritySnapshot(stateOf(['task', 'decision', 'finding', 'progress', 'next'].flatMap(long)));
    assert.match(lineOf(text, '<decisions>'), /^<decisions>… \| .*decision 12 x+…<\/decisions>$/);
  });

  it('always fits 2,048 bytes, well formed and with every section', () => {
    const unit = fc.constantFrom('a', ' ', '&', '<', '>', 'é', '😀', '\n', '|');
    const text = fc.string({ unit, maxLength: 700, size: 'max' }).map((rest) => `x${rest}`);
    const list = fc.array(text, { minLength: 1, maxLength: 14 });
    fc.assert(
      fc.property(fc.tuple(list, list, list, list, list, list, list), ([paths, ...notes]) => {
        const kinds = ['task', 'decision', 'finding', 'progress', 'test', 'next'];
        const snapshot = prioritySnapshot(
          stateOf([
            ...paths.map((path, n) => entry({ kind: 'file', action: n % 2 ? 'read' : 'modify', path })),
            ...notes.flatMap((texts, n) => texts.map((said) => note(kinds[n], said))),
          ]),
        );
        assert.ok(Buffer.byteLength(`${snapshot}\n`) <= 2048 && snapshot.isWellFormed());
        const sections = snapshot.split('\n').slice(1, -1);
        assert.deepEqual(
          sections.map((line) => /^<(\w+)>x?(?:[^<>&]|&(?:amp|lt|gt);)+<\/\1>$/.exec(line)?.[1]),
          ['task', 'files', 'decisions', 'findings', 'progress', 'tests', 'next_steps', 'stats'],
        );
      }),
      { seed: 2048, numRuns: 60 },
    );
  });
});

describe('context view', () => {
  const row = (tokens, role = 'user', preview = '') => ({ key: 'k', role, tokens, band: sizeBand(tokens), preview });

  it('estimates tokens as g3 does, in 32-bit floats', () => {
    assert.equal(estimateTokens('a'.repeat(200)), 55);
    assert.equal(estimateTokens('é'.repeat(100)), 55);
    assert.equal(estimateTokens(''), 0);
    for (const code of ['{', '```', 'fn ']) assert.equal(estimateTokens(code.padEnd(300, 'a')), 110);
  });

  it('has five bands with inclusive limits', () => {
    const bands = [1000, 1001, 5000, 5001, 10_000, 10_001, 20_000, 20_001].map(sizeBand);
    assert.deepEqual(bands, ['green', 'yellow', 'yellow', 'orange', 'orange', 'red', 'red', 'purple']);
  });

  it("lays out g3's example, with small counts in full", () => {
    const rows = [row(4200, 'system', 'You are a coding agent.'), row(9, 'user', 'Task: Add a discount code field')];
    assert.deepEqual(contextView(rows, { used: 67_600, total: 200_000, percent: 33.8 }).split('\n'), [
      'sys,   4K 🟡, You are a coding agent.',
      'usr,    9 🟢, Task: Add a discount code field',
      '',
      '--- TOTAL:  67K / 200K (33.8%) ---',
    ]);
    const counts = [999, 10_000, 999_999, 1e6, 2e9].map((tokens) => contextView([row(tokens)], null).slice(5, 9));
    assert.deepEqual(counts, [' 999', ' 10K', '999K', '  1M', '  2b']);
  });

  it('says what is unknown or estimated', () => {
    const total = (context) =>
      contextView([row(1500), row(1500)], context)
        .split('\n')
        .at(-1);
    assert.equal(total({ used: 9000, total: null, percent: null }), '--- TOTAL:   9K / unknown ---');
    assert.equal(total({ used: null, total: null, percent: 86.4 }), '--- TOTAL: unknown / unknown (86.4%) ---');
    assert.equal(total(null), '--- TOTAL:   3K / unknown (estimated) ---');
  });

  it('previews 120 characters on one line, masked before the cut', () => {
    assert.equal(contextRow(entry({ kind: 'prompt', text: 'a\r\nb' })).preview, 'a  b');
    assert.equal([...contextRow(entry({ kind: 'reply', text: '😀'.repeat(500) })).preview].length, 120);
    assert.doesNotMatch(contextRow(entry({ kind: 'prompt', text: `${'x '.repeat(52)}${TOKEN}` })).preview, /a1B2/);
  });

  it('holds the main thread since the last compaction, and its opening instructions', () => {
    const breakdown = new ContextBreakdown();
    [
      { kind: 'system', text: 'rules' },
      { kind: 'prompt', text: 'dropped' },
      { kind: 'compaction', summary: 'so far' },
      { kind: 'reply', text: 'elsewhere', subagent: 'a' },
      { kind: 'context', used: 5 },
      { kind: 'note', author: 'user', note: { kind: 'todo', text: 'never sent' } },
      { kind: 'file', action: 'read', path: 'big.ts', tokens: 30_000 },
    ].forEach((body) => breakdown.add(entry(body)));
    assert.deepEqual(
      breakdown.rows().map(({ role, band, preview }) => `${role} ${band} ${preview}`),
      ['system green rules', 'user green so far', 'tool purple read big.ts'],
    );
  });
});

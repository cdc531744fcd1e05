import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { baton, batonJson } from '../support/cli';
import { jsonLines, sandbox } from '../support/sandbox';
import { HOUR_MS, limitRow, PRICED_MODEL, spending, writeClaude, writeCodexQuota } from '../support/spending';
import { withAgents } from '../support/standIns';

const MARCH = { startMs: Date.parse('2026-03-20T10:00:00Z') };
const cents = (dollars) => (dollars === null ? null : Math.round(dollars * 100));
const oneTurn =
  (...reply) =>
  (rows) => [rows.prompt('Go'), rows.reply('Done.', spending(...reply))];
const inSeconds = (ms) => new Date(Math.round(ms / 1000) * 1000).toISOString();

/** A second project in the same home. */
const neighbourOf = (box) => ({ ...box, root: sandbox('blog').root });

describe('baton usage', () => {
  it('prices each kind of token, and a cache that is kept for an hour at its own price', () => {
    const box = sandbox();
    const cache = {
      cache_read_input_tokens: 100_000,
      cache_creation_input_tokens: 50_000,
      cache_creation: { ephemeral_1h_input_tokens: 10_000 },
    };
    writeClaude(box, 'one', oneTurn(20_000, 40_000, cache), MARCH);
    const { totals, rows } = batonJson(box, 'usage');
    const tokens = { input: 20_000, cacheRead: 100_000, cacheWrite: 50_000, output: 40_000 };
    assert.deepEqual(
      { ...totals, costUsd: cents(totals.costUsd) },
      { ...tokens, costUsd: 10 + 5 + 25 + 10 + 100, isEstimate: true, unpricedTokens: 0 },
    );
    assert.deepEqual(rows, [{ day: '2026-03-20', project: box.root, agent: 'claude', model: PRICED_MODEL, ...totals }]);
    assert.match(
      baton(box, 'usage').stdout,
      /^total +20K +100K +50K +40K +~\$1\.50\n\n~ is an estimate at API prices/m,
    );
  });

  it('gives an unknown model no cost, and says what the total leaves out', () => {
    const box = sandbox();
    writeClaude(box, 'one', oneTurn(1000, 500, {}, 'home-made'), MARCH);
    assert.equal(batonJson(box, 'usage').totals.costUsd, null);
    writeClaude(box, 'two', oneTurn(0.2e6, 0), MARCH);
    assert.deepEqual(
      batonJson(box, 'usage').rows.map(({ model, costUsd }) => [model, cents(costUsd)]),
      [
        [PRICED_MODEL, 100],
        ['home-made', null],
      ],
    );
    assert.match(
      baton(box, 'usage', '--by', 'model').stdout,
      /home-made .* no price\ntotal .* ~\$1\.00\+\n[^]*leaves out 1\.5K tokens/,
    );
  });

  it('takes Claude Code’s own figure, and of a fork’s only the fork’s share', () => {
    const bill = (inputTokens, costUSD) => ({
      type: 'cost-state',
      modelUsage: { 'home-made[1m]': { inputTokens, costUSD } },
    });
    const costOf = (...bills) => {
      const box = sandbox();
      writeClaude(box, 'one', (rows) => [oneTurn(1000, 0, {}, 'home-made')(rows), bills].flat(), MARCH);
      const { costUsd, isEstimate } = batonJson(box, 'usage').totals;
      return [cents(costUsd), isEstimate];
    };
    assert.deepEqual(costOf(bill(400, 1), bill(1000, 3)), [300, false]);
    assert.deepEqual(costOf(bill(4000, 12)), [300, true]);
    assert.deepEqual(costOf({ ...bill(1000, 3), hasUnknownModelCost: true }), [null, false]);
  });

  it('counts a request once that a later session copied under its own id, in any project', () => {
    const box = sandbox();
    const other = neighbourOf(box);
    const { rows: copied } = writeClaude(box, 'parent', oneTurn(1000, 10), MARCH);
    const copy = copied.map((row) => ({ ...row, sessionId: 'fork', cwd: other.root }));
    writeClaude(other, 'fork', (rows) => [copy, oneTurn(7, 1)(rows)].flat(), { startMs: MARCH.startMs + HOUR_MS });
    const { rows } = batonJson(box, 'usage', '--all');
    assert.deepEqual(Object.fromEntries(rows.map(({ project, input }) => [project, input])), {
      [box.root]: 1000,
      [other.root]: 7,
    });
    assert.equal(batonJson(box, 'usage').totals.input, 1000);
  });

  it('splits a session by the local day, and --since by the request', () => {
    const box = sandbox();
    const later = (timestamp) => (rows) => [
      ...oneTurn(1, 0)(rows),
      rows.prompt('More'),
      { ...rows.reply('Done.', spending(20, 0)), timestamp },
    ];
    writeClaude(box, 'one', later('2026-03-20T18:31:00.000Z'), MARCH);
    const daysIn = (TZ) =>
      batonJson({ ...box, env: { ...box.env, TZ } }, 'usage').rows.map(({ day, input }) => [day, input]);
    assert.deepEqual(daysIn('UTC'), [['2026-03-20', 21]]);
    assert.deepEqual(daysIn('Asia/Kolkata'), [
      ['2026-03-20', 1],
      ['2026-03-21', 20],
    ]);
    writeClaude(box, 'one', later(new Date().toISOString()), MARCH);
    assert.equal(batonJson(box, 'usage', '--since', '1d').totals.input, 20);
  });

  it('gives the same answer from its index, follows a session that grows, and names a damaged line', () => {
    const box = sandbox();
    let more;
    const { file } = writeClaude(
      box,
      'one',
      (rows) => {
        const first = oneTurn(1000, 10)(rows);
        more = oneTurn(5, 5)(rows);
        return first;
      },
      MARCH,
    );
    const first = batonJson(box, 'usage');
    const saved = fs.readdirSync(box.home, { recursive: true }).filter((name) => /work-\w+\.index$/.test(name));
    assert.equal(saved.length, 1);
    assert.deepEqual(batonJson(box, 'usage'), first);
    fs.truncateSync(join(box.home, saved[0]), 150);
    assert.deepEqual(batonJson(box, 'usage'), first);

    fs.appendFileSync(file, `{"cut\n${jsonLines(more)}`);
    for (let run = 0; run < 2; run++) {
      const { stdout, stderr } = baton(box, 'usage', '--json');
      assert.equal(JSON.parse(stdout).totals.input, 1005);
      assert.match(stderr, /one\.jsonl.*3/);
    }
  });
});

describe('an agent’s limit', () => {
  const limitsOf = (box) =>
    batonJson(box, 'usage').limits.map(({ agent, usedPercent, resetsAt, state }) => [
      agent,
      usedPercent,
      resetsAt,
      state,
    ]);
  const [soon, late, past] = [2, 90, -1].map((hours) => Date.now() + hours * HOUR_MS);
  const limited = (resetMs) => (rows) => [rows.prompt('Add VAT'), limitRow(rows, resetMs)];

  it('is the window that binds most, as any project last saw it', () => {
    const box = sandbox();
    writeCodexQuota(box, 1, [[10, 300, soon]], { atMs: Date.now() - HOUR_MS });
    writeCodexQuota(neighbourOf(box), 2, [
      [40, 300, soon],
      [93.5, 10_080, late],
    ]);
    writeCodexQuota(box, 3, [[100, 300, soon]], { atMs: Date.now(), id: 'codex_other_model' });
    assert.deepEqual(limitsOf(box), [['codex', 93.5, inSeconds(late), 'low']]);
    assert.match(baton(box, 'usage').stdout, /^codex: 93% of its weekly limit used, resets /m);
  });

  it('passes over a window that has reset', () => {
    const box = sandbox();
    writeCodexQuota(
      box,
      1,
      [
        [100, 300, past],
        [30, 10_080, late],
      ],
      { atMs: past - HOUR_MS },
    );
    assert.deepEqual(limitsOf(box), [['codex', 30, inSeconds(late), 'room']]);
  });

  it('holds after a session hit it, until it resets or another turn is completed', () => {
    const box = sandbox();
    writeClaude(box, 'one', limited(past), { startMs: past - HOUR_MS });
    assert.deepEqual(limitsOf(box), [['claude', null, inSeconds(past), 'reset']]);
    assert.equal(batonJson(box, 'list')[0].limitOver, true);
    writeClaude(box, 'one', limited(soon));
    assert.deepEqual(limitsOf(box), [['claude', null, inSeconds(soon), 'spent']]);
    assert.equal(batonJson(box, 'list')[0].limitOver, undefined);
    writeClaude(neighbourOf(box), 'two', oneTurn(1, 1), { startMs: Date.now() - 10_000 });
    assert.deepEqual(limitsOf(box), []);
  });

  it('keeps resume away from an agent that is at its limit in another project, and says why', () => {
    const box = withAgents(sandbox(), ['claude', 'codex', 'gemini']);
    const chosen = (...flags) => {
      const { stdout, stderr } = baton(box, 'resume', 'one', '--dry-run', '--json', ...flags);
      return [JSON.parse(stdout).command, stderr];
    };
    writeClaude(box, 'one', limited(soon));
    assert.equal(chosen()[0], 'codex');
    writeCodexQuota(neighbourOf(box), 1, [[100, 300, soon]]);
    const [command, said] = chosen();
    assert.equal(command, 'gemini');
    assert.match(said, /Gemini CLI is preferred to claude \(at its limit, resets .*\) and codex \(at its 5-hour limit/);
    assert.match(chosen('--in', 'codex')[1], /Codex: at its 5-hour limit, resets/);
    writeClaude(box, 'one', limited(past), { startMs: past - HOUR_MS });
    assert.equal(chosen()[0], 'claude');
  });
});

import assert from 'node:assert/strict';
import { groupSessions, isHistory, limitsInView, sessionsInView, standingOf } from '../../src/model/overview';
import { rankForResume } from '../../src/model/ranking';
import { nextStatusChange, statusOf, withSignal } from '../../src/model/status';
import { clip, clipBytes } from '../../src/base/text';
import { parseTime, relativeTime, shortAge } from '../../src/base/time';

const NOW = new Date(2026, 2, 20, 12).getTime();
const MINUTE = 60_000;
const DAY = 1440;
const ago = (minutes) => new Date(NOW - minutes * MINUTE).toISOString();
const session = (key, minutes, fields = {}) => ({
  key,
  id: key,
  status: 'ended',
  updatedAt: ago(minutes),
  startedAt: null,
  stop: null,
  continues: null,
  ...fields,
});

describe('status', () => {
  const CASES = [
    ['open', 'unknown', 29, 'working'],
    ['open', 'unknown', 31, 'stale'],
    ['open', 'running', 600, 'working'],
    ['open', 'gone', 0, 'stale'],
    ['waiting', 'unknown', 5, 'waiting'],
    ['waiting', 'running', 600, 'waiting'],
    ['finished', 'unknown', 0, 'idle'],
    ['finished', 'unknown', 31, 'ended'],
    ['finished', 'running', 600, 'idle'],
    ['finished', 'gone', 0, 'ended'],
    ['unknown', 'held', 0.5, 'working'],
    ['unknown', 'held', 30, 'idle'],
    ['unknown', 'held', 30.01, 'stale'],
    ['finished', 'held', 31, 'ended'],
    ['open', 'closed', 0, 'ended'],
  ];
  for (const [turn, presence, minutes, status] of CASES) {
    it(`is ${status} with the turn ${turn} and the agent ${presence}, after ${minutes} minutes`, () => {
      assert.equal(statusOf({ turn, presence, seenAt: ago(minutes) }, NOW), status);
    });
  }

  it('knows when the clock will change it', () => {
    const lock = { turn: 'unknown', presence: 'held', seenAt: ago(0) };
    assert.equal(nextStatusChange(lock, NOW), NOW + MINUTE);
    assert.equal(nextStatusChange(lock, NOW + MINUTE), NOW + 30 * MINUTE + 1);
    assert.equal(nextStatusChange(lock, NOW + 31 * MINUTE), undefined);
  });

  it('takes a hook’s word until the transcript has moved on', () => {
    const files = (minutes) => ({ turn: 'open', presence: 'unknown', seenAt: ago(minutes) });
    const signal = { turn: 'waiting', presence: 'unknown', at: ago(2) };
    assert.equal(statusOf(withSignal(files(3), signal, undefined), NOW), 'waiting');
    assert.equal(statusOf(withSignal(files(1), signal, undefined), NOW), 'working');
    assert.equal(statusOf(withSignal(files(3), signal, false), NOW), 'stale');
  });
});

describe('arranging sessions', () => {
  it('groups them live first, then pinned, by day and by month', () => {
    const sessions = [
      session('a', 5),
      session('b', 10, { status: 'idle' }),
      session('c', DAY),
      session('d', 3 * DAY),
      session('e', 10 * DAY),
      session('f', 40 * DAY),
      session('g', 50 * DAY, { pinned: true }),
    ];
    assert.deepEqual(
      groupSessions(sessions, NOW).map(
        ({ label, folded, sessions }) => `${label}${folded ? ' (folded)' : ''}: ${sessions.map(({ key }) => key)}`,
      ),
      [
        'Live: b',
        'Pinned: g',
        'Today: a',
        'Yesterday: c',
        'Tuesday, Mar 17: d',
        'March 2026 (folded): e',
        'February 2026 (folded): f',
      ],
    );
  });

  const limit = { stop: { reason: 'rate_limit' } };

  it('ranks what a limit stopped first, until it is old or taken over', () => {
    const sessions = [
      session('newest', 1, { continues: 'taken' }),
      session('stale', 40, { status: 'stale' }),
      session('taken', 50, limit),
      session('limit', 60, limit),
      session('old', 9 * DAY, limit),
    ];
    assert.deepEqual(
      rankForResume(sessions, NOW).map(({ key }) => key),
      ['limit', 'stale', 'newest', 'taken', 'old'],
    );
  });

  const reset = (minutes) => ({ stop: { reason: 'rate_limit', resetsAt: ago(minutes) }, limitOver: true });
  const inView = (...sessions) =>
    sessionsInView(
      sessions.map((one) => ({ session: one })),
      NOW,
    ).map((one) => one.session.key + (one.needsUser ? '!' : ''));

  it('puts whoever needs the user before the live sessions in the status bar', () => {
    const shown = inView(
      session('idle', 0, { status: 'idle' }),
      session('working', 0, { status: 'working' }),
      session('done', 40),
      session('reset', 3 * DAY, reset(10)),
      session('lock', 9 * DAY, { status: 'stale', current: true }),
      session('error', 50, { stop: { reason: 'error' } }),
      session('limit', 60, limit),
      session('waiting', 5, { status: 'waiting' }),
      session('old', 9 * DAY, { status: 'stale' }),
      session('long reset', 45 * DAY, reset(44 * DAY)),
    );
    assert.deepEqual(shown, ['waiting!', 'limit!', 'error!', 'lock!', 'reset!', 'working', 'idle']);
  });

  it('stops asking for the user once another session has taken over', () => {
    const shown = inView(
      session('open', 5, { status: 'idle', ...limit }),
      session('closed', 5, limit),
      session('second', 1, { status: 'working', continues: 'open' }),
      session('third', 1, { continues: 'closed' }),
    );
    assert.deepEqual(shown, ['second', 'open']);
  });

  it('says for a day that a session can go on, and keeps a limit that still holds out of history', () => {
    const sessions = [
      session('weekly', 3 * DAY, { stop: { reason: 'rate_limit', resetsAt: ago(-DAY) } }),
      session('reset', 3 * DAY, reset(60)),
      session('old', 45 * DAY, reset(44 * DAY)),
      session('undated', 45 * DAY, { ...limit, limitOver: true }),
      session('error', 45 * DAY, { stop: { reason: 'error' } }),
    ];
    assert.deepEqual(
      sessions.map((one) => `${standingOf(one, NOW)} ${isHistory(one, NOW)}`),
      ['limit false', 'canGoOn false', 'ended true', 'ended true', 'failed true'],
    );
  });

  it('puts a pinned session first among the live ones', () => {
    const sessions = [false, true].map((pinned, index) => session(`s${index}`, 1, { status: 'idle', pinned }));
    assert.deepEqual(
      groupSessions(sessions, NOW)[0].sessions.map(({ key }) => key),
      ['s1', 's0'],
    );
  });

  it('takes each agent’s latest limit, and leaves out one that reset long ago', () => {
    const reading = (agent, minutes, state) => ({ agent, state, seenAt: ago(minutes), resetsAt: ago(2 * DAY) });
    const limits = [
      reading('codex', 9, 'room'),
      reading('codex', 1, 'low'),
      reading('codex', 5, 'spent'),
      reading('claude', 3 * DAY, 'reset'),
    ];
    assert.deepEqual(limitsInView(limits, NOW), [limits[1]]);
  });
});

describe('times and text', () => {
  it('reads one instant in every spelling, and refuses an ambiguous one', () => {
    const spellings = [
      '2026-07-06T09:02:30Z',
      '2026-07-06 09:02:30 UTC',
      '2026-07-06t11:02:30.000000400+02:00',
      '2026-07-06T04:02:30-0500',
      1783328550,
      1783328550000,
    ];
    assert.deepEqual(new Set(spellings.map(parseTime)), new Set(['2026-07-06T09:02:30.000Z']));
    assert.deepEqual(
      ['2026-07-06T09:02:30', '06/07/2026', '2026-13-06T09:02:30Z', NaN, 1e300].map(parseTime),
      Array(5).fill(null),
    );
  });

  it('words an age', () => {
    assert.deepEqual(
      [-5, 0.9, 59, 119, 120, DAY, 2 * DAY, 16 * DAY].map((minutes) => relativeTime(ago(minutes), NOW)),
      ['just now', 'just now', '59 min ago', '1 hour ago', '2 hours ago', 'yesterday', '2 days ago', 'Mar 04, 2026'],
    );
    assert.deepEqual(
      [0, 0.2, 5, 150].map((minutes) => shortAge(ago(minutes), NOW).text),
      ['now', '10s', '5m', '2h'],
    );
    assert.equal(shortAge(ago(0.2), NOW).validForMs, 3000);
  });

  it('counts days by the calendar, as the sidebar’s groups do', () => {
    const ages = [35, 37, 59, 61].map((hours) => relativeTime(ago(hours * 60), NOW));
    assert.deepEqual(ages, ['yesterday', '2 days ago', '2 days ago', '3 days ago']);
  });

  it('never cuts inside a character', () => {
    assert.equal(clip('😀😀😀😀', 3), '😀😀…');
    assert.equal(clipBytes('😀😀😀', 10), '😀…');
  });
});

/** Scores briefings for facts kept and secrets leaked, and times the work behind one. See docs/briefings.md. */
import { composeBriefing } from '../src/session/briefing/compose';
import { entryText, type Entry } from '../src/session/entry';
import { FactCollector } from '../src/session/facts';
import { mask } from '../src/session/mask';
import type { State } from '../src/session/state';
import { StateBuilder } from '../src/session/stateBuilder';
import { formatBytes } from '../src/session/text';
import { HELD_OUT_SET } from './briefing/heldOutSet';
import { KINDS, plantedSession, type Planted, type Wordings } from './briefing/session';
import { TUNING_SET } from './briefing/tuningSet';
import { sideBySide, timed } from './support/measure';
import { formatMs, printTable } from './support/report';

const SESSIONS = 48;
const TURNS = 300;
const TURNS_IN_50_MB = 2750;

function stateOf(entries: Entry[]): State {
  const builder = new StateBuilder();
  for (const entry of entries) builder.add(entry);
  return builder.build();
}

const brief = (state: State, budget: number): string =>
  composeBriefing({
    session: { source: 'codex', id: 'bench', agent: 'codex', title: 'Checkout', updatedAt: '2026-03-02T10:00:00.000Z' },
    tag: 'baton-handoff-0123456789ab',
    state,
    notes: [],
    earlier: [],
    later: [],
    drift: null,
    background: [],
    fullRecord: '/home/dev/.codex/sessions/2026/03/02/rollout-2026-03-02T10-00-00-bench.jsonl',
    budget,
  }).text;

/** What pasting the end of the session would give, without the output of commands that passed. */
const tailOf = (entries: Entry[]): string =>
  entries
    .slice(-400)
    .map((entry) => (entry.kind === 'command' && !entry.output.includes('failing') ? entry.command : entryText(entry)))
    .join('\n')
    .slice(-8192);

const section = (text: string, heading: string): string => text.split(`## ${heading}\n`)[1]?.split('\n\n')[0] ?? '';

const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);

function score(sessions: Planted[], texts: string[]): Record<string, string> {
  const tally = (of: (session: Planted) => string[][]): boolean[] =>
    sessions.flatMap((session, n) => of(session).map((parts) => parts.every((part) => texts[n].includes(part))));
  const listed = (kind: (typeof KINDS)[number], heading: string): boolean[] =>
    sessions.flatMap(({ facts }, n) => facts[kind].map(([part]) => section(texts[n], heading).includes(part)));
  const strays = ({ facts, overruled }: Planted, n: number): number => {
    const planted = [...facts.instructions, ...facts.decisions, ...facts['dead ends'], overruled].flat();
    return ['Standing instructions', 'Decisions', 'Dead ends']
      .flatMap((heading) => section(texts[n], heading).split('\n'))
      .filter((line) => line !== '' && !planted.some((part) => line.includes(part))).length;
  };
  const percent = (hits: boolean[]) => `${Math.floor((100 * hits.filter(Boolean).length) / hits.length)}%`;
  const count = (hits: boolean[]) => `${hits.filter(Boolean).length} of ${hits.length}`;
  return {
    ...Object.fromEntries(KINDS.map((kind) => [kind, percent(tally(({ facts }) => facts[kind]))])),
    'decisions under Decisions': percent(listed('decisions', 'Decisions')),
    'dead ends under Dead ends': percent(listed('dead ends', 'Dead ends')),
    'other lines listed as facts': (sum(sessions.map(strays)) / sessions.length).toFixed(1),
    'overruled, still shown': count(tally(({ overruled }) => [[overruled]])),
    'secrets leaked': count(tally(({ secrets }) => secrets.map((secret) => [secret.slice(-8)]))),
  };
}

function printScores(title: string, wordings: Wordings): void {
  const sessions = Array.from({ length: SESSIONS }, (_, seed) => plantedSession(seed, wordings, TURNS));
  const states = sessions.map(({ entries }) => stateOf(entries));
  const columns = Object.entries({
    '8 KB': states.map((state) => brief(state, 8192)),
    '2 KB': states.map((state) => brief(state, 2048)),
    'last 8 KB of the session': sessions.map(({ entries }) => tailOf(entries)),
  }).map(([name, texts]) => [name, score(sessions, texts)] as const);
  printTable(
    `${title}: ${SESSIONS} sessions of ${TURNS} turns`,
    Object.keys(columns[0][1]).map((kept) => ({
      kept,
      ...Object.fromEntries(columns.map(([name, scores]) => [name, scores[kept]])),
    })),
  );
}

async function printTimes(): Promise<void> {
  const { entries } = plantedSession(1, TUNING_SET, TURNS_IN_50_MB);
  const size = (some: Entry[]) => formatBytes(sum(some.map((entry) => entryText(entry).length)));
  const said = entries.filter(({ kind }) => kind === 'prompt' || kind === 'reply');
  const talk = said.map(entryText).join('\n');
  const state = stateOf(entries);
  const times = await sideBySide({
    facts: () =>
      timed(() => {
        const collector = new FactCollector();
        for (const entry of entries) collector.add(entry);
        collector.best();
      }),
    'whole state': () => timed(() => stateOf(entries)),
    briefing: () => timed(() => brief(state, 8192)),
    'masking all the conversation': () => timed(() => mask(talk)),
  });
  printTable(
    `One session of ${size(entries)}, of which ${size(said)} is conversation`,
    Object.entries(times).map(([work, { ms, cpuMs }]) => ({ work, time: formatMs(ms), CPU: formatMs(cpuMs) })),
  );
}

printScores('Wordings used for tuning', TUNING_SET);
printScores('Held-out wordings', HELD_OUT_SET);
void printTimes();

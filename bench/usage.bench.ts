// Adding up the tokens of 1,000 sessions, beside agentsview with its index built and its daemon up.
import assert from 'node:assert/strict';
import { CLI } from '../test/support/cli';
import { AGENTSVIEW, besideAgentsview, withAgentsview } from './support/agentsview';
import { corpus } from './support/corpus';
import { job } from './support/jobs';
import { sideBySide, timedProgram } from './support/measure';
import { formatMs, printTable, ratioRow } from './support/report';

/** Baton's name for each kind of token, with agentsview's. */
const KINDS = {
  input: 'inputTokens',
  cacheRead: 'cacheReadTokens',
  cacheWrite: 'cacheCreationTokens',
  output: 'outputTokens',
};

async function main(): Promise<void> {
  const data = corpus();
  const baton = job(data, [CLI, 'usage', '--all', '--json'], (out) => JSON.parse(out).totals.output > 0);
  const first = baton();

  await withAgentsview(data, async ({ program, env }) => {
    const daily = [program, 'usage', 'daily', '--all', '--json', '--offline', '--no-sync'];
    const peer = () => timedProgram(daily, { cwd: data.root, env });
    const [ours, theirs] = [first, peer()].map(({ stdout }) => JSON.parse(stdout).totals);
    const counts = Object.entries(KINDS).map(([kind, name]) => ({
      Tokens: kind,
      Baton: ours[kind],
      Peer: theirs[name],
    }));
    printTable(`Token totals, against ${AGENTSVIEW}`, counts);
    for (const { Tokens, Baton, Peer } of counts) assert.equal(Baton, Peer, `the ${Tokens} tokens differ`);

    const times = await sideBySide({ baton, peer });
    printTable('1,000 sessions, 500 MB (whole processes, medians of 7)', [
      ratioRow('usage --all, second time, against agentsview usage daily', times.baton, times.peer, 1),
    ]);
  });
  console.log(`\nThe first time, which reads and prices every session, took ${formatMs(first.ms)}.`);
}

void besideAgentsview(main);

// Listing and briefing Claude Code sessions, beside the session reader of the Claude Agent SDK.
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { sync as run } from 'cross-spawn';
import { writeFile } from '../test/support/sandbox';
import { BENCH_CACHE, corpus } from './support/corpus';
import { briefing, firstTime, job, list } from './support/jobs';
import { sideBySide, type Sample } from './support/measure';
import { formatMs, formatRatio, printTable, ratioRow } from './support/report';

const PEER = '@anthropic-ai/claude-agent-sdk';
const PEER_VERSION = '0.3.358';
const PEER_SCRIPT = `
import { getSessionMessages, listSessions } from '${PEER}';
const [id] = process.argv.slice(2);
const options = { dir: process.cwd() };
console.log((await (id ? getSessionMessages(id, options) : listSessions(options))).length);
`;

/** Gives the script that runs the peer. */
function installPeer(): string {
  const folder = join(BENCH_CACHE, `claude-agent-sdk-${PEER_VERSION}`);
  if (!fs.existsSync(join(folder, 'package-lock.json'))) {
    writeFile(join(folder, 'package.json'), JSON.stringify({ private: true, dependencies: { [PEER]: PEER_VERSION } }));
    const flags = ['--ignore-scripts', '--omit=optional', '--no-audit', '--no-fund'];
    assert.equal(
      run('npm', ['install', ...flags], { cwd: folder, stdio: 'inherit' }).status,
      0,
      `${PEER} did not install`,
    );
  }
  return writeFile(join(folder, 'read.mjs'), PEER_SCRIPT);
}

const row = (name: string, baton: Sample, peer: Sample, most?: number) => ({
  ...ratioRow(name, baton, peer, most),
  'CPU ratio': formatRatio(baton.cpuMs / peer.cpuMs),
  'Memory ratio': formatRatio(baton.mb / peer.mb),
});

async function main(): Promise<void> {
  const peer = installPeer();
  const [cached, uncached] = [corpus(), corpus()];
  const { sessions } = cached;
  const [largest] = sessions;

  const lists = await sideBySide({
    peer: job(cached, [peer], (out) => Number(out) === sessions.length),
    first: firstTime(uncached, list(uncached, sessions.length)),
    second: list(cached, sessions.length),
  });
  const briefings = await sideBySide({
    peer: job(cached, [peer, largest.id], (out) => Number(out) > 5000),
    first: firstTime(uncached, briefing(uncached, largest.id)),
    second: briefing(cached, largest.id),
  });
  printTable(`1,000 sessions, 500 MB, against ${PEER} ${PEER_VERSION} (whole processes, medians of 7)`, [
    row('List, first time', lists.first, lists.peer),
    row('List, second time', lists.second, lists.peer, 1 / 5),
    row('Brief the 50 MB one, first time (the peer only loads it)', briefings.first, briefings.peer, 2 / 3),
    row('Brief the 50 MB one, second time', briefings.second, briefings.peer, 1 / 4),
  ]);
  const { bare } = await sideBySide({ bare: job(cached, ['--eval', ''], (out) => out === '') });
  console.log(`\nNode ${process.version} alone takes ${formatMs(bare.ms)} and ${bare.mb.toFixed(0)} MB.`);
}

void main();

// Listing, briefing and following Claude Code sessions, beside the session reader of the Claude Agent SDK.
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { sync as run } from 'cross-spawn';
import { Workspace } from '../src/workspace/workspace';
import { claudeProjectFolder } from '../test/support/claudeRows';
import { CLI } from '../test/support/cli';
import { jsonLines, REPOSITORY, sandbox, writeFile } from '../test/support/sandbox';
import { MB, sessionId, writeClaudeSession, writeClaudeSessions, type GeneratedSession } from './support/claudeData';
import { sideBySide, timed, timedProcess, type Sample } from './support/measure';
import { formatMs, formatRatio, formatSample, printTable } from './support/report';

const PEER = '@anthropic-ai/claude-agent-sdk';
const PEER_VERSION = '0.3.358';
const PEER_SCRIPT = `
import { getSessionMessages, listSessions } from '${PEER}';
const [id] = process.argv.slice(2);
const options = { dir: process.cwd() };
console.log((await (id ? getSessionMessages(id, options) : listSessions(options))).length);
`;

type Box = ReturnType<typeof sandbox>;

/** Gives the script that runs the peer. */
function installPeer(): string {
  const folder = join(REPOSITORY, '.cache', 'bench', `claude-agent-sdk-${PEER_VERSION}`);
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

/** A whole process, whose output has to pass `check`. */
function job(box: Box, args: string[], check: (stdout: string) => boolean): () => Sample {
  return () => {
    const sample = timedProcess(args, { cwd: box.root, env: box.env });
    assert.ok(check(sample.stdout), `${args.join(' ')} printed: ${sample.stdout.slice(0, 500)}`);
    return sample;
  };
}

const list = (box: Box, count: number) => job(box, [CLI, 'list', '--json'], (out) => JSON.parse(out).length === count);
const briefing = (box: Box, id: string) => job(box, [CLI, 'resume', id, '--print'], (out) => out.includes('npm test'));

const verdict = (target: string, met: boolean): string => `${target}: ${met ? 'met' : 'MISSED'}`;

async function againstPeer(name: string, jobs: Record<'peer' | 'baton', () => Sample>, faster: number, leaner: number) {
  const { peer, baton } = await sideBySide(jobs);
  const [speed, memory] = [peer.ms / baton.ms, peer.mb / baton.mb];
  return {
    Job: name,
    Peer: formatSample(peer),
    Baton: formatSample(baton),
    Faster: formatRatio(speed),
    'Less memory': formatRatio(memory),
    'Less CPU': formatRatio(peer.cpuMs / baton.cpuMs),
    Target: verdict(`${faster}x and ${leaner}x`, speed >= faster && memory >= leaner),
  };
}

function growth(name: string, { small, large }: Record<'small' | 'large', Sample>, time: number, memory?: number) {
  const met = large.ms / small.ms <= time && (memory === undefined || large.mb / small.mb <= memory);
  return {
    Job: name,
    Small: formatSample(small),
    Large: formatSample(large),
    Time: formatRatio(large.ms / small.ms),
    Memory: small.mb === undefined ? '' : formatRatio(large.mb / small.mb),
    Target: verdict(memory === undefined ? `${time}x` : `${time}x and ${memory}x`, met),
  };
}

/** What the editor does on a write: list the changed file again, read the new line, and build the state. */
async function oneMoreLine(box: Box, small: GeneratedSession, large: GeneratedSession) {
  const workspace = await Workspace.open(box);
  async function appender({ id, path, rows }: GeneratedSession): Promise<() => Promise<Sample>> {
    const state = async () => (await workspace.log(workspace.session(`claude-code:${id}`))).state();
    await state();
    let count = 0;
    return () => {
      const text = `Step ${++count} is done.`;
      fs.appendFileSync(path, jsonLines([rows.reply(text)]));
      return timed(async () => {
        await workspace.refresh([path]);
        assert.equal((await state()).recent.at(-1).text, text);
      });
    };
  }
  return sideBySide({ small: await appender(small), large: await appender(large) }, { runs: 201, warmUps: 20 });
}

/** Each transcript under ten ids, as hard links: copies would take 5 GB. */
function linkTenTimes(box: Box, sessions: readonly GeneratedSession[]): Box {
  const home = join(box.base, 'larger-home');
  const folder = claudeProjectFolder(home, box.root);
  for (let index = 0; index < 10 * sessions.length; index++) {
    const { id, path } = sessions[index % sessions.length];
    const subagents = join(dirname(path), id, 'subagents');
    const link = (from: string, ...to: string[]): void => {
      fs.mkdirSync(dirname(join(folder, ...to)), { recursive: true });
      fs.linkSync(from, join(folder, ...to));
    };
    link(path, `${sessionId(index)}.jsonl`);
    for (const name of fs.existsSync(subagents) ? fs.readdirSync(subagents) : []) {
      link(join(subagents, name), sessionId(index), 'subagents', name);
    }
  }
  return { ...box, home, env: { ...box.env, HOME: home, USERPROFILE: home } };
}

function alone(bytes: number): () => Sample {
  const box = sandbox();
  return briefing(box, writeClaudeSession(box, 0, bytes).id);
}

async function main(): Promise<void> {
  const peer = installPeer();
  const box = sandbox();
  box.git('init', '--quiet');
  const sessions = writeClaudeSessions(box);
  const [largest, oneMegabyte] = sessions;

  const peerList = job(box, [peer], (out) => Number(out) === sessions.length);
  const peerLoad = job(box, [peer, largest.id], (out) => Number(out) > 5000);
  printTable(`1,000 sessions, 500 MB, against ${PEER} ${PEER_VERSION} (whole processes, medians of 7)`, [
    await againstPeer('List them', { peer: peerList, baton: list(box, sessions.length) }, 5, 3),
    await againstPeer(
      'Brief the 50 MB one (the peer only loads it)',
      { peer: peerLoad, baton: briefing(box, largest.id) },
      2,
      2,
    ),
  ]);

  const lists = await sideBySide(
    { small: list(box, 1000), large: list(linkTenTimes(box, sessions), 10_000) },
    { runs: 5 },
  );
  const briefings = await sideBySide({ small: alone(50 * MB), large: alone(500 * MB) }, { runs: 3 });
  printTable('Growth (medians)', [
    growth(
      'One more line in a 1 MB and a 50 MB session, in process',
      await oneMoreLine(box, oneMegabyte, largest),
      1.5,
    ),
    growth('List 1,000 and 10,000 sessions', lists, 12),
    growth('Brief a 50 MB and a 500 MB session, alone in its workspace', briefings, 12, 2),
  ]);
  const { bare } = await sideBySide({ bare: job(box, ['--eval', ''], (out) => out === '') });
  console.log(`\nNode ${process.version} alone takes ${formatMs(bare.ms)} and ${bare.mb.toFixed(0)} MB.`);
}

void main();

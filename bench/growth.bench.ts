// How time and memory grow with the number of sessions and with the size of one.
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { Workspace } from '../src/catalog/workspace';
import { claudeProjectFolder } from '../test/support/claudeRows';
import { CLI } from '../test/support/cli';
import { jsonLines, sandbox } from '../test/support/sandbox';
import { MB, sessionId, writeClaudeSession, writeClaudeSessions, type GeneratedSession } from './support/claudeData';
import { placeOf, RARE_WORD, type Place } from './support/corpus';
import { briefing, buildIndex, firstTime, job, list, search, type Job } from './support/jobs';
import { sideBySide, timed, type Sample } from './support/measure';
import { formatRatio, formatSample, printTable, verdict } from './support/report';

const SESSIONS = 1000;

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
async function oneMoreLine() {
  const box = sandbox();
  const [small, large] = [MB, 50 * MB].map((bytes, index) => writeClaudeSession(box, index, bytes));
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
        assert.equal((await state()).turns.at(-1).messages.at(-1).text, text);
      });
    };
  }
  return sideBySide({ small: await appender(small), large: await appender(large) }, { runs: 201, warmUps: 20 });
}

/** Each transcript under ten ids, as hard links: copies would take ten times the room. */
function linkTenTimes(box: ReturnType<typeof sandbox>, sessions: readonly GeneratedSession[]): Place {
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
  return placeOf(box.root, home);
}

function alone(bytes: number): Job {
  const box = sandbox();
  box.git('init', '--quiet');
  return firstTime(box, briefing(box, writeClaudeSession(box, 0, bytes).id));
}

/** Only the oldest session is unfinished, so `resume --unfinished` has to look at them all. */
function finishAllButOldest(sessions: readonly GeneratedSession[]): void {
  for (const [index, { path, rows }] of sessions.entries()) {
    const todos = [{ content: 'Run npm test', status: index === 0 ? 'pending' : 'completed' }];
    const prompt = rows.prompt(index === 1 ? `Explain the ${RARE_WORD} of totals.` : 'Finish up.');
    fs.appendFileSync(path, jsonLines([prompt, ...rows.tool('TodoWrite', { todos }, 'Done'), rows.reply('Done.')]));
  }
}

async function tenTimesTheSessions() {
  const box = sandbox();
  box.git('init', '--quiet');
  const sessions = writeClaudeSessions(box, { count: SESSIONS, totalBytes: 80 * MB, largestBytes: MB });
  finishAllButOldest(sessions);
  const larger = linkTenTimes(box, sessions);
  await buildIndex(box, search(box, 1));
  await buildIndex(larger, search(larger, 10));
  const jobs: Record<string, (place: Place, times: number) => Job> = {
    list: (place, times) => list(place, times * SESSIONS),
    search,
    'resume --unfinished': (place) =>
      job(place, [CLI, 'resume', '--unfinished', '--print'], (out) => out.includes('Run npm test')),
    'cleanup --dry-run': (place) =>
      job(place, [CLI, 'cleanup', '--dry-run', '--json'], (out) => !JSON.parse(out).moved),
    doctor: (place) => job(place, [CLI, 'doctor'], (out) => out.includes('Claude Code')),
  };
  const rows = [];
  for (const [name, make] of Object.entries(jobs)) {
    // The searches above have warmed the caches.
    const samples = await sideBySide({ small: make(box, 1), large: make(larger, 10) }, { runs: 3, warmUps: 0 });
    rows.push(growth(`${name}, 1,000 and 10,000 sessions (80 and 800 MB)`, samples, 12));
  }
  return rows;
}

async function main(): Promise<void> {
  const [small, large] = [50 * MB, 500 * MB].map(alone);
  const briefings = await sideBySide({ small, large }, { runs: 3, warmUps: 0 });
  printTable('Growth (medians)', [
    growth('One more line in a 1 MB and a 50 MB session, in process', await oneMoreLine(), 1.5),
    growth('Brief a 50 MB and a 500 MB session for the first time', briefings, 12, 2),
    ...(await tenTimesTheSessions()),
  ]);
}

void main();

// Searching and listing 1,000 sessions, beside agentsview with its index built and its daemon up, and beside grep.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { join } from 'node:path';
import { cacheFolder } from '../src/disk/cacheFolder';
import { sizeOnDisk } from '../src/disk/read';
import { formatBytes } from '../src/base/text';
import { batonAsync } from '../test/support/cli';
import { AGENTSVIEW, besideAgentsview, withAgentsview } from './support/agentsview';
import { corpus, RARE_SESSIONS, RARE_WORD, type Place } from './support/corpus';
import { buildIndex, deleteCache, firstTime, list, search, type Job } from './support/jobs';
import { sideBySide, timed, timedProgram, type Sample } from './support/measure';
import { formatMs, printTable, ratioRow, verdict } from './support/report';

const HITS = RARE_SESSIONS.length;
const MOST_MB = 150;
/** agentsview gives no more sessions at once. Baton lists all 1,000. */
const PEER_ROWS = 500;

/** A program that has to print `expected` results, as `count` reads them. */
function program(
  place: Pick<Place, 'root' | 'env'>,
  command: string[],
  expected: number,
  count: (stdout: string) => number,
): Job {
  return () => {
    const sample = timedProgram(command, { cwd: place.root, env: place.env });
    assert.equal(count(sample.stdout), expected, command.join(' '));
    return sample;
  };
}

async function untilFirstHit(place: Place): Promise<Sample> {
  let run: ReturnType<typeof batonAsync>;
  const sample = await timed(() => {
    run = batonAsync(place, ['search', RARE_WORD]);
    return once(run.child.stdout, 'data');
  });
  assert.match((await run).stdout, new RegExp(RARE_WORD));
  deleteCache(place);
  return sample;
}

async function main(): Promise<void> {
  const [cached, uncached] = [corpus(), corpus()];
  const transcripts = join(cached.home, '.claude', 'projects');
  const count = cached.sessions.length;
  const indexingMs = await buildIndex(cached, search(cached, HITS));

  await withAgentsview(cached, async (peer) => {
    const agentsview = (args: string[], field: string, expected: number): Job =>
      program(
        { ...cached, env: peer.env },
        [peer.program, 'session', ...args, '--json', '--include-one-shot'],
        expected,
        (out) => JSON.parse(out)[field].length,
      );
    const warm = await sideBySide({
      search: search(cached, HITS),
      words: agentsview(['search', RARE_WORD, '--fts'], 'matches', HITS),
      substrings: agentsview(['search', RARE_WORD], 'matches', HITS),
      list: list(cached, count),
      peerList: agentsview(['list', '--limit', String(PEER_ROWS)], 'sessions', PEER_ROWS),
    });
    const cold = await sideBySide(
      {
        grep: program(cached, ['grep', '-rli', RARE_WORD, transcripts], HITS, (out) => out.trim().split('\n').length),
        search: firstTime(uncached, search(uncached, HITS)),
        firstHit: () => untilFirstHit(uncached),
        list: firstTime(uncached, list(uncached, count)),
      },
      { runs: 5 },
    );

    printTable(`1,000 sessions, 500 MB, against ${AGENTSVIEW} and grep (whole processes, medians)`, [
      ratioRow('Search, second time, against agentsview --fts (whole words in messages)', warm.search, warm.words, 1),
      ratioRow('Search, second time, against agentsview (any text, as Baton)', warm.search, warm.substrings, 1),
      ratioRow('Search with no index, against grep -rli', cold.search, cold.grep, 5),
      ratioRow('Its first hit, against grep -rli', cold.firstHit, cold.grep),
      ratioRow(`List, second time, against agentsview's first ${PEER_ROWS}`, warm.list, warm.peerList, 1),
    ]);
    const peak = (name: string, ...samples: Sample[]) => {
      const mb = Math.max(...samples.map((sample) => sample.mb));
      return {
        What: `Peak memory of ${name}`,
        Size: `${mb.toFixed(0)} MB`,
        Target: verdict(`${MOST_MB} MB`, mb < MOST_MB),
      };
    };
    const share = (name: string, folder: string, most?: number) => {
      const part = sizeOnDisk(folder) / sizeOnDisk(transcripts);
      const size = `${formatBytes(sizeOnDisk(folder))}, ${(100 * part).toFixed(1)}% of the transcripts`;
      return { What: name, Size: size, Target: most ? verdict(`${100 * most}%`, part < most) : '' };
    };
    printTable('Memory and disk', [
      peak('list', warm.list, cold.list),
      peak('search', warm.search, cold.search),
      share('The whole cache folder', cacheFolder(cached), 0.1),
      share("agentsview's index", peer.index),
    ]);
    console.log(`\nBaton built its index in the background in ${formatMs(indexingMs)}.`);
  });
}

void besideAgentsview(main);

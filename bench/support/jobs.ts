import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { indexFolder } from '../../src/catalog/searchFolders';
import { cacheFolder } from '../../src/disk/cacheFolder';
import { CLI } from '../../test/support/cli';
import { until } from '../../test/support/sandbox';
import { RARE_WORD, type Place } from './corpus';
import { timedProcess, type Sample } from './measure';

export type Job = () => Sample;

/** A whole Node process, whose output has to pass `check`. */
export function job({ root, env }: Place, args: string[], check: (stdout: string) => boolean): Job {
  return () => {
    const sample = timedProcess(args, { cwd: root, env });
    assert.ok(check(sample.stdout), `${args.join(' ')} printed: ${sample.stdout.slice(0, 500)}`);
    return sample;
  };
}

const rows = (count: number) => (stdout: string) => JSON.parse(stdout).length === count;

export const list = (place: Place, count: number): Job => job(place, [CLI, 'list', '--json'], rows(count));

export const search = (place: Place, hits: number): Job => job(place, [CLI, 'search', RARE_WORD, '--json'], rows(hits));

export const briefing = (place: Place, id: string): Job =>
  job(place, [CLI, 'resume', id, '--print'], (out) => out.includes('npm test'));

/** Deleting the folder also ends an indexer, which would otherwise compete with the next job. */
export const deleteCache = (place: Place): void =>
  fs.rmSync(cacheFolder(place), { recursive: true, force: true, maxRetries: 5 });

/** The job with no cache. Its place must be one that no other job uses. */
export function firstTime(place: Place, run: Job): Job {
  return () => {
    const sample = run();
    deleteCache(place);
    return sample;
  };
}

/** Searches once, and waits for the indexer that this starts. Gives how long that took, in milliseconds. */
export async function buildIndex(place: Place, searchOnce: Job): Promise<number> {
  searchOnce();
  const start = performance.now();
  await until(() => !fs.existsSync(join(indexFolder(place), 'job.json')), 'the search index', 600_000);
  return performance.now() - start;
}

import assert from 'node:assert/strict';
import { appendFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { formatBytes } from '../src/base/text';
import { Snapshots } from '../src/store/snapshots/snapshots';
import { sandbox } from '../test/support/sandbox';
import { sideBySide, timed } from './support/measure';
import { formatMs, formatRatio, printTable, ratioRow } from './support/report';

const FILES = 50_000;
const CHANGED = 5;

const pathOf = (file: number) =>
  `packages/p${Math.floor(file / 1000)}/src/m${Math.floor(file / 25) % 40}/file${file}.ts`;

async function firstSnapshotOf(files: number) {
  const box = sandbox();
  for (let file = 0; file < files; file++) box.write(`data/${file >> 9}/${file}.json`, `{"n":${file}}`);
  const snapshots = new Snapshots({ folder: join(box.base, 'snapshots'), env: box.env, maxFileBytes: 1024 });
  return timed(() => snapshots.take(box.root));
}

async function main() {
  const box = sandbox();
  const lastWeek = Date.now() / 1000 - 7 * 24 * 3600;
  for (let file = 0; file < FILES; file++) {
    utimesSync(box.write(pathOf(file), `export const value${file} = ${file};\n`.repeat(20)), lastWeek, lastWeek);
  }
  box.write('.gitignore', 'node_modules/\n*.log\n');
  box.write('node_modules/left-pad/index.js', '');
  box.write('debug.log', '');
  box.git('init', '--quiet');
  box.git('-c', 'core.bigFileThreshold=1', 'add', '--all');
  box.git('-c', 'gc.auto=0', 'commit', '--quiet', '--message', 'Start');
  // Both sides read a file again while its timestamps are as young as their index.
  await sleep(2500);

  const folder = join(box.root, '.git', 'baton', 'snapshots');
  const snapshots = new Snapshots({ folder, env: box.env, maxFileBytes: 10 * 1024 * 1024 });
  let last: string;
  const first = await timed(async () => ({ id: last } = await snapshots.take(box.root)));
  const firstSize = await snapshots.size();

  let edits = 0;
  const edit = () => {
    for (let count = 0; count < CHANGED; count++) {
      appendFileSync(join(box.root, pathOf((++edits * 9973) % FILES)), '// edited\n');
    }
  };
  const { status, changed, unchanged } = await sideBySide(
    {
      status: () => timed(() => box.git('status', '--porcelain')),
      changed: async () => {
        const before = last;
        edit();
        const sample = await timed(async () => ({ id: last } = await snapshots.take(box.root)));
        assert.equal((await snapshots.compare(before, last)).length, CHANGED);
        return sample;
      },
      unchanged: () => timed(() => snapshots.take(box.root)),
    },
    { runs: 15 },
  );

  const row = (job, { ms }, target = '') => ({
    Job: job,
    Time: formatMs(ms),
    'Against git status': formatRatio(ms / status.ms),
    Target: target,
  });
  printTable(`Snapshots of ${FILES.toLocaleString('en-US')} files, in process, git's own time included`, [
    row('git status', status),
    row(`Snapshot, ${CHANGED} files changed`, changed, 'at most 2x'),
    row('Snapshot, nothing changed', unchanged),
    row(`First snapshot (${formatBytes(firstSize)} stored)`, first),
  ]);
  const [small, large] = [await firstSnapshotOf(20_000), await firstSnapshotOf(200_000)];
  printTable('First snapshots of small files', [ratioRow('200,000 files against 20,000', large, small, 12)]);
}

void main();

// Large workspaces in the real editor: time to the list, a write's way to the status bar, stalls, idle CPU and watches.
import * as fs from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Editor } from '../test/editor/support/editor';
import { eventually } from '../test/editor/support/patience';
import { batonJson } from '../test/support/cli';
import { storeOf } from '../test/support/repositories';
import { jsonLines, writeFile } from '../test/support/sandbox';
import { LOG, traceEvents } from '../test/support/trace';
import { writeClaudeSessions } from './support/claudeData';
import { median, timed } from './support/measure';
import { attachProbe } from './support/probe';
import { formatMs, printTable } from './support/report';

const STORED_SESSIONS = 600;
const CHECKPOINTS_EACH = 300;
const WRITES = 21;
const SETTLE_MS = 10_000;
const IDLE_MS = 20_000;
/** The unit of /proc/PID/stat. */
const TICK_MS = 10;

type Box = ReturnType<Editor['sandbox']>;

/** Real sessions with one real checkpoint each, whose files are then linked under further ids. */
function writeLargeStore(box: Box): void {
  const ids = Array.from({ length: STORED_SESSIONS }, (_, index) => `s${index}`);
  box.write(LOG, ids.map((id, index) => traceEvents(index * 5000, index * 5000 + 1, { session_id: id })).join(''));
  const { id, path } = batonJson(box, 'checkpoint', 's0');
  const sessions = storeOf(box, 'sessions');
  const [record] = fs
    .readFileSync(join(path, '..', '..', 'ledger.jsonl'), 'utf8')
    .split('\n', 1)
    .map((line) => JSON.parse(line));
  for (const name of fs.readdirSync(sessions)) {
    const copies = ['md', 'json'].map((ending) =>
      writeFile(join(box.base, `${name}.${ending}`), fs.readFileSync(path.replace(/md$/, ending))),
    );
    fs.mkdirSync(join(sessions, name, 'checkpoints'), { recursive: true });
    const records = Array.from({ length: CHECKPOINTS_EACH }, (_, index) => ({
      ...record,
      id: id + index.toString(16),
    }));
    for (const { id } of records) {
      for (const copy of copies)
        fs.linkSync(copy, join(sessions, name, 'checkpoints', basename(copy).replace(name, id)));
    }
    fs.appendFileSync(join(sessions, name, 'ledger.jsonl'), jsonLines(records));
  }
}

function watchesOf(pid: number): number {
  const folder = `/proc/${pid}/fdinfo`;
  const infos = fs.readdirSync(folder).filter((fd) => fs.existsSync(join(folder, fd)));
  return infos.flatMap((fd) => fs.readFileSync(join(folder, fd), 'utf8').match(/^inotify /gm) ?? []).length;
}

async function idlePercent(pid: number): Promise<string> {
  const ticks = (): number => {
    const fields = fs.readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
    return Number(fields[11]) + Number(fields[12]);
  };
  await sleep(SETTLE_MS);
  const before = ticks();
  await sleep(IDLE_MS);
  return `${(((ticks() - before) * TICK_MS * 100) / IDLE_MS).toFixed(2)}%`;
}

/** Opens an empty workspace first and adds the folder to it, so that the editor's own start is not counted. */
async function opened(editor: Editor, box: Box, count: number) {
  const empty = editor.sandbox('empty');
  const window = await editor.open([empty.root]);
  const probe = await attachProbe(window);
  await window.tree.show();
  await window.command('Developer: Show Running Extensions');
  const running = window.page.locator('.runtime-extensions-editor .monaco-list-row', { hasText: 'Baton' }).first();
  const [, activationMs] = /(\d+)ms/.exec(await running.innerText());
  await window.command('View: Close All Editors');
  await sleep(SETTLE_MS);
  const rows: Record<string, string>[] = [];
  const job = async (name: string, work: () => Promise<number>): Promise<void> => {
    let ms = 0;
    const stalls = await probe.stallsDuring(async () => (ms = await work()));
    rows.push({ Job: name, Time: formatMs(ms), ...stalls });
  };
  await job('List the sessions', async () => {
    window.setFolders([empty.root, box.root]);
    const [, ms] = await eventually(
      () => new RegExp(`${basename(box.base)}.shop: ${count} sessions in (\\d+) ms`).exec(editor.log()),
      'the list',
    );
    await sleep(SETTLE_MS);
    return Number(ms);
  });
  const finish = async (title: string): Promise<void> => {
    printTable(title, rows);
    const idle = `${await idlePercent(probe.pid)} of a core when idle`;
    console.log(
      `\nActivation took ${formatMs(Number(activationMs))}. The whole extension host has ${watchesOf(probe.pid)} watches, and uses ${idle}.`,
    );
    await window.close();
  };
  return { window, job, finish };
}

/** What the extension host costs by itself. */
async function noSessions(editor: Editor): Promise<void> {
  await (await opened(editor, editor.sandbox(), 0)).finish('No sessions');
}

async function manyTranscripts(editor: Editor): Promise<void> {
  const box = editor.sandbox();
  const [largest] = writeClaudeSessions(box);
  const { window, job, finish } = await opened(editor, box, 1000);
  const append = (row: object): void =>
    fs.appendFileSync(largest.path, jsonLines([{ ...row, timestamp: new Date().toISOString() }]));
  await job('The 50 MB session comes alive, and is read', async () => {
    const { ms } = await timed(async () => {
      append(largest.rows.prompt('Go on.'));
      await window.statusBar.waitFor();
    });
    await sleep(SETTLE_MS);
    return ms;
  });
  await job(`From a write to the status bar, median of ${WRITES}`, async () => {
    const delays: number[] = [];
    for (let write = 0; write < WRITES; write++) {
      const [row, word] =
        write % 2 === 0 ? [largest.rows.reply('Done.'), 'idle'] : [largest.rows.prompt('More.'), 'working'];
      const shown = window.page.evaluate(
        `new Promise((resolve) => {
          const bar = document.querySelector('.part.statusbar');
          const observer = new MutationObserver(() => bar.textContent.includes('${word}') && (observer.disconnect(), resolve(Date.now())));
          observer.observe(bar, { subtree: true, childList: true, characterData: true });
        })`,
      );
      await sleep(500);
      const written = Date.now();
      append(row);
      delays.push((await shown) - written);
    }
    return median(delays);
  });
  await finish('1,000 Claude Code sessions, 500 MB');
}

async function manyCheckpoints(editor: Editor): Promise<void> {
  const box = editor.sandbox();
  writeLargeStore(box);
  const { window, job, finish } = await opened(editor, box, STORED_SESSIONS);
  await job('Expand a session', async () => {
    const { ms } = await timed(async () => {
      await window.tree.expand('Work on');
      await window.tree.row('by hand').waitFor();
    });
    return ms;
  });
  await finish(`${STORED_SESSIONS} sessions with ${CHECKPOINTS_EACH} checkpoints each`);
}

async function main(): Promise<void> {
  const editor = new Editor();
  try {
    await editor.start();
    await noSessions(editor);
    await manyTranscripts(editor);
    await manyCheckpoints(editor);
  } finally {
    await editor.stop();
  }
}

void main();

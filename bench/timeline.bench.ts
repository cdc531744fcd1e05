// A timeline of 100,000 entries in the real editor: how long each thing takes, and how long the extension host stalls.
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { Editor } from '../test/editor/support/editor';
import { eventually } from '../test/editor/support/patience';
import { claudeProjectFolder, claudeRows } from '../test/support/claudeRows';
import { jsonLines, writeFile } from '../test/support/sandbox';
import { median, timed } from './support/measure';
import { formatMs, printTable } from './support/report';

const ENTRIES = 100_000;
const ENTRIES_PER_TURN = 5;
const REPEATS = 9;

/** An extension that shares the host with Baton, and notes each pause of the event loop with the CPU time it took. */
const PROBE = `
exports.activate = () => {
  let [wall, cpu] = [performance.now(), process.cpuUsage()];
  setInterval(() => {
    const [ms, used] = [performance.now() - wall, process.cpuUsage(cpu)];
    const pause = [ms, Math.min(ms, (used.user + used.system) / 1000)];
    if (ms > 10) require('fs').appendFileSync(__dirname + '/pauses', JSON.stringify(pause) + '\\n');
    [wall, cpu] = [performance.now(), process.cpuUsage()];
  }, 2);
};`;

function writeProbe(folder: string): string {
  const manifest = { name: 'probe', publisher: 'bench', version: '1.0.0', engines: { vscode: '^1.101.0' } };
  writeFile(join(folder, 'package.json'), JSON.stringify({ ...manifest, main: 'probe.js', activationEvents: ['*'] }));
  writeFile(join(folder, 'probe.js'), PROBE);
  return writeFile(join(folder, 'pauses'), '');
}

async function measure(editor: Editor): Promise<void> {
  const box = editor.sandbox();
  const transcript = writeFile(join(claudeProjectFolder(box.home, box.root), 'long.jsonl'), '');
  const rows = claudeRows({ id: 'long', cwd: box.root });
  const append = (...records: unknown[]): void => fs.appendFileSync(transcript, jsonLines(records.flat()));
  for (let turn = 0; turn < ENTRIES / ENTRIES_PER_TURN; turn++) {
    const file_path = join(box.root, 'src', `module${turn % 500}.ts`);
    append(
      rows.prompt(`Tidy module ${turn}.`),
      rows.tool('Read', { file_path }, 'export {};'),
      rows.tool('Edit', { file_path, old_string: 'a', new_string: 'b' }, 'ok'),
      rows.tool('Bash', { command: 'make' }, `compiled unit ${turn};\n`.repeat(20)),
      rows.reply(`Module ${turn} is **tidy**.${' It builds without warnings.'.repeat(turn % 7)}`),
    );
  }

  const pauses = writeProbe(join(box.base, 'probe'));
  const window = await editor.open(box.root);
  const url = new URL(window.page.url());
  const probe = `vscode-remote://${url.host}${dirname(pauses)}`;
  url.searchParams.set('payload', JSON.stringify([['extensionDevelopmentPath', probe]]));
  await window.load(url.href);
  await window.tree.show();
  await window.tree.row(/\d/).waitFor();
  await eventually(() => fs.statSync(pauses).size > 0, 'the probe');

  const page = window.timeline;
  const holds = (count: number) => page.locator(`article[aria-setsize="${count}"]`).first().waitFor();
  const table: Record<string, string>[] = [];
  const job = async (name: string, repeats: number, work: (run: number) => Promise<unknown>): Promise<void> => {
    fs.writeFileSync(pauses, '');
    const times: number[] = [];
    for (let run = 0; run < repeats; run++) times.push((await timed(() => work(run))).ms);
    const seen = fs.readFileSync(pauses, 'utf8').split('\n').slice(0, -1);
    const longest = (column: number): string =>
      seen.length === 0 ? 'under 10 ms' : formatMs(Math.max(...seen.map((line) => JSON.parse(line)[column])));
    table.push({
      Job: name,
      Median: formatMs(median(times)),
      'Longest stall': longest(0),
      'Longest by CPU time': longest(1),
    });
  };

  await job('Open it from the palette', 1, async () => {
    await window.command('Baton: Show Timeline');
    await holds(ENTRIES);
  });
  await job('From an append to its row', REPEATS, (run) => {
    append(rows.reply(`Appended ${run}.`));
    return holds(ENTRIES + run + 1);
  });
  await job('Drag the scroll bar far', REPEATS, (run) =>
    page.locator('.scroller').evaluate(
      async (scroller, share) => {
        scroller.scrollTop = scroller.scrollHeight * share;
        const feed = scroller.querySelector<HTMLElement>('[role=feed]');
        while (Math.abs(feed.offsetTop + feed.offsetHeight / 2 - scroller.scrollTop) > feed.offsetHeight / 2) {
          await new Promise(requestAnimationFrame);
        }
      },
      (run + 1) / (REPEATS + 1),
    ),
  );
  await job('Filter by text, and clear the filter', REPEATS, async (run) => {
    await page.getByLabel('Filter entries').fill(`unit ${run + 1}000;`);
    await holds(1);
    await page.getByLabel('Filter entries').fill('');
    await holds(ENTRIES + REPEATS);
  });
  await job('Break the context down', 1, async () => {
    await page.getByRole('tab', { name: 'Context' }).click();
    await page.locator('.context-row').first().waitFor();
  });
  const size = (fs.statSync(transcript).size / 1024 ** 2).toFixed(0);
  printTable(`A timeline of ${ENTRIES.toLocaleString('en-US')} entries (${size} MB)`, table);
}

async function main(): Promise<void> {
  const editor = new Editor();
  try {
    await editor.start();
    await measure(editor);
  } finally {
    await editor.stop();
  }
}

void main();

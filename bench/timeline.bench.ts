// A timeline of 100,000 entries in the real editor: how long each thing takes, and how long the extension host stalls.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { Editor } from '../test/editor/support/editor';
import { claudeProjectFolder, claudeRows } from '../test/support/claudeRows';
import { jsonLines, writeFile } from '../test/support/sandbox';
import { median, timed } from './support/measure';
import { attachProbe } from './support/probe';
import { formatMs, printTable } from './support/report';

const ENTRIES = 100_000;
const ENTRIES_PER_TURN = 5;
const REPEATS = 9;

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

  const window = await editor.open(box.root);
  const probe = await attachProbe(window);
  await window.tree.show();
  await window.tree.row(/\d/).waitFor();

  const page = window.timeline;
  const holds = (count: number) => page.locator(`article[aria-setsize="${count}"]`).first().waitFor();
  const table: Record<string, string>[] = [];
  const job = async (name: string, repeats: number, work: (run: number) => Promise<unknown>): Promise<void> => {
    const times: number[] = [];
    const stalls = await probe.stallsDuring(async () => {
      for (let run = 0; run < repeats; run++) times.push((await timed(() => work(run))).ms);
    });
    table.push({ Job: name, Median: formatMs(median(times)), ...stalls });
  };

  await job('Open it from the palette: the page starts', 1, async () => {
    await window.command('Baton: Show Timeline');
    await page.locator('main').waitFor();
  });
  await job('Then its last screen shows', 1, () =>
    page
      .getByText(`Module ${ENTRIES / ENTRIES_PER_TURN - 1} is`)
      .first()
      .waitFor(),
  );
  await job('Then all of it is read', 1, () => holds(ENTRIES));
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

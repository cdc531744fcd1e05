// Whether the hook at the end of a turn slows down as a session gains turns and checkpoints.
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { formatBytes } from '../src/base/text';
import { batonJson } from '../test/support/cli';
import { jsonLines, sandbox } from '../test/support/sandbox';
import { writeClaudeSession } from './support/claudeData';
import { installHook } from './support/hooks';
import { sideBySide, type Sample } from './support/measure';
import { printTable, ratioRow } from './support/report';

const RUNS = 7;
const WORDS = 'The cart total rounds each discount before the tax. ';
const TEST_OUTPUT = 'ok 1 - the cart total rounds each discount before tax\n'.repeat(200);

/** Plays a session to just before `turn`, and gives a job that plays one more. Each turn adds about 25 KB. */
async function sessionBefore(turn: number, box = sandbox()): Promise<() => Promise<Sample>> {
  box.git('init', '--quiet');
  const { id, path, rows } = writeClaudeSession(box, 0, 1);
  const hook = installHook(box, id);
  let played = 0;
  const play = (): Promise<Sample> => {
    const content = `export const turn = ${++played};\n`;
    const file = box.write(`src/file${played}.ts`, content);
    const turnRows = [
      rows.prompt(`Turn ${played}. ${WORDS.repeat(5)}`),
      ...rows.tool('Write', { file_path: file, content }, 'The file has been updated.'),
      ...rows.tool('Bash', { command: 'npm test' }, TEST_OUTPUT, { toolUseResult: { stdout: TEST_OUTPUT } }),
      rows.reply(`Turn ${played} is done. ${WORDS.repeat(25)}`),
    ];
    fs.appendFileSync(path, jsonLines(turnRows));
    return hook('Stop');
  };
  // The measured turns lie on both sides of the one that is named.
  while (played < turn - Math.ceil(RUNS / 2)) await play();
  assert.ok(batonJson(box, 'checkpoints', id).length > 0);
  return play;
}

async function main(): Promise<void> {
  const box = sandbox();
  const jobs = { late: await sessionBefore(300, box), early: await sessionBefore(10) };
  const { early, late } = await sideBySide(jobs, { runs: RUNS, warmUps: 0 });
  printTable(`A checkpoint at every turn (medians of ${RUNS})`, [
    ratioRow('Stop hook, turn 300 against turn 10', late, early, 1.3),
  ]);
  const { folder, bytes } = batonJson(box, 'doctor').store;
  const paths = fs.readdirSync(folder, { recursive: true, encoding: 'utf8' });
  const blocks = paths.reduce((sum, path) => sum + fs.lstatSync(`${folder}/${path}`).blocks * 512, 0);
  printTable('The store after 300 turns', [
    { Bytes: formatBytes(bytes), 'On the disk': formatBytes(blocks), Target: '10 MB' },
  ]);
}

void main();

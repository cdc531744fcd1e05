// What the Codex sessions of other projects cost this one. Codex keeps them all in one folder.
import { join } from 'node:path';
import { exchange, threadId, writeRollout } from '../test/support/codexRollouts';
import { sandbox } from '../test/support/sandbox';
import { installHook } from './support/hooks';
import { list } from './support/jobs';
import { sideBySide } from './support/measure';
import { printTable, ratioRow } from './support/report';

const OWN = 20;
const OTHERS = 10_000;
/** The first line of a real rollout holds the model's whole instructions. */
const INSTRUCTIONS = { base_instructions: { text: 'You are Codex, a coding agent. '.repeat(600) } };

function projectBeside(others: number) {
  const box = sandbox();
  box.git('init', '--quiet');
  box.write('cart.ts', 'export const total = 0;\n');
  for (let number = 0; number < OWN + others; number++) {
    const cwd = number < OWN ? box.root : join(box.base, `project${number % 100}`);
    const day = String(1 + (number % 28)).padStart(2, '0');
    writeRollout(box, number, exchange(`Task ${number}`), { day, meta: { cwd, ...INSTRUCTIONS } });
  }
  const hook = installHook(box, threadId(0), 'codex');
  return { list: list(box, OWN), prompt: () => hook('UserPromptSubmit', { prompt: 'Go on.' }) };
}

async function main(): Promise<void> {
  const [alone, beside] = [0, OTHERS].map(projectBeside);
  const lists = await sideBySide({ alone: alone.list, beside: beside.list }, { warmUps: 2 });
  const prompts = await sideBySide({ alone: alone.prompt, beside: beside.prompt }, { warmUps: 2 });
  printTable(`${OWN} Codex sessions beside 10,000 of other projects, against none (once indexed, medians of 7)`, [
    ratioRow('List', lists.beside, lists.alone, 1.5),
    ratioRow('Prompt hook', prompts.beside, prompts.alone, 1.5),
  ]);
}

void main();

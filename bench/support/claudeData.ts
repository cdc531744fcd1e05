import * as fs from 'node:fs';
import { join } from 'node:path';
import { claudeProjectFolder, claudeRows } from '../../test/support/claudeRows';
import { jsonLines, writeFile } from '../../test/support/sandbox';

export const MB = 1024 * 1024;
const FIRST_START_MS = Date.parse('2026-01-05T09:00:00Z');
const SESSION_GAP_MS = 40 * 60_000;
const WORDS =
  'the cart total should round each discount before tax and keep cents so that an order matches its invoice'.split(' ');

/** A project folder and the home that its agent writes to. */
interface Place {
  root: string;
  home: string;
}

export interface GeneratedSession {
  id: string;
  path: string;
  /** Makes the rows that come next. */
  rows: ReturnType<typeof claudeRows>;
}

/** Repeatable numbers from 0 up to a limit. */
function randomFrom(seed: number): (below: number) => number {
  let state = seed + 1;
  return (below) => Math.floor(((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32) * below);
}

export const sessionId = (index: number): string =>
  `${index.toString(16).padStart(8, '0')}-5e55-4000-8000-000000000000`;

/** Sessions of one workspace. The first is the largest and the second has 1 MB; of the rest, most are small. */
export function writeClaudeSessions(
  place: Place,
  { count = 1000, totalBytes = 500 * MB, largestBytes = 50 * MB } = {},
): GeneratedSession[] {
  const random = randomFrom(count);
  const weights = Array.from({ length: count - 2 }, () => 2 ** (random(600) / 100));
  let weightLeft = weights.reduce((sum, weight) => sum + weight, 0);
  let bytesLeft = totalBytes;
  return [largestBytes, MB, ...weights].map((size, index) => {
    const session = writeClaudeSession(place, index, index < 2 ? size : (bytesLeft * size) / weightLeft);
    bytesLeft -= fs.statSync(session.path).size;
    if (index >= 2) weightLeft -= size;
    return session;
  });
}

/** One session of about this size. One in five has a sub-agent, one in four no title, one in ten is cut off. */
export function writeClaudeSession({ root, home }: Place, index: number, bytes: number): GeneratedSession {
  const id = sessionId(index);
  const path = writeFile(join(claudeProjectFolder(home, root), `${id}.jsonl`), '');
  const startMs = FIRST_START_MS + index * SESSION_GAP_MS;
  const random = randomFrom(index);
  const rows = claudeRows({ id, cwd: root, startMs });
  const work = workOf(rows, root, random);
  const title = index % 4 === 3 ? [] : [{ type: 'ai-title', aiTitle: work.words(5), sessionId: id }];
  const append = (records: object[]): number => {
    const text = jsonLines(records);
    fs.appendFileSync(path, text);
    return Buffer.byteLength(text);
  };

  if (index % 5 === 4) {
    const agentId = `a${index.toString(16)}`;
    const side = claudeRows({ id, cwd: root, startMs, agentId, isSidechain: true });
    const file = join(path.replace(/\.jsonl$/, ''), 'subagents', `agent-${agentId}.jsonl`);
    writeFile(
      file,
      jsonLines([side.user(work.words(30)), ...workOf(side, root, random).step(), side.reply(work.words(60))]),
    );
  }
  let written = append([{ type: 'mode', mode: 'normal', sessionId: id }, work.attachment(80), work.attachment(80)]);
  while (written < bytes) {
    written += append([
      rows.prompt(`${work.words(10 + random(60))}. Do not change the public API.`),
      work.attachment(600),
    ]);
    for (let steps = 3 + random(20); steps > 0 && written < bytes; steps--)
      written += append([...work.step(), ...title]);
    if (written >= bytes && index % 10 === 9) return { id, path, rows };
    written += append([
      rows.reply(`${work.words(40 + random(200))}.`),
      rows.row('system', { subtype: 'turn_duration' }),
    ]);
  }
  append([...title, { type: 'cost-state', sessionId: id, totalCostUSD: 1.25 }]);
  return { id, path, rows };
}

function workOf(rows: GeneratedSession['rows'], root: string, random: (below: number) => number) {
  const words = (count: number) => Array.from({ length: count }, () => WORDS[random(WORDS.length)]).join(' ');
  const line = () =>
    `  const ${WORDS[random(WORDS.length)]}${random(99)} = price("${words(3)}"); // ${random(9) ? '' : '€ '}${words(2)}`;
  const corpus = Array.from({ length: 100 }, line);
  const code = (count: number) => Array.from({ length: count }, () => corpus[random(corpus.length)]);
  const file = () => join(root, 'src', `part${random(20)}`, `file${random(15)}.ts`);

  const read = () => {
    const [filePath, lines] = [file(), code(20 + random(200))];
    const toolUseResult = { type: 'text', file: { filePath, content: lines.join('\n'), numLines: lines.length } };
    return rows.tool('Read', { file_path: filePath }, lines.map((text, n) => `${n + 1}\t${text}`).join('\n'), {
      toolUseResult,
    });
  };
  const edit = () => {
    const [filePath, before, after] = [file(), code(1 + random(8)), code(1 + random(20))];
    const lines = [...before.map((text) => `-${text}`), ...after.map((text) => `+${text}`)];
    const [oldString, newString, originalFile] = [before, after, code(20 + random(200))].map((text) => text.join('\n'));
    const toolUseResult = { filePath, oldString, newString, originalFile, structuredPatch: [{ oldStart: 1, lines }] };
    const input = { file_path: filePath, old_string: oldString, new_string: newString };
    return rows.tool('Edit', input, `The file ${filePath} has been updated successfully.`, { toolUseResult });
  };
  const shell = (command: string, stdout: string) =>
    rows.tool('Bash', { command, description: words(4) }, stdout, {
      toolUseResult: { stdout, stderr: '', interrupted: false },
    });
  const search = () => shell(`grep -rn ${words(1)} src`, code(5 + random(40)).join('\n'));
  const test = () => {
    const cases = Array.from({ length: 10 + random(50) }, (_, n) => `ok ${n + 1} - ${words(6)}`);
    return shell(
      'npm test',
      `TAP version 13\n${cases.join('\n')}\n# tests ${cases.length}\n# pass ${cases.length}\n# fail 0`,
    );
  };
  const plan = () => {
    const todos = ['completed', 'in_progress', 'pending'].map((status) => ({ content: words(7), status }));
    return rows.tool('TodoWrite', { todos }, 'Todos have been modified successfully.', {
      toolUseResult: { newTodos: todos },
    });
  };
  const tools = [read, read, read, read, edit, edit, search, search, test, plan];

  return {
    words,
    attachment: (count: number) =>
      rows.row('attachment', { attachment: { type: 'skill_listing', content: words(count) } }),
    /** One request to the model, and the tool that it calls. */
    step: () => [
      {
        type: 'api-request',
        model: 'claude-opus-5-6',
        messageHashes: Array.from({ length: 16 }, () => 'f'.repeat(64)),
      },
      // The thought is never empty, since agentsview drops the tokens of a request that holds nothing else.
      rows.assistant({ type: 'thinking', thinking: words(1 + random(79)), signature: 'c2ln'.repeat(100) }),
      ...(random(2) ? [rows.assistant({ type: 'text', text: `${words(8 + random(30))}.` })] : []),
      ...tools[random(tools.length)](),
    ],
  };
}

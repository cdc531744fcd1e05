// How long an agent waits for each kind of hook, next to the start of a Node that does nothing.
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { batonJson } from '../test/support/cli';
import { jsonLines, sandbox, writeFile } from '../test/support/sandbox';
import { MB, writeClaudeSessions } from './support/claudeData';
import { installHook, timedInShell } from './support/hooks';
import { sideBySide } from './support/measure';
import { formatMs, formatRatio, printTable } from './support/report';

const SESSIONS = 200;
const FILES = 1000;

async function main() {
  const box = sandbox();
  box.git('init');
  for (let n = 0; n < FILES; n++)
    box.write(`src/part${n % 20}/file${n}.ts`, `export const value = ${n};\n`.repeat(100));
  const [, session] = writeClaudeSessions(box, { count: SESSIONS, totalBytes: 40 * MB, largestBytes: 2 * MB });
  const hook = installHook(box, session.id);
  const empty = writeFile(join(box.base, 'empty.js'), '');
  const bare = () => timedInShell(box, `"${process.execPath}" "${empty}"`);
  const tool = { tool_name: 'Bash', tool_input: { command: 'npm test' } };
  let turns = 0;

  const statuses = await sideBySide(
    {
      'Bare Node start': bare,
      'Status: waiting for approval': () => hook('PermissionRequest', tool),
      'Status: tool finished (20 KB of output)': () =>
        hook('PostToolUse', { ...tool, tool_response: 'ok\n'.repeat(7000) }),
    },
    { runs: 41, warmUps: 3 },
  );
  const work = await sideBySide({
    'Turn starts: snapshot': () => hook('UserPromptSubmit'),
    'Turn ends: checkpoint with snapshot': () => {
      box.write('src/edited.ts', `export const turn = ${++turns};\n`);
      fs.appendFileSync(session.path, jsonLines([session.rows.prompt(`Turn ${turns}`), session.rows.reply('Done.')]));
      return hook('Stop');
    },
    'After a compaction: briefing': () => hook('SessionStart', { source: 'compact' }),
  });
  assert.equal(batonJson(box, 'checkpoints', session.id).length, turns);

  printTable(
    `Hooks through the installed launcher: ${SESSIONS} sessions, a 1 MB transcript, ${FILES} files`,
    Object.entries({ ...statuses, ...work }).map(([name, { ms }]) => ({
      Hook: name,
      Median: formatMs(ms),
      'Of a bare start': formatRatio(ms / statuses['Bare Node start'].ms),
    })),
  );
}

void main();

// Takes an agent's place in the demo and the editor tests: standInAgent.mjs NAME LOG [the agent's arguments…]
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';

const [name, log, ...args] = process.argv.slice(2);

/** A prompt names its briefing within a sentence, and the path may hold spaces: try each place it could start. */
function* pathsIn(text) {
  for (const end of text.matchAll(/\.md\b/g)) {
    const head = text.slice(0, end.index + end[0].length);
    for (const start of head.matchAll(/^|[\s"'`=@]/g)) yield resolve(head.slice(start.index + start[0].length));
  }
}

const briefingPath = args.flatMap((arg) => [...pathsIn(arg)]).find(existsSync);
const briefing = briefingPath && readFileSync(briefingPath, 'utf8');
appendFileSync(log, `${JSON.stringify({ name, args, cwd: process.cwd(), briefingPath, briefing })}\n`);

if (briefing) console.log(briefing);
console.log(`This is a stand-in for ${name}. It was started with: ${JSON.stringify(args)}`);
if (briefing) console.log(`It received the briefing above (${Buffer.byteLength(briefing)} bytes).`);
if (process.stdin.isTTY) {
  console.log('Press Enter to end it.');
  process.stdin.once('data', () => process.exit());
}

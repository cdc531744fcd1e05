// Loaded before the command, this kills it at step number KILL_AT, so that no moment depends on timing.
// A step is a change to the disk or the start of a program. Counting begins at the first one that names KILL_FROM.
const childProcess = require('node:child_process');
const fs = require('node:fs');
const process = require('node:process');

const CHANGES = [
  'mkdtempSync',
  'writeFileSync',
  'renameSync',
  'linkSync',
  'unlinkSync',
  'rmSync',
  'rmdirSync',
  'fdatasyncSync',
];
const { KILL_AT, KILL_FROM } = process.env;
let left = Number(KILL_AT);
let counting = KILL_FROM === undefined;

const kill = () => process.kill(process.pid, 'SIGKILL');

function countSteps(module, name, end) {
  const original = module[name];
  module[name] = (...args) => {
    counting ||= args.some((argument) => typeof argument === 'string' && argument.includes(KILL_FROM));
    if (counting) left--;
    if (left === 0) end();
    return original(...args);
  };
}

for (const name of CHANGES) countSteps(fs, name, kill);
// A program gets its input first, and then runs on without Baton, as after a real kill.
countSteps(childProcess, 'spawn', () => process.nextTick(kill));

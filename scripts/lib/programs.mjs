import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, ROOT } from './project.mjs';

export const AGENTS = ['claude', 'codex', 'gemini', 'g3'];

/** Writes a program `name` into the folder `bin` that runs Node with `args`, followed by its own arguments. */
function writeLauncher(bin, name, args) {
  mkdirSync(bin, { recursive: true });
  const words = [process.execPath, ...args];
  if (process.platform === 'win32') {
    writeFileSync(join(bin, `${name}.cmd`), `@${words.map((word) => `"${word}"`).join(' ')} %*\r\n`);
  } else {
    const quoted = words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`);
    writeFileSync(join(bin, name), `#!/bin/sh\nexec ${quoted.join(' ')} "$@"\n`, { mode: 0o755 });
  }
}

export const writeBaton = (bin) => writeLauncher(bin, 'baton', [CLI]);

/** Programs named like the agents, which show what they were given and append it to the file `log`. */
export function writeStandIns(bin, log, names = AGENTS) {
  for (const name of names) writeLauncher(bin, name, [join(ROOT, 'scripts', 'lib', 'standInAgent.mjs'), name, log]);
}

import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';

const run = promisify(execFile);

export const THINGS_TO_TRY = [
  'Click **Baton** in the activity bar, then a session, to follow its timeline.',
  'Right-click a checkpoint to regenerate it, clear it or compare its files.',
  'Press F1 and run **Baton: Show Overview**, to see who needs you, what happened and what it cost.',
  'When Claude Code hits its usage limit, press F1 and run **Baton: Resume Session**.',
  'Open a terminal and run `baton list`.',
];

const FILES = {
  'README.md': `# Pedal

An invented bike-share service, for Baton's demo. Two scripted agents are at work on it. The \`claude\`, \`codex\`,
\`gemini\` and \`g3\` programs here are stand-ins that show the briefing they receive.

${THINGS_TO_TRY.map((step, index) => `${index + 1}. ${step}`).join('\n')}
`,
  'package.json': `${JSON.stringify({ name: 'pedal', type: 'module', scripts: { test: 'node --test' } }, null, 2)}\n`,
  'src/fares.js': `const UNLOCK_CENTS = 100;
const CENTS_PER_MINUTE = 15;

export function rideFare(seconds) {
  return UNLOCK_CENTS + (seconds / 60) * CENTS_PER_MINUTE;
}

export function dayTotal(rides) {
  return rides.reduce((sum, ride) => sum + rideFare(ride.seconds), 0);
}
`,
  'src/stations.js': `export const STATIONS = [
  { name: 'Harbour', lat: 59.905, lon: 10.753, bikes: 4 },
  { name: 'Library', lat: 59.913, lon: 10.739, bikes: 0 },
  { name: 'Old Mill', lat: 59.931, lon: 10.757, bikes: 9 },
];
`,
};

/** The demo's checkout. The agents' edits and test runs really happen in it. */
export class Project {
  constructor(root, env) {
    this.root = root;
    this.env = env;
    for (const [path, text] of Object.entries(FILES)) this.change(path, text);
  }

  read(path) {
    return readFileSync(join(this.root, path), 'utf8');
  }

  /** Puts `text` in place of `old`, or else at the end of the file, and describes the change. */
  change(path, text, old) {
    const file = join(this.root, path);
    const created = !existsSync(file);
    const before = created ? '' : this.read(path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, old === undefined ? before + text : before.replace(old, () => text));
    const marked = (sign, lines) =>
      lines
        ?.trimEnd()
        .split('\n')
        .map((line) => sign + line) ?? [];
    return { file, created, patch: [...marked('-', old), ...marked('+', text)] };
  }

  async test(path) {
    const args = ['--test', '--test-reporter=spec', path];
    // A failing run rejects with an error that carries the same fields.
    const { stdout, code = 0 } = await run(process.execPath, args, this.#options).catch((error) => error);
    return { command: `node --test ${path}`, output: stdout, exitCode: code };
  }

  /** Without git the demo still plays, with no files in its checkpoints. */
  async commit(message) {
    if (!which.sync('git', { nothrow: true })) return;
    const git = (...args) =>
      run('git', ['-c', 'user.name=Demo', '-c', 'user.email=demo@example.com', ...args], this.#options);
    if (!existsSync(join(this.root, '.git'))) await git('-c', 'init.defaultBranch=main', 'init');
    await git('add', '--all');
    await git('commit', '--message', message);
  }

  /** Runs Node in the checkout, and resolves with what it printed. */
  async node(...args) {
    return (await run(process.execPath, args, this.#options)).stdout;
  }

  get #options() {
    return { cwd: this.root, env: this.env };
  }
}

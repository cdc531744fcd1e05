import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export const REPOSITORY = join(__dirname, '..', '..');
export const FIXTURES = join(REPOSITORY, 'test', 'fixtures');
/** The project folder and home that the fixtures were recorded in. */
const RECORDED_ROOT = '/home/dev/shop';
const RECORDED_HOME = '/home/dev';

const SANDBOXES = process.env.BATON_SANDBOXES ?? tmpdir();
const made = [];
process.on('exit', () => made.forEach((folder) => fs.rmSync(folder, { recursive: true, force: true })));

export function writeFile(path, content) {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, content);
  return path;
}

export const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

/** An empty project and home, and an environment that knows nothing else of this machine but where its programs are. */
export function sandbox(name = 'shop', homeName = 'home') {
  const base = fs.realpathSync.native(fs.mkdtempSync(join(SANDBOXES, 'baton-test-')));
  made.push(base);
  const root = join(base, name);
  const home = join(base, homeName);
  for (const folder of [root, home]) fs.mkdirSync(folder, { recursive: true });
  const programs = [dirname(process.execPath), ...(process.env.PATH ?? '').split(delimiter).filter(holdsGit)];
  const { SystemRoot, ComSpec, PATHEXT } = process.env;
  if (ComSpec) programs.push(dirname(ComSpec));
  const env = {
    HOME: home,
    USERPROFILE: home,
    PATH: programs.join(delimiter),
    TZ: 'UTC',
    SystemRoot,
    ComSpec,
    PATHEXT,
  };
  const inJson = (path) => JSON.stringify(path).slice(1, -1);

  return {
    base,
    root,
    home,
    env,
    write: (path, content) => writeFile(join(root, path), content),
    read: (path) => fs.readFileSync(join(root, path), 'utf8'),
    exists: (path) => fs.existsSync(join(root, path)),
    git: (...args) =>
      execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
        cwd: root,
        env: { ...env, GIT_CONFIG_NOSYSTEM: '1' },
        encoding: 'utf8',
        stdio: 'pipe',
      }),
    /** Copies a fixture folder into `target` as if it had been recorded in this sandbox. `dot-x` becomes `.x`. */
    install(fixture, target, recordedAs = root) {
      const from = join(FIXTURES, fixture);
      const slug = (path) => path.replace(/[^A-Za-z0-9]/g, '-');
      for (const path of fs.readdirSync(from, { recursive: true, encoding: 'utf8' })) {
        if (!fs.statSync(join(from, path)).isFile()) continue;
        const bytes = fs.readFileSync(join(from, path));
        const moved = (text) =>
          text.replaceAll(RECORDED_ROOT, inJson(recordedAs)).replaceAll(RECORDED_HOME, inJson(home));
        const name = path.replace(/(^|[\\/])dot-/g, '$1.').replace(slug(RECORDED_ROOT), slug(root));
        writeFile(join(target, name), path.endsWith('.zst') ? bytes : moved(bytes.toString()));
      }
    },
  };
}

const holdsGit = (folder) => ['git', 'git.exe'].some((name) => fs.existsSync(join(folder, name)));

/** Resolves with the first truthy result. A check that throws counts as not yet. */
export async function until(check, what, timeoutMs = 30_000) {
  const deadline = Date.now() + timeoutMs;
  for (let cause; ; await sleep(25)) {
    try {
      const result = await check();
      if (result) return result;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) throw new Error(`Timed out waiting for ${what}`, { cause });
  }
}

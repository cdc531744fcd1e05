// Only Node's own modules are imported here: this runs before the dependencies are installed.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = join(dirname(fileURLToPath(import.meta.url)), '..', '..');
export const CACHE = join(ROOT, '.cache');
export const CLI = join(ROOT, 'dist', 'cli.js');

/** A program that is needed and could not be had. The message says how to get it. */
export class Missing extends Error {}

/** Runs a program in the checkout with its output shown, and tells whether it succeeded. */
export function succeeds(command, args, options = {}) {
  const { status, error } = spawnSync(command, args, { cwd: ROOT, stdio: 'inherit', ...options });
  if (error) console.error(error.message);
  return status === 0;
}

export const node = (args, options) => succeeds(process.execPath, args, options);

/** npm is a .cmd file on Windows, which only a shell can start. Pass plain words. */
export const npm = (...args) =>
  process.platform === 'win32' ? succeeds(`npm ${args.join(' ')}`, [], { shell: true }) : succeeds('npm', args);

/** The variables of this process whose names match. */
export const environment = (names) =>
  Object.fromEntries(Object.entries(process.env).filter(([name]) => names.test(name)));

export const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

export function ensureDependencies() {
  const isInstalled = ([name, version]) => {
    const manifest = join(ROOT, 'node_modules', name, 'package.json');
    return existsSync(manifest) && readJson(manifest).version === version;
  };
  if (Object.entries(readJson(join(ROOT, 'package.json')).devDependencies).every(isInstalled)) return;
  console.log('Installing dependencies…');
  // --no-global: while npm installs this package globally from git, it passes that setting down.
  if (!npm('ci', '--no-global', '--include=dev', '--ignore-scripts', '--no-audit', '--loglevel=error')) {
    throw new Error('`npm ci` failed: see its output above.');
  }
}

export function build() {
  if (!node(['esbuild.mjs'])) throw new Error('The build failed: see its output above.');
}

/** The files `folder/NAME.suffix` for the names given, or all of them. */
export function chooseFiles(folder, suffix, names) {
  const known = readdirSync(join(ROOT, folder))
    .filter((file) => file.endsWith(suffix))
    .map((file) => file.slice(0, -suffix.length))
    .sort();
  const unknown = names.find((name) => !known.includes(name));
  if (unknown) throw new Error(`There is no ${folder}/${unknown}${suffix}. Choose from: ${known.join(', ')}.`);
  return (names.length > 0 ? names : known).map((name) => `${folder}/${name}${suffix}`);
}

/** The body of a script: installs the dependencies first, and exits with the code that `body` returns. */
export async function script(body) {
  try {
    ensureDependencies();
    process.exitCode = (await body(process.argv.slice(2))) ?? 0;
  } catch (error) {
    console.error(error.message);
    process.exitCode = 1;
  }
}

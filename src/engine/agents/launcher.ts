import { join } from 'node:path';
import { version } from '../../../package.json';
import { FileError } from '../../disk/fileError';
import { readBytes, readText, statIfPresent } from '../../disk/read';
import { writeAtomic } from '../../disk/write';
import type { BatonCommands, Connector, Reach } from '../../sources/connector';
import { CONNECTORS } from '../../sources/connectors';
import { LAUNCHER_FOLDER } from '../../sources/settings/ownership';

/** The running copy of Baton. Both paths may change with the next update. */
export interface Installation {
  /** The folder that holds the built command. */
  bundles: string;
  /** Node, or the editor's own program, which can act as Node. */
  runtime: string;
}

/** `cli.js` is copied last, so that it never exists without the bundles that it loads. */
const BUNDLES = ['cli-program.js', 'cli-hook-job.js', 'cli-mcp.js', 'cli-prices.js', 'cli.js'];
const EXECUTABLE = 0o755;

/**
 * The launcher lies in the home folder, because an agent could rewrite it in the workspace. Every editor and the
 * command line share it.
 */
export const launcherFolder = (home: string): string => join(home, ...LAUNCHER_FOLDER);

/**
 * Puts a `baton` command in `folder` that outlives this installation. Files that are up to date are not touched, and
 * neither is the command of a newer Baton.
 */
export function installLauncher(folder: string, { bundles, runtime }: Installation): void {
  const refresh = (name: string, content: Buffer | string, mode?: number): void => {
    const path = join(folder, name);
    if (!readBytes(path)?.equals(Buffer.from(content))) writeAtomic(path, content, mode);
  };
  if (!holdsNewer(folder)) {
    // A package.json further up could otherwise declare the bundles to be ES modules.
    refresh('package.json', `{ "type": "commonjs", "version": "${version}" }\n`);
    for (const name of BUNDLES) refresh(name, readBundle(bundles, name));
  }
  refresh('baton', shellScript(runtime, join(folder, 'cli.js')), EXECUTABLE);
  if (process.platform === 'win32') refresh('baton.cmd', batchFile(runtime));
}

/** Brings the agents' launcher up to date, if one was ever connected. */
export function refreshLauncher(home: string, installation: Installation): void {
  if (statIfPresent(launcherFolder(home))) installLauncher(launcherFolder(home), installation);
}

/**
 * Refreshes the launcher only if it holds another build that is not newer. Otherwise it stays on the runtime that it
 * has, so that the command line and the editor do not take turns rewriting it.
 */
export function refreshOlderLauncher(home: string, installation: Installation): void {
  const folder = launcherFolder(home);
  const isOurs = (name: string): boolean | undefined =>
    readBytes(join(folder, name))?.equals(readBundle(installation.bundles, name));
  if (statIfPresent(folder) && !BUNDLES.every(isOurs) && !holdsNewer(folder)) installLauncher(folder, installation);
}

function readBundle(folder: string, name: string): Buffer {
  const bundle = readBytes(join(folder, name));
  if (!bundle) throw new FileError(join(folder, name), 'it is missing; install Baton again');
  return bundle;
}

/** The file is not parsed, so that a damaged launcher is replaced like an old one. */
function holdsNewer(folder: string): boolean {
  const installed = /"version": "([\d.]+)/.exec(readText(join(folder, 'package.json')) ?? '')?.[1];
  if (installed === undefined || installed.localeCompare(version, 'en', { numeric: true }) <= 0) return false;
  return BUNDLES.every((name) => statIfPresent(join(folder, name)));
}

interface Spelling {
  reach?: Reach;
  /** The home folder is written out. On Windows it always is, since its shells share no short name for it. */
  spellOut?: boolean;
  platform?: NodeJS.Platform;
}

/** With `~`, one spelling serves a dev container and its host, each of which has a launcher of its own. */
export function batonCommands(connector: Connector, home: string, spelling: Spelling = {}): BatonCommands {
  const { reach = 'project', spellOut = false, platform = process.platform } = spelling;
  const flags = reach === 'user' ? ['--user'] : [];
  const hook = ['hook', connector.name, ...flags].join(' ');
  const serve = ['mcp', ...flags];
  const variables = CONNECTORS.map(({ homeVariable }) => homeVariable);
  if (platform !== 'win32' && !spellOut) {
    const script = ['~', ...LAUNCHER_FOLDER, 'baton'].join('/');
    const server = { command: '/bin/sh', args: ['-c', ['exec', script, ...serve].join(' ')] };
    // A hook does nothing, rather than fail, where the settings are read and Baton is not installed.
    return { hook: `test ! -x ${script} || ${script} ${hook}`, server, variables };
  }
  const script = join(launcherFolder(home), 'baton');
  const program =
    platform === 'win32' && connector.windowsShell === 'powershell'
      ? `& '${script.replace(/['‘’]/g, '$&$&')}.cmd'`
      : shellWord(script, platform);
  return { hook: `${program} ${hook}`, server: launcherCommand(home, serve, platform), variables };
}

/** Gives the command for a caller that starts the launcher with no shell. */
export function launcherCommand(home: string, args: string[], platform = process.platform): BatonCommands['server'] {
  const script = join(launcherFolder(home), 'baton');
  return platform === 'win32' ? batchCommand(`${script}.cmd`, args) : { command: script, args };
}

/** Only cmd.exe starts a batch file, and `call` keeps it from stripping the quotes around a path with spaces. */
export const batchCommand = (file: string, args: string[]): BatonCommands['server'] => ({
  command: 'cmd.exe',
  args: ['/d', '/c', 'call', file, ...args],
});

/** A path as one word for a POSIX shell, which on Windows is Git Bash. */
function shellWord(path: string, platform = process.platform): string {
  const word = platform === 'win32' ? path.replaceAll('\\', '/') : path;
  return /^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}

const NO_RUNTIME = 'baton: found nothing to run on. Open your editor once, or install Node.js.';

const shellScript = (runtime: string, cli: string): string => `#!/bin/sh
# Written by Baton, which replaces it when Baton or the editor is updated.
for runtime in ${shellWord(runtime)} node; do
  if command -v "$runtime" >/dev/null 2>&1; then
    ELECTRON_RUN_AS_NODE=1 exec "$runtime" ${shellWord(cli)} "$@"
  fi
done
echo '${NO_RUNTIME}' >&2
# A hook never fails its agent.
[ "$1" = hook ] && echo '{}'
`;

function batchFile(runtime: string): string {
  // cmd.exe reads a batch file in the console's code page, which would garble other letters than ASCII.
  const utf8 = /[^ -~]/.test(runtime) ? ['chcp 65001 >nul <nul'] : [];
  return [
    '@echo off',
    'rem Written by Baton, which replaces it when Baton or the editor is updated.',
    'setlocal',
    ...utf8,
    'set ELECTRON_RUN_AS_NODE=1',
    `set "BATON_RUNTIME=${runtime.replaceAll('%', '%%')}"`,
    'if not exist "%BATON_RUNTIME%" for %%n in (node.exe) do set "BATON_RUNTIME=%%~$PATH:n"',
    'if not defined BATON_RUNTIME goto missing',
    '"%BATON_RUNTIME%" "%~dp0cli.js" %*',
    'exit /b %errorlevel%',
    ':missing',
    `echo ${NO_RUNTIME} 1>&2`,
    'if not "%~1"=="hook" exit /b 1',
    'echo {}',
    'exit /b 0',
    '',
  ].join('\r\n');
}

import { join } from 'node:path';
import { FileError } from '../../disk/fileError';
import { readBytes, statIfPresent } from '../../disk/read';
import { writeAtomic } from '../../disk/write';
import type { BatonCommands, Connector } from '../../sources/connector';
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
const BUNDLES = ['cli-program.js', 'cli-hook-job.js', 'cli-mcp.js', 'cli.js'];
const EXECUTABLE = 0o755;

/**
 * The launcher lies in the home folder, because an agent could rewrite it in the workspace. Every editor and the
 * command line share it.
 */
export const launcherFolder = (home: string): string => join(home, ...LAUNCHER_FOLDER);

/** Puts a `baton` command in `folder` that outlives this installation. Files that are up to date are not touched. */
export function installLauncher(folder: string, { bundles, runtime }: Installation): void {
  const refresh = (name: string, content: Buffer | string, mode?: number): void => {
    const path = join(folder, name);
    if (!readBytes(path)?.equals(Buffer.from(content))) writeAtomic(path, content, mode);
  };
  // A package.json further up could otherwise declare the bundles to be ES modules.
  refresh('package.json', '{ "type": "commonjs" }\n');
  for (const name of BUNDLES) {
    const bundle = readBytes(join(bundles, name));
    if (!bundle) throw new FileError(join(bundles, name), 'it is missing; install Baton again');
    refresh(name, bundle);
  }
  refresh('baton', shellScript(runtime, join(folder, 'cli.js')), EXECUTABLE);
  if (process.platform === 'win32') refresh('baton.cmd', batchFile(runtime));
}

/** Brings the agents' launcher up to date, if one was ever connected. */
export function refreshLauncher(home: string, installation: Installation): void {
  if (statIfPresent(launcherFolder(home))) installLauncher(launcherFolder(home), installation);
}

export function batonCommands(connector: Connector, home: string, platform = process.platform): BatonCommands {
  const script = join(launcherFolder(home), 'baton');
  const program =
    platform === 'win32' && connector.windowsShell === 'powershell'
      ? `& '${script.replace(/['‘’]/g, '$&$&')}.cmd'`
      : shellWord(script, platform);
  return {
    hook: `${program} hook ${connector.name}`,
    server: launcherCommand(home, ['mcp'], platform),
    variables: CONNECTORS.map(({ homeVariable }) => homeVariable),
  };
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

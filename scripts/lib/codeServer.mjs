import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import { CACHE, Missing, succeeds } from './project.mjs';

const VERSION = '4.114.0';
const START_TIMEOUT_MS = 180_000;
const HOW_TO_GET =
  process.platform === 'win32'
    ? 'code-server does not run on Windows: use WSL.'
    : 'Put code-server on PATH (macOS: `brew install code-server`; Linux: https://coder.com/docs/code-server/install), ' +
      'or put micromamba on PATH (https://mamba.readthedocs.io) and it is installed for you.';

/** The command line that starts code-server: from PATH, else from conda-forge, installed into `.cache/`. */
export function findCodeServer() {
  const onPath = which.sync('code-server', { nothrow: true });
  if (onPath) return condaCommand(dirname(dirname(realpathSync(onPath)))) ?? [onPath];

  const prefix = join(CACHE, `code-server-${VERSION}`);
  if (!condaCommand(prefix) && process.platform !== 'win32' && which.sync('micromamba', { nothrow: true })) {
    console.log(`Installing code-server ${VERSION} from conda-forge into ${prefix}…`);
    const spec = ['--override-channels', '-c', 'conda-forge', `code-server=${VERSION}`];
    if (!succeeds('micromamba', ['create', '--yes', '--quiet', '--prefix', prefix, ...spec])) {
      throw new Missing(`micromamba could not install code-server: see its output above. ${HOW_TO_GET}`);
    }
  }
  const installed = condaCommand(prefix);
  if (!installed) throw new Missing(`code-server was not found. ${HOW_TO_GET}`);
  return installed;
}

/** A Node that can read databases: this one if it can, else the editor's. */
export function findSqliteNode() {
  if (Number(process.versions.node.split('.')[0]) >= 22) return process.execPath;
  const [program] = findCodeServer();
  const node = [program, join(dirname(dirname(realpathSync(program))), 'lib', 'node')].find(
    (path) => basename(path) === 'node' && existsSync(path),
  );
  if (!node) throw new Missing('The tests of databases need Node 22.15 or newer, and code-server brings none here.');
  return node;
}

/** conda's launcher splits arguments at spaces and takes any `node` from PATH, so go round it. */
function condaCommand(prefix) {
  const command = [join(prefix, 'bin', 'node'), join(prefix, 'share', 'code-server', 'out', 'node', 'entry.js')];
  return command.every(existsSync) ? command : undefined;
}

/**
 * Installs `vsix` into `profile` and serves the editor on loopback, with exactly the environment `env`.
 * `trust` turns Workspace Trust on, so that folders open in Restricted Mode.
 */
export async function startCodeServer({
  command: [program, ...lead],
  profile,
  vsix,
  env,
  password,
  trust = false,
  flags = [],
}) {
  const common = [...lead, ...profile.args, '--config', join(profile.folder, 'code-server.yaml')];
  // VSCODE_CLI keeps the editor from replacing this environment with a login shell's.
  const options = { cwd: profile.folder, env: { ...env, EXTENSIONS_GALLERY: '{}', VSCODE_CLI: '1' } };
  const install = (file) => promisify(execFile)(program, [...common, '--install-extension', file], options);
  await install(vsix);

  const args = [
    ...common,
    ...['--bind-addr', '127.0.0.1:0', '--auth', password ? 'password' : 'none'],
    ...['--disable-telemetry', '--disable-update-check', '--disable-proxy', '--ignore-last-opened'],
    ...(trust ? [] : ['--disable-workspace-trust']),
    ...flags,
  ];
  // Its own process group, so that its extension hosts and terminals can be ended with it.
  const server = spawn(program, args, {
    ...options,
    env: { ...options.env, PASSWORD: password },
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const exited = once(server, 'exit');
  const kill = () => killGroup(server.pid);
  process.once('exit', kill);
  const stop = async () => {
    process.off('exit', kill);
    kill();
    await exited;
  };

  try {
    return { url: await address(server), pid: server.pid, exited, stop, install };
  } catch (error) {
    await stop();
    throw error;
  }
}

function address(server) {
  return new Promise((resolve, reject) => {
    let output = '';
    const fail = (what) => reject(new Error(`code-server ${what}:\n${output}`));
    const read = (text) => {
      output = (output + text).slice(-10_000);
      const url = /HTTP server listening on (http:\S+)\s/.exec(output)?.[1];
      if (url) resolve(url);
    };
    for (const stream of [server.stdout, server.stderr]) stream.setEncoding('utf8').on('data', read);
    server.on('exit', () => fail('stopped'));
    setTimeout(() => fail('did not start'), START_TIMEOUT_MS).unref();
  });
}

function killGroup(pid) {
  try {
    process.kill(-pid, 'SIGKILL');
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}

import { closeSync, existsSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import which from 'which';
import { countsOf, mochaCommand } from './mocha.mjs';
import { CACHE, Missing, succeeds } from './project.mjs';

const NODE_VERSION = '22.22.2';
const NO_NETWORK = ['--map-root-user', '--net'];

/** Wine shows this machine's files as drive Z. */
const inWine = (word) => (isAbsolute(word) ? `Z:${word.replaceAll('/', '\\')}` : word);

function findWine() {
  if (process.platform !== 'linux') throw new Missing('These tests run on Windows, or on Linux with Wine.');
  const [wine, server] = ['wine', 'wineserver'].map((name) => which.sync(name, { nothrow: true }));
  if (!wine || !server) {
    throw new Missing(
      'Wine was not found. On Debian or Ubuntu: sudo apt-get install --no-install-recommends wine wine64',
    );
  }
  if (!succeeds('unshare', [...NO_NETWORK, 'true'])) {
    throw new Missing('Wine is run with no network, which needs the program unshare and user namespaces.');
  }
  return { wine, server };
}

function findWindowsNode() {
  const prefix = join(CACHE, `windows-node-${NODE_VERSION}`);
  const node = join(prefix, 'node.exe');
  if (existsSync(node)) return node;
  if (!which.sync('micromamba', { nothrow: true })) {
    throw new Missing(`Put micromamba on PATH (https://mamba.readthedocs.io), or Node for Windows at ${node}.`);
  }
  console.log(`Installing Node ${NODE_VERSION} for Windows from conda-forge into ${prefix}…`);
  const spec = [
    '--platform',
    'win-64',
    '--no-deps',
    '--override-channels',
    '-c',
    'conda-forge',
    `nodejs=${NODE_VERSION}`,
  ];
  if (!succeeds('micromamba', ['create', '--yes', '--quiet', '--prefix', prefix, ...spec])) {
    throw new Missing('micromamba could not install Node for Windows: see its output above.');
  }
  return node;
}

/** Gives a function like `mocha`, which runs in a new Wine prefix that knows nothing of the caller's home. */
export function mochaInWine() {
  const { wine, server } = findWine();
  const node = findWindowsNode();
  const home = mkdtempSync(join(tmpdir(), 'baton-wine-'));
  const [log, tally] = [join(home, 'output.log'), join(home, 'tally.json')];
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    TMPDIR: home,
    LC_ALL: 'C.UTF-8',
    WINEPREFIX: join(home, 'prefix'),
    WINEDEBUG: '-all',
    NO_COLOR: '1',
    // Wine would otherwise offer to download .NET and a browser.
    WINEDLLOVERRIDES: 'mscoree,mshtml=',
    BATON_TALLY: inWine(tally),
  };

  /** The output goes through a file, because Node under Wine cannot write to a pipe that Linux made. */
  function run(args, print) {
    const file = openSync(log, 'w');
    const ok = succeeds('unshare', [...NO_NETWORK, wine, ...args], { env, stdio: ['ignore', file, file] });
    closeSync(file);
    print(readFileSync(log, 'utf8'));
    return ok;
  }

  process.once('exit', () => {
    // These end the processes of this prefix alone, and wait until they are gone.
    for (const flag of ['--kill', '--wait']) succeeds(server, [flag], { env });
    rmSync(home, { recursive: true, force: true });
  });
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));

  mkdirSync(env.WINEPREFIX);
  // Node refuses the version of Windows that a new prefix may claim to be.
  if (!run(['winecfg', '-v', 'win10'], console.log)) throw new Error('Wine did not start: see its output above.');
  return (args, print) => {
    rmSync(tally, { force: true });
    return countsOf(tally, run([node, ...mochaCommand(args).map(inWine)], print));
  };
}

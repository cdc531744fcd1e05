import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { sandbox, until, writeFile } from '../../test/support/sandbox';
import { BENCH_CACHE, type Corpus } from './corpus';

const VERSION = '0.46.1';
export const AGENTSVIEW = `agentsview ${VERSION}`;
const INSTALLED = join(BENCH_CACHE, `agentsview-${VERSION}`);
/** The wheel's own command is a Python script that starts this, which would add Python's start to each time. */
const PROGRAM = join(INSTALLED, 'agentsview', 'bin', 'agentsview');
const ISOLATED = '--isolated';
const SYSTEM_PATH = '/usr/sbin:/usr/bin:/sbin:/bin';

function install(): void {
  if (fs.existsSync(PROGRAM)) return;
  const flags = ['--quiet', '--only-binary=:all:', '--no-deps', '--target', INSTALLED];
  execFileSync('python3', ['-m', 'pip', 'install', ...flags, `agentsview==${VERSION}`], { stdio: 'inherit' });
  fs.chmodSync(PROGRAM, 0o755);
}

/**
 * Installs agentsview, then runs this script again where there is no network but loopback. The daemon and its clients
 * have to share that namespace, and entering it for each client would add to their times.
 */
export async function besideAgentsview(main: () => Promise<void>): Promise<void> {
  if (process.argv.includes(ISOLATED)) {
    execFileSync('ip', ['link', 'set', 'lo', 'up'], { env: { PATH: SYSTEM_PATH } });
    return main();
  }
  assert.equal(process.platform, 'linux', 'This benchmark needs Linux, with user namespaces, unshare and ip.');
  install();
  const again = [process.execPath, '--require', 'tsx/cjs', process.argv[1], ISOLATED];
  const { env } = sandbox();
  const { status, error } = spawnSync('unshare', ['--map-root-user', '--net', ...again], {
    env: { ...env, PATH: `${env.PATH}:${SYSTEM_PATH}` },
    stdio: 'inherit',
  });
  assert.ifError(error);
  process.exitCode = status ?? 1;
}

/** Runs `work` with the daemon up and its index built. The index is kept beside the corpus. */
export async function withAgentsview(
  data: Corpus,
  work: (peer: { program: string; env: Record<string, string>; index: string }) => Promise<void>,
): Promise<void> {
  assert.deepEqual(Object.keys(networkInterfaces()), ['lo'], 'agentsview runs only where there is just loopback');
  const index = join(data.folder, `agentsview-${VERSION}`);
  const env = {
    ...sandbox().env,
    CLAUDE_PROJECTS_DIR: join(data.home, '.claude', 'projects'),
    AGENTSVIEW_DATA_DIR: index,
    AGENTSVIEW_TELEMETRY_ENABLED: '0',
    DO_NOT_TRACK: '1',
  };
  const options = { cwd: data.root, env };
  const built = `${index}.built`;
  if (!fs.existsSync(built)) {
    console.log(`${AGENTSVIEW} indexes the sessions, which it does only once…`);
    execFileSync(PROGRAM, ['sync'], { ...options, env: { ...env, AGENTSVIEW_NO_DAEMON: '1' }, maxBuffer: Infinity });
    writeFile(built, '');
  }
  // Without --no-sync, its passes in the background would take processor time from whichever side is measured.
  const flags = ['--no-browser', '--no-update-check', '--no-sync'];
  const daemon = spawn(PROGRAM, ['serve', ...flags], { ...options, stdio: ['ignore', 'ignore', 'inherit'] });
  const ended = once(daemon, 'exit');
  try {
    // A client that finds no daemon starts one of its own, which nothing here would end.
    await until(async () => (await fetch('http://127.0.0.1:8080/api/v1/version')).ok, 'the daemon', 120_000);
    await work({ program: PROGRAM, env, index });
  } finally {
    daemon.kill();
    await ended;
  }
}

import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import spawn from 'cross-spawn';
import which from 'which';

const NAMES = [
  'code',
  'code-insiders',
  'codium',
  '/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code',
];

/** Desktop VS Code, where it can open a window of its own on this machine. */
export function findDesktopEditor() {
  const { DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME } = process.env;
  // Under WSL and in a remote terminal, `code` only passes its arguments to the user's own editor.
  if (process.platform === 'linux' && (WSL_DISTRO_NAME || !(DISPLAY || WAYLAND_DISPLAY))) return undefined;
  return NAMES.map((name) => which.sync(name, { nothrow: true })).find((path) => path && !path.includes('remote-cli'));
}

/** Installs `vsix` into `profile` and opens a window on `folder`. `exited` settles when the window is closed. */
export async function startDesktopEditor({ program, profile, vsix, env, folder, trust }) {
  const start = (...args) =>
    spawn(program, [...profile.args, ...args], { env, stdio: ['ignore', 'inherit', 'inherit'] });
  const [status] = await once(start('--install-extension', vsix), 'exit');
  if (status !== 0) throw new Error(`${program} could not install ${vsix}: see its output above.`);

  const flags = [
    '--new-window',
    '--wait',
    '--use-inmemory-secretstorage',
    ...(trust ? [] : ['--disable-workspace-trust']),
  ];
  const launcher = start(...flags, folder);
  const exited = once(launcher, 'exit');
  async function stop() {
    // The launcher detaches the editor, which leaves its process id in its profile.
    const lock = join(profile.userData, 'code.lock');
    const pid = existsSync(lock) ? Number(readFileSync(lock, 'utf8')) : 0;
    try {
      if (pid > 0) process.kill(pid);
    } catch (error) {
      if (error.code !== 'ESRCH') throw error;
    }
    launcher.kill();
    await exited;
  }
  return { exited, stop };
}

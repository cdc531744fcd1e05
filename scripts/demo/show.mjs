import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findCodeServer, startCodeServer } from '../lib/codeServer.mjs';
import { findDesktopEditor, startDesktopEditor } from '../lib/desktopEditor.mjs';
import { Profile } from '../lib/profile.mjs';
import { writeBaton, writeStandIns } from '../lib/programs.mjs';
import { CLI, environment, Missing, node } from '../lib/project.mjs';
import { packageVsix } from '../lib/vsix.mjs';
import { createDemo } from './demo.mjs';
import { THINGS_TO_TRY } from './project.mjs';

const STEP_MS = 4_000;
const TERMINAL_STEP_MS = 400;

/** What a window and a shell need. The user's agents, keys and settings stay out of the demo. */
const DESKTOP_VARIABLES =
  /^(LANG|LC_\w+|TZ|SHELL|TERM|TMPDIR|TEMP|TMP|DISPLAY|WAYLAND_DISPLAY|XDG_RUNTIME_DIR|SystemRoot|ComSpec|PATHEXT)$/i;
/** npm's variables describe this script, and an editor's would hand the folder to the window that is already open. */
const OWN_VARIABLES = /^(?!npm_|INIT_CWD$|VSCODE_|ELECTRON_|PORT$|HASHED_PASSWORD$|CODE_SERVER_)/i;

export async function showDemo(scratch, signal) {
  const [home, bin] = [join(scratch, 'home'), join(scratch, 'bin')];
  mkdirSync(home);
  writeBaton(bin);
  writeStandIns(bin, join(scratch, 'launches.jsonl'));
  const env = {
    ...environment(DESKTOP_VARIABLES),
    HOME: home,
    USERPROFILE: home,
    PATH: bin + delimiter + process.env.PATH,
    XAUTHORITY: process.env.XAUTHORITY ?? join(homedir(), '.Xauthority'),
  };
  const vsix = await packageVsix();
  const demo = await createDemo({ folder: scratch, home, env });
  const profile = new Profile(join(scratch, 'editor'), { 'workbench.startupEditor': 'readme' });
  const editor = await openEditor({ folder: demo.project.root, profile, vsix, env, trust: false }, signal);
  if (!editor) return playInTerminal(demo, signal);

  await whileOpen(editor, signal, async (open) => {
    console.log(THINGS_TO_TRY.map((step) => `  - ${step.replaceAll('**', '')}\n`).join(''));
    // The rest of the story waits for its audience.
    while (!batonHasStarted(profile)) await sleep(500, undefined, { signal: open });
    await narrate(demo, STEP_MS, open);
    console.log('\nThe story is over, and the editor is yours. Ctrl+C stops it.');
  });
}

/** The user's own folder, with their home and agents. The editor asks whether they trust it. */
export async function showFolder(folder, scratch, signal) {
  const env = environment(OWN_VARIABLES);
  const vsix = await packageVsix();
  const profile = new Profile(join(scratch, 'editor'), { 'security.workspace.trust.startupPrompt': 'always' });
  const editor = await openEditor({ folder, profile, vsix, env, trust: true }, signal);
  if (editor) await whileOpen(editor, signal);
  else showCommand({ cwd: folder, env }, 'list');
}

/** Desktop VS Code, else code-server. With neither, it prints how to get one. */
async function openEditor(options, signal) {
  signal.throwIfAborted();
  const program = findDesktopEditor();
  if (program) {
    const editor = await startDesktopEditor({ ...options, program });
    console.log(`\nBaton is opening in ${program}, on ${options.folder}. Ctrl+C stops it.\n`);
    return editor;
  }
  try {
    const password = randomBytes(12).toString('hex');
    const editor = await startCodeServer({ ...options, command: findCodeServer(), password });
    console.log(`\nBaton is running on ${options.folder}. Ctrl+C stops it.\n`);
    console.log(`  Address:  ${editor.url}?folder=${encodeURIComponent(options.folder).replaceAll('%2F', '/')}`);
    console.log(`  Password: ${password}\n`);
    return editor;
  } catch (error) {
    if (!(error instanceof Missing)) throw error;
    console.log('\nThere is no editor to open. Install VS Code (https://code.visualstudio.com) with `code` on PATH.');
    console.log(
      `Without a desktop: ${error.message}\nThen run \`npm start\` again. Until then, here is the terminal's view.\n`,
    );
    return undefined;
  }
}

/** Runs `activity`, and returns when the user stops this script or closes the editor. */
async function whileOpen(editor, signal, activity) {
  const closed = new AbortController();
  void editor.exited.finally(() => closed.abort());
  const open = AbortSignal.any([signal, closed.signal]);
  try {
    await activity?.(open);
    if (!open.aborted) await once(open, 'abort');
  } catch (error) {
    if (!open.aborted) throw error;
  } finally {
    await editor.stop();
    console.log('\nStopped.');
  }
}

/** The extension opens its log as it starts in a window. */
function batonHasStarted(profile) {
  const logs = join(profile.userData, 'logs');
  return existsSync(logs) && readdirSync(logs, { recursive: true }).some((path) => basename(path) === 'Baton.log');
}

async function narrate({ opening, story }, stepMs, signal) {
  for (const line of opening) console.log(line);
  await sleep(2 * stepMs, undefined, { signal });
  for await (const line of story) {
    console.log(line);
    await sleep(stepMs, undefined, { signal });
  }
}

async function playInTerminal(demo, signal) {
  await narrate(demo, TERMINAL_STEP_MS, signal);
  const options = { cwd: demo.project.root, env: demo.project.env, stdio: ['ignore', 'inherit', 'inherit'] };
  const sessions = JSON.parse(await demo.project.node(CLI, 'list', '--json'));
  const { id } = sessions.find((session) => session.source === 'claude-code');
  showCommand(options, 'list');
  showCommand(options, 'usage', '--by', 'agent');
  showCommand(options, 'checkpoints', sessions.find((session) => session.source === 'agent-trace').id);
  showCommand(options, 'resume', id.slice(0, 8), '--in', 'codex');
}

function showCommand(options, ...args) {
  console.log(`\n$ baton ${args.join(' ')}`);
  if (!node([CLI, ...args], options)) throw new Error(`baton ${args[0]} failed: see its output above.`);
}

import { execFileSync } from 'node:child_process';
import { isProcessAlive } from '../../../src/disk/processes';
import { until } from '../../support/sandbox';

/** Agents start slowly on a busy machine. */
const PATIENCE_MS = 120_000;

/** Runs `argv`, with no shell, in a terminal of its own tmux server. */
export function openTerminal(socket, argv, { cwd, env }) {
  const tmux = (...args) =>
    execFileSync('tmux', ['-u', '-f', '/dev/null', '-S', socket, ...args], { cwd, env, encoding: 'utf8' });
  const ask = (format) => tmux('display-message', '-p', format).trim();
  // The last screen stays after the program ends, to say why it did.
  tmux(
    'start-server',
    ';',
    'set',
    '-g',
    'remain-on-exit',
    'on',
    ';',
    'new-session',
    '-d',
    '-x',
    '200',
    '-y',
    '50',
    '-c',
    cwd,
    ...argv,
  );
  const pid = Number(ask('#{pane_pid}'));
  let closed = false;

  const terminal = {
    /** With what has scrolled away. */
    screen: () => tmux('capture-pane', '-p', '-J', '-S', '-'),
    /** Keys by their tmux names: Enter, Escape, Down, C-c. */
    press: (...keys) => void tmux('send-keys', ...keys),
    /** As `until`, but a failure shows the screen. */
    async until(check, what) {
      try {
        return await until(check, what, PATIENCE_MS);
      } catch (cause) {
        throw new Error(`Timed out waiting for ${what}. The terminal shows:\n${terminal.screen().trimEnd()}`, {
          cause,
        });
      }
    },
    shows: (pattern) => terminal.until(() => terminal.screen().match(pattern), `${pattern} on the screen`),
    /** Types a line and sends it. The agents take an Enter right after the text for part of a paste. */
    async submit(line) {
      tmux('send-keys', '-l', line);
      await terminal.until(() => terminal.screen().includes(line), `"${line}" on the screen`);
      tmux('run-shell', '-d', '0.5');
      terminal.press('Enter');
    },
    /** Sends the command that ends the program. A busy agent can miss an Enter, so it is pressed until then. */
    async quit(command) {
      await terminal.submit(command);
      await terminal.until(() => {
        terminal.press('Enter');
        return ask('#{pane_dead}') === '1';
      }, 'the program to exit');
    },
    /** Ends the program and whatever it started, which share the terminal's process group. */
    async close() {
      if (closed) return;
      closed = true;
      if (ask('#{pane_dead}') !== '1') process.kill(-pid, 'SIGKILL');
      await until(() => !isProcessAlive(pid) || ask('#{pane_dead}') === '1', 'the program to end');
      tmux('kill-server');
    },
  };
  return terminal;
}

/**
 * The editor closes a terminal when its process ends, and starts that process again after a restart. So the process is a
 * fixed script, which starts the agent only while a ticket exists, and waits once the agent has ended. The script gets
 * all other text as arguments or variables, which the shell does not parse.
 */

export interface AgentRun {
  label: string;
  command: string;
  args: string[];
  /** A file that the script deletes as it starts the agent. */
  ticket: string;
  /** The file that the script writes the agent's exit code to. */
  outcome: string;
}

export interface TerminalCommand {
  shellPath: string;
  shellArgs: string[] | string;
  env: Record<string, string>;
}

/** A trap with a command, unlike an empty one, leaves Ctrl+C working in the agent. `stty` undoes a crashed agent's raw mode. */
const POSIX_SCRIPT = [
  'ticket=$1 outcome=$2 message=$4',
  'trap : INT QUIT',
  'if rm "$ticket" 2>/dev/null; then message=$3; shift 4; "$@"; echo $? >"$outcome"; fi',
  'trap "exit 0" INT',
  'stty sane 2>/dev/null',
  'printf "\\n%s\\n" "$message"',
  'read -r _',
  'exit 0',
].join('; ');

/** cmd.exe expands `!NAME!` only after it has parsed the line. */
const WINDOWS_SCRIPT = [
  '(if exist "!BATON_TICKET!" (del "!BATON_TICKET!"',
  '"!BATON_PROGRAM!" !BATON_ARGUMENTS!',
  'echo !errorlevel! >"!BATON_OUTCOME!"',
  'echo.',
  'echo !BATON_ENDED!) else (echo !BATON_NOT_STARTED!))',
  'pause >nul',
  'exit 0',
].join(' & ');

export function terminalCommand(
  { label, command, args, ticket, outcome }: AgentRun,
  platform: NodeJS.Platform,
): TerminalCommand {
  const close = 'Press Enter to close this terminal.';
  const ended = `${label} has ended. To try another agent, run Baton: Resume Session. ${close}`;
  const notStarted = `${label} was not started a second time. To go on, run Baton: Resume Session. ${close}`;
  if (platform !== 'win32') {
    const shellArgs = ['-c', POSIX_SCRIPT, 'baton', ticket, outcome, ended, notStarted, command, ...args];
    return { shellPath: '/bin/sh', shellArgs, env: {} };
  }
  const env = {
    BATON_TICKET: ticket,
    BATON_OUTCOME: outcome,
    BATON_PROGRAM: command,
    BATON_ARGUMENTS: args.map(windowsWord).join(' '),
    BATON_ENDED: ended,
    BATON_NOT_STARTED: notStarted,
  };
  return { shellPath: 'cmd.exe', shellArgs: `/d /v:on /s /c "${WINDOWS_SCRIPT}"`, env };
}

/** A Windows program splits its own command line, where backslashes are special only before a quote. */
function windowsWord(text: string): string {
  if (/^[^\s"]+$/.test(text)) return text;
  return `"${text.replace(/(\\*)"/g, '$1$1\\"').replace(/\\+$/, '$&$&')}"`;
}

import * as vscode from 'vscode';
import { batchCommand } from '../../actions/agents/launcher';
import type { Launch } from '../../actions/resume/launch';

/** cmd.exe parses a batch file's arguments again. */
const BATCH_SYNTAX = /[%!^&|<>"\r\n]/;

/** Starts the program itself as the terminal's process: no shell, so no quoting and no start-up files. */
export function runInTerminal(name: string, program: string, { args, cwd, env }: Launch): void {
  const isBatch = /\.(?:cmd|bat)$/i.test(program);
  // The editor expands ${…} in a terminal's arguments.
  const unsafe = [program, ...args].find((text) => text.includes('${') || (isBatch && BATCH_SYNTAX.test(text)));
  if (unsafe !== undefined) {
    throw new Error(`A terminal cannot be given this safely: ${unsafe}. Resume to the clipboard, or run baton resume.`);
  }
  const iconPath = new vscode.ThemeIcon('debug-continue');
  const safeEnv = Object.fromEntries(Object.entries(env).filter(([, value]) => !value.includes('${')));
  const { command, args: shellArgs } = isBatch ? batchCommand(program, args) : { command: program, args };
  vscode.window
    .createTerminal({ name, shellPath: command, shellArgs, cwd, env: safeEnv, iconPath, isTransient: true })
    .show();
}

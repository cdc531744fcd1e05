import { mkdirSync, mkdtempSync, readFileSync, watch, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as vscode from 'vscode';
import { messageOf } from '../../base/problem';
import type { Launch, LiveEngine } from '../../engine/api';
import { terminalCommand } from './terminalCommand';

/** cmd.exe parses a batch file's arguments again. */
const BATCH_SYNTAX = /[%!^&|<>"\r\n]/;
/** The exit codes of success, and of Ctrl+C on POSIX and on Windows. */
const ORDINARY_EXITS = [0, 130, -1073741510];

interface Agent {
  label: string;
  program: string;
  /** The agent has failed, and its terminal still shows why. */
  failed: (exitCode: number) => void;
}

/** Opens the terminals that agents are resumed in. They outlive the agent, and a reload of the window. */
export class AgentTerminals {
  constructor(
    /** Holds each terminal's ticket. It should be a folder that the editor clears by itself. */
    private readonly scratch: vscode.Uri,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  async start(engine: LiveEngine, { label, program, failed }: Agent, { args, cwd, env }: Launch): Promise<void> {
    const isBatch = /\.(?:cmd|bat)$/i.test(program);
    // The editor expands ${…} in a terminal's arguments.
    const unsafe = [program, ...args].find((text) => text.includes('${') || (isBatch && BATCH_SYNTAX.test(text)));
    if (unsafe !== undefined) {
      throw new Error(
        `A terminal cannot be given this safely: ${unsafe}. Resume to the clipboard, or run baton resume.`,
      );
    }
    const agent = isBatch ? await engine.batchCommand(program, args) : { command: program, args };
    const safeEnv = Object.fromEntries(Object.entries(env).filter(([, value]) => !value.includes('${')));
    // The Python extensions type an activation command into every new terminal but a hidden one.
    const options = { name: label, cwd, iconPath: new vscode.ThemeIcon('debug-continue'), hideFromUser: true };
    if (cwd.startsWith('\\\\')) {
      // cmd.exe cannot work in a network folder, so the agent is the terminal's own process there.
      const direct = { shellPath: agent.command, shellArgs: agent.args, env: safeEnv, isTransient: true };
      vscode.window.createTerminal({ ...options, ...direct }).show();
      return;
    }
    const files = this.issueTicket();
    const script = terminalCommand({ label, ...agent, ...files }, process.platform);
    const terminal = vscode.window.createTerminal({ ...options, ...script, env: { ...safeEnv, ...script.env } });
    terminal.show();
    this.awaitExit(terminal, files.outcome, (code) => {
      this.log.info(`${label} ended with exit code ${code}`);
      if (!ORDINARY_EXITS.includes(code)) failed(code);
    });
  }

  private issueTicket(): { ticket: string; outcome: string } {
    mkdirSync(this.scratch.fsPath, { recursive: true });
    const folder = mkdtempSync(join(this.scratch.fsPath, 'terminal-'));
    const files = { ticket: join(folder, 'ticket'), outcome: join(folder, 'exit-code') };
    for (const file of Object.values(files)) writeFileSync(file, '');
    return files;
  }

  /** The terminal itself says that the agent has ended, so a watch that fails is only logged. */
  private awaitExit(terminal: vscode.Terminal, outcome: string, exited: (code: number) => void): void {
    const report = (error: unknown): void => this.log.warn(`Following ${terminal.name} failed: ${messageOf(error)}`);
    try {
      const watcher = watch(dirname(outcome)).on('error', report);
      const closing = vscode.window.onDidCloseTerminal((closed) => closed === terminal && watcher.close());
      watcher.on('close', () => void closing.dispose());
      watcher.on('change', (_, name) => {
        try {
          const code = name === basename(outcome) ? parseInt(readFileSync(outcome, 'utf8')) : NaN;
          if (Number.isNaN(code)) return;
          watcher.close();
          exited(code);
        } catch (error) {
          report(error);
        }
      });
    } catch (error) {
      report(error);
    }
  }
}

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { openWhereKept } from '../actions/openWhereKept';
import { mask } from '../session/mask';
import { printable } from '../session/text';
import { findRoot } from '../workspace/folders';
import { Workspace, type WorkspaceOptions } from '../workspace/workspace';

const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

export const printableJson = (data: unknown): string => JSON.stringify(data, null, 2).replace(/[\x7f-\x9f]/g, escape);

/** What every command needs: its workspace, and a way to answer. */
export class Context {
  constructor(private readonly program: Command) {}

  get json(): boolean {
    return this.program.opts<{ json?: boolean }>().json ?? false;
  }

  /** Where the command starts. Paths on the command line are relative to it. */
  get cwd(): string {
    const folder = resolve(this.program.opts<{ C?: string }>().C ?? '.');
    if (!existsSync(folder)) throw new Error(`${folder}: it does not exist`);
    return folder;
  }

  open(): Promise<Workspace> {
    return openWhereKept(this.workspaceOptions(), (options) => Workspace.open(options));
  }

  /** For a command that only concerns what `id` names. */
  openOn(id: string | undefined): Promise<Workspace> {
    if (id === undefined || id.startsWith('cp-')) return this.open();
    return openWhereKept(this.workspaceOptions(), (options) => Workspace.openOn(id, options));
  }

  /** For a command about this very folder, which needs no agent's transcripts. */
  openFolder(): Promise<Workspace> {
    return Workspace.open({ ...this.workspaceOptions(), sources: [] });
  }

  workspaceOptions(root = findRoot(this.cwd)): WorkspaceOptions {
    return { root, home: homedir(), env: process.env, warn: (message) => this.warn(message) };
  }

  /** `data` with --json, else the text. Neither can carry a terminal escape. */
  print(data: unknown, text: string | (() => string)): void {
    const output = this.json ? printableJson(data) : printable(typeof text === 'string' ? text : text());
    if (output !== '') process.stdout.write(output.endsWith('\n') ? output : `${output}\n`);
  }

  warn(message: string): void {
    process.stderr.write(`baton: ${printable(mask(message))}\n`);
  }

  /** Without a terminal there is nobody to ask, and the answer is `otherwise`. */
  async confirm(question: string, otherwise: boolean): Promise<boolean> {
    if (!process.stdin.isTTY || !process.stdout.isTTY || this.json) return otherwise;
    const { createInterface } = await import('node:readline/promises');
    const prompt = createInterface({ input: process.stdin, output: process.stdout });
    try {
      return /^y/i.test(await prompt.question(`${question} [y/N] `));
    } finally {
      prompt.close();
    }
  }
}

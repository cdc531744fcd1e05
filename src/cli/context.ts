import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { findRoot, openAllProjectsEngine, openEngine, openFolderEngine } from '../engine';
import type { AllProjectsEngine, Engine, EngineOptions } from '../engine/api';
import { mask } from '../analysis/secrets/mask';
import { printable } from '../base/text';
import { checkpointsAreOn } from '../render/wording';

const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

export const printableJson = (data: unknown): string => JSON.stringify(data, null, 2).replace(/[\x7f-\x9f]/g, escape);

/** What every command needs: its engine, and a way to answer. */
export class Context {
  constructor(private readonly program: Command) {}

  get json(): boolean {
    return this.program.opts<{ json?: boolean }>().json ?? false;
  }

  get canAsk(): boolean {
    return process.stdin.isTTY && process.stdout.isTTY && !this.json;
  }

  /** Where the command starts. Paths on the command line are relative to it. */
  get cwd(): string {
    const folder = resolve(this.program.opts<{ C?: string }>().C ?? '.');
    if (!existsSync(folder)) throw new Error(`${folder}: it does not exist`);
    return folder;
  }

  /** `about` is the id of the only session or checkpoint that the command concerns. */
  open(about?: string): Promise<Engine> {
    return openEngine(this.engineOptions(), about);
  }

  openAllProjects(): Promise<AllProjectsEngine> {
    return openAllProjectsEngine(this.engineOptions());
  }

  /** For a command about this very folder, which needs no agent's transcripts. */
  openFolder(): Promise<Engine> {
    return openFolderEngine(this.engineOptions());
  }

  engineOptions(root = findRoot(this.cwd)): EngineOptions {
    const onEnabled = (folder: string): void => {
      if (!this.json) this.warn(checkpointsAreOn(folder));
    };
    return { root, home: homedir(), env: process.env, warn: (message) => this.warn(message), onEnabled };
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
    if (!this.canAsk) return otherwise;
    const { createInterface } = await import('node:readline/promises');
    const prompt = createInterface({ input: process.stdin, output: process.stdout });
    try {
      return /^y/i.test(await prompt.question(`${question} [y/N] `));
    } finally {
      prompt.close();
    }
  }
}

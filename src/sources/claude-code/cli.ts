import { isPlainArgument, type AgentCli, type BriefingPointer } from '../source';
import { AGENT } from './layout';

export const claudeCli: AgentCli = {
  name: AGENT,
  label: 'Claude Code',
  readsIgnoredFiles: true,
  start: briefingArguments,
  resume: ({ id }, _scope, news) =>
    isPlainArgument(id) ? { args: ['--resume', id, ...(news ? briefingArguments(news) : [])] } : undefined,
};

/** The prompt comes first: `--allowedTools` takes a list, and would swallow it. */
function briefingArguments({ file, prompt, outsideCwd }: BriefingPointer): string[] {
  return outsideCwd ? [prompt, '--allowedTools', readRule(file)] : [prompt];
}

/**
 * Permission to read that one file; `--add-dir` would first ask whether to trust its folder. A rule spells a path the
 * POSIX way on every system, and has no escape for commas or brackets, so a wildcard stands in for anything unusual.
 */
function readRule(file: string): string {
  const path = file.replaceAll('\\', '/').replace(/^([a-z]):/i, (_, drive: string) => `/${drive.toLowerCase()}`);
  return `Read(/${path.replace(/[^\w./-]+/g, '*')})`;
}

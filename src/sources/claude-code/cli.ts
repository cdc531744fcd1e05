import { dirname } from 'node:path';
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

/** The prompt comes first: `--add-dir` takes a list, and would swallow it. */
function briefingArguments({ file, prompt, outsideCwd }: BriefingPointer): string[] {
  return outsideCwd ? [prompt, '--add-dir', dirname(file)] : [prompt];
}

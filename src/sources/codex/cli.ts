import { isPlainArgument, type AgentCli } from '../source';

export const codexCli: AgentCli = {
  name: 'codex',
  label: 'Codex',
  // It reads files with shell commands, which its sandbox allows anywhere on the disk.
  readsIgnoredFiles: true,
  start: ({ prompt }) => [prompt],
  resume: ({ id }, _scope, news) =>
    isPlainArgument(id) ? { args: ['resume', id, ...(news ? [news.prompt] : [])] } : undefined,
};

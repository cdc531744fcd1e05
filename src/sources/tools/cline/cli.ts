import { isPlainArgument, type AgentCli } from '../../source';
import { MESSAGES_SUFFIX } from './folders';

/** Without this, Cline approves every tool by itself. */
const ASK_FIRST = ['--auto-approve', 'false'];

export const clineCli: AgentCli = {
  name: 'cline',
  label: 'Cline CLI',
  readsIgnoredFiles: true,
  resumesOnlyInPlace: true,
  start: ({ prompt }) => ['-i', ...ASK_FIRST, prompt],
  resume({ id, file }, _scope, news) {
    // The CLI opens only the sessions of its store, and no task folder.
    if (!file.endsWith(MESSAGES_SUFFIX) || !isPlainArgument(id)) return undefined;
    return { args: ['--id', id, ...ASK_FIRST], newsLeftOut: news !== undefined, coversScreen: true };
  },
};

import { isPlainArgument, type AgentCli } from '../../source';
import { terminalChatFolder } from './terminalChats';

/** Cursor installs this program as `agent` too, but other tools use that name, and `cursor` opens the editor. */
export const cursorAgent: AgentCli = {
  name: 'cursor-agent',
  agent: 'cursor',
  label: 'Cursor CLI',
  readsIgnoredFiles: true,
  resumesOnlyInPlace: true,
  start: ({ prompt }) => [prompt],
  resume({ id, cwd }, scope, news, files) {
    // The terminal agent does not know the editor's chats.
    if (!isPlainArgument(id) || terminalChatFolder(id, cwd, scope, files) === undefined) return undefined;
    return { args: ['--resume', id, ...(news ? [news.prompt] : [])] };
  },
};

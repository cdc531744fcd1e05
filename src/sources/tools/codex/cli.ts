import { join, resolve } from 'node:path';
import { parse } from 'smol-toml';
import { onFile } from '../../../disk/fileError';
import { isSamePath } from '../../../disk/paths';
import { readText } from '../../../disk/read';
import { asObject, asString, type Json } from '../../../base/json';
import type { Scope } from '../../scope';
import { isPlainArgument, type AgentCli, type Conversation, type ImportedSession } from '../../source';

export const codexHome = (scope: Scope): string => resolve(scope.variable('CODEX_HOME') ?? join(scope.home, '.codex'));

export const codexCli: AgentCli = {
  name: 'codex',
  label: 'Codex',
  // It reads files with shell commands, which its sandbox allows anywhere on the disk.
  readsIgnoredFiles: true,
  start: ({ prompt }) => [prompt],
  resume({ id, cwd }, scope, news) {
    if (!isPlainArgument(id)) return undefined;
    // Started in another folder than the thread's, Codex would ask which to use, and suggest the old one.
    const here = isSamePath(scope.startFolder(cwd), cwd) ? [] : ['--cd', '.'];
    return { args: ['resume', id, ...here, ...(news ? [news.prompt] : [])] };
  },
  importSession,
};

/** Each message is written twice, because the model gets only `response_item` rows and the screen only `event_msg`. */
function importSession({ id, cwd, at, exchanges, prompt }: Conversation, scope: Scope): ImportedSession {
  const row = (type: string, payload: Json): Json => ({ timestamp: at, type, payload });
  const said = (role: string, part: string, event: string, text: string): Json[] => [
    row('response_item', { type: 'message', role, content: [{ type: part, text }] }),
    row('event_msg', { type: event, message: text }),
  ];
  const home = codexHome(scope);
  const header = { id, timestamp: at, cwd, originator: 'baton', cli_version: '0', model_provider: modelProvider(home) };
  const name = `rollout-${at.slice(0, 'YYYY-MM-DDThh:mm:ss'.length).replaceAll(':', '-')}-${id}.jsonl`;
  return {
    file: join(home, 'sessions', ...at.slice(0, 'YYYY-MM-DD'.length).split('-'), name),
    rows: [
      row('session_meta', header),
      ...exchanges.flatMap((exchange) => [
        ...said('user', 'input_text', 'user_message', exchange.prompt),
        ...said('assistant', 'output_text', 'agent_message', exchange.reply),
      ]),
    ],
    args: ['resume', id, prompt],
  };
}

/** Codex refuses a thread of another provider than the one that it is set to. */
function modelProvider(home: string): string {
  const file = join(home, 'config.toml');
  const config = onFile(file, () => parse(readText(file) ?? ''));
  const profile = asObject(asObject(config.profiles)[asString(config.profile) ?? '']);
  return asString(profile.model_provider) ?? asString(config.model_provider) ?? 'openai';
}

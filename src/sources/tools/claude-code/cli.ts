import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { relativeInside } from '../../../disk/paths';
import type { Json } from '../../../base/json';
import type { Scope } from '../../scope';
import {
  isPlainArgument,
  type AgentCli,
  type BriefingPointer,
  type Conversation,
  type ImportedSession,
} from '../../source';
import { AGENT, projectFolderFor, TRANSCRIPT_SUFFIX } from './layout';

export const claudeCli: AgentCli = {
  name: AGENT,
  label: 'Claude Code',
  readsIgnoredFiles: true,
  start: briefingArguments,
  resume: ({ id }, _scope, news) =>
    isPlainArgument(id) ? { args: ['--resume', id, ...(news ? briefingArguments(news) : [])] } : undefined,
  importSession,
};

/** Claude Code sends the model only the rows that are joined by `parentUuid`. */
function importSession({ id, title, cwd, at, exchanges, prompt, folder }: Conversation, scope: Scope): ImportedSession {
  const rows: Json[] = [];
  const add = (type: string, message: Json): void => {
    const parentUuid = rows.at(-1)?.uuid ?? null;
    rows.push({ parentUuid, isSidechain: false, type, uuid: randomUUID(), timestamp: at, cwd, sessionId: id, message });
  };
  for (const exchange of exchanges) {
    add('user', { role: 'user', content: exchange.prompt });
    const content = [{ type: 'text', text: exchange.reply }];
    add('assistant', { id: `msg_baton_${rows.length}`, role: 'assistant', content, stop_reason: 'end_turn' });
  }
  const story = join(folder, '*.story.md');
  const permission = relativeInside(cwd, story) === undefined ? ['--allowedTools', readRule(story)] : [];
  return {
    file: join(projectFolderFor(scope, cwd), id + TRANSCRIPT_SUFFIX),
    rows: [...rows, { type: 'custom-title', customTitle: title, sessionId: id }],
    args: ['--resume', id, prompt, ...permission],
  };
}

/** The prompt comes first: `--allowedTools` takes a list, and would swallow it. */
function briefingArguments({ file, tag, prompt, outsideCwd }: BriefingPointer): string[] {
  const folder = file.replace(/[^\\/]*$/, '');
  return outsideCwd ? [prompt, '--allowedTools', readRule(`${folder}${tag}*`)] : [prompt];
}

/**
 * Builds the rule that allows reading the briefing and its story. `--add-dir` is not used, because it would first ask
 * whether to trust the folder. A rule spells a path the POSIX way on every system and has no escape for commas or
 * brackets, so a wildcard replaces any unusual character.
 */
function readRule(pattern: string): string {
  const path = pattern.replaceAll('\\', '/').replace(/^([a-z]):/i, (_, drive: string) => `/${drive.toLowerCase()}`);
  return `Read(/${path.replace(/[^\w./-]+/g, '*')})`;
}

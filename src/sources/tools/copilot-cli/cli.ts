import { randomUUID } from 'node:crypto';
import { dirname, join } from 'node:path';
import type { Json } from '../../../base/json';
import type { Scope } from '../../scope';
import {
  isPlainArgument,
  type AgentCli,
  type BriefingPointer,
  type Conversation,
  type ImportedSession,
} from '../../source';
import { AGENT, LOG_NAME, stateFolder } from './layout';

/** Copilot asks before it reads outside its folder, so the briefing's folder is added. Approvals stay as they are. */
const briefingArgs = ({ file, prompt, outsideCwd }: BriefingPointer): string[] => [
  ...(outsideCwd ? ['--add-dir', dirname(file)] : []),
  '-i',
  prompt,
];

export const copilotAgent: AgentCli = {
  name: AGENT,
  label: 'Copilot CLI',
  readsIgnoredFiles: true,
  // Copilot goes back to the folder that the session recorded, wherever it is started.
  resumesOnlyInPlace: true,
  start: briefingArgs,
  resume: ({ id }, _scope, news) =>
    isPlainArgument(id) ? { args: [`--resume=${id}`, ...(news ? briefingArgs(news) : [])] } : undefined,
  importSession,
};

function importSession({ id, cwd, at, exchanges, prompt, folder }: Conversation, scope: Scope): ImportedSession {
  const start = { sessionId: id, version: 1, producer: 'baton', copilotVersion: '1.0.0', startTime: at };
  const events: Json[] = [
    { type: 'session.start', data: { ...start, context: { cwd } } },
    ...exchanges.flatMap((exchange) => [
      { type: 'user.message', data: { content: exchange.prompt } },
      { type: 'assistant.message', data: { messageId: randomUUID(), content: exchange.reply } },
      { type: 'assistant.turn_end', data: { turnId: '0' } },
    ]),
  ];
  const ids = events.map(() => randomUUID());
  return {
    file: join(stateFolder(scope), id, LOG_NAME),
    rows: events.map((event, index) => ({ ...event, id: ids[index], timestamp: at, parentId: ids[index - 1] ?? null })),
    // The story that the copy points to may lie in Baton's folder.
    args: [`--resume=${id}`, '--add-dir', folder, '-i', prompt],
  };
}

import { digest } from '../../disk/digest';
import { JsonLinesFollower } from '../../disk/jsonLines';
import { asString, type Json } from '../../session/json';
import type { SessionHead } from '../../session/session';
import type { SessionReader } from '../source';
import { TranscriptReader, type RecordParser, type TranscriptFile } from '../transcriptReader';
import { mayMatter, promptOf, WARM_UP_PROMPT } from './rows';
import type { SubagentFile } from './subagents';
import { Thread } from './thread';

export function sessionReader({ id, file }: SessionHead, subagents: () => readonly SubagentFile[]): SessionReader {
  /** Shared by the session's files: resumes, compactions and forked sub-agents all write earlier rows again. */
  let seen = new Set<string>();
  const fileOf = (path: string, parser: () => RecordParser): TranscriptFile => ({
    path,
    createParser: parser,
    createFollower: () => new JsonLinesFollower(path, mayMatter),
  });
  return new TranscriptReader(() => [
    fileOf(file, () => createParser(id, (seen = new Set()))),
    ...subagents().map((subagent) => fileOf(subagent.path, () => createParser(id, seen, subagent.id))),
  ]);
}

/** Sorts one file's rows into threads, and passes over those that are bookkeeping or copies. */
function createParser(sessionId: string, seen: Set<string>, subagent?: string): RecordParser {
  const own = new Thread(sessionId, seen, subagent);
  /** Early versions wrote sub-agents into the main file, linked only by `parentUuid`. Null for a warm-up. */
  const inline = new Map<unknown, Thread | null>();

  function inlineThread(row: Json, rowId: string): Thread | null {
    const id = asString(row.agentId);
    let thread = inline.get(id ?? row.parentUuid);
    if (thread === undefined)
      thread = promptOf(row) === WARM_UP_PROMPT ? null : new Thread(sessionId, seen, id ?? rowId);
    inline.set(id ?? rowId, thread);
    return thread;
  }

  return (row, emit) => {
    const isInline = subagent === undefined && row.isSidechain === true;
    if (!isInline && !isConversation(row)) return;
    const rowId = asString(row.uuid) || digest(JSON.stringify(row));
    if (seen.has(rowId)) return;
    seen.add(rowId);
    (isInline ? inlineThread(row, rowId) : own)?.add(row, rowId, emit);
  };
}

const isConversation = (row: Json): boolean =>
  row.type === 'assistant' || row.type === 'user' || row.type === 'system' || promptOf(row) !== undefined;

import { join } from 'node:path';
import { databaseFiles } from '../../../disk/database';
import { pacer } from '../../../disk/pace';
import type { Problem } from '../../../base/problem';
import { isoTime, latest } from '../../../base/time';
import type { Liveness } from '../../../model/status';
import type { Files, KnownFile } from '../../files';
import type { Scope } from '../../scope';
import type { Found, FoundSession, Source } from '../../source';
import { titleOf } from './chatList';
import { cursorAgent } from './cli';
import { connector } from './connector';
import { findEditorChats, type EditorChat } from './editorChats';
import { joinedProgress } from './join';
import { cursorHomes, findTranscripts, type Report } from './projects';
import { ChatReader, type ChatParts, type ThreadParts } from './reader';
import { terminalChats, type TerminalChat } from './terminalChats';
import { TRANSCRIPT_OUTLINE, type TranscriptOutline } from './transcriptFile';
import type { Progress } from './turns';

export const cursor: Source<ChatParts> = {
  id: 'cursor',
  label: 'Cursor',
  hasTurns: true,
  revisesEntries: true,
  find,
  reader: (head) => new ChatReader(() => head().parts),
  ownFolders: (scope) => cursorHomes(scope).flatMap((home) => [home, join(home, 'projects')]),
  cli: cursorAgent,
  connector,
};

/** What a list knows of a chat or a sub-agent. */
interface Outlined {
  id: string;
  file?: KnownFile<TranscriptOutline>;
  chat?: EditorChat;
  terminal?: TerminalChat;
}

async function find(scope: Scope, files: Files): Promise<Found<ChatParts>> {
  const report: Report = { looked: [], skipped: [], problems: [], watch: [] };
  const transcripts = findTranscripts(scope, files, report);
  const chats = findEditorChats(new Set(transcripts.keys()), scope, files, report);
  const children = new Map<string | undefined, string[]>();
  for (const [id, { header }] of chats) {
    if (header?.parent) children.set(header.parent, [...(children.get(header.parent) ?? []), id]);
  }
  const outlined = (id: string, path: string | undefined): Outlined => ({
    id,
    file: path === undefined ? undefined : files.read(TRANSCRIPT_OUTLINE, path, report.problems),
    chat: chats.get(id),
  });

  const terminalChat = terminalChats(scope, files, report);
  const sessions: FoundSession<ChatParts>[] = [];
  const pace = pacer();
  for (const id of new Set([...transcripts.keys(), ...chats.keys()])) {
    await pace();
    const paths = transcripts.get(id);
    const main = outlined(id, paths?.path);
    const { header, outline, database } = main.chat ?? {};
    const cwd = main.chat?.cwd ?? paths?.cwd;
    const file = main.file?.path ?? (outline && database);
    if (header?.parent || cwd === undefined) continue;
    if (file === undefined) report.skipped.push(...emptyTranscript(paths?.path));
    else if (header?.isHidden) report.skipped.push({ file, cause: `the chat ${id} is archived or a draft` });
    else {
      const ids = new Set([...(paths?.subagents.keys() ?? []), ...(children.get(id) ?? [])]);
      const subagents = [...ids].sort().map((child) => outlined(child, paths?.subagents.get(child)));
      const terminal = outline ? undefined : terminalChat(id, cwd);
      sessions.push(headOf({ ...main, terminal }, subagents, { cwd, file }));
    }
  }
  return { ...report, sessions };
}

const emptyTranscript = (file: string | undefined): Problem[] =>
  file === undefined ? [] : [{ file, cause: 'it holds no conversation' }];

function headOf(main: Outlined, subagents: Outlined[], place: { cwd: string; file: string }): FoundSession<ChatParts> {
  const { header, outline } = main.chat ?? {};
  const all = [main, ...subagents];
  const transcripts = all.flatMap(({ file }) => file?.path ?? []);
  const databases = [
    ...new Set(all.flatMap(({ chat, terminal }) => terminal?.stored?.database ?? chat?.database ?? [])),
  ];
  const updatedAt = latest(isoTime(0), ...all.map(lastSignOf));
  return {
    source: 'cursor',
    id: main.id,
    agent: 'cursor',
    title: outline?.title ?? titleOf(header) ?? main.terminal?.title ?? null,
    firstPrompt: outline?.firstPrompt ?? main.file?.value.firstPrompt ?? null,
    startedAt: outline?.startedAt ?? main.file?.value.startedAt ?? null,
    updatedAt,
    ...place,
    // Cursor keeps no lock or status file, and every sign of work survives a crash.
    liveness: { ...activityOf(main, subagents), presence: 'unknown', seenAt: updatedAt },
    stop: progressOf(main).stop,
    files: databases.length === 0 ? transcripts : undefined,
    polled: [...transcripts, ...databases.flatMap(databaseFiles)],
    isSavedLate: true,
    revision: all
      .flatMap(({ file, chat, terminal }) => [file?.signature, chat?.revision, terminal?.stored?.revision])
      .join(),
    problems: [],
    parts: { main: partsOf(main), subagents: subagents.map(partsOf) },
  };
}

const progressOf = ({ file, chat }: Outlined): Progress => joinedProgress(file?.value, chat?.outline);

const lastSignOf = ({ file, chat }: Outlined): string =>
  latest('', file?.value.modifiedAt, chat?.outline?.updatedAt, chat?.header?.updatedAt);

/** A header's flags can outlast the wait, so they count only in a turn that has not ended. */
function activityOf(main: Outlined, subagents: readonly Outlined[]): Pick<Liveness, 'turn' | 'detail'> {
  // A sub-agent that was cut off leaves its turn open too, so only one that is newer than the chat counts.
  const atWork = subagents.filter((each) => !progressOf(each).stop && lastSignOf(each) > lastSignOf(main));
  const open = progressOf(main).stop ? atWork : [main, ...atWork];
  const waitsFor = open.map(({ chat }) => chat?.header?.waitsFor).find(Boolean);
  const { turn, detail } = progressOf(open[0] ?? main);
  return waitsFor ? { turn: 'waiting', detail: detail ?? waitsFor } : { turn, detail };
}

const partsOf = ({ id, file, chat, terminal }: Outlined): ThreadParts => ({
  id,
  transcript: file?.path,
  stored: chat?.outline ? { database: chat.database, revision: chat.revision, writer: 'editor' } : terminal?.stored,
});

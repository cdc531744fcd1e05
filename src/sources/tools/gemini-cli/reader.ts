import { JsonLinesFollower, type ReadOutcome } from '../../../disk/jsonLines';
import { FileError } from '../../../disk/fileError';
import { readJson } from '../../../disk/read';
import { opensTurn, type Entry } from '../../../model/entry';
import { asObject, type Json } from '../../../base/json';
import type { Problem } from '../../../base/problem';
import type { FileKind, Files } from '../../files';
import { changingFile, LinesReader, type Follower, type LinesFile } from '../../readers/linesReader';
import type { EntrySink, SessionReader } from '../../source';
import { isDocument } from './chatFile';
import { ChatLog } from './chatLog';
import { nameOf } from './chats';

export interface ChatPaths {
  main: string;
  stubs: string[];
  subagents: string[];
}

const STUB_KEY = 'stub/';

/** Reads a session's files. A turn that went into a stub takes its place among the main file's by its time. */
export class ChatReader implements SessionReader {
  private readonly files: LinesReader;
  private readonly fromStubs: Entry[] = [];

  constructor(paths: () => ChatPaths, files: Files) {
    this.files = new LinesReader(() => {
      const { main, stubs, subagents } = paths();
      return [
        ...stubs.map((path) => transcript(path, files, `${STUB_KEY}${nameOf(path)}/`)),
        transcript(main, files, ''),
        ...subagents.map((path) => transcript(path, files, `${nameOf(path)}/`, nameOf(path))),
      ];
    });
  }

  async read(sink: EntrySink, signal?: AbortSignal): Promise<ReadOutcome> {
    const releaseBefore = (time: string): void => {
      for (let next; (next = this.fromStubs[0]) && (next.at ?? '') < time; this.fromStubs.shift()) sink.entry(next);
    };
    const outcome = await this.files.read(
      {
        entry: (entry) => {
          if (entry.key.startsWith(STUB_KEY)) return void this.fromStubs.push(entry);
          if (opensTurn(entry) && entry.subagent === undefined) releaseBefore(entry.at ?? '');
          sink.entry(entry);
        },
        problem: (problem) => sink.problem(problem),
      },
      signal,
    );
    for (const entry of this.fromStubs.splice(0)) sink.entry(entry);
    return outcome;
  }
}

function transcript(path: string, files: Files, prefix: string, subagent?: string): LinesFile {
  const log = new ChatLog(prefix);
  const follow = (): Follower => (isDocument(path) ? documentFollower(path, files) : new JsonLinesFollower(path));
  const file = changingFile(path, log, () => log.settle(), follow);
  if (subagent === undefined) return file;
  const parse = file.createParser();
  return {
    ...file,
    createParser: () => (record, emit, line) => parse(record, (entry) => emit({ ...entry, subagent }), line),
  };
}

const CHAT_DOCUMENT: FileKind<Json> = { large: true, read: (path) => asObject(readJson(path)) };

/** The whole document is one record. While it is half written, what was read of it before stands. */
function documentFollower(path: string, files: Files): Follower {
  let given: string | undefined;
  return {
    read(sink) {
      const failures: Problem[] = [];
      files.doubt(path);
      const document = files.read(CHAT_DOCUMENT, path, failures);
      if (failures[0]) throw new FileError(path, failures[0].cause);
      const isNew = document?.signature !== given;
      if (isNew && given !== undefined) return Promise.resolve('rewritten');
      given = document?.signature;
      if (isNew && document) sink.record(document.value, 1);
      return Promise.resolve('current');
    },
  };
}

import { JsonLinesFollower } from '../../disk/jsonLines';
import { readJson, signatureOf, statIfPresent } from '../../disk/read';
import { opensTurn, type Entry } from '../../session/entry';
import { asObject, type Json } from '../../session/json';
import type { EntrySink, SessionReader } from '../source';
import { TranscriptReader, type TranscriptFile } from '../transcriptReader';
import { isDocument } from './chatFile';
import { ChatLog } from './chatLog';
import { nameOf } from './chats';

type Follower = Pick<JsonLinesFollower, 'read'>;

export interface ChatPaths {
  main: string;
  stubs: string[];
  subagents: string[];
}

const STUB_KEY = 'stub/';
/** Passed to the parser after the last record, for now. */
const END_OF_FILE: Json = {};

/** Reads a session's files. A turn that went into a stub takes its place among the main file's by its time. */
export class ChatReader implements SessionReader {
  private readonly files: TranscriptReader;
  private fromStubs: Entry[] = [];

  constructor(paths: () => ChatPaths) {
    this.files = new TranscriptReader(() => {
      const { main, stubs, subagents } = paths();
      return [
        ...stubs.map((path) => transcript(path, `${STUB_KEY}${nameOf(path)}/`)),
        transcript(main, ''),
        ...subagents.map((path) => transcript(path, `${nameOf(path)}/`, nameOf(path))),
      ];
    });
  }

  async read(sink: EntrySink, signal?: AbortSignal): Promise<void> {
    const releaseBefore = (time: string): void => {
      for (let next; (next = this.fromStubs[0]) && (next.at ?? '') < time; this.fromStubs.shift()) sink.entry(next);
    };
    await this.files.read(
      {
        entry: (entry) => {
          if (entry.key.startsWith(STUB_KEY)) return void this.fromStubs.push(entry);
          if (opensTurn(entry) && entry.subagent === undefined) releaseBefore(entry.at ?? '');
          sink.entry(entry);
        },
        problem: (problem) => sink.problem(problem),
        reset: () => {
          this.fromStubs = [];
          sink.reset();
        },
      },
      signal,
    );
    for (const entry of this.fromStubs.splice(0)) sink.entry(entry);
  }
}

function transcript(path: string, prefix: string, subagent?: string): TranscriptFile {
  const log = new ChatLog(prefix);
  return {
    path,
    createParser: () => (record, emit) => {
      const entries = record === END_OF_FILE ? log.settle() : log.read(record);
      if (log.misled) return;
      for (const entry of entries) emit(subagent === undefined ? entry : { ...entry, subagent });
    },
    createFollower: () => {
      const follower = isDocument(path) ? documentFollower(path) : new JsonLinesFollower(path);
      return {
        async read(sink, signal) {
          await follower.read(sink, signal);
          if (log.misled) sink.restart();
          sink.record(END_OF_FILE, 0);
        },
      };
    },
  };
}

/** The whole document is one record. While it is half written, what was read of it before stands. */
function documentFollower(path: string): Follower {
  let lastRead: string | undefined;
  return {
    read(sink) {
      const signature = signatureOf(statIfPresent(path));
      if (signature !== lastRead) {
        const document = asObject(readJson(path));
        if (lastRead !== undefined) sink.restart();
        lastRead = signature;
        sink.record(document, 1);
      }
      return Promise.resolve();
    },
  };
}

import type { ReadOutcome } from '../disk/jsonLines';
import type { Entry, EntryOf } from '../model/entry';
import { isHandoff } from '../model/handoff';
import type { Problem } from '../base/problem';
import type { Session } from '../model/session';
import type { CopyReader } from '../render/story/copy';
import type { EntrySink, SessionReader } from '../sources/source';
import { pathInAny, type SessionPaths } from './sessionPlace';

export interface StreamSink extends Omit<EntrySink, 'entry'> {
  /** `stream` names the entry's file. Entries of one stream arrive in order, and those of different streams may interleave. */
  entry(entry: Entry, stream: string): void;
  /** A file was rewritten. All entries so far are void, and they follow again from the first. */
  reset(): void;
  /** Without this, file entries lose their `written` text, so that nothing keeps it in memory or stores it. */
  wantsWritten?: boolean;
}

export interface SessionParts {
  journal: SessionReader;
  transcript?: SessionReader;
  /** The transcript is copied into the journal, so the two are one stream. */
  archived: boolean;
  /** Another source's records of file changes that carry this session's id. */
  annotation?: SessionReader;
  paths: SessionPaths;
  /** Knows the turns that Baton copied into the transcript from the session that it continues. */
  copy: CopyReader;
  /** What the user added to the briefing's file that a prompt points to. */
  addedWords: (prompt: string, problem: (problem: Problem) => void) => string;
}

const JOURNAL = 'journal';
/** Stored checkpoints know the annotating stream by this name. */
export const ANNOTATION = 'attribution';

function withoutWritten(entry: EntryOf<'file'>): EntryOf<'file'> {
  const { written, ...rest } = entry;
  return written === undefined ? entry : rest;
}

/** One session's entries from all the places that hold some, each once, each path relative to its checkout. */
export class SessionStream {
  private parts: SessionParts;
  private readonly seen = new Set<string>();
  /** Notes wait here to be merged by time with the transcript's entries. They are kept across a cancelled read. */
  private notes: Entry[] = [];

  constructor(private readonly openParts: () => SessionParts) {
    this.parts = openParts();
  }

  /** Gives out what is new since the last call. */
  async read(sink: StreamSink, signal?: AbortSignal): Promise<void> {
    while ((await this.readParts(sink, signal)) === 'rewritten') this.restart(sink);
  }

  /** See `SessionReader.readEnd`. Its keys are set apart, so that none is ever taken for an entry of the full read. */
  readEnd(sink: StreamSink): void {
    for (const entry of this.parts.transcript?.readEnd?.() ?? [])
      this.give(sink, { ...entry, key: `end:${entry.key}` }, 'main');
  }

  /** Starts over, for when the session has gained or lost a part. */
  restart(sink: StreamSink): void {
    this.parts = this.openParts();
    this.seen.clear();
    this.notes = [];
    sink.reset();
  }

  private async readParts(sink: StreamSink, signal?: AbortSignal): Promise<ReadOutcome> {
    const { journal, transcript, archived, annotation } = this.parts;
    const fromTranscript = (entry: Entry): void => {
      if (entry.at !== null) this.giveNotes(sink, entry.at);
      if (archived) this.give(sink, entry, JOURNAL);
      else if (entry.subagent === undefined) this.give(sink, this.asSpoken(entry, sink), 'main');
      else this.give(sink, entry, `subagent:${entry.subagent}`);
    };
    const fromJournal = (entry: Entry): void => {
      if (archived) this.give(sink, entry, JOURNAL);
      else this.notes.push(entry);
    };
    // The transcript tells of commands and turns better than an annotation does.
    const fromAnnotation = (entry: Entry): void => {
      if (entry.kind === 'file') this.give(sink, entry, ANNOTATION);
    };
    const isRewritten = async (reader: SessionReader | undefined, entry: EntrySink['entry']): Promise<boolean> =>
      (await reader?.read({ entry, problem: (problem) => sink.problem(problem) }, signal)) === 'rewritten';

    if ((await isRewritten(journal, fromJournal)) || (await isRewritten(transcript, fromTranscript)))
      return 'rewritten';
    this.giveNotes(sink);
    return (await isRewritten(annotation, fromAnnotation)) ? 'rewritten' : 'current';
  }

  private give(sink: StreamSink, entry: Entry, stream: string): void {
    if (this.seen.has(entry.key)) return;
    // Keys are remembered only where two streams can share one, because a transcript can have millions.
    if (stream === JOURNAL || this.parts.annotation) this.seen.add(entry.key);
    if (entry.kind === 'file')
      sink.entry(this.placed(sink.wantsWritten ? entry : withoutWritten(entry), stream), stream);
    else sink.entry(stream === JOURNAL ? entry : this.cited(entry), stream);
  }

  private giveNotes(sink: StreamSink, until?: string): void {
    if (this.notes.length === 0) return;
    const later = until === undefined ? -1 : this.notes.findIndex((note) => (note.at ?? '') > until);
    for (const note of this.notes.splice(0, later === -1 ? Infinity : later)) this.give(sink, note, JOURNAL);
  }

  /**
   * Reads the turns that Baton copied as system text, and appends to a handoff prompt the lines that the user added to
   * its briefing's file.
   */
  private asSpoken(read: Entry, sink: StreamSink): Entry {
    const entry = this.parts.copy.read(read);
    if (entry.kind !== 'prompt' || !isHandoff(entry.text)) return entry;
    const added = this.parts.addedWords(entry.text, (problem) => sink.problem(problem));
    return added === '' ? entry : { ...entry, text: `${entry.text}\n${added}` };
  }

  /** Makes a note's file relative to the checkout, since a transcript has the path as the tool wrote it. */
  private cited(entry: Entry): Entry {
    if (entry.kind !== 'note' || entry.note.file === undefined) return entry;
    const file = this.parts.paths.fromTool(entry.note.file);
    return file ? { ...entry, note: { ...entry.note, file } } : entry;
  }

  private placed(entry: Entry & { kind: 'file' }, stream: string): Entry {
    const { paths, transcript } = this.parts;
    paths.workedIn(transcript?.folders ?? []);
    const path = stream === JOURNAL ? paths.fromJournal(entry.path) : paths.fromTool(entry.path);
    // Reading its briefing is no part of an agent's work.
    return path && !/^(?:\.agent-trace|\.git)\/baton\//.test(path) ? { ...entry, path } : { ...entry, outside: true };
  }
}

/** A recorded path relative to the session's checkout, or undefined where it leads outside. */
export function pathInCheckout({ cwd, checkout }: Pick<Session, 'cwd' | 'checkout'>, path: string): string | undefined {
  return pathInAny([checkout], cwd, path);
}

import { join } from 'node:path';
import { isAbsolutePath, realPath, relativeInside } from '../disk/paths';
import type { Entry } from '../session/entry';
import { isHandoff } from '../session/handoff';
import type { Problem } from '../session/problem';
import type { Session } from '../session/session';
import type { CopyReader } from '../session/story/copy';
import type { EntrySink, SessionReader } from '../sources/source';

/** `stream` names the file that an entry comes from; each grows at its own end. */
export interface StreamSink extends Omit<EntrySink, 'entry'> {
  entry(entry: Entry, stream: string): void;
}

export interface SessionParts {
  journal: SessionReader;
  transcript?: SessionReader;
  /** The transcript is copied into the journal, so the two are one stream. */
  archived: boolean;
  /** Attribution records that carry this session's id. */
  attribution?: SessionReader;
  /** Knows the turns that Baton copied into the transcript from the session that it continues. */
  copy: CopyReader;
  /** What the user added to the briefing's file that a prompt points to. */
  addedWords: (prompt: string, problem: (problem: Problem) => void) => string;
}

const JOURNAL = 'journal';

/** One session's entries from all the places that hold some, each once, with paths relative to its checkout. */
export class SessionStream {
  private parts: SessionParts;
  private readonly seen = new Set<string>();
  private readonly paths = new Map<string, string | undefined>();

  constructor(
    private readonly session: Pick<Session, 'cwd' | 'checkout'>,
    private readonly openParts: () => SessionParts,
  ) {
    this.parts = openParts();
  }

  /** Gives out what is new since the last call. */
  async read(sink: StreamSink, signal?: AbortSignal): Promise<void> {
    while (!(await this.readParts(sink, signal))) this.restart(sink);
  }

  /** Starts over, for when the session has gained or lost a part. */
  restart(sink: StreamSink): void {
    this.parts = this.openParts();
    this.seen.clear();
    sink.reset();
  }

  /** False where a part was rewritten, which voids what was given out. */
  private async readParts(sink: StreamSink, signal?: AbortSignal): Promise<boolean> {
    const { journal, transcript, archived, attribution } = this.parts;
    const progress = { intact: true };
    const give = (entry: Entry, stream: string): void => {
      if (!progress.intact || this.seen.has(entry.key)) return;
      // A transcript's keys are unique by themselves, and there can be millions.
      if (stream === JOURNAL || attribution) this.seen.add(entry.key);
      sink.entry(entry.kind === 'file' ? this.placed(entry) : stream === JOURNAL ? entry : this.cited(entry), stream);
    };
    const sinkFor = (entry: (entry: Entry) => void): EntrySink => ({
      entry,
      problem: (problem: Problem) => sink.problem(problem),
      reset: () => (progress.intact = false),
    });

    // Notes wait for their place among the transcript's entries.
    const notes: Entry[] = [];
    const giveNotes = (until?: string): void => {
      const later = until === undefined ? -1 : notes.findIndex((note) => (note.at ?? '') > until);
      for (const note of notes.splice(0, later === -1 ? notes.length : later)) give(note, JOURNAL);
    };
    try {
      await journal.read(
        sinkFor((entry) => (archived ? give(entry, JOURNAL) : notes.push(entry))),
        signal,
      );
      await transcript?.read(
        sinkFor((entry) => {
          if (notes.length > 0 && entry.at !== null) giveNotes(entry.at);
          if (archived) give(entry, JOURNAL);
          else if (entry.subagent === undefined) give(this.asSpoken(entry, sink), 'main');
          else give(entry, `subagent:${entry.subagent}`);
        }),
        signal,
      );
    } finally {
      giveNotes();
    }
    await attribution?.read(
      sinkFor((entry) => {
        // The transcript tells of commands and turns better.
        if (entry.kind === 'file') give(entry, 'attribution');
      }),
      signal,
    );
    return progress.intact;
  }

  /** Copied turns are nobody's words, while lines that were added to a briefing's file are the user's. */
  private asSpoken(read: Entry, sink: StreamSink): Entry {
    const entry = this.parts.copy.read(read);
    if (entry.kind !== 'prompt' || !isHandoff(entry.text)) return entry;
    const added = this.parts.addedWords(entry.text, (problem) => sink.problem(problem));
    return added === '' ? entry : { ...entry, text: `${entry.text}\n${added}` };
  }

  /** A note from a transcript names its file as the tool did. */
  private cited(entry: Entry): Entry {
    if (entry.kind !== 'note' || entry.note.file === undefined) return entry;
    const file = pathInCheckout(this.session, entry.note.file);
    return file ? { ...entry, note: { ...entry.note, file } } : entry;
  }

  private placed(entry: Entry & { kind: 'file' }): Entry {
    if (!this.paths.has(entry.path)) this.paths.set(entry.path, pathInCheckout(this.session, entry.path));
    const path = this.paths.get(entry.path);
    // Reading its briefing is no part of an agent's work.
    return path && !path.startsWith('.agent-trace/baton/') ? { ...entry, path } : { ...entry, outside: true };
  }
}

/** A recorded path relative to the session's checkout, or undefined where it leads outside. */
export function pathInCheckout({ cwd, checkout }: Pick<Session, 'cwd' | 'checkout'>, path: string): string | undefined {
  if (path.includes('\0')) return undefined;
  if (!isAbsolutePath(path)) return relativeInside(checkout, join(realPath(cwd), path.replaceAll('\\', '/')));
  return relativeInside(checkout, path) ?? relativeInside(checkout, realPath(path));
}

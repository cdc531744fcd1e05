import { FileError } from '../../../disk/fileError';
import { JsonLinesFollower, readEnds, type FileEnds } from '../../../disk/jsonLines';
import type { RecordSink } from '../../../disk/lineSplitter';
import { readText, signatureOf, statIfPresent } from '../../../disk/read';
import { maskAll } from '../../../analysis/secrets/mask';
import type { Json } from '../../../base/json';
import { attemptAsync, type Problem } from '../../../base/problem';
import { isoTime } from '../../../base/time';
import { isBareCommand } from '../../../model/prompts';
import { listedText, NO_RECORDS, type FileKind } from '../../files';
import { callsIn, recordsInText, Transcript, turnOpenedBy } from './transcript';
import { promptOf, type Progress, type Turn, type TurnStart } from './turns';

/** A list looks for prompts only this far from each end of a file. */
const PROMPTS_WITHIN_BYTES = 1024 * 1024;

/** How a transcript ends, which tells whether it is ahead of the database. */
export interface TranscriptEnd {
  /** These are at least the last turns, oldest first. */
  turns: readonly TurnStart[];
  progress: Progress;
  modifiedAt: string;
}

export interface TranscriptOutline extends TranscriptEnd {
  firstPrompt: string | null;
  startedAt: string | null;
}

const isPlainText = (path: string): boolean => path.endsWith('.txt');

export const TRANSCRIPT_OUTLINE: FileKind<TranscriptOutline, TranscriptOutline | undefined> = {
  savedAs: 'cursor-transcript',
  read(path, stats) {
    const ends = isPlainText(path) ? wholeText(path) : readEnds(path, endsOf);
    if (!ends || stats.size === 0) return undefined;
    if (ends.closing.length === 0 && !isPlainText(path)) throw new FileError(path, NO_RECORDS);
    const { turns, progress } = transcriptOf(ends.closing);
    if (turns.length === 0) return undefined;
    const prompts = ends.first.flatMap((turn) => promptOf(turn) ?? []);
    const prompt = prompts.find((text) => !isBareCommand(text)) ?? prompts[0];
    return {
      firstPrompt: prompt ? listedText(prompt) : null,
      startedAt: ends.first[0]?.at ?? null,
      turns: ends.last.map(({ id, at }) => ({ id, at })),
      progress: { ...maskAll(progress), detail: progress.detail && listedText(progress.detail) },
      modifiedAt: isoTime(stats.mtimeMs),
    };
  },
};

interface Ends {
  first: Turn[];
  last: Turn[];
  /** These records are enough to tell how the last turn stands. */
  closing: Json[];
}

function wholeText(path: string): Ends {
  const closing = recordsInText(readText(path) ?? '');
  const turns = closing.flatMap((record) => turnOpenedBy(record) ?? []);
  return { first: turns, last: turns, closing };
}

function endsOf(ends: FileEnds): Ends {
  const closing: Json[] = [];
  for (const record of ends.fromEnd()) {
    closing.push(record);
    if (turnOpenedBy(record) || callsIn(record).length > 0) break;
  }
  const first = turnsNear(ends, 'fromStart', (turn) => !isBareCommand(promptOf(turn) ?? '/none'));
  return { first, last: turnsNear(ends, 'fromEnd', () => false).reverse(), closing: closing.reverse() };
}

/** It goes past the limit until it has found one turn. */
function turnsNear(ends: FileEnds, end: 'fromStart' | 'fromEnd', isEnough: (turn: Turn) => boolean): Turn[] {
  const turns: Turn[] = [];
  let passed = 0;
  const isTooFar = (): boolean => passed > PROMPTS_WITHIN_BYTES && turns.length > 0;
  const isWanted = (line: Buffer): boolean => {
    passed += line.length;
    return isTooFar() || line.includes('"user"');
  };
  for (const record of ends[end](isWanted)) {
    if (isTooFar()) break;
    const turn = turnOpenedBy(record);
    if (turn) turns.push(turn);
    if (turn && isEnough(turn)) break;
  }
  return turns;
}

function transcriptOf(records: readonly Json[]): Transcript {
  const transcript = new Transcript();
  for (const record of records) transcript.add(record);
  return transcript;
}

/** Follows one transcript. Cursor rewrites it at each prompt, and it is then parsed again from the top. */
export class FollowedTranscript {
  transcript = new Transcript();
  modifiedAt = isoTime(0);
  private signature = '';
  private damage: Problem[] = [];
  private failures: Problem[] = [];
  private readonly follower: JsonLinesFollower;
  private records = 0;

  constructor(private readonly path: string) {
    this.follower = new JsonLinesFollower(path);
  }

  get problems(): Problem[] {
    return [...this.damage, ...this.failures];
  }

  get revision(): string {
    return [this.signature, this.records, this.problems.length].join();
  }

  async update(signal?: AbortSignal): Promise<void> {
    this.failures = [];
    await attemptAsync(this.failures, this.path, () => this.read(signal), signal);
  }

  private async read(signal?: AbortSignal): Promise<void> {
    const stats = statIfPresent(this.path);
    const isChanged = signatureOf(stats) !== this.signature;
    if (!isPlainText(this.path)) await this.readLines(signal);
    else if (isChanged) this.transcript = transcriptOf(recordsInText(readText(this.path) ?? ''));
    this.signature = signatureOf(stats);
    this.modifiedAt = isoTime(stats?.mtimeMs ?? 0);
  }

  private async readLines(signal?: AbortSignal): Promise<void> {
    const sink: RecordSink = {
      record: (record) => {
        this.records++;
        this.transcript.add(record);
      },
      damage: (cause, line) => this.damage.push({ file: this.path, line, cause }),
    };
    while ((await this.follower.read(sink, signal)) === 'rewritten') {
      this.transcript = new Transcript();
      this.damage = [];
    }
  }
}

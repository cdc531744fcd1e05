import type { EntrySink, SessionReader } from '../source';
import { TranscriptReader, type TranscriptFile } from '../transcriptReader';
import { CompressedFollower, isCompressed } from './compressed';
import { History } from './history';
import { rolloutParser, type Stretch } from './parser';

export interface Part {
  path: string;
  stretch: Stretch;
}

/** Reads a session's rollouts. Those of the main thread share a history, as a later one can take back an earlier one's turns. */
export class ThreadReader implements SessionReader {
  private mainPaths: string[] = [];
  private history = new History();
  private files = this.open();

  /** `parts` is asked on each read, as Codex moves a rollout when it archives or compresses it. */
  constructor(private readonly parts: () => Part[]) {}

  async read(sink: EntrySink, signal?: AbortSignal): Promise<void> {
    const reset = (): void => {
      this.history = new History();
      sink.reset();
    };
    const mainPaths = this.parts().flatMap(({ path, stretch }) => (stretch.isSubagent ? [] : [path]));
    const isInOrder = this.mainPaths.every((path, index) => path === mainPaths[index]);
    this.mainPaths = mainPaths;
    if (!isInOrder) {
      this.files = this.open();
      reset();
    }
    await this.files.read(
      { entry: (entry) => sink.entry(entry), problem: (problem) => sink.problem(problem), reset },
      signal,
    );
  }

  private open(): TranscriptReader {
    return new TranscriptReader(() => this.parts().map((part) => this.transcript(part)));
  }

  private transcript({ path, stretch }: Part): TranscriptFile {
    return {
      path,
      createParser: () => rolloutParser(stretch, stretch.isSubagent ? new History() : this.history),
      ...(isCompressed(path) && { createFollower: () => new CompressedFollower(path) }),
    };
  }
}

import type { ReadOutcome } from '../../../disk/jsonLines';
import type { Entry } from '../../../model/entry';
import { lastEntriesOf, LinesReader, type LinesFile } from '../../readers/linesReader';
import type { EntrySink, SessionReader } from '../../source';
import { CompressedFollower, isCompressed } from './compressed';
import { History } from './history';
import { rolloutParser, type Stretch } from './parser';

export interface Part {
  path: string;
  stretch: Stretch;
}

/**
 * Reads a session's rollouts. The main thread's rollouts share one `History`, because a later one can take back an
 * earlier one's turns.
 */
export class ThreadReader implements SessionReader {
  private mainPaths: string[] = [];
  private readonly history = new History();
  readonly folders = this.history.folders;
  private readonly files = new LinesReader(() => this.parts().map((part) => this.transcript(part)));

  /** `parts` is asked on each read, as Codex moves a rollout when it archives or compresses it. */
  constructor(private readonly parts: () => Part[]) {}

  async read(sink: EntrySink, signal?: AbortSignal): Promise<ReadOutcome> {
    const mainPaths = this.parts().flatMap(({ path, stretch }) => (stretch.isSubagent ? [] : [path]));
    const isInOrder = this.mainPaths.every((path, index) => path === mainPaths[index]);
    this.mainPaths = mainPaths;
    return isInOrder ? this.files.read(sink, signal) : 'rewritten';
  }

  readEnd(): Entry[] {
    const last = this.parts().findLast(({ stretch }) => !stretch.isSubagent);
    return last && !isCompressed(last.path) ? lastEntriesOf(this.transcript(last)) : [];
  }

  private transcript({ path, stretch }: Part): LinesFile {
    return {
      path,
      createParser: () => rolloutParser(stretch, stretch.isSubagent ? new History() : this.history),
      ...(isCompressed(path) && { createFollower: () => new CompressedFollower(path) }),
    };
  }
}

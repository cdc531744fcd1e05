import { Decompress } from 'fzstd';
import type { ReadOutcome } from '../../../disk/jsonLines';
import { LineSplitter, type RecordSink } from '../../../disk/lineSplitter';
import { pacer } from '../../../disk/pace';
import { openFile, signatureOf, type OpenFile } from '../../../disk/read';
import { messageOf } from '../../../base/problem';

/** Small, because one piece is unpacked without a pause and text shrinks a great deal. */
const PIECE_BYTES = 16 * 1024;

export const isCompressed = (path: string): boolean => path.endsWith('.zst');

/** Reads a Zstandard rollout a piece at a time. Codex never appends to one, so any change means a new file. */
export class CompressedFollower {
  private signature: string | undefined;
  private offset = 0;
  private readonly splitter = new LineSplitter();
  private readonly unpacker = new Decompress();

  /** It stops early once `enough` is true. */
  constructor(
    private readonly path: string,
    private readonly enough = (): boolean => false,
  ) {}

  async read(sink: RecordSink, signal?: AbortSignal): Promise<ReadOutcome> {
    const file = openFile(this.path);
    try {
      this.signature ??= signatureOf(file?.stats);
      if (this.signature !== signatureOf(file?.stats)) return 'rewritten';
      if (file) await this.unpack(file, sink, signal);
      return 'current';
    } finally {
      file?.close();
    }
  }

  private async unpack(file: OpenFile, sink: RecordSink, signal?: AbortSignal): Promise<void> {
    const pace = pacer(signal);
    this.unpacker.ondata = (bytes) =>
      this.splitter.push(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), sink);
    while (this.offset < file.stats.size && !this.enough()) {
      const piece = file.read(this.offset, PIECE_BYTES);
      this.offset += PIECE_BYTES;
      const isLast = this.offset >= file.stats.size;
      try {
        this.unpacker.push(piece, isLast);
      } catch (error) {
        this.offset = Infinity;
        sink.damage(`the rest cannot be decompressed (${messageOf(error)})`, this.splitter.line);
        return;
      }
      if (isLast && !this.splitter.flush(sink)) sink.damage('the last line is cut off', this.splitter.line);
      await pace();
    }
  }
}

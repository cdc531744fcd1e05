import { inflateSync } from 'node:zlib';
import { FileError, onFile } from './fileError';
import { openFile, readBytes, type OpenFile } from './read';

/** The limit keeps a small file from unpacking into all the memory there is. */
export const MAX_OBJECT_BYTES = 32 * 1024 * 1024;
export const TOO_LARGE = `it holds an object of more than ${MAX_OBJECT_BYTES / 1024 / 1024} MB, which Baton does not unpack`;

const INDEX_START = 'ff744f6300000002';
const FANOUT_AT = 8;
const IDS_AT = FANOUT_AT + 256 * 4;
const ID_BYTES = 20;
const LARGE_OFFSET = 2 ** 31;
/** An entry's type and size, with the place of its base, fit into this many bytes. */
const HEADER_BYTES = 32;
/** Git itself chains no more deltas than this, so a longer chain is a loop. */
const MOST_DELTAS = 4095;
const TYPES = [undefined, 'commit', 'tree', 'blob', 'tag', undefined, 'offset delta', 'id delta'];

export interface GitObject {
  type: string;
  bytes: Buffer;
}

/** Reads objects from one pack, which is what `git gc` and a clone make of single objects. */
export class GitPack {
  private readonly index: Buffer;

  constructor(
    readonly file: string,
    indexFile: string,
  ) {
    this.index = readBytes(indexFile) ?? Buffer.alloc(0);
    if (this.index.toString('hex', 0, FANOUT_AT) !== INDEX_START) {
      throw new FileError(indexFile, 'it is not a pack index of version 2');
    }
  }

  /** Undefined where this pack does not hold the object. */
  read(id: string): GitObject | undefined {
    return onFile(this.file, () => {
      const offset = this.offsetOf(id);
      const pack = offset === undefined ? undefined : openFile(this.file);
      try {
        return pack && this.objectAt(pack, offset);
      } finally {
        pack?.close();
      }
    });
  }

  private offsetOf(id: string): number | undefined {
    const { index } = this;
    const wanted = Buffer.from(id, 'hex');
    const countUpTo = (byte: number): number => (byte < 0 ? 0 : index.readUInt32BE(FANOUT_AT + 4 * byte));
    const [first, total] = [wanted.readUInt8(), countUpTo(255)];
    for (let place = countUpTo(first - 1); place < countUpTo(first); place++) {
      const start = IDS_AT + place * ID_BYTES;
      if (wanted.compare(index, start, start + ID_BYTES) !== 0) continue;
      // The ids are followed by a checksum for each object, then by the offsets, then by the large offsets.
      const offsetsAt = IDS_AT + total * (ID_BYTES + 4);
      const offset = index.readUInt32BE(offsetsAt + 4 * place);
      if (offset < LARGE_OFFSET) return offset;
      return Number(index.readBigUInt64BE(offsetsAt + 4 * total + 8 * (offset - LARGE_OFFSET)));
    }
    return undefined;
  }

  private objectAt(pack: OpenFile, start: number | undefined): GitObject {
    const deltas: Buffer[] = [];
    for (let offset = start, held = 0; offset !== undefined && deltas.length <= MOST_DELTAS;) {
      const { type, bytes, base } = entryAt(pack, offset);
      if (base === undefined) return { type, bytes: deltas.reduceRight(applyDelta, bytes) };
      held += bytes.length;
      if (held > MAX_OBJECT_BYTES) throw new Error(TOO_LARGE);
      deltas.push(bytes);
      offset = typeof base === 'string' ? this.offsetOf(base) : offset - base;
    }
    throw new Error('it lacks the base of an object');
  }
}

/** A delta names its base by an id, or by how far before itself that lies. */
function entryAt(pack: OpenFile, offset: number): GitObject & { base?: string | number } {
  const header = new Cursor(pack.read(offset, HEADER_BYTES));
  const first = header.byte();
  const type = TYPES[(first >> 4) & 0b111];
  const size = (first & 0b1111) + (first & 0x80 ? 16 * header.size() : 0);
  if (type === undefined) throw new Error('it holds an object of an unknown type');
  if (size > MAX_OBJECT_BYTES) throw new Error(TOO_LARGE);
  let base: string | number | undefined;
  if (type === 'offset delta') base = header.distance();
  if (type === 'id delta') base = header.take(ID_BYTES).toString('hex');
  // A pack does not say how long the compressed bytes are, and zlib stops at their end.
  const compressed = pack.read(offset + header.position, size + Math.ceil(size / 4) + 1024);
  return { type, base, bytes: inflateSync(compressed, { maxOutputLength: size + 1 }) };
}

/** A delta is a list of steps, each of which copies a part of the base or brings bytes of its own. */
function applyDelta(base: Buffer, delta: Buffer): Buffer {
  const steps = new Cursor(delta);
  const [baseSize, size] = [steps.size(), steps.size()];
  if (baseSize !== base.length) throw new Error('it holds a delta that does not fit its base');
  if (size > MAX_OBJECT_BYTES) throw new Error(TOO_LARGE);
  const result = Buffer.alloc(size);
  for (let filled = 0; steps.position < delta.length;) {
    const step = steps.byte();
    if (step & 0x80) {
      const from = steps.sparse(step & 0b1111);
      const length = steps.sparse((step >> 4) & 0b111) || 0x10000;
      filled += base.copy(result, filled, from, from + length);
    } else filled += steps.take(step).copy(result, filled);
  }
  return result;
}

/** Reads the three ways in which a pack writes a number. It throws at the end of its bytes. */
class Cursor {
  position = 0;

  constructor(private readonly bytes: Buffer) {}

  byte(): number {
    return this.bytes.readUInt8(this.position++);
  }

  take(length: number): Buffer {
    return this.bytes.subarray(this.position, (this.position += length));
  }

  /** Each byte gives seven bits, the lowest first, and its top bit says whether another follows. */
  size(): number {
    const byte = this.byte();
    return (byte & 0x7f) + (byte & 0x80 ? 128 * this.size() : 0);
  }

  /** The highest bits come first here, and each further byte adds one to what came before. */
  distance(before = 0): number {
    const byte = this.byte();
    const value = 128 * before + (byte & 0x7f);
    return byte & 0x80 ? this.distance(value + 1) : value;
  }

  /** The bits of `present` say which bytes of the number are written, the lowest first. */
  sparse(present: number): number {
    return present === 0 ? 0 : (present & 1 ? this.byte() : 0) + 256 * this.sparse(present >> 1);
  }
}

/** One transcript's part of the search index: a Bloom filter of the runs of four bytes in its words. */
import type { Stats } from 'node:fs';
import { crc32 } from 'node:zlib';
import { readBytes, signatureOf, type OpenFile } from '../../disk/read';
import { OVERLAP_BYTES, piecesOf, readingsOf } from './needle';

/** It seeds the checksum, so raising it voids the filters of older versions. */
const FORMAT = 1;
const GRAM_BYTES = 4;
const BYTES_PER_FILTER_BYTE = 32;
const MOST_FILTER_BYTES = 1024 * 1024;
/**
 * A filter is halved as long as at most this share of its bits is set. A gram that is not in the file then matches at
 * most one time in five.
 */
const MOST_DENSITY = 0.2;
const ANCHOR_BYTES = 4096;
const CHECKSUM_BYTES = 4;

const IN_WORD = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(byte > 0x7f || /[A-Z\d]/.test(String.fromCharCode(byte))),
);

export interface Filter {
  path: string;
  signature: string;
  ino: number;
  /** How many bytes of the file it covers. */
  size: number;
  /** A checksum of the first and the last of those bytes. */
  anchor: number;
  /** Its length is a power of two. */
  bits: Buffer;
}

/** The signature includes `ctime`, because a program can set `mtime` back after a write. */
const strictSignature = (stats: Stats): string => `${signatureOf(stats)}-${stats.ctimeMs}`;

function anchorOf(file: OpenFile, size: number): number {
  const length = Math.min(ANCHOR_BYTES, size);
  return crc32(file.read(size - length, length), crc32(file.read(0, length)));
}

export const coversAll = (filter: Filter, stats: Stats): boolean => filter.signature === strictSignature(stats);

/** How many of a changed file's first bytes the filter still covers. That is none, except for a log that grew. */
export function coveredBytes(filter: Filter, file: OpenFile): number {
  const grew = filter.path.endsWith('.jsonl') && file.stats.ino === filter.ino && file.stats.size > filter.size;
  return grew && anchorOf(file, filter.size) === filter.anchor ? filter.size - OVERLAP_BYTES : 0;
}

/** Gives `visit` the place in `bits` of each gram of a folded text. */
function eachGram(text: string, bits: Buffer, visit: (index: number, bit: number) => void): void {
  const bytes = Buffer.from(text);
  const last = bits.length - 1;
  let gram = 0;
  let run = 0;
  for (let position = 0; position < bytes.length; position++) {
    const byte = bytes[position] ?? 0;
    gram = (gram << 8) | byte;
    run = IN_WORD[byte] ? run + 1 : 0;
    if (run < GRAM_BYTES) continue;
    const spread = Math.imul(gram, 0x9e3779b1);
    const hash = Math.imul(spread ^ (spread >>> 15), 0x85ebca6b);
    visit((hash >>> 9) & last, 1 << ((hash >>> 29) & 7));
  }
}

/** False only if the covered bytes do not hold the folded token. */
export function mayHold({ bits }: Filter, token: string): boolean {
  let missing = 0;
  eachGram(token, bits, (index, bit) => (missing |= bit & ~(bits[index] ?? 0)));
  return missing === 0;
}

/** It awaits `pause` after each piece of the file. */
export async function buildFilter(path: string, file: OpenFile, pause: () => Promise<void>): Promise<Filter> {
  const { ino, size } = file.stats;
  const anchor = anchorOf(file, size);
  const room = Math.min(Math.max(size / BYTES_PER_FILTER_BYTE, 1), MOST_FILTER_BYTES);
  const bits = Buffer.alloc(2 ** Math.floor(Math.log2(room)));
  const add = (index: number, bit: number): void => void (bits[index] = (bits[index] ?? 0) | bit);
  for (const piece of piecesOf(file)) {
    for (const reading of readingsOf(piece)) eachGram(reading, bits, add);
    await pause();
  }
  return { path, signature: strictSignature(file.stats), ino, size, anchor, bits: shrunk(bits) };
}

/** Halves a filter while it stays sparse. The OR of its two halves equals a filter built at half the size. */
function shrunk(bits: Buffer): Buffer {
  if (bits.length === 1) return bits;
  const length = bits.length / 2;
  const half = Buffer.from(bits.subarray(0, length).map((byte, index) => byte | (bits[length + index] ?? 0)));
  const set = half.reduce((sum, byte) => sum + bitsIn(byte), 0);
  return set > MOST_DENSITY * 8 * length ? bits : shrunk(half);
}

const bitsIn = (byte: number): number => (byte === 0 ? 0 : 1 + bitsIn(byte & (byte - 1)));

/** A checksum, a line of JSON, and the bits. */
export function encodeFilter({ bits, ...header }: Filter): Buffer {
  const bytes = Buffer.concat([Buffer.alloc(CHECKSUM_BYTES), Buffer.from(`${JSON.stringify(header)}\n`), bits]);
  bytes.writeUInt32LE(crc32(bytes.subarray(CHECKSUM_BYTES), FORMAT));
  return bytes;
}

/** Undefined where the filter is missing or damaged, which only means that it is built again. */
export function readFilter(place: string): Filter | undefined {
  const bytes = readBytes(place);
  if (!bytes || bytes.length <= CHECKSUM_BYTES) return undefined;
  const body = bytes.subarray(CHECKSUM_BYTES);
  if (bytes.readUInt32LE() !== crc32(body, FORMAT)) return undefined;
  const lineEnd = body.indexOf('\n');
  return {
    ...(JSON.parse(body.toString('utf8', 0, lineEnd)) as Omit<Filter, 'bits'>),
    bits: body.subarray(lineEnd + 1),
  };
}

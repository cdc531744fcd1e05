import { existsSync } from 'node:fs';
import { extname } from 'node:path';
import { digest } from '../../disk/digest';
import { FileError } from '../../disk/fileError';
import { parseJson } from '../../disk/parseJson';
import { readBytes, readText, statIfPresent } from '../../disk/read';
import { shareFile, writeAtomic, writeJson } from '../../disk/write';
import { asObject, asString, type Json } from '../../base/json';
import type { StoreFolder } from '../layout';

/** One line of a log. A damaged line has no record, and is carried over as it is. */
export interface Line {
  text: string;
  record?: Json;
}

/** The ways in which one file of a store joins another store. None of them loses what either side holds. */
export class FileMerger {
  constructor(
    readonly from: StoreFolder,
    readonly into: StoreFolder,
  ) {}

  /** Where both stores have the file and it differs, the one that arrives lies beside the other. */
  keep(path: string): void {
    const source = this.source(path);
    const target = this.into.path(path);
    if (source === undefined) return;
    if (!existsSync(target)) {
      shareFile(source, target);
      return;
    }
    const bytes = readBytes(source) ?? Buffer.alloc(0);
    if (readBytes(target)?.equals(bytes)) return;
    const ending = extname(path);
    writeAtomic(`${target.slice(0, target.length - ending.length)}.merged-${digest(bytes, 8)}${ending}`, bytes);
  }

  /** This suits a file whose name says what it holds, such as a git object. */
  keepIfMissing(path: string): void {
    if (!existsSync(this.into.path(path))) this.keep(path);
  }

  /** This suits a file that only tells of the present, such as a status. */
  keepNewer(path: string, to = path): void {
    const source = this.source(path);
    const timeOf = (file: string): number => statIfPresent(file)?.mtimeMs ?? -Infinity;
    if (source !== undefined && timeOf(source) > timeOf(this.into.path(to))) shareFile(source, this.into.path(to));
  }

  mergeJson(path: string, merge: (theirs: Json, ours: Json | undefined) => Json): void {
    const source = this.source(path);
    if (source === undefined) return;
    const theirs = recordIn(readText(source) ?? '');
    const ourText = readText(this.into.path(path));
    const ours = ourText === undefined ? undefined : recordIn(ourText);
    if (theirs && (ours || ourText === undefined)) writeJson(this.into.path(path), merge(theirs, ours));
    else this.keep(path);
  }

  theirLines(path: string): Line[] {
    return linesIn(this.source(path));
  }

  ourLines(path: string): Line[] {
    return linesIn(this.into.path(path));
  }

  /** Each log keeps its own order. Only where two logs meet do the times decide which line comes first. */
  mergeLines(path: string, theirs = this.theirLines(path)): void {
    const ours = this.ourLines(path);
    const known = new Set(ours.map(identityOf));
    const arriving = theirs.filter((line) => !known.has(identityOf(line)));
    if (arriving.length === 0) return;
    const merged: Line[] = [];
    let next = 0;
    for (const line of arriving) {
      for (let own = ours[next]; own && !isLater(own, line); own = ours[++next]) merged.push(own);
      merged.push(line);
    }
    const lines = [...merged, ...ours.slice(next)];
    writeAtomic(this.into.path(path), lines.map(({ text }) => `${text}\n`).join(''));
  }

  /** Gives undefined for a file that is missing, or that a write which was cut off left behind. */
  private source(path: string): string | undefined {
    if (/\.tmp$|\.(?:jsonl?|md)\.\d+$/.test(path)) return undefined;
    const file = this.from.path(path);
    const stats = statIfPresent(file);
    if (stats && !stats.isFile()) throw new FileError(file, 'it is not a regular file; remove it');
    return stats && file;
  }
}

export const lineOf = (record: Json): Line => ({ text: JSON.stringify(record), record });

function recordIn(text: string): Json | undefined {
  const parsed = parseJson(text);
  const record = 'value' in parsed ? asObject(parsed.value) : {};
  return Object.keys(record).length > 0 ? record : undefined;
}

function linesIn(file: string | undefined): Line[] {
  const texts = ((file && readText(file)) ?? '').split(/\r?\n/).filter((text) => text.trim() !== '');
  return texts.map((text) => ({ text, record: recordIn(text) }));
}

/** A baseline is known without its checkout, which the merge itself adds. */
const identityOf = ({ text, record }: Line): string =>
  record ? (asString(record.id) ?? asString(record.key) ?? JSON.stringify({ ...record, checkout: undefined })) : text;

const timeOf = ({ record }: Line): string | undefined => asString(record?.createdAt) ?? asString(record?.at);

function isLater(one: Line, other: Line): boolean {
  const [time, otherTime] = [timeOf(one), timeOf(other)];
  return time !== undefined && otherTime !== undefined && time > otherTime;
}

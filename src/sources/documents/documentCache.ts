import type { Stats } from 'node:fs';
import { parse as parseLeniently } from 'jsonc-parser';
import { FileCache } from '../../disk/fileCache';
import { SETTLED_MS } from '../../disk/jsonLines';
import { parseJson } from '../../disk/parseJson';
import { confined } from '../../disk/paths';
import { readText, signatureOf } from '../../disk/read';
import { isObject, type Json } from '../../session/json';
import { problemFrom, type Problem } from '../../session/problem';
import { isoTime } from '../../session/time';

/** What is known of a file that its tool rewrites whole. */
export interface Document<T> {
  /** Undefined where nothing could be read. */
  value: T | undefined;
  problems: Problem[];
  modifiedAt: string;
  /** Differs whenever the value or the problems may. */
  revision: string;
  /** It was caught in the middle of a write, or so it seems for now. The value is that of the version before. */
  unsettled: boolean;
}

/** Takes what it can from a text. It reports a part that it cannot use, and throws where the whole is unsound. */
export interface DocumentFormat<T> {
  parse(text: string, report: (cause: string) => void): T;
  /** What can still be had from a text that `parse` turned down. */
  salvage?(text: string): T | undefined;
}

interface Version<T> {
  stats: Stats;
  value: T | undefined;
  /** The value comes from a sound text, now or earlier. */
  sound: boolean;
  problems: Problem[];
  damage?: Problem;
}

/** Reads each file once per change, and keeps its last good version while it is half written. */
export class DocumentCache<T> {
  private readonly versions = new FileCache<Version<T>>((path, stats, before) => this.load(path, stats, before));

  constructor(private readonly format: DocumentFormat<T>) {}

  /** Undefined where the file is missing. It never throws, and follows no link below `root`. */
  get(root: string, path: string): Document<T> | undefined {
    try {
      const version = this.versions.get(confined(root, path));
      if (!version) return undefined;
      const { stats, value, sound, problems, damage } = version;
      const unsettled = damage !== undefined && sound && Math.abs(Date.now() - stats.mtimeMs) < SETTLED_MS;
      return {
        value,
        problems: damage && !unsettled ? [...problems, damage] : problems,
        modifiedAt: isoTime(stats.mtimeMs),
        revision: `${signatureOf(stats)}${unsettled ? '?' : ''}`,
        unsettled,
      };
    } catch (error) {
      const problem = problemFrom(error, path);
      return {
        value: undefined,
        problems: [problem],
        modifiedAt: isoTime(0),
        revision: problem.cause,
        unsettled: false,
      };
    }
  }

  private load(file: string, stats: Stats, before: Version<T> | undefined): Version<T> {
    const text = readText(file) ?? '';
    const causes = new Set<string>();
    try {
      const value = this.format.parse(text, (cause) => causes.add(cause));
      return { stats, value, sound: true, problems: [...causes].map((cause) => ({ file, cause })) };
    } catch (error) {
      const damage = problemFrom(error, file);
      if (before?.sound) return { ...before, stats, damage };
      return { stats, value: this.format.salvage?.(text), sound: false, problems: [], damage };
    }
  }
}

/** A JSON object. One that a crash cut short still gives all that comes before the cut. */
export function jsonFormat<T>(read: (json: Json, report: (cause: string) => void) => T): DocumentFormat<T> {
  return {
    parse: (text, report) => read(parseObject(text), report),
    salvage(text) {
      const json = objectBeforeCut(text);
      return json && read(json, () => undefined);
    },
  };
}

/** Its error never quotes the text, which may hold secrets. */
function parseObject(text: string): Json {
  const parsed = parseJson(text);
  if ('fault' in parsed) throw new Error(`it ${parsed.fault}`);
  if (!isObject(parsed.value)) throw new Error('it is not a JSON object');
  return parsed.value;
}

function objectBeforeCut(text: string): Json | undefined {
  // Half a value could pass for a whole one, so the last line goes.
  const end = text.includes('\n') ? text.lastIndexOf('\n') : text.lastIndexOf(',"');
  try {
    const json: unknown = parseLeniently(text.slice(0, Math.max(end, 0)));
    return isObject(json) ? json : undefined;
  } catch {
    // Nested too deeply for this parser. The damage is reported either way.
    return undefined;
  }
}

export const problemsOf = (documents: readonly (Document<unknown> | undefined)[]): Problem[] =>
  documents.flatMap((document) => document?.problems ?? []);

export const revisionOf = (documents: readonly (Document<unknown> | undefined)[]): string =>
  documents.map((document) => document?.revision ?? 'absent').join(' ');

import { parse as parseLeniently } from 'jsonc-parser';
import { SETTLED_MS } from '../../disk/jsonLines';
import { parseJson } from '../../disk/parseJson';
import { confined } from '../../disk/paths';
import { readText } from '../../disk/read';
import { asObject, isObject, type Json } from '../../base/json';
import { attempt, problemFrom, type Problem } from '../../base/problem';
import { isoTime } from '../../base/time';
import type { FileKind, Files } from '../files';

/** What is known of a file that its tool rewrites whole. */
export interface Document<T> {
  /** Undefined where nothing could be read. */
  value: T | undefined;
  problems: Problem[];
  modifiedAt: string;
  /** Differs whenever the value or the problems may. */
  revision: string;
}

/** A parser for one file format. It reports each part that it cannot use, and throws if the whole text is invalid. */
export interface DocumentFormat<T> {
  parse(text: string, report: (cause: string) => void): T;
  /** What can still be had from a text that `parse` turned down. */
  salvage?(text: string): T | undefined;
}

interface Version<T> {
  value: T | undefined;
  /** The value comes from a sound text, now or earlier. */
  sound: boolean;
  problems: Problem[];
  damage?: Problem;
}

export type DocumentKind<T> = FileKind<Version<T>>;

/** A kind of file that keeps its last good version while it is half written. */
export const documentKind = <T>(format: DocumentFormat<T>, { large = false } = {}): DocumentKind<T> => ({
  large,
  read(file, _stats, before) {
    const text = readText(file) ?? '';
    const causes = new Set<string>();
    try {
      const value = format.parse(text, (cause) => causes.add(cause));
      return { value, sound: true, problems: [...causes].map((cause) => ({ file, cause })) };
    } catch (error) {
      const damage = problemFrom(error, file);
      if (before?.sound) return { ...before, damage };
      return { value: format.salvage?.(text), sound: false, problems: [], damage };
    }
  },
});

/** Undefined where the file is missing. It follows no link below `root`. */
export function documentAt<T>(
  kind: DocumentKind<T>,
  root: string,
  path: string,
  files: Files,
): Document<T> | undefined {
  const failures: Problem[] = [];
  if (!files.stat(path, failures) && failures.length === 0) return undefined;
  const file = failures.length === 0 && attempt(failures, path, () => files.read(kind, confined(root, path), failures));
  if (!file || failures.length > 0) {
    return { value: undefined, problems: failures, modifiedAt: isoTime(0), revision: failures[0]?.cause ?? '' };
  }
  const { value, sound, problems, damage } = file.value;
  const isBeingWritten = damage !== undefined && sound && Math.abs(Date.now() - file.stats.mtimeMs) < SETTLED_MS;
  return {
    value,
    problems: damage && !isBeingWritten ? [...problems, damage] : problems,
    modifiedAt: isoTime(file.stats.mtimeMs),
    revision: `${file.signature}${isBeingWritten ? '?' : ''}`,
  };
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
  // The last line or member is dropped, because a value that was cut short could be mistaken for a whole one.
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

/** Reads JSON that a record holds as text. Models write some of it, so any other text gives an empty object. */
export function objectIn(text: string): Readonly<Json> {
  const parsed = text.startsWith('{') ? parseJson(text) : undefined;
  return asObject(parsed && 'value' in parsed ? parsed.value : undefined);
}

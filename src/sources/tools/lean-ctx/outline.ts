import { asArray, asObject, asObjects, asString, isObject, type Json } from '../../../base/json';
import { parseTime } from '../../../base/time';

/** What a list needs of a session file. */
export interface Outline {
  root?: string;
  shellCwd?: string;
  task?: string;
  /** The editor or agent that last called lean-ctx. */
  client?: string;
  startedAt: string | null;
  updatedAt: string | null;
  /** Each start of the server opens a session, and many never get more than counters. */
  empty: boolean;
}

const NOTE_LISTS = ['findings', 'decisions', 'files_touched', 'progress', 'next_steps'];

export const asText = (value: unknown): string | undefined => asString(value)?.trim() || undefined;

/** A session that continues one of lean-ctx's portable checkpoints is wrapped, with the usual fields under `view`. */
export const sessionIn = (json: Json): Json => ('storage_schema' in json ? asObject(json.view) : json);

/** A field of the wrong type costs only itself, and is reported. */
export function outlineOf(file: Json, report: (cause: string) => void): Outline {
  const json = sessionIn(file);
  const check = (fields: string[], isSound: (value: unknown) => boolean, expected: string): void => {
    for (const field of fields) {
      if ((json[field] ?? null) !== null && !isSound(json[field])) report(`"${field}" is not ${expected}`);
    }
  };
  check(NOTE_LISTS, Array.isArray, 'a list');
  check(['task', 'test_results', 'stats'], isObject, 'an object');
  check(['project_root', 'shell_cwd'], (value) => typeof value === 'string', 'a path');
  check(['started_at', 'updated_at'], (value) => parseTime(value) !== null, 'a time with a zone');

  const task = asText(asObject(json.task).description);
  return {
    root: asText(json.project_root),
    shellCwd: asText(json.shell_cwd),
    task,
    client: asText(asObjects(json.evidence).findLast((record) => asText(record.client_name))?.client_name),
    startedAt: parseTime(json.started_at),
    updatedAt: parseTime(json.updated_at),
    empty: !task && !isObject(json.test_results) && NOTE_LISTS.every((field) => asArray(json[field]).length === 0),
  };
}

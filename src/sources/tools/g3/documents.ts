import { join } from 'node:path';
import type { Files } from '../../files';
import { documentAt, documentKind, jsonFormat, type Document, type DocumentKind } from '../../readers/documents';
import { readContinuation, type Continuation } from './continuation';
import { FILES, type Place } from './layout';
import { outlineOf } from './outline';
import { readPlan, readTodoList } from './todos';
import { readTranscript } from './transcript';

/** The four files that a session may have. */
export interface SessionDocuments<Transcript> {
  transcript?: Document<Transcript>;
  record?: Document<Continuation>;
  todos?: Document<ReturnType<typeof readTodoList>>;
  plan?: Document<ReturnType<typeof readPlan>>;
}

export const TRANSCRIPT = documentKind(jsonFormat(readTranscript), { large: true });

/** A list keeps only this much of each transcript. */
export const OUTLINE = documentKind(
  jsonFormat((json, report) => {
    const transcript = readTranscript(json, report);
    return transcript && outlineOf(transcript);
  }),
);

const RECORD = documentKind(jsonFormat(readContinuation));
const TODO_LIST = documentKind({ parse: readTodoList });
const PLAN = documentKind({ parse: readPlan });

export const pathsOf = ({ path, legacy }: Place): string[] =>
  legacy ? [path] : Object.values(FILES).map((name) => join(path, name));

export function documentsOf<T>(
  { project, path, legacy }: Place,
  kind: DocumentKind<T>,
  files: Files,
): SessionDocuments<T> {
  if (legacy) return { transcript: documentAt(kind, project, path, files) };
  return {
    transcript: documentAt(kind, project, join(path, FILES.transcript), files),
    record: documentAt(RECORD, project, join(path, FILES.record), files),
    todos: documentAt(TODO_LIST, project, join(path, FILES.todos), files),
    plan: documentAt(PLAN, project, join(path, FILES.plan), files),
  };
}

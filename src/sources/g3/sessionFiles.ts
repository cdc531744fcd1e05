import { join } from 'node:path';
import { DocumentCache, jsonFormat, type Document, type DocumentFormat } from '../documents/documentCache';
import { readContinuation, type Continuation } from './continuation';
import { FILES, type Place } from './layout';

export interface SessionDocuments<Transcript, List> {
  transcript?: Document<Transcript>;
  record?: Document<Continuation>;
  todos?: Document<List>;
  plan?: Document<List>;
}

/** Reads the four files that a session may have. A list needs less of them than a reader, so each brings its formats. */
export class SessionFiles<Transcript, List> {
  private readonly records = new DocumentCache(jsonFormat(readContinuation));
  private readonly transcripts: DocumentCache<Transcript>;
  private readonly todoLists: DocumentCache<List>;
  private readonly plans: DocumentCache<List>;

  constructor(transcript: DocumentFormat<Transcript>, todos: DocumentFormat<List>, plan: DocumentFormat<List>) {
    this.transcripts = new DocumentCache(transcript);
    this.todoLists = new DocumentCache(todos);
    this.plans = new DocumentCache(plan);
  }

  read({ project, path, legacy }: Place): SessionDocuments<Transcript, List> {
    if (legacy) return { transcript: this.transcripts.get(project, path) };
    return {
      transcript: this.transcripts.get(project, join(path, FILES.transcript)),
      record: this.records.get(project, join(path, FILES.record)),
      todos: this.todoLists.get(project, join(path, FILES.todos)),
      plan: this.plans.get(project, join(path, FILES.plan)),
    };
  }
}

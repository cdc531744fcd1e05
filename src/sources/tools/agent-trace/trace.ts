import { join } from 'node:path';
import { pacer } from '../../../disk/pace';
import { attempt, type Problem } from '../../../base/problem';
import type { FileKind, Files } from '../../files';
import { readDocument, type SharedDocument } from './documents';
import { EventLog } from './eventLog';
import type { FileEntry } from './events';
import { eventFile, lockFile, traceFolder, tracePath, type DocumentKind } from './files';
import { readLock, type Lock } from './lock';
import { readSettings, type TraceSettings } from './settings';

/** If an unreadable lock is younger than this, the `agent-trace` program is taken to be still writing its heartbeat. */
const REWRITE_MS = 2000;

const rootOf = (path: string): string => path.slice(0, path.lastIndexOf('.agent-trace') - 1);

const EVENT_LOG: FileKind<EventLog, Promise<EventLog>> = {
  cheap: true,
  read: (path, _stats, previous) => (previous ?? new EventLog(path)).update(),
};
const LOCK: FileKind<Lock, Lock | undefined> = { cheap: true, read: (path) => readLock(rootOf(path)) };
const DOCUMENT: FileKind<SharedDocument, SharedDocument | undefined> = { read: readDocument };

/** The files that Baton shares with the `agent-trace` program, as they are at one moment. */
export class Trace {
  lock?: Lock;
  log?: EventLog;
  checkpoints = new Map<string, SharedDocument>();
  recaps = new Map<string, SharedDocument>();
  readonly problems: Problem[] = [];
  private knownSettings?: TraceSettings;

  constructor(private readonly root: string) {}

  static async read(root: string, files: Files): Promise<Trace> {
    const trace = new Trace(root);
    const { problems } = trace;
    trace.lock = lockIn(root, files, problems);
    trace.log = await eventLogIn(root, files, problems);
    trace.checkpoints = await documentsIn(root, 'session_checkpoints', files, problems);
    trace.recaps = await documentsIn(root, 'session_recaps', files, problems);
    return trace;
  }

  get settings(): TraceSettings {
    return (this.knownSettings ??= readSettings(this.root));
  }

  events(id: string): readonly FileEntry[] {
    return this.log?.sessions.get(id)?.entries ?? [];
  }

  /** The session's file in `session_checkpoints/`, whoever wrote it. */
  sharedCheckpoint(id: string): SharedDocument | undefined {
    return this.checkpoints.get(id);
  }
}

/** Baton writes to the log too, and must see its own events at once. */
export async function eventLogIn(root: string, files: Files, problems: Problem[]): Promise<EventLog | undefined> {
  const file = attempt(problems, traceFolder(root), () => eventFile(root));
  if (file === undefined) return undefined;
  files.doubt(file);
  return (await files.readAsync(EVENT_LOG, file, problems))?.value;
}

function lockIn(root: string, files: Files, problems: Problem[]): Lock | undefined {
  const file = attempt(problems, traceFolder(root), () => lockFile(root));
  if (file === undefined) return undefined;
  const failures: Problem[] = [];
  files.doubt(file);
  const lock = files.read(LOCK, file, failures)?.value;
  const isBeingWritten = lock && Date.now() - (files.stat(file, [])?.mtimeMs ?? 0) < REWRITE_MS;
  if (failures.length === 0 || isBeingWritten) return lock;
  problems.push(...failures);
  return undefined;
}

async function documentsIn(
  root: string,
  kind: DocumentKind,
  files: Files,
  problems: Problem[],
): Promise<Map<string, SharedDocument>> {
  const documents = new Map<string, SharedDocument>();
  const folder = attempt(problems, traceFolder(root), () => tracePath(root, kind));
  const pace = pacer();
  for (const entry of folder === undefined ? [] : files.list(folder, problems)) {
    if (!entry.name.endsWith('.md')) continue;
    // Only a link needs the slow check, which then refuses it.
    const path = entry.isSymbolicLink()
      ? attempt(problems, traceFolder(root), () => tracePath(root, kind, entry.name))
      : join(traceFolder(root), kind, entry.name);
    const document = path === undefined ? undefined : files.read(DOCUMENT, path, problems)?.value;
    if (document) documents.set(document.id, document);
    await pace();
  }
  return documents;
}

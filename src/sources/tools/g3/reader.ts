import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { confined, isAbsolutePath, relativeInside } from '../../../disk/paths';
import { readText } from '../../../disk/read';
import type { Entry, EntryBody } from '../../../model/entry';
import { attempt, type Problem } from '../../../base/problem';
import type { SessionHead } from '../../../model/session';
import { baseName } from '../../../base/text';
import type { Files } from '../../files';
import { DocumentReader } from '../../readers/documentReader';
import { problemsOf, revisionOf } from '../../readers/documents';
import type { SessionReader } from '../../source';
import { Conversation } from './conversation';
import { documentsOf, pathsOf, TRANSCRIPT, type SessionDocuments } from './documents';
import { linkTarget, placeOf, type Place } from './layout';
import { resultText } from './messages';
import { lostPrompt, outlineOf, stopOf } from './outline';
import { readTodoList } from './todos';
import type { Surroundings } from './toolEntries';
import type { Transcript } from './transcript';

type Documents = SessionDocuments<Transcript | undefined>;

export function g3Reader(head: SessionHead, files: Files): SessionReader {
  const place = placeOf(head);
  return new DocumentReader(() => {
    for (const path of pathsOf(place)) files.doubt(path);
    const documents = documentsOf(place, TRANSCRIPT, files);
    const all = [documents.transcript, documents.record, documents.todos, documents.plan];
    return {
      revision: revisionOf(all),
      contents() {
        const problems = problemsOf(all);
        const around = surroundingsOf(place, documents.record?.value?.workingDirectory, problems);
        return { entries: entriesOf(documents, around), problems };
      },
    };
  });
}

function entriesOf(documents: Documents, around: Surroundings): Entry[] {
  const transcript = documents.transcript?.value;
  const record = documents.record?.value;
  if (!transcript && !record) return [];
  const outline = transcript && outlineOf(transcript);
  const conversation = new Conversation(around);

  // What changes at every save comes first, so that a checkpoint can find its last entry again.
  const { used, total } = transcript?.context ?? {};
  const percent = used === undefined ? record?.contextPercent : undefined;
  conversation.emit(transcript?.totals ?? [], 'totals');
  conversation.emit([{ kind: 'context', used, total, percent }], 'usage');
  const prompt = lostPrompt(outline, record);
  if (prompt) conversation.emit([{ kind: 'prompt', text: prompt }], 'description');

  for (const message of transcript?.messages ?? []) conversation.add(message);
  if (!transcript?.running) conversation.abandonCalls();
  const { entries } = conversation;
  if (record?.summary && !entries.some(({ kind }) => kind === 'reply')) {
    conversation.emit([{ kind: 'reply', text: record.summary }], 'summary');
  }
  const stop = stopOf(outline, record);
  if (stop) conversation.endTurn(stop, transcript?.savedAt ?? record?.savedAt ?? null);
  return withSavedList(entries, savedList(documents));
}

/**
 * Picks the saved todo list. A plan file comes first. The copy in `latest.json` comes before the todo file, unless the
 * transcript was saved after that copy.
 */
function savedList({ transcript, record, todos, plan }: Documents): EntryBody[] {
  const { todoSnapshot, savedAt } = record?.value ?? {};
  const snapshot = todoSnapshot === undefined ? undefined : readTodoList(todoSnapshot);
  const wentOn = (transcript?.value?.savedAt ?? '') > (savedAt ?? '');
  return plan?.value ?? (wentOn ? (todos?.value ?? snapshot) : (snapshot ?? todos?.value)) ?? [];
}

/** The files outlast a compaction and take a person's edits, so they overrule the last list in the conversation. */
function withSavedList(entries: Entry[], list: EntryBody[]): Entry[] {
  const index = entries.findLastIndex(({ kind }) => kind === 'plan');
  const todosOf = (body: EntryBody | undefined): unknown => (body?.kind === 'plan' ? body.todos : []);
  if (list.length === 0 || isDeepStrictEqual(todosOf(entries[index]), todosOf(list[0]))) return entries;
  const saved = list.map((body, at) => ({ ...body, key: `saved-list-${at}`, at: null }));
  return [...entries.slice(0, index + 1), ...saved, ...entries.slice(index + 1)];
}

function surroundingsOf(place: Place, workingDirectory: string | undefined, problems: Problem[]): Surroundings {
  const tried = <T>(work: () => T): T | undefined => attempt(problems, place.path, work);
  // With no record, the link to the current session still tells where the project used to be.
  const recordedIn = workingDirectory ?? tried(() => linkTarget(place.project))?.split(/[\\/]\.g3[\\/]/)[0];
  return {
    thinnedOutput(path) {
      const text = tried(() => readText(confined(place.project, join(place.path, 'thinned', baseName(path)))));
      return text && resultText(text);
    },
    relocate: (path) =>
      (recordedIn !== undefined &&
        isAbsolutePath(recordedIn) &&
        isAbsolutePath(path) &&
        relativeInside(recordedIn, path)) ||
      path,
  };
}

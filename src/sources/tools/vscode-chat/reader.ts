import { dirname } from 'node:path';
import { JsonLinesFollower } from '../../../disk/jsonLines';
import { MAX_DOCUMENT_BYTES } from '../../../disk/read';
import type { Entry } from '../../../model/entry';
import type { SessionHead } from '../../../model/session';
import { statusOf } from '../../../model/status';
import type { Files } from '../../files';
import { DocumentReader } from '../../readers/documentReader';
import { documentAt, documentKind, jsonFormat, problemsOf, revisionOf } from '../../readers/documents';
import { changingFile, LinesReader, type LinesFile } from '../../readers/linesReader';
import type { SessionReader } from '../../source';
import { ChatLog, isDocument, LINE } from './chatLog';

/** The editor leaves a turn open for good if its window is closed. */
const isAbandoned = ({ liveness }: SessionHead): boolean => statusOf(liveness, Date.now()) === 'stale';

/** Follows a chat in either form, also where the editor moves it from a document to a log. */
export function chatReader(head: () => SessionHead, files: Files): SessionReader {
  const { file } = head();
  const reader = isDocument(file) ? documentReader(file, head, files) : new LinesReader(() => [logFile(file, head)]);
  return { read: (sink, signal) => (head().file === file ? reader.read(sink, signal) : Promise.resolve('rewritten')) };
}

function logFile(path: string, head: () => SessionHead): LinesFile {
  const log = new ChatLog(false);
  // The editor shortens a long log to one line that holds the whole chat.
  const follow = (): JsonLinesFollower => new JsonLinesFollower(path, undefined, MAX_DOCUMENT_BYTES);
  return changingFile(path, log, () => log.settle(isAbandoned(head())), follow);
}

/** `unfinished` is what an open turn holds back. */
const CHAT_DOCUMENT = documentKind<{ entries: Entry[]; unfinished: Entry[] }>(
  jsonFormat((chat) => {
    const log = new ChatLog(true);
    return { entries: [...log.read({ kind: LINE.whole, v: chat }), ...log.settle()], unfinished: log.settle(true) };
  }),
  { large: true },
);

const documentReader = (path: string, head: () => SessionHead, files: Files): SessionReader =>
  new DocumentReader(() => {
    files.doubt(path);
    const document = documentAt(CHAT_DOCUMENT, dirname(path), path, files);
    const { entries = [], unfinished = [] } = document?.value ?? {};
    const rest = isAbandoned(head()) ? unfinished : [];
    return {
      revision: `${revisionOf([document])} ${rest.length}`,
      contents: () => ({ entries: [...entries, ...rest], problems: problemsOf([document]) }),
    };
  });

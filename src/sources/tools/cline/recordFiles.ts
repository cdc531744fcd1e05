import { parseJson } from '../../../disk/parseJson';
import { decodeText, isUtf16, openFile, type OpenFile } from '../../../disk/read';
import { asObject, asObjects, type Json } from '../../../base/json';
import { documentKind, type DocumentFormat, type DocumentKind } from '../../readers/documents';
import { recordsFrom, soundRecordsIn } from './recordScan';

/** A list parses a file up to this size whole, and so reports damage anywhere in it. */
const SMALL_BYTES = 128 * 1024;
const EDGE_BYTES = 64;
/** A list of records ends so, and so does an object whose last member is such a list or a text. */
const SOUND_END = /(?:\}\s*\]|[\]"]\s*\})\s*$/;
const NOT_JSON = 'it is not valid JSON';

/** The records are the whole document, or its member `messages`. */
export function recordsFormat<T>(read: (records: Json[]) => T): DocumentFormat<T> {
  return {
    parse(text, report) {
      const parsed = parseJson(text);
      if ('fault' in parsed) throw new Error(`it ${parsed.fault}`);
      const list = Array.isArray(parsed.value) ? parsed.value : asObject(parsed.value).messages;
      if (!Array.isArray(list)) throw new Error('it holds no list of records');
      const records = asObjects(list);
      if (records.length < list.length) report('some of its records are not JSON objects');
      return read(records);
    },
    salvage: (text) => read(soundRecordsIn(text)),
  };
}

/** Makes a kind of file that costs the same however large it is, provided that `look` takes only a few records. */
export function endsKind<T>(
  savedAs: string,
  look: (fromStart: Iterable<Json>, fromEnd: Iterable<Json>) => T,
): DocumentKind<T> {
  const whole = documentKind(recordsFormat((records) => look(records, records.toReversed())));
  return {
    savedAs,
    read(path, stats, before) {
      const file = stats.size > SMALL_BYTES ? openFile(path) : undefined;
      try {
        if (!file || isUtf16(file.read(0, EDGE_BYTES))) return whole.read(path, stats, before);
        const fromStart = recordsFrom(file, 'start');
        if (endsSoundly(file)) return { value: look(fromStart, recordsFrom(file, 'end')), sound: true, problems: [] };
        const damage = { file: path, cause: NOT_JSON };
        if (before?.sound) return { ...before, damage };
        return { value: look(fromStart, []), sound: false, problems: [], damage };
      } finally {
        file?.close();
      }
    },
  };
}

const endsSoundly = (file: OpenFile): boolean =>
  SOUND_END.test(decodeText(file.read(Math.max(file.stats.size - EDGE_BYTES, 0), EDGE_BYTES)));

import { parseLine, type JsonRecord } from '../disk/lineSplitter';
import { openFile } from '../disk/read';

const TAIL_BYTES = 512 * 1024;

/** The last record near the end of a transcript that holds `text`. It costs the same however long the file is. */
export function recentRecord(path: string, text: string): JsonRecord | undefined {
  const file = openFile(path);
  if (!file) return undefined;
  try {
    const length = Math.min(file.stats.size, TAIL_BYTES);
    const tail = file.read(file.stats.size - length, length);
    const at = tail.lastIndexOf(text);
    if (at < 0) return undefined;
    const end = tail.indexOf('\n', at);
    const record = parseLine(tail.subarray(tail.lastIndexOf('\n', at) + 1, end < 0 ? undefined : end));
    return typeof record === 'object' ? record : undefined;
  } finally {
    file.close();
  }
}

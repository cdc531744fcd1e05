import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { retryWhileBusy } from './busy';
import { onFile } from './fileError';

/**
 * Writes short-lived state, such as a status. Readers see the old content or the new, as with `writeAtomic`, but this
 * function loads no library and does not wait for the disk, so a power cut may leave the file empty.
 */
export function quickWrite(path: string, content: string, mode?: number): void {
  const temporary = `${path}.${process.pid}.tmp`;
  onFile(path, () => {
    fs.mkdirSync(dirname(path), { recursive: true });
    try {
      // The `wx` flag fails if the name exists, so the write cannot follow a link that was left there.
      fs.writeFileSync(temporary, content, { flag: 'wx', mode });
      retryWhileBusy(() => fs.renameSync(temporary, path));
    } catch (error) {
      fs.rmSync(temporary, { force: true });
      throw error;
    }
  });
}

import * as fs from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { retryWhileBusy } from './busy';
import { errorCode, FileError, onFile, toFileError } from './fileError';
import { NEWLINE } from './lineSplitter';
import { isUtf16 } from './read';

/** One level at a time, because Node's recursive form reports a full or read-only disk as a missing folder. */
export function makeFolder(folder: string, mode?: number): void {
  if (fs.existsSync(folder)) return;
  if (dirname(folder) !== folder) makeFolder(dirname(folder), mode);
  try {
    fs.mkdirSync(folder, { mode });
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw toFileError(folder, error);
  }
}

/** Readers see the old content or the new, never a part. */
export function writeAtomic(path: string, content: string | Buffer, mode?: number): void {
  makeFolder(dirname(path));
  const bytes = Buffer.from(content);
  const write = (): void =>
    writeFileAtomic.sync(path, Buffer.alloc(0), {
      mode,
      // The bytes are written here because the library makes one write call and does not notice a partial write, which
      // a nearly full disk causes.
      tmpfileCreated: (temporary) => fs.writeFileSync(temporary, bytes),
    });
  onFile(path, () => retryWhileBusy(write));
}

export function writeJson(path: string, value: unknown): void {
  writeAtomic(path, `${JSON.stringify(value, null, 2)}\n`);
}

/** Writes a whole file unless one is there already, and says whether it did. Of two callers exactly one wins. */
export function createExclusive(path: string, content: string | Buffer, mode?: number): boolean {
  const temporary = `${path}.${process.pid}.tmp`;
  fs.rmSync(temporary, { force: true });
  writeAtomic(temporary, content, mode);
  return onFile(path, () => {
    try {
      linkOrCopy(temporary, path);
      return true;
    } catch (error) {
      if (errorCode(error) === 'EEXIST') return false;
      throw error;
    } finally {
      fs.rmSync(temporary, { force: true });
    }
  });
}

function linkOrCopy(from: string, to: string): void {
  try {
    fs.linkSync(from, to);
  } catch (error) {
    if (errorCode(error) === 'EEXIST') throw error;
    // FAT and some network drives have no hard links.
    fs.copyFileSync(from, to, fs.constants.COPYFILE_EXCL);
  }
}

/** Appends whole lines and has them on disk before it returns. Half a line that was there stays on its own line. */
export function appendLines(path: string, lines: readonly string[]): void {
  if (lines.length === 0) return;
  // A log is made with its first lines, so that an empty one always means damage.
  if (!fs.existsSync(path) && createExclusive(path, `${lines.join('\n')}\n`)) return;
  onFile(path, () => {
    const fd = fs.openSync(path, 'a+');
    const { size } = fs.fstatSync(fd);
    const bytesAt = (position: number, length: number): Buffer => {
      const bytes = Buffer.alloc(length);
      return bytes.subarray(0, fs.readSync(fd, bytes, 0, length, position));
    };
    try {
      if (isUtf16(bytesAt(0, 2))) throw new FileError(path, 'it is saved as UTF-16; save it as UTF-8');
      const lead = size > 0 && bytesAt(size - 1, 1)[0] !== NEWLINE ? '\n' : '';
      appendWhole(path, fd, size, `${lead}${lines.join('\n')}\n`);
    } finally {
      fs.closeSync(fd);
    }
  });
}

function appendWhole(path: string, fd: number, size: number, text: string): void {
  try {
    fs.writeFileSync(fd, text);
    fs.fdatasyncSync(fd);
  } catch (error) {
    // A full disk takes a part of the text, which would read as damage for ever.
    // Windows cannot cut a file through a descriptor that is open for appending.
    if (fs.fstatSync(fd).size > size) fs.truncateSync(path, size);
    throw error;
  }
}

/** Gives `to` the bytes of `from`, whole and on disk. It costs no space where the disk has hard links. */
export function shareFile(from: string, to: string): void {
  const temporary = `${to}.${process.pid}.tmp`;
  makeFolder(dirname(to));
  remove(temporary);
  onFile(from, () => linkOrCopy(from, temporary));
  if (onFile(temporary, () => fs.statSync(temporary).nlink) === 1) flush(temporary);
  move(temporary, to);
}

/** Returns once the file's bytes are on disk. */
export function flush(path: string): void {
  onFile(path, () => {
    // Windows flushes only a file that is open for writing, and elsewhere a read-only file cannot be opened so.
    const { mode } = fs.statSync(path);
    fs.chmodSync(path, mode | 0o200);
    const fd = fs.openSync(path, 'r+');
    try {
      fs.fsyncSync(fd);
    } finally {
      fs.closeSync(fd);
      fs.chmodSync(path, mode);
    }
  });
}

export function move(from: string, to: string): void {
  makeFolder(dirname(to));
  onFile(from, () => retryWhileBusy(() => fs.renameSync(from, to)));
}

export function remove(path: string): void {
  onFile(path, () => retryWhileBusy(() => fs.rmSync(path, { recursive: true, force: true })));
}

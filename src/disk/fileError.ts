const CAUSES: Record<string, string> = {
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'the file has reached the size limit of this system',
  EROFS: 'the file system is read-only',
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  EISDIR: 'it is a folder, not a file',
  ENOTDIR: 'a part of its path is not a folder',
  ENOENT: 'it does not exist',
  ELOOP: 'its symbolic links form a loop',
};

/** A failure that names its file and its cause. */
export class FileError extends Error {
  constructor(
    readonly file: string,
    readonly reason: string,
    options?: ErrorOptions,
  ) {
    super(`${file}: ${reason}`, options);
  }
}

export const errorCode = (error: unknown): string | undefined =>
  error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;

export const isMissing = (error: unknown): boolean => ['ENOENT', 'ENOTDIR'].includes(errorCode(error) ?? '');

export function toFileError(file: string, error: unknown): FileError {
  if (error instanceof FileError) return error;
  const code = errorCode(error) ?? '';
  const known = CAUSES[code];
  const reason = known ? `${known} (${code})` : error instanceof Error ? error.message : String(error);
  return new FileError(file, reason, { cause: error });
}

export function onFile<T>(file: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw toFileError(file, error);
  }
}

/** As `onFile`, but a file that is not there gives undefined. */
export function ifPresent<T>(file: string, work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw toFileError(file, error);
  }
}

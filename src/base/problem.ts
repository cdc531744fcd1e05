/** A problem names something that could not be read. Everything around it is still read. */
export interface Problem {
  file: string;
  line?: number;
  cause: string;
}

export const formatProblem = ({ file, line, cause }: Problem): string =>
  `${file}${line === undefined ? '' : `:${line}`}: ${cause}`;

export const REPAIR_ADVICE = 'Repair Store (baton doctor --repair) mends what can be mended';

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** A failure as a problem, under the file that the error names if it names one. */
export function problemFrom(error: unknown, file: string): Problem {
  const named = error instanceof Error && 'file' in error && 'reason' in error;
  return named ? { file: String(error.file), cause: String(error.reason) } : { file, cause: messageOf(error) };
}

/** Runs work on a file. A failure is added to `problems` and gives undefined. */
export function attempt<T>(problems: Problem[], file: string, work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    problems.push(problemFrom(error, file));
    return undefined;
  }
}

/** Does what `attempt` does, for asynchronous work. A cancellation is no problem of the file's, so it is thrown. */
export async function attemptAsync<T>(
  problems: Problem[],
  file: string,
  work: () => Promise<T> | T,
  signal?: AbortSignal,
): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    signal?.throwIfAborted();
    problems.push(problemFrom(error, file));
    return undefined;
  }
}

/** The request itself is wrong, as opposed to failing. The command line exits with 2. */
export class UsageError extends Error {}

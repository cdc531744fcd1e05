import { readEnds } from '../disk/jsonLines';
import { appendLines } from '../disk/write';
import { asString } from '../base/json';
import { mask } from '../analysis/secrets/mask';
import { isoTime } from '../base/time';
import type { StoreFolder } from './layout';

/** A failure in work that nobody was watching, such as a hook. */
export interface LoggedProblem {
  at: string;
  during: string;
  message: string;
}

const logFile = (store: StoreFolder): string => store.path('problems.jsonl');

/** Does nothing in a workspace that is not enabled. */
export function logProblem(store: StoreFolder, during: string, message: string): void {
  if (!store.exists()) return;
  store.checkFormat();
  const problem: LoggedProblem = { at: isoTime(Date.now()), during, message: mask(message) };
  appendLines(logFile(store), [JSON.stringify(problem)]);
}

/** Newest first. */
export function recentProblems(store: StoreFolder, most: number): LoggedProblem[] {
  const problems: LoggedProblem[] = [];
  readEnds(logFile(store), (ends) => {
    for (const { at, during, message } of ends.fromEnd()) {
      problems.push({ at: asString(at) ?? '', during: asString(during) ?? '', message: asString(message) ?? '' });
      if (problems.length === most) return;
    }
  });
  return problems;
}

import { readEnds } from '../disk/jsonLines';
import { appendLines } from '../disk/write';
import { asString } from '../base/json';
import { mask } from '../analysis/secrets/mask';
import { isoTime } from '../base/time';
import { checkFormat, isEnabled, storePath } from './layout';

/** A failure in work that nobody was watching, such as a hook. */
export interface LoggedProblem {
  at: string;
  during: string;
  message: string;
}

const logFile = (root: string): string => storePath(root, 'problems.jsonl');

/** Does nothing in a workspace that is not enabled. */
export function logProblem(root: string, during: string, message: string): void {
  if (!isEnabled(root)) return;
  checkFormat(root);
  const problem: LoggedProblem = { at: isoTime(Date.now()), during, message: mask(message) };
  appendLines(logFile(root), [JSON.stringify(problem)]);
}

/** Newest first. */
export function recentProblems(root: string, most: number): LoggedProblem[] {
  const problems: LoggedProblem[] = [];
  readEnds(logFile(root), (ends) => {
    for (const { at, during, message } of ends.fromEnd()) {
      problems.push({ at: asString(at) ?? '', during: asString(during) ?? '', message: asString(message) ?? '' });
      if (problems.length === most) return;
    }
  });
  return problems;
}

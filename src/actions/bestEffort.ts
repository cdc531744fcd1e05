import { messageOf } from '../session/problem';
import { logProblem } from '../store/problemLog';
import type { Workspace } from '../workspace/workspace';

/** For work on the side of an action that has succeeded. A failure is told, kept for `doctor`, and undoes nothing. */
export async function bestEffort<T>(
  workspace: Workspace,
  during: string,
  work: () => Promise<T> | T,
): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    workspace.warn?.(`${during} failed: ${messageOf(error)}`);
    try {
      logProblem(workspace.root, during, messageOf(error));
    } catch (logError) {
      workspace.warn?.(messageOf(logError));
    }
    return undefined;
  }
}

import { messageOf } from '../base/problem';
import { logProblem } from '../store/problemLog';
import type { Workspace } from '../catalog/workspace';

/** Runs work that must not fail the action it belongs to. A failure is shown as a warning and kept for `doctor`. */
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
      logProblem(workspace.store.current, during, messageOf(error));
    } catch (logError) {
      workspace.warn?.(messageOf(logError));
    }
    return undefined;
  }
}

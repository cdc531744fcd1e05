import { existsSync } from 'node:fs';
import { GitMissingError } from '../../disk/git';
import { mask } from '../../analysis/secrets/mask';
import { messageOf } from '../../base/problem';
import { listOf } from '../../base/text';
import type { Progress } from '../../store/snapshots/privateIndex';
import { NotCapturedError } from '../../store/snapshots/snapshots';
import type { Workspace } from '../../catalog/workspace';
import { bestEffort } from '../bestEffort';
import { gitPosition, type GitPosition } from './gitPosition';

/** The workspace as a checkpoint found it. */
export interface CapturedFiles {
  snapshot: string | null;
  filesNote: string | null;
  checkout?: string;
  git?: GitPosition;
}

export const TOO_LATE: CapturedFiles = {
  snapshot: null,
  filesNote: 'No snapshot: the work was over before this checkpoint was made.',
};

export const ELSEWHERE: CapturedFiles = {
  snapshot: null,
  filesNote: 'No snapshot: the session’s folder is gone, or is not one of this workspace’s.',
};

const NAMED_FILES = 20;

/**
 * A capture throws only when it is cancelled, as a checkpoint without files beats none. It is slow, so call it outside a
 * transaction.
 */
export async function captureFiles(
  workspace: Workspace,
  checkout: string,
  progress?: Progress,
): Promise<CapturedFiles> {
  if (!existsSync(checkout)) return { ...ELSEWHERE };
  const capture: CapturedFiles = { snapshot: null, filesNote: null };
  const position = capturePosition(workspace, checkout);
  await bestEffort(workspace, 'Taking a snapshot', async () => {
    try {
      const { id, skipped } = await workspace.store.snapshots().take(checkout, progress);
      const names = skipped.map(({ path, reason }) => `${path} (${reason})`);
      capture.snapshot = id;
      capture.checkout = checkout;
      if (names.length > 0) capture.filesNote = mask(`Left out: ${listOf(names, NAMED_FILES)}.`);
    } catch (error) {
      capture.filesNote = mask(`No snapshot: ${messageOf(error)}.`);
      const isExpected = error instanceof GitMissingError || error instanceof NotCapturedError;
      if (!isExpected && !progress?.signal?.aborted) throw error;
    }
  });
  capture.git = await position;
  progress?.signal?.throwIfAborted();
  return capture;
}

export async function capturePosition(workspace: Workspace, checkout: string): Promise<GitPosition | undefined> {
  if (!existsSync(checkout)) return undefined;
  return bestEffort(workspace, 'Reading the branch', () => gitPosition(checkout, workspace.scope.env));
}

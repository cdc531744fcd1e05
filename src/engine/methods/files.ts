import { checkpointChanges, compareCheckpoint, patchOf, readFromSnapshot } from '../../actions/files/diff';
import type { Comparison } from '../../actions/files/diff';
import { applyPreview, previewChanges, readVersion, withTicked } from '../../actions/files/restore';
import type { Applied, Preview } from '../../actions/files/restore';
import { lastRestore, undoRestore } from '../../actions/files/undo';
import type { Found } from '../../actions/find';
import type { Ids } from '../../session/ids';
import type { Session } from '../../session/session';
import { pathInCheckout } from '../../workspace/sessionStream';
import type { Workspace } from '../../workspace/workspace';
import { checkpointAt, onCheckpoint } from '../lookup';

/** `base` is what the checkpoint itself changed, and `now` is what has changed since. */
export type Against = 'base' | 'previous' | 'now' | Required<Ids>;

function compare(workspace: Workspace, found: Required<Found>, against: Against): Promise<Comparison> {
  const other = typeof against === 'string' ? against : checkpointAt(workspace, against);
  return compareCheckpoint(workspace, found, other);
}

/** With `ticked`, exactly those paths count as ticked. */
function apply(workspace: Workspace, preview: Preview, ticked?: ReadonlySet<string>): Promise<Applied> {
  return applyPreview(workspace, ticked ? withTicked(preview, (path) => ticked.has(path)) : preview);
}

/** A Buffer arrives in another thread as a plain Uint8Array, so the engine promises no more. */
type ReadBytes<Args extends unknown[]> = (workspace: Workspace, ...args: Args) => Promise<Uint8Array | undefined>;

export const fileActions = {
  checkpointChanges: onCheckpoint((workspace, { checkpoint }) => checkpointChanges(workspace, checkpoint)),
  compareCheckpoint: onCheckpoint(compare),
  patchOf,
  previewChanges: onCheckpoint((workspace: Workspace, found: Required<Found>, action: Preview['action']) =>
    previewChanges(workspace, action, found),
  ),
  applyPreview: apply,
  lastRestore,
  undoRestore,
  readFromSnapshot: readFromSnapshot as ReadBytes<[snapshot: string, path: string]>,
  readVersion: readVersion as ReadBytes<[id: string]>,
  pathInCheckout: (_workspace: Workspace, place: Pick<Session, 'cwd' | 'checkout'>, path: string): string | undefined =>
    pathInCheckout(place, path),
};

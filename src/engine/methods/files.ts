import { checkpointChanges, compareCheckpoint, patchOf, readFromSnapshot } from '../files/diff';
import type { Comparison } from '../files/diff';
import { previewChanges, type Preview } from '../files/preview';
import { applyPreview, readVersion, withTicked } from '../files/restore';
import type { Applied } from '../files/restore';
import { lastRestore, undoRestore } from '../files/undo';
import type { Found } from '../sessions/find';
import { documentPatch, documentsOf, readDocumentVersion } from '../traceBridge/documents';
import type { Ids } from '../../model/ids';
import type { Session } from '../../model/session';
import { pathInCheckout } from '../../catalog/sessionStream';
import type { Workspace } from '../../catalog/workspace';
import { checkpointAt, onCheckpoint, onSession } from '../lookup';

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
  documentsOf: onSession(documentsOf),
  documentPatch,
  readDocumentVersion: (workspace: Workspace, id: string): Uint8Array => readDocumentVersion(workspace, id),
  pathInCheckout: (_workspace: Workspace, place: Pick<Session, 'cwd' | 'checkout'>, path: string): string | undefined =>
    pathInCheckout(place, path),
};

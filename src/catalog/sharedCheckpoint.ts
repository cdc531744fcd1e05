import type { Checkpoint } from '../model/checkpoint';
import { maskAndClip } from '../analysis/secrets/mask';
import type { SessionRef } from '../model/session';
import { oneLine, plural } from '../base/text';
import type { SharedDocument } from '../sources/tools/agent-trace/documents';
import { SOURCE_ID } from '../sources/tools/agent-trace/files';
import type { Trace } from '../sources/tools/agent-trace/trace';
import { checkpointIdPrefix, type CheckpointStore } from '../store/checkpointStore';

const TITLE_CHARS = 72;

/**
 * A checkpoint that the `agent-trace` program wrote and Baton has not copied yet. Its id comes from its content, so it
 * is the same checkpoint before and after.
 */
export function unarchivedCheckpoint(
  trace: Trace,
  checkpointStore: CheckpointStore,
  session: SessionRef,
): { checkpoint: Checkpoint; document: SharedDocument } | undefined {
  const document = session.source === SOURCE_ID ? trace.sharedCheckpoint(session.id) : undefined;
  if (!document || checkpointStore.ownerOfExport(document.digest) !== undefined) return undefined;
  const id = checkpointIdPrefix(session) + document.digest.slice(0, 8);
  if (checkpointStore.everMade().some((record) => record.id === id)) return undefined;
  const events = trace
    .events(session.id)
    .filter(({ at }) => at <= document.modifiedAt)
    .slice(0, document.eventCount);
  const lastKey = events.at(-1)?.key ?? null;
  const title = document.prose
    ? oneLine(maskAndClip(document.prose, TITLE_CHARS))
    : plural(events.length, 'file change');
  const checkpoint = checkpointStore.describe(
    {
      id,
      createdAt: document.modifiedAt,
      reason: 'imported',
      label: null,
      title,
      covers: { streams: lastKey ? { journal: lastKey } : {}, entries: events.length, events: events.length, lastKey },
      snapshot: null,
      base: null,
      filesNote: null,
    },
    document.file,
  );
  return { checkpoint, document };
}

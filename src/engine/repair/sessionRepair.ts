import { FileError } from '../../disk/fileError';
import { attempt } from '../../base/problem';
import { isoTime } from '../../base/time';
import { sessionKey, type SessionRef } from '../../model/session';
import { emptyState, type State } from '../../model/state';
import { hasNotesHeading, renderCheckpoint } from '../../render/formats/checkpointText';
import { workingMemory } from '../../render/memory/memory';
import type { CheckpointStore } from '../../store/checkpointStore';
import { sessionFolderName } from '../../store/layout';
import { replay } from '../../catalog/sessionLog';
import type { Transaction } from '../transaction';

/** Writes a session's record again from what its tool and its checkpoints know. Returns what is gone. */
export function rebuildRecord(tx: Transaction, name: string, setAside: () => void): string[] {
  const { workspace } = tx;
  const listed = workspace.sessions().find((session) => sessionFolderName(session) === name);
  const [, source = '', id = ''] = /^(.+?)--(.+)$/.exec(name) ?? [];
  const ref = listed ?? { source, id };
  const file = workspace.store.path('sessions', name, 'session.json');
  if (sessionFolderName(ref) !== name) throw new FileError(file, 'nothing else tells which session it was about');
  setAside();
  if (listed) tx.saveHead(listed);
  else {
    const { checkpoints } = workspace.store.session(ref);
    const newest = checkpoints.list().at(-1);
    const title = (newest && attempt([], file, () => checkpoints.data(newest.id).sessionTitle)) ?? null;
    const updatedAt = newest?.createdAt ?? isoTime(Date.now());
    const cwd = newest?.checkout ?? workspace.root;
    tx.writer(ref).update({ head: { agent: source, title, cwd, startedAt: null, updatedAt, stop: null } });
  }
  return [`${sessionKey(ref)} has lost its name, its pin and its link to an earlier session, if it had any.`];
}

/** Writes a checkpoint's data and text again, and keeps whichever is sound. Returns what is gone. */
export async function rebuildCheckpoint(tx: Transaction, ref: SessionRef, id: string): Promise<string[]> {
  const { workspace } = tx;
  const { checkpoints } = workspace.store.session(ref);
  const record = checkpoints.everMade().find((candidate) => candidate.id === id);
  if (!record || checkpoints.filesOf([id]).length === 0) return [];
  const checkpoint = checkpoints.describe(record);
  const session = workspace.session(sessionKey(ref));
  const { isWhole = false, ...stored } = attempt([], id, () => checkpoints.data(id)) ?? { state: undefined };
  const replayed = !isWhole && session ? await replay(workspace.logs.stream(session), checkpoint.covers) : undefined;
  const state = replayed?.state ?? stored.state ?? stateBefore(checkpoints, id);

  const text = checkpoints.markdown(id) ?? '';
  const about = session ?? { title: ref.id, agent: ref.source, key: sessionKey(ref) };
  const memory = workingMemory([{ key: about.key, agent: about.agent, state }]);
  const data = { ...stored, state };
  const markdown = hasNotesHeading(text) ? text : renderCheckpoint({ ...data, checkpoint, session: about, memory });
  // Writing one checkpoint's parts again may have made this one whole.
  if (isWhole && markdown === text) return [];
  tx.writer(ref).replaceCheckpoint(id, data, markdown);
  const name = `${id} (${checkpoint.label ?? checkpoint.title})`;
  return [
    ...(isWhole || replayed ? [] : [`${name} knows less of its session than it did, and the transcript is gone.`]),
    ...(markdown === text ? [] : [`${name} has lost its Notes, if it had any.`]),
  ];
}

function stateBefore(checkpoints: CheckpointStore, id: string): State {
  const ids = checkpoints.everMade().map((checkpoint) => checkpoint.id);
  for (const earlier of ids.slice(0, ids.indexOf(id)).reverse()) {
    const data = attempt([], earlier, () => checkpoints.data(earlier));
    if (data) return data.state;
  }
  return emptyState();
}

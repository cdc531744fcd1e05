import { randomHex } from '../../disk/digest';
import { isOpen, type Note, type Todo } from '../../model/entry';
import { mask } from '../../analysis/secrets/mask';
import { UsageError } from '../../base/problem';
import { isOwnSession, UNATTRIBUTED, type Session } from '../../model/session';
import { isLive } from '../../model/status';
import { isoTime } from '../../base/time';
import type { Workspace } from '../../catalog/workspace';
import { bestEffort } from '../bestEffort';
import { memoryOf } from './memory';
import { TraceLock } from '../traceBridge/lock';
import { transaction } from '../transaction';
import { releaseStaleLock } from './ownSession';
import { workspacePath } from './record';

/**
 * Adds a note and returns it. An agent's note also refreshes the heartbeat of the session's `agent-trace` lock, unless
 * `caller` names an agent other than the lock's.
 */
export async function addNote(
  workspace: Workspace,
  session: Session,
  given: Note,
  author: 'user' | 'agent',
  caller?: string,
): Promise<Note> {
  const note = { ...given, text: given.text.trim(), file: given.file && workspacePath(session.checkout, given.file) };
  if (note.text === '') throw new UsageError('A note needs some text.');
  if (note.percent !== undefined && note.percent > 100) throw new UsageError('The percent done is at most 100.');
  if (note.kind === 'done') note.text = todoMeant((await memoryOf(workspace, session)).todos, note.text);

  await transaction(workspace, session, async (tx) => {
    const lock = await releaseStaleLock(tx);
    const at = isoTime(Date.now());
    const task = note.kind === 'task' ? { task: mask(note.text) } : {};
    const current = tx.session;
    // Drift and restore go by when a session last worked, which a note on a finished one does not change.
    const isWork = isOwnSession(current) && (isLive(current.status) || current.id === UNATTRIBUTED.id);
    tx.saveHead(current, { notedAt: at, ...(isWork ? { activeAt: at } : {}), ...task });
    tx.writer(session).appendToJournal([{ kind: 'note', key: `note:${randomHex(16)}`, at, note, author }]);
    if (author === 'agent' && lock instanceof TraceLock) {
      await bestEffort(workspace, 'Refreshing the heartbeat', () => lock.heartbeat(tx, session, caller));
    }
  });
  return note;
}

/** Expands words to the full text of the one open todo that contains them, so that nobody has to type it out. */
function todoMeant(todos: readonly Todo[], words: string): string {
  if (todos.some((todo) => todo.text === mask(words))) return words;
  const matches = todos.filter((todo) => isOpen(todo) && todo.text.toLowerCase().includes(words.toLowerCase()));
  return matches.length === 1 && matches[0] ? matches[0].text : words;
}

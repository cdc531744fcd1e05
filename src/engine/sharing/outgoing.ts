import { KnownSecrets, maskAll } from '../../analysis/secrets/mask';
import { UsageError } from '../../base/problem';
import { oneLine } from '../../base/text';
import { isoTime } from '../../base/time';
import type { Workspace } from '../../catalog/workspace';
import { FileError } from '../../disk/fileError';
import { askGit } from '../../disk/git';
import { readText } from '../../disk/read';
import { writeAtomic } from '../../disk/write';
import { UNATTRIBUTED, type Session } from '../../model/session';
import type { SharePreview } from '../../model/sharing';
import type { Saved, State, TestRun } from '../../model/state';
import { addExchanged } from '../../store/sharedFileStore';
import {
  bytesOf,
  isRecordText,
  isSharablePath,
  parseRecord,
  RECORD_FORMAT,
  RECORD_VERSION,
  recordText,
} from '../../store/sharedRecord';
import type { SharedFiles, SharedNote, SharedRecord, SharedSession } from '../../store/sharedRecord';
import { notesOf } from '../resume/briefing';
import { linksOf, type SessionLink } from '../sessions/memory';
import { transaction } from '../transaction';
import { exchangedIn, wholeChain } from './chainFiles';
import { HomePaths } from './homePaths';
import { outgoingFiles } from './outgoingFiles';
import { UsersGit } from './usersGit';

/** A title may be cut in the middle of a home path, which is then not known for one. */
const CUT_PATH = /\s*\S*[\\/]\S*…$/;

/** A record that is ready to leave. What the user previews is exactly what is sent. */
export interface Outgoing {
  session: Session;
  record: SharedRecord;
  preview: SharePreview;
}

/** Builds the record of a session and its chain. It writes nothing and reaches no network. */
export async function prepareShare(
  workspace: Workspace,
  session: Session,
  { withFiles, signal }: { withFiles: boolean; signal?: AbortSignal },
): Promise<Outgoing> {
  if (session.id === UNATTRIBUTED.id) throw new UsageError('Unattributed is no session, so it cannot be shared.');
  const { scope } = workspace;
  const chain = wholeChain(workspace, session);
  const sharedBy =
    oneLine((await askGit(['config', 'user.name'], workspace.root, scope.env)) ?? '') || 'somebody with no git name';
  const secrets = new KnownSecrets();
  for (const link of chain) for (const entry of await workspace.entries(link, signal)) secrets.learnFrom(entry);
  const homePaths = new HomePaths(scope);
  const sessions: SharedSession[] = [];
  for (const link of await linksOf(workspace, [session, ...chain.filter(({ key }) => key !== session.key)], signal)) {
    const { source, id, continues, ...words } = await sharedSession(workspace, link, sharedBy);
    sessions.push({ source, id, continues, ...homePaths.removeFrom(secrets.hideIn(maskAll(words))) });
  }
  const git = new UsersGit(scope.startFolder(session.checkout), scope.env);
  const screening = { secrets, homePaths, exchanged: exchangedIn(workspace, chain) };
  const files = withFiles ? await outgoingFiles(git, screening) : undefined;
  const [own, ...others] = sessions;
  const draft = {
    format: RECORD_FORMAT,
    version: RECORD_VERSION,
    sharedBy,
    sharedAt: isoTime(Date.now()),
    session: own,
    chain: others,
    files,
  };
  // A record that the other side would refuse must not leave.
  const record = parseRecord(Buffer.from(JSON.stringify(draft)), `The record of ${session.key}`);
  return { session, record, preview: previewOf(record, files && (await isOnRemote(git, files))) };
}

async function sharedSession(
  workspace: Workspace,
  { session, state }: SessionLink,
  sharedBy: string,
): Promise<SharedSession> {
  const { source, id, agent, title, startedAt, continues, stop } = session;
  const received = workspace.listing(session.key)?.stored?.record?.received;
  const changed = state.files.filter(({ modified, path }) => modified && isSharablePath(path));
  return {
    ...{ source, id, agent, startedAt, continues, stop },
    title: title.replace(CUT_PATH, '…'),
    by: received?.by ?? sharedBy,
    updatedAt: received?.through ?? session.updatedAt,
    turns: state.turns.map(({ at, messages, briefed, stop }) => ({ at, messages, briefed, stop })),
    narration: state.narration,
    notes: notesIn(state),
    checkpointNotes: await notesOf(workspace, session, workspace.checkpoints(session)),
    todos: state.todos,
    changed: changed.map(({ path, deleted, changedAt }) => ({ path, deleted, at: changedAt })),
    compactionSummary: state.compactionSummary,
  };
}

/** Everything in a state that a note can say, as notes that would build it again. */
export function notesIn(state: State): SharedNote[] {
  const saved = (kind: SharedNote['kind'], items: readonly Saved[]): SharedNote[] =>
    items.map(({ summary, rationale, author }) => ({ kind, text: summary, rationale, author }));
  const tested = (run: TestRun | null | undefined): SharedNote[] => {
    if (!run) return [];
    const { command, message, ...outcome } = run;
    return [{ kind: 'test', text: command, detail: message, ...outcome, author: 'agent' }];
  };
  return [
    ...(state.task ? [{ kind: 'task', ...state.task, author: 'agent' } as const] : []),
    ...saved('instruction', state.instructions),
    ...saved('decision', state.decisions),
    ...saved('dead-end', state.deadEnds),
    ...state.findings.map(({ summary, file, line, author }): SharedNote => {
      const place = file !== undefined && isSharablePath(file) ? { file, line } : {};
      return { kind: 'finding', text: summary, ...place, author };
    }),
    ...state.progress.map(({ summary, detail }): SharedNote => ({
      kind: 'progress',
      text: summary,
      detail,
      author: 'agent',
    })),
    ...state.nextSteps.map((text): SharedNote => ({ kind: 'next', text, author: 'agent' })),
    ...state.errors.map(({ message, detail }): SharedNote => ({
      kind: 'error',
      text: message,
      detail,
      author: 'agent',
    })),
    ...tested(state.unresolvedTest),
    ...tested(state.lastTest),
  ];
}

const isOnRemote = async (git: UsersGit, { commit }: SharedFiles): Promise<boolean> =>
  (await git.ask(['for-each-ref', '--count=1', '--contains', commit, 'refs/remotes'])) !== undefined;

function previewOf(record: SharedRecord, isCommitOnRemote = false): SharePreview {
  const { sharedBy, session, chain, files } = record;
  return {
    sharedBy,
    bytes: Buffer.byteLength(recordText(record)),
    sessions: [session, ...chain].map(({ id, agent, title, turns, notes, checkpointNotes }) => ({
      ...{ id, agent, title },
      turnCount: turns.length,
      noteCount: notes.length + checkpointNotes.length,
    })),
    files: files && {
      commit: files.commit,
      branch: files.branch,
      isCommitOnRemote,
      changes: files.changes.map((file) => ({ path: file.path, bytes: bytesOf(file)?.length ?? null })),
      leftOut: files.leftOut,
    },
  };
}

export async function exportShare(workspace: Workspace, outgoing: Outgoing, file: string): Promise<void> {
  const present = readText(file);
  if (present && !isRecordText(present))
    throw new FileError(file, 'it exists and is not an exported session, so it stays. Choose another name');
  writeAtomic(file, recordText(outgoing.record), 0o600);
  await rememberSent(workspace, outgoing);
}

export async function rememberSent(workspace: Workspace, { session, record }: Outgoing): Promise<void> {
  const changes = record.files?.changes ?? [];
  if (changes.length === 0) return;
  await transaction(workspace, session, (tx) => {
    tx.saveHead(tx.session);
    addExchanged(tx.writer(session), changes);
  });
}

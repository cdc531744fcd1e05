import { entryText, isFileChange, type Entry } from '../../session/entry';
import { mask } from '../../session/mask';
import { attempt, formatProblem, UsageError, type Problem } from '../../session/problem';
import type { Session } from '../../session/session';
import { oneLine } from '../../session/text';
import { pathInCheckout } from '../../workspace/sessionStream';
import type { Workspace } from '../../workspace/workspace';
import { checkpointMarkdown } from '../checkpoints/contents';

export interface Hit {
  sessionId: string;
  source: string;
  sessionKey: string;
  agent: string;
  title: string;
  kind: Entry['kind'] | 'title' | 'checkpoint';
  /** The entry or the checkpoint that holds the text. */
  entry?: string;
  checkpoint?: string;
  at: string | null;
  /** Masked, on one line. */
  snippet: string;
}

export interface SearchOptions {
  onHit(hit: Hit): void;
  onProgress?(done: number, total: number): void;
  /** The most hits to give for one session. */
  perSession?: number;
  signal?: AbortSignal;
}

const BEFORE_CHARS = 40;
const SNIPPET_CHARS = 160;

/** Looks through every session's content, newest session first, ignoring case. */
export async function searchSessions(workspace: Workspace, text: string, options: SearchOptions): Promise<void> {
  if (text.trim() === '') throw new UsageError('Give some text to search for.');
  const pattern = new RegExp(text.trim().replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'i');
  const sessions = workspace.sessions();
  for (const [done, session] of sessions.entries()) {
    options.onProgress?.(done, sessions.length);
    await searchSession(workspace, session, pattern, options);
  }
}

async function searchSession(
  workspace: Workspace,
  session: Session,
  pattern: RegExp,
  options: SearchOptions,
): Promise<void> {
  const { perSession = Infinity, signal } = options;
  const given = new Set<string>();
  const check = (text: string, where: Pick<Hit, 'kind' | 'entry' | 'checkpoint' | 'at'>): void => {
    const name = where.entry ?? where.checkpoint ?? '';
    if (given.size >= perSession || !pattern.test(text) || given.has(name)) return;
    // Matched again after masking, or a search could spell a secret out letter by letter.
    const masked = mask(text);
    const index = masked.search(pattern);
    if (index === -1) return;
    given.add(name);
    const start = Math.max(index - BEFORE_CHARS, 0);
    const snippet = `${start > 0 ? '…' : ''}${oneLine(masked.slice(start, start + SNIPPET_CHARS))}`;
    const { id: sessionId, key: sessionKey, source, agent, title } = session;
    options.onHit({ sessionId, source, sessionKey, agent, title, ...where, snippet });
  };

  await workspace.logs.stream(session).read(
    {
      entry: (entry) => {
        if (entry.kind !== 'system') check(entryText(entry), { kind: entry.kind, entry: entry.key, at: entry.at });
      },
      // The session's own views report its damage, and `given` keeps a second pass from repeating hits.
      problem: () => undefined,
      reset: () => undefined,
    },
    signal,
  );
  const unreadable: Problem[] = [];
  attempt(unreadable, workspace.store.folder, () => {
    const checkpoints = workspace.listing(session.key)?.stored ? workspace.checkpoints(session) : [];
    for (const checkpoint of checkpoints) {
      // Only its label and Notes are a checkpoint's own, unless it is all that is left of the session.
      const whole = session.transcriptGone && checkpoint === checkpoints.at(-1);
      const text = whole
        ? checkpointMarkdown(checkpoint)
        : workspace.store.session(session).checkpoints.notes(checkpoint.id);
      check(`${checkpoint.label ?? ''}\n${text}`, {
        kind: 'checkpoint',
        checkpoint: checkpoint.id,
        at: checkpoint.createdAt,
      });
    }
  });
  for (const problem of unreadable) workspace.warn?.(formatProblem(problem));
  if (given.size === 0) check(session.title, { kind: 'title', at: session.updatedAt });
}

/** The sessions that changed a file, newest first, as they are found. */
export async function sessionsThatChanged(
  workspace: Workspace,
  path: string,
  onFound: (session: Session, entry: Entry) => void,
  signal?: AbortSignal,
): Promise<void> {
  const wanted = pathInCheckout({ cwd: workspace.root, checkout: workspace.root }, path);
  for (const session of workspace.sessions()) {
    let last: Entry | undefined;
    const entry = (candidate: Entry): void => {
      if (isFileChange(candidate) && candidate.path === wanted) last = candidate;
    };
    await workspace.logs.stream(session).read({ entry, problem: () => undefined, reset: () => undefined }, signal);
    if (last) onFound(session, last);
  }
}

import { join, relative } from 'node:path';
import { isAbsolutePath, realPath } from '../../disk/paths';
import { entryText, type Entry } from '../../model/entry';
import { attempt, formatProblem, type Problem } from '../../base/problem';
import type { SearchQuery } from '../../analysis/searchQuery';
import type { Session } from '../../model/session';
import { byNewest } from '../../base/time';
import type { Workspace } from '../../catalog/workspace';
import { checkpointMarkdown } from '../checkpoints/contents';

/** A place in one session that holds the query. */
export interface Match {
  kind: Entry['kind'] | 'title' | 'checkpoint';
  /** The entry or the checkpoint that holds the text. */
  entry?: string;
  checkpoint?: string;
  at: string | null;
  /** Masked, on one line. */
  snippet: string;
}

/** The matches among a session's entries, in the order of the entries. */
export async function entryMatches(
  workspace: Workspace,
  session: Session,
  query: SearchQuery,
  signal?: AbortSignal,
): Promise<Match[]> {
  // The name of the project's folder alone should not find every file in it.
  const checkouts = query.terms.some((term) => /[\\/]/.test(term)) ? spellingsOfCheckout(session) : [];
  let matches: Match[] = [];
  await workspace.logs.stream(session).read(
    {
      wantsWritten: true,
      entry: (entry) => {
        const snippet = entry.kind === 'system' ? undefined : query.snippetIn(textsOf(entry, checkouts));
        if (snippet !== undefined) matches.push({ kind: entry.kind, entry: entry.key, at: entry.at, snippet });
      },
      // The session's own views report its damage.
      problem: () => undefined,
      reset: () => (matches = []),
    },
    signal,
  );
  return matches;
}

/** The agent may have reached the checkout through a link. */
const spellingsOfCheckout = ({ cwd, checkout }: Session): string[] => [
  ...new Set([checkout, join(cwd, relative(realPath(cwd), checkout))]),
];

function textsOf(entry: Entry, checkouts: readonly string[]): string[] {
  const texts = [entryText(entry)];
  const file = entry.kind === 'file' ? entry : undefined;
  if (file?.written) texts.push(file.written);
  const path = entry.kind === 'note' ? entry.note.file : file?.path;
  if (path === undefined || file?.outside || isAbsolutePath(path)) return texts;
  return [...texts, ...checkouts.map((checkout) => join(checkout, path))];
}

export function checkpointMatches(workspace: Workspace, session: Session, query: SearchQuery): Match[] {
  const matches: Match[] = [];
  const unreadable: Problem[] = [];
  attempt(unreadable, workspace.store.folder, () => {
    const checkpoints = workspace.listing(session.key)?.stored ? workspace.checkpoints(session) : [];
    for (const checkpoint of checkpoints) {
      // A checkpoint repeats the session's entries, so only its label and Notes are searched. Where the transcript is
      // gone and has no copy, the newest checkpoint is searched in full.
      const whole = session.transcriptGone && !session.copiedThrough && checkpoint === checkpoints.at(-1);
      const text = whole
        ? checkpointMarkdown(checkpoint)
        : workspace.store.session(session).checkpoints.notes(checkpoint.id);
      const snippet = query.snippetIn([`${checkpoint.label ?? ''}\n${text}`]);
      if (snippet !== undefined)
        matches.push({ kind: 'checkpoint', checkpoint: checkpoint.id, at: checkpoint.createdAt, snippet });
    }
  });
  for (const problem of unreadable) workspace.warn?.(formatProblem(problem));
  return matches;
}

export function titleMatches({ title, updatedAt }: Session, query: SearchQuery): Match[] {
  const snippet = query.snippetIn([title]);
  return snippet === undefined ? [] : [{ kind: 'title', at: updatedAt, snippet }];
}

/** A match without a time keeps its place after the one before it. */
export function newestFirst(matches: readonly Match[]): Match[] {
  let time = '';
  const timed = matches.map((match) => ({ match, time: (time = match.at ?? time) }));
  return timed
    .reverse()
    .sort((a, b) => byNewest(a.time, b.time))
    .map(({ match }) => match);
}

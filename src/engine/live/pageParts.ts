import { checkpointMarkdown } from '../checkpoints/contents';
import { LATE_BASE_NOTE } from '../files/diff';
import type { Checkpoint, FileDiff } from '../../model/checkpoint';
import { mask, maskAndClip } from '../../analysis/secrets/mask';
import type { Memory } from '../../render/memory/memory';
import { memorySections } from '../../render/memory/sections';
import { messageOf } from '../../base/problem';
import { canGoOn, isBlocked } from '../../model/ranking';
import type { Detail, Session } from '../../model/session';
import { clip, printable } from '../../base/text';
import { line } from '../../render/timeline/rows';
import { describeLoss, statusWord } from '../../render/wording';
import type { CheckpointView, Header, MemoryView } from '../../webview/protocol';
import type { Workspace } from '../../catalog/workspace';

const MARKDOWN_CHARS = 100_000;
const ITEM_CHARS = 20_000;
/** A checkpoint's title, session and time are cut from its text, because the page shows them elsewhere. */
const OPENING_LINES = /^# .*\n(?:\n- \*\*Session:.*\n- \*\*Saved:.*\n)?/;

/** `session` has its details only once its entries are read. */
export function headerOf(
  workspace: Workspace,
  session: Session & Partial<Detail>,
  checkpoints: number,
  trusted: boolean,
): Header {
  const { key, title, agent, status, activity, updatedAt, worktree, stop, problems } = session;
  const { earlier, later } = workspace.chain(key);
  return {
    ...{ key, title, agent, status, activity, updatedAt, worktree, stop, checkpoints, trusted },
    loss: describeLoss(session),
    chain: [...earlier, session, ...later].map((link) => ({ key: link.key, agent: link.agent, title: link.title })),
    word: statusWord(session),
    blocked: isBlocked(session),
    canGoOn: canGoOn(session),
    context: session.context ?? null,
    enabled: workspace.store.isEnabled(),
    problems: problems.map((problem) => mask(printable(problem))),
  };
}

export function memoryViewOf(memory: Memory): MemoryView {
  const sections = memorySections(memory).map((section) => ({
    ...section,
    items: section.items.map((item) => ({ ...item, text: clip(printable(item.text), ITEM_CHARS) })),
  }));
  return { sections, counters: memory.counters };
}

/** Where the checkpoint's text or its list of files cannot be read, the other still shows, with the problem. */
export async function checkpointViewOf(
  checkpoint: Checkpoint,
  all: readonly Checkpoint[],
  changes: Promise<FileDiff[]>,
): Promise<CheckpointView> {
  const { id, createdAt, reason, label, title, hasSnapshot, base, filesNote } = checkpoint;
  const problems = base?.late ? [LATE_BASE_NOTE] : [];
  const attempt = async <T>(read: () => T | Promise<T>, otherwise: T): Promise<T> => {
    try {
      return await read();
    } catch (error) {
      problems.push(line(messageOf(error)));
      return otherwise;
    }
  };
  const files = await attempt(() => changes, []);
  const markdown = await attempt(() => checkpointMarkdown(checkpoint), '');
  const index = all.indexOf(checkpoint);
  return {
    ...{ id, createdAt, reason, hasSnapshot, files, problems },
    title: line(label ?? title),
    filesNote: filesNote && line(filesNote),
    markdown: maskAndClip(printable(markdown).replace(OPENING_LINES, ''), MARKDOWN_CHARS),
    canRevert: files.length > 0,
    number: index + 1,
    previous: all[index - 1]?.id,
    next: all[index + 1]?.id,
  };
}

import { REASON_LABELS, type Checkpoint } from '../model/checkpoint';
import { itemText, type MemorySection } from '../render/memory/sections';
import { wasStopped } from '../model/ranking';
import type { Detail, Session } from '../model/session';
import { clip, oneLine, plural } from '../base/text';
import { relativeTime } from '../base/time';
import { describeContext, describeCounters, describeLoss, describeStop } from '../render/wording';

const LINE_CHARS = 300;

/** Columns padded to line up, each cell on one line. */
export function table(rows: readonly (readonly string[])[]): string {
  const cells = rows.map((row) => row.map(oneLine));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  );
  return cells
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

export function sessionTable(sessions: readonly (Session & { project?: string })[], now: number): string {
  const remarks = (session: Session): string =>
    [
      session.stop && wasStopped(session) && describeStop(session.stop, now),
      session.worktree && `worktree ${session.worktree}`,
      session.sharedBy && `shared by ${session.sharedBy.name} through ${session.sharedBy.from}`,
      session.pinned && 'pinned',
      session.transcriptGone && (session.unread ? 'transcript not read' : 'transcript gone'),
    ]
      .flatMap((remark) => (remark ? ` [${remark}]` : []))
      .join('');
  const rows = sessions.map((session) => [
    session.id,
    session.agent,
    session.status,
    relativeTime(session.updatedAt, now),
    ...(session.project === undefined ? [] : [session.project]),
    session.title + remarks(session),
  ]);
  const projectHeading = sessions[0]?.project === undefined ? [] : ['PROJECT'];
  return table([['ID', 'AGENT', 'STATUS', 'UPDATED', ...projectHeading, 'TITLE'], ...rows]);
}

export function checkpointTable(checkpoints: readonly Checkpoint[], now: number): string {
  const rows = checkpoints.map(({ id, createdAt, reason, hasSnapshot, label, title }) => [
    id,
    relativeTime(createdAt, now),
    REASON_LABELS[reason],
    hasSnapshot ? 'yes' : 'no',
    label ?? title,
  ]);
  return table([['ID', 'SAVED', 'WHY', 'FILES', 'TITLE'], ...rows]);
}

export function detailText(detail: Detail, memory: readonly MemorySection[], now: number): string {
  const { context, stop } = detail;
  const list = (title: string, items: readonly (string | false | null | undefined)[]): string[] => {
    const lines = items.flatMap((item) => (item ? `  ${clip(oneLine(item), LINE_CHARS)}` : []));
    return lines.length === 0 ? [] : [[title, ...lines].join('\n')];
  };
  const sections = memory.filter(({ id }) => id !== 'read');
  return [
    list(detail.title, [
      `${detail.agent} · ${detail.status} · ${relativeTime(detail.updatedAt, now)} · ${detail.key}`,
      detail.activity && `now: ${detail.activity}`,
      stop && stop.reason !== 'completed' && describeStop(stop, now),
      describeLoss(detail),
      detail.continues && `continues ${detail.continues}`,
      context && `context: ${describeContext(context)}`,
      [detail.turnCount > 0 && plural(detail.turnCount, 'turn'), ...describeCounters(detail.counters)]
        .filter(Boolean)
        .join(', '),
    ]),
    ...sections.map(({ title, items }) =>
      list(
        title,
        items.flatMap((item) => [itemText(item), item.output]),
      ),
    ),
    list('Could not be read', detail.problems),
  ]
    .flat()
    .join('\n\n');
}

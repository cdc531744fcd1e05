import type { Comparison, Ownership, Preview, Skipped, Undone } from '../engine/api';
import { CHANGE_LETTERS, CHANGE_VERBS, describeLines } from '../render/wording';
import { describeStateDiff } from '../model/stateDiff';
import { clip, oneLine, plural } from '../base/text';
import { table } from './text';

const LINE_CHARS = 300;

export const paragraphs = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join('\n\n');

export const section = (title: string, rows: readonly string[][]): string =>
  rows.length === 0 ? '' : `${title}\n${table(rows).replace(/^/gm, '  ')}`;

export const leftText = (left: readonly Skipped[]): string =>
  section(
    'Left alone',
    left.map(({ path, reason }) => [path, reason]),
  );

export function comparisonText(
  { from, to, files, unheld, meaning, notes }: Comparison,
  patch: string | undefined,
): string {
  const compared = from.snapshot !== null && to.snapshot !== null;
  return paragraphs(
    `From ${from.label} to ${to.label}${compared && files.length + unheld.length + notes.length === 0 ? ': no file differs.' : ''}`,
    section(
      plural(files.length, 'file'),
      files.map((file) => [CHANGE_LETTERS[file.change], file.path, describeLines(file), file.owner?.label ?? '']),
    ),
    section(
      'Edited too',
      unheld.map(({ path, reason }) => [path, reason]),
    ),
    section(
      'In meaning',
      describeStateDiff(meaning).map(({ what, text }) => [what, clip(text, LINE_CHARS)]),
    ),
    notes.map(oneLine).join('\n'),
    patch,
  );
}

export function previewText(
  { action, checkpoint, isShared, files, conflicts, left }: Preview,
  applying: boolean,
): string {
  const whose = ({ owner }: Ownership): string => owner?.label ?? '';
  const box = ({ ticked }: Ownership): string => (ticked ? '[x]' : '[ ]');
  const title = oneLine(
    `${action === 'restore' ? 'Restore' : 'Revert'} ${checkpoint.id}: ${checkpoint.label ?? checkpoint.title}`,
  );
  const rows = files.map((file) => [
    box(file),
    CHANGE_VERBS[file.change],
    file.path,
    describeLines(file),
    [whose(file), file.remark].filter(Boolean).join('; '),
  ]);
  const blocked = conflicts.some(({ ticked }) => ticked);
  const advice = [
    [...files, ...conflicts].some(({ ticked }) => !ticked) &&
      `Unticked files ${isShared ? 'stay as you have them' : 'may not be this session’s doing'}. Name them, or add --all, to include them.`,
    blocked && 'With a conflict nothing is changed. Name the other files to revert only those.',
    !applying && !blocked && files.length > 0 && 'This is a preview. Add --yes to do it.',
  ];
  return paragraphs(
    section(title, rows) || `${title}${conflicts.length > 0 ? '' : '\n  No file would change.'}`,
    section(
      'Conflicts',
      conflicts.map((conflict) => [box(conflict), conflict.path, conflict.reason, whose(conflict)]),
    ),
    leftText(left),
    advice.filter(Boolean).join('\n'),
  );
}

export function undoneText({ what, changed, left }: Undone): string {
  const title = oneLine(`Undid ${left.length > 0 ? 'part of ' : ''}the ${what}`);
  const rows = changed.map(({ change, path }) => [CHANGE_LETTERS[change], path]);
  return paragraphs(section(title, rows) || (left.length === 0 && `${title}; no file had to change.`), leftText(left));
}

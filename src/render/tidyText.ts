import type { CleanupItem, SparedSession, TrashContents } from '../model/tidy';
import { formatBytes, listOf, plural } from '../base/text';

// The editor and the command line describe a clean-up and the trash in the same words.

const MOST_TITLES = 12;

export const SPARED_BECAUSE: Record<SparedSession['reason'], string> = {
  pinned: 'pinned',
  inherited: 'inherited by a session that stays',
  saved: 'with only notes or spared checkpoints',
};

const counted = (count: number, noun: string, nouns?: string): string[] =>
  count === 0 ? [] : [plural(count, noun, nouns)];

export function describeCleanupItem(item: CleanupItem): string {
  const taken = [
    ...counted(item.checkpoints.length, 'checkpoint'),
    ...counted(item.events, 'file event'),
    ...counted(item.briefings, 'briefing'),
    ...counted(item.copies, 'copy of its transcript', 'copies of its transcript'),
  ];
  const spared = [
    ...counted(item.spared.length, 'checkpoint'),
    ...counted(item.sparedNotes, 'note'),
    ...counted(item.sparedBriefings, 'edited briefing'),
  ];
  const takes = `Takes ${listOf(taken, Infinity) || 'the record of how it ended'} (${formatBytes(item.bytes)}).`;
  return spared.length === 0 ? takes : `${takes} Spares ${listOf(spared, Infinity)}.`;
}

/** Counts the sessions by their reason. It is empty where there are none. */
export function describeSpared(spared: readonly SparedSession[]): string {
  const groups = Object.entries(SPARED_BECAUSE).flatMap(([reason, words]) => {
    const count = spared.filter((one) => one.reason === reason).length;
    return count === 0 ? [] : [`${count} ${words}`];
  });
  return groups.length === 0 ? '' : `Left whole: ${groups.join(', ')}.`;
}

export function describeTrash(trash: TrashContents & { problems: readonly unknown[] }): string {
  const { titles, checkpointCount, noteCount, copyCount, bytes, problems } = trash;
  if (bytes === 0) return 'The trash is empty.';
  const counts = [
    plural(checkpointCount, 'checkpoint'),
    plural(noteCount, 'note'),
    ...counted(copyCount, 'copy of a transcript', 'copies of transcripts'),
  ];
  const origin = titles.length === 0 ? '.' : `, from ${plural(titles.length, 'session')}:`;
  const unnamed = titles.length - MOST_TITLES;
  return [
    `The trash holds ${listOf(counts, Infinity)} in ${formatBytes(bytes)}${origin}`,
    ...titles.slice(0, MOST_TITLES).map((title) => `• ${title}`),
    ...(unnamed > 0 ? [`• and ${unnamed} more`] : []),
    ...(problems.length > 0 ? [`${plural(problems.length, 'item')} could not be read, so it may hold more.`] : []),
  ].join('\n');
}

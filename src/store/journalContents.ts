import { JsonLinesFollower } from '../disk/jsonLines';

export interface JournalContents {
  notes: number;
  events: number;
  /** A line that cannot be read may have been a note. */
  isDamaged: boolean;
}

/** Counts what a journal holds, in its session's folder or in the trash. */
export async function journalContents(file: string): Promise<JournalContents> {
  const contents: JournalContents = { notes: 0, events: 0, isDamaged: false };
  await new JsonLinesFollower(file).read({
    record: ({ kind }) => {
      if (kind === 'note') contents.notes++;
      else if (kind === 'file') contents.events++;
      else if (kind !== 'turn_end') contents.isDamaged = true;
    },
    damage: () => (contents.isDamaged = true),
  });
  return contents;
}

/** A unified diff without the two lines that name its file. */
export const hunksOf = (diff: string): string => diff.replace(/^--- .*\n\+\+\+ .*\n/, '');

/** The lines that a diff adds, as they stand in the file. */
export const addedLines = (diff: string): string | undefined =>
  hunksOf(diff)
    .match(/^\+.*/gm)
    ?.map((line) => line.slice(1))
    .join('\n');

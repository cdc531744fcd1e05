import { formatBytes, oneLine, plural } from '../base/text';
import type { Arrival, SharePreview } from '../model/sharing';

// The command line and the editor share these texts.

export const SHORT_COMMIT = 10;

export const whoReadsRemote = ({ name, url }: { name: string; url: string }): string =>
  [
    `It goes to the remote ${name} (${url}).`,
    'Everyone who can read that repository can read it, and in a public one that is everyone.',
    'It takes the place of what you pushed of this session before, files included.',
    'Earlier pushes stay in the history there until you withdraw the session.',
  ].join('\n');

export const whoReadsFile = (file: string): string =>
  `It goes into ${file}. Whoever gets that file can read all of it.`;

/** Lists all that a record holds. */
export function sharePreviewText({ sharedBy, bytes, sessions, files }: SharePreview): string {
  const lines = [
    `This is shared in the name of ${sharedBy}, and takes ${formatBytes(bytes)}.`,
    '',
    'The words of each turn, the notes and the working memory, masked and without the output of commands:',
    ...sessions.map(
      ({ agent, title, turnCount, noteCount }) =>
        `  ${agent}: ${title} (${plural(turnCount, 'turn')}, ${plural(noteCount, 'note')})`,
    ),
    '',
    ...(files ? fileLines(files) : ['No files.']),
  ];
  return lines.join('\n');
}

function fileLines({
  commit,
  branch,
  isCommitOnRemote,
  changes,
  leftOut,
}: NonNullable<SharePreview['files']>): string[] {
  const base = `${commit.slice(0, SHORT_COMMIT)}${branch === undefined ? '' : ` on ${branch}`}`;
  return [
    `${plural(changes.length, 'uncommitted file')}, whole and not masked, as changes to the commit ${base}${changes.length > 0 ? ':' : '.'}`,
    ...changes.map(({ path, bytes }) => `  ${oneLine(path)} (${bytes === null ? 'deleted' : formatBytes(bytes)})`),
    ...(leftOut.length > 0 ? ['', 'Left out, and only named:'] : []),
    ...leftOut.map(({ path, reason }) => `  ${oneLine(path)}: ${reason}`),
    ...(isCommitOnRemote
      ? []
      : ['', 'That commit is on no remote branch. Push it too, or the other side cannot bring the files in.']),
  ];
}

export const describeArrival = ({ agent, title, sharedBy, fileCount }: Arrival): string =>
  `“${title}” (${agent}) from ${sharedBy}${fileCount > 0 ? `, with ${plural(fileCount, 'uncommitted file')}` : ''}`;

export const describeWithdrawal = (count: number, remote: string): string =>
  count === 0
    ? `${remote} has nothing of this session that was pushed under your present git e-mail address.`
    : `Withdrew ${plural(count, 'record')} from ${remote}. Whoever has pulled keeps their copy, and the server may keep the data until it prunes.`;

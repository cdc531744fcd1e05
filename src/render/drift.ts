import type { Drift } from '../model/checkpoint';
import { maskAndClip } from '../analysis/secrets/mask';
import { listOf, oneLine, plural } from '../base/text';

const NAME_CHARS = 120;
const NAMED_FILES = 5;
const NAMED_COMMITS = 3;

const shown = (name: string): string => oneLine(maskAndClip(name, NAME_CHARS));

/** How the workspace has moved on, in sentences for both the user and the next agent. Empty if it has not. */
export function describeDrift({ branch, newCommits, changed, gone, testOutdated }: Drift): string[] {
  const files = (paths: string[], what: string): string =>
    `${plural(paths.length, 'file')} ${what} since: ${listOf(paths.map(shown), NAMED_FILES)}.`;
  return [
    branch && `The branch was ${shown(branch.then)} and is now ${shown(branch.now)}.`,
    newCommits.length > 0 &&
      `${plural(newCommits.length, 'new commit')}: ${listOf(newCommits.map(shown), NAMED_COMMITS)}.`,
    changed.length > 0 && files(changed, 'changed'),
    gone.length > 0 && files(gone, 'gone'),
    testOutdated && 'The last test result is older than the last edit, so run the tests again.',
  ].filter((sentence) => typeof sentence === 'string');
}

import { mapStrings } from '../../analysis/secrets/mask';
import { realPath } from '../../disk/paths';
import type { Scope } from '../../sources/scope';

/** A path counts only from its start, and not where it is the end of another, or part of a web address. */
const START = String.raw`(?<![\w.~/\\-])(?:file:\/\/)?`;
const END = String.raw`(?![\w-]|\.\w)`;
const SEPARATOR = String.raw`[\\/]+`;
/** A session may have run under another account, in a container, or before the home folder was moved. */
const ANY_HOME = new RegExp(
  String.raw`${START}(?:[A-Za-z]:|\/mnt\/[a-z]|\/[a-z])?${SEPARATOR}(?:home|Users)${SEPARATOR}[\p{L}\p{N}_][\p{L}\p{N}_.-]*`,
  'gu',
);

const partsOf = (path: string): string[] =>
  path.split(/[\\/]+/).map((part) => part.replace(/[$()*+.?[\]^{|}]/g, '\\$&'));

/** Takes this machine's home and checkouts out of text, since they name the user and mean nothing elsewhere. */
export class HomePaths {
  private readonly checkouts: RegExp;
  private readonly home: RegExp;

  constructor({ home, spellings }: Scope) {
    const homes = [...new Set([home, realPath(home)])].filter((path) => /[^\\/]/.test(path));
    const anyOf = (paths: readonly string[]): string =>
      paths
        .toSorted((a, b) => b.length - a.length)
        .map((path) => partsOf(path).join(SEPARATOR))
        .join('|') || '(?!)';
    // Agents name their folders after a path, with a dash for each other character.
    const dashed = homes
      .filter((path) => partsOf(path).length > 2)
      .map((path) => `|${path.replace(/[^A-Za-z0-9]/g, '-')}(?![A-Za-z0-9])`);
    this.checkouts = new RegExp(`${START}(?:${anyOf(spellings)})${END}`, 'gi');
    this.home = new RegExp(`${START}(?:${anyOf(homes)})${END}${dashed.join('')}`, 'gi');
  }

  /** A copy of plain data, in which a checkout is `.` and a home folder is `~`. */
  removeFrom<T>(data: T): T {
    return mapStrings(data, (text) => text.replace(this.checkouts, '.').replace(this.home, '~').replace(ANY_HOME, '~'));
  }

  occurIn(text: string): boolean {
    return text.search(this.home) !== -1;
  }
}

import { join } from 'node:path';
import { readBytes } from './read';
import { remove, writeAtomic } from './write';

// A repository's `info/exclude` hides files from git in all of its worktrees. It is never committed, and `git clean`
// does not reach it. Each of Baton's patterns stands below a comment that names its owner, so no other record is needed.

const MARK = '# Baton: ';
const ENTRY = new RegExp(String.raw`^${MARK}(.*)\r?\n(.*)\r?\n`, 'gm');
/** The file is handled as Latin-1, which keeps every byte, since file names need not be UTF-8. */
const asBytes = (text: string): string => Buffer.from(text).toString('latin1');
const BYTE_ORDER_MARK = asBytes('\ufeff');

const excludeFile = (commonDir: string): string => join(commonDir, 'info', 'exclude');
const readExclude = (commonDir: string): string => readBytes(excludeFile(commonDir))?.toString('latin1') ?? '';
const markOf = (text: string): string => (text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : '');

/** Gives the pattern that matches just this path, which is relative to the top of a worktree. */
export const patternFor = (path: string): string => `/${path.replace(/[\\*?[]/g, '\\$&').replace(/[\r\n]/g, '?')}`;

/** Lists the patterns that Baton has added, by owner. */
export function excludedByBaton(commonDir: string): Map<string, string[]> {
  const text = readBytes(excludeFile(commonDir))?.toString() ?? '';
  const patterns = new Map<string, string[]>();
  for (const [, owner = '', pattern = ''] of text.replace(/^\ufeff/, '').matchAll(ENTRY)) {
    patterns.set(owner, [...(patterns.get(owner) ?? []), pattern]);
  }
  return patterns;
}

/** Replaces one owner's patterns. They go first, so that the user's own lines win and come back byte for byte. */
export function setExcluded(commonDir: string, owner: string, patterns: readonly string[]): void {
  const present = excludedByBaton(commonDir).get(owner) ?? [];
  if (present.join('\n') === patterns.join('\n')) return;
  const text = readExclude(commonDir);
  const mark = markOf(text);
  const others = text.slice(mark.length).replace(ENTRY, (entry, name) => (name === asBytes(owner) ? '' : entry));
  const edited = mark + asBytes(patterns.map((pattern) => `${MARK}${owner}\n${pattern}\n`).join('')) + others;
  if (edited === '') remove(excludeFile(commonDir));
  else writeAtomic(excludeFile(commonDir), Buffer.from(edited, 'latin1'));
}

/** Paths as a snapshot spells them: relative, with forward slashes. A folder ends in a slash. */

/** Every spelling that some file system takes for `.git` or `.agent-trace`. */
const RESERVED = /^(?:\.git|git~1|\.agent-trace|agent-~1)[. ]*(?::.*)?$/is;
/** Characters that HFS+ leaves out when it compares names. */
const INVISIBLE = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g;

/** Whether Baton may hold and write this path. A tree from a cloned store can name anything. */
export function isOrdinaryPath(path: string): boolean {
  if (process.platform === 'win32' && /[\\:]|[. ](?:\/|$)/.test(path)) return false;
  if (path.split('/').some((part) => part === '' || part === '.' || part === '..')) return false;
  return !path.split(/[\\/]/).some((part) => RESERVED.test(part.replace(INVISIBLE, '')));
}

export const isTraceData = (path: string): boolean => /(?:^|\/)\.agent-trace(?:\/|$)/.test(path);

/** `a/b/c` lies in `a/` and `a/b/`. */
export function foldersOf(path: string): string[] {
  const folders = [];
  for (let end = path.indexOf('/'); end !== -1; end = path.indexOf('/', end + 1)) folders.push(path.slice(0, end + 1));
  return folders;
}

/** Whether `entries` has the path itself or a folder that it lies in. */
export const covers = (entries: ReadonlySet<string>, path: string): boolean =>
  entries.has(path) || foldersOf(path).some((folder) => entries.has(folder));

export const splitAtNul = (output: Buffer): string[] => output.toString().split('\0').slice(0, -1);

export const joinWithNul = (items: readonly string[]): string => items.map((item) => `${item}\0`).join('');

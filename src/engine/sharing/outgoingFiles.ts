import { isUtf8 } from 'node:buffer';
import { join } from 'node:path';
import { mask, type KnownSecrets } from '../../analysis/secrets/mask';
import { formatBytes } from '../../base/text';
import { pacer } from '../../disk/pace';
import { decodeText, readBytes } from '../../disk/read';
import { versionId } from '../../store/sharedFileStore';
import {
  isRecordText,
  isSharablePath,
  MAX_SHARED_FILES,
  type SharedFile,
  type SharedFiles,
} from '../../store/sharedRecord';
import { isTraceData, splitAtNul } from '../../store/snapshots/treePaths';
import { WorkingFiles } from '../../store/snapshots/workingFiles';
import { gitPosition } from '../checkpoints/gitPosition';
import type { HomePaths } from './homePaths';
import type { UsersGit } from './usersGit';

const MAX_FILE_BYTES = 5 * 1024 * 1024;
const SECRET = 'it looks as if it holds a secret';
/** Files that exist to hold secrets, which may be in a form that no pattern finds. */
const SECRET_NAME =
  /(?:^|\/)(?:\.env(?:\.(?!example$|sample$|template$)[^/]+)?|\.envrc|[._]netrc|\.pgpass|\.git-credentials|id_(?:rsa|dsa|ecdsa|ed25519)|[^/]+\.(?:key|p12|pfx|jks|keystore|kdbx|ppk|tfstate))$/i;

export interface Screening {
  /** The secrets that the sessions have shown, which a file may hold with nothing to mark them. */
  secrets: KnownSecrets;
  homePaths: HomePaths;
  /** Earlier versions that this side has sent or brought in, newest first. */
  exchanged: readonly SharedFile[];
}

/** Reads a checkout's uncommitted changes. Files cannot be masked, so a doubtful one is left out and named. */
export async function outgoingFiles(git: UsersGit, screening: Screening): Promise<SharedFiles> {
  const position = await gitPosition(git.cwd, git.env);
  if (!position) throw new Error(`Files are shared as changes to a commit, and ${git.cwd} has no commit.`);
  const folder = await git.text(['rev-parse', '--show-prefix']);
  const flags = ['--porcelain', '-z', '--untracked-files=all', '--no-renames', '--ignore-submodules=none'];
  const { stdout } = await git.run(['status', ...flags, '--', '.']);
  const listed = splitAtNul(stdout).map((line) => line.slice('XY '.length + folder.length));
  const paths = [...new Set(listed)].filter((path) => !isTraceData(path)).sort();
  if (paths.length > MAX_SHARED_FILES)
    throw new Error(
      `${paths.length} files are uncommitted, and a shared session takes ${MAX_SHARED_FILES}. Commit or ignore some.`,
    );

  const files: SharedFiles = { ...position, folder, changes: [], leftOut: [] };
  const working = new WorkingFiles(git.cwd);
  const pace = pacer();
  for (const path of paths) {
    const file = await readChange(git, working, path, screening);
    if (typeof file === 'string')
      files.leftOut.push({ path: screening.homePaths.removeFrom(mask(path)), reason: file });
    else files.changes.push(withAncestry(file, screening.exchanged));
    await pace();
  }
  return files;
}

/** Gives the reason as a string where the file has to stay. */
async function readChange(
  git: UsersGit,
  working: WorkingFiles,
  path: string,
  screening: Screening,
): Promise<SharedFile | string> {
  const stats = working.stats(path);
  if (path.endsWith('/') || existsAsRepository(working, path)) return 'it is a repository of its own';
  if (!isSharablePath(path)) return 'its name cannot be written on every system';
  if (mask(path) !== path) return SECRET;
  if (!stats || stats.isDirectory()) return { path };
  if (!stats.isFile()) return 'it is a link or a special file';
  if (stats.size > MAX_FILE_BYTES) return `it is larger than ${formatBytes(MAX_FILE_BYTES)}`;
  if (SECRET_NAME.test(path)) return SECRET;
  const bytes = await asCommitted(git, path, readBytes(join(git.cwd, path)) ?? Buffer.alloc(0));
  const text = decodeText(bytes);
  if (isRecordText(text)) return 'it is an exported session';
  if (mask(text) !== text || screening.secrets.hideIn(text) !== text) return SECRET;
  if (screening.homePaths.occurIn(text)) return 'it holds the path of your home folder';
  const content = isUtf8(bytes) ? { text: bytes.toString() } : { base64: bytes.toString('base64') };
  // Windows has no executable bit, so the receiver's file keeps its own.
  return { path, ...content, executable: process.platform === 'win32' ? undefined : (stats.mode & 0o100) !== 0 };
}

const existsAsRepository = (working: WorkingFiles, path: string): boolean =>
  working.stats(`${path}/.git`) !== undefined;

/** Turns CRLF into LF where git would do so in a commit, so that the file merges on any system. */
async function asCommitted(git: UsersGit, path: string, bytes: Buffer): Promise<Buffer> {
  if (!bytes.includes('\r\n') || !isUtf8(bytes)) return bytes;
  const withLf = Buffer.from(bytes.toString().replaceAll('\r\n', '\n'));
  const idOf = (input: Buffer, flag: string): Promise<string> => git.text(['hash-object', flag, '--stdin'], { input });
  return (await idOf(bytes, `--path=${path}`)) === (await idOf(withLf, '--no-filters')) ? withLf : bytes;
}

function withAncestry(file: SharedFile, exchanged: readonly SharedFile[]): SharedFile {
  const earlier = exchanged.filter(({ path }) => path === file.path).map(versionId);
  const follows = [...new Set(earlier)].filter((id) => id !== versionId(file));
  return follows.length > 0 ? { ...file, follows } : file;
}

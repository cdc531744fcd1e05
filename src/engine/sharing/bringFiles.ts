import { join } from 'node:path';
import { mask } from '../../analysis/secrets/mask';
import { clip, oneLine } from '../../base/text';
import type { Workspace } from '../../catalog/workspace';
import { readBytes } from '../../disk/read';
import type { Session } from '../../model/session';
import { SHORT_COMMIT } from '../../render/sharingText';
import { addExchanged, readIncoming, versionId } from '../../store/sharedFileStore';
import { bytesOf, type SharedFile, type SharedFiles } from '../../store/sharedRecord';
import { MODES, toFileDiff } from '../../store/snapshots/differences';
import { planIncoming, type Content, type IncomingChange } from '../../store/snapshots/incomingPlan';
import { splitAtNul } from '../../store/snapshots/treePaths';
import { WorkingFiles } from '../../store/snapshots/workingFiles';
import { gitPosition } from '../checkpoints/gitPosition';
import { gitWarnings } from '../files/gitCosts';
import { workingWarning } from '../files/owners';
import { AGENTS_OWN, inAgentFolders, type Preview } from '../files/preview';
import { settingCosts } from '../files/settingCosts';
import { prepareStore, transaction } from '../transaction';
import { exchangedIn, sessionsWithFiles, wholeChain } from './chainFiles';
import { UsersGit } from './usersGit';

const QUOTED_CHARS = 200;
const CLASH = 'cannot be merged with your own edit, which ticking it replaces';

const quoted = (text: string): string => clip(oneLine(mask(text)), QUOTED_CHARS);

/** Previews the uncommitted files that came with a session's chain as a restore. It changes no file of the user's. */
export async function previewSharedFiles(workspace: Workspace, asked: Session): Promise<Preview> {
  const session = sessionsWithFiles(workspace, asked)[0] ?? asked;
  const shared = readIncoming(workspace.store.session(session));
  if (!shared) throw new Error(`No files came with the session ${session.id}. Name one of its checkpoints instead.`);
  const { env } = workspace.scope;
  const checkout = workspace.scope.startFolder(asked.checkout);
  const git = new UsersGit(checkout, env);
  await checkBase(git, shared);
  await prepareStore(workspace);
  const isAgents = inAgentFolders(workspace, checkout);
  const exchanged = exchangedIn(workspace, wholeChain(workspace, session));
  const modes = await modesIn(git, shared.commit);
  const incoming: IncomingChange[] = [];
  for (const file of shared.changes.filter(({ path }) => !isAgents(path)))
    incoming.push(incomingChange(file, await committed(git, shared.commit, file.path, modes), exchanged));

  const snapshots = workspace.store.snapshots();
  const { plan, clashes } = await planIncoming(snapshots, checkout, incoming);
  const settings = await settingCosts(snapshots.repository, plan.changes);
  const now = await gitPosition(checkout, env);
  const short = (commit = ''): string => commit.slice(0, SHORT_COMMIT);
  return {
    action: 'restore',
    checkpoint: {
      id: session.id,
      label: null,
      title: `the work shared by ${workspace.store.session(session).record().incoming?.by ?? session.agent}`,
    },
    isShared: true,
    session,
    files: plan.changes.map(toFileDiff).map((file) => {
      const remark = [clashes.has(file.path) && CLASH, settings.get(file.path)].filter(Boolean).join('; ') || undefined;
      return { ...file, owner: null, ticked: !clashes.has(file.path), remark };
    }),
    conflicts: [],
    left: [
      ...plan.left,
      ...shared.changes.filter(({ path }) => isAgents(path)).map(({ path }) => ({ path, reason: AGENTS_OWN })),
      ...shared.leftOut.map(({ path, reason }) => ({
        path: quoted(path),
        reason: `it was not sent, since ${quoted(reason)}`,
      })),
    ],
    working: workingWarning(workspace, checkout),
    warnings: [
      ...(now?.commit === shared.commit
        ? []
        : [
            `They were changes to ${describeBase(shared)}, and are merged into your files, which are at ${short(now?.commit)}.`,
          ]),
      ...(await gitWarnings(checkout, env, undefined, session.updatedAt)),
      ...Array.from(settings, ([path, cost]) => `Changing ${path} ${cost}.`),
    ],
    notes: [],
    plan,
  };
}

const describeBase = ({ commit, branch }: SharedFiles): string =>
  `the commit ${commit.slice(0, SHORT_COMMIT)}${branch === undefined ? '' : ` of the branch ${quoted(branch)}`}`;

async function checkBase(git: UsersGit, shared: SharedFiles): Promise<void> {
  const isRepository = (await gitPosition(git.cwd, git.env)) !== undefined;
  if (
    !isRepository ||
    (await git.ask(['rev-parse', '--quiet', '--verify', `${shared.commit}^{commit}`])) === undefined
  ) {
    throw new Error(
      `The shared files are changes to ${describeBase(shared)}, which is not here. Get it with git fetch, and try again. If that does not bring it, the sender has to push it.`,
    );
  }
  if ((await git.text(['rev-parse', '--show-prefix'])) !== shared.folder)
    throw new Error(
      `The files were shared from ${quoted(shared.folder) || 'the top'} of the repository. Open that folder to bring them in.`,
    );
}

async function modesIn(git: UsersGit, commit: string): Promise<Map<string, string>> {
  const lines = splitAtNul((await git.run(['ls-tree', '-r', '-z', commit])).stdout);
  const files = lines.filter((line) => line.startsWith('100'));
  return new Map(files.map((line) => [line.slice(line.indexOf('\t') + 1), line.slice(0, line.indexOf(' '))]));
}

/** A file of the base commit as a checkout here would have it, with this side's line ends. */
async function committed(
  git: UsersGit,
  commit: string,
  path: string,
  modes: ReadonlyMap<string, string>,
): Promise<Base | null> {
  const mode = modes.get(path);
  if (mode === undefined) return null;
  const read = async (how: string): Promise<Buffer> => (await git.run(['cat-file', how, `${commit}:./${path}`])).stdout;
  const [filtered, stored] = [await read('--filters'), await read('blob')];
  const gitAddsCr = filtered.includes('\r\n') && !stored.includes('\r\n');
  // Git takes a file that has kept its LF for unchanged too.
  const keptLf =
    gitAddsCr && new WorkingFiles(git.cwd).stats(path)?.isFile() && !readBytes(join(git.cwd, path))?.includes('\r\n');
  const [bytes, addsCr] = keptLf ? [stored, false] : [filtered, gitAddsCr];
  return { mode: process.platform === 'win32' ? MODES.file : mode, bytes, addsCr };
}

type Base = Content & { addsCr: boolean };

function incomingChange(file: SharedFile, base: Base | null, exchanged: readonly SharedFile[]): IncomingChange {
  const contentOf = (version: SharedFile): Content | null => {
    const { text, executable = base?.mode === MODES.executable } = version;
    const bytes = base?.addsCr && text !== undefined ? Buffer.from(text.replace(/\r?\n/g, '\r\n')) : bytesOf(version);
    const mode = executable && process.platform !== 'win32' ? MODES.executable : MODES.file;
    return bytes ? { mode, bytes } : null;
  };
  const known = exchanged.filter(({ path }) => path === file.path);
  const followed = (file.follows ?? []).flatMap((id) => known.find((version) => versionId(version) === id) ?? []);
  return { path: file.path, theirs: contentOf(file), bases: [...followed.map(contentOf), base] };
}

/** Ends the offer to bring a session's files, and remembers the versions that this checkout now builds on. */
export async function noteBrought(
  workspace: Workspace,
  { session, files, left }: Preview,
  changed: ReadonlySet<string>,
): Promise<void> {
  const untaken = new Set([...files, ...left].map(({ path }) => path).filter((path) => !changed.has(path)));
  await transaction(workspace, session, (tx) => {
    const writer = tx.writer(session);
    const { incoming } = writer.folder.record();
    addExchanged(writer, readIncoming(writer.folder)?.changes.filter(({ path }) => !untaken.has(path)) ?? []);
    writer.update({ incoming: incoming && { ...incoming, waiting: false } });
  });
}

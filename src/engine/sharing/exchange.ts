import { hostname } from 'node:os';
import { attempt, formatProblem, type Problem } from '../../base/problem';
import type { Workspace } from '../../catalog/workspace';
import { digest } from '../../disk/digest';
import { FileError } from '../../disk/fileError';
import { askGit } from '../../disk/git';
import { repositoryAbove } from '../../disk/gitFolders';
import type { Session } from '../../model/session';
import type { Arrival, Receipt } from '../../model/sharing';
import { checkRecordSize, MAX_RECORD_BYTES, recordText, type SharedRecord } from '../../store/sharedRecord';
import { wholeChain } from './chainFiles';
import { rememberSent, type Outgoing } from './outgoing';
import { readRecord, receive } from './receive';
import { chooseRemote, Remote, SHARED_REFS, type Connecting, type RemoteName } from './remote';

/** Each shared session is a line of commits that hold this one file, so a later push is a small delta. */
const RECORD_FILE = 'session.json';
/** A commit names nobody, since the record says who shared it and an e-mail address need not travel. */
const SIGNATURE = 'Baton <baton@invalid>';

/**
 * A ref is named for the session, the person and the clone. Nobody else writes to it, so two people who share at once
 * cannot clash, and a person can withdraw what they pushed from anywhere.
 */
async function refName({ root, scope }: Workspace, { key }: Session): Promise<{ ofPerson: string; name: string }> {
  const ask = async (name: string): Promise<string | undefined> =>
    (await askGit(['config', name], root, scope.env))?.trim();
  const clone = `${hostname()} ${repositoryAbove(root)?.commonDir ?? root}`;
  const person = (await ask('user.email'))?.toLowerCase() ?? (await ask('user.name')) ?? clone;
  const ofPerson = `${digest(key)}-${digest(`${key} ${person}`, 8)}-`;
  return { ofPerson, name: ofPerson + digest(`${key} ${clone}`, 8) };
}

/** Gives false where the remote had all of it already. */
export async function pushShare(
  workspace: Workspace,
  outgoing: Outgoing,
  to: RemoteName,
  connecting: Connecting,
): Promise<boolean> {
  const { name } = await refName(workspace, outgoing.session);
  const isNew = await Remote.use(workspace, to, connecting, async (remote) => {
    const parent = (await remote.list(name)).get(name);
    const before = parent === undefined ? undefined : await recordAt(remote, name, parent);
    const { record } = outgoing;
    if (before && recordText({ ...record, sharedAt: before.sharedAt }) === recordText(before)) return false;
    const commit = await commitOf(remote, record, parent);
    await remote.push(commit, [name]);
    // A pull must not bring this side's own record back.
    await markReceived(remote, new Map([[name, commit]]));
    return true;
  });
  await rememberSent(workspace, outgoing);
  return isNew;
}

/** Undefined where it cannot be read, in which case the next push replaces it. */
async function recordAt(remote: Remote, name: string, commit: string): Promise<SharedRecord | undefined> {
  if ((await receivedFrom(remote)).get(name) !== commit) await remote.fetch([name]);
  for await (const records of readRecords(remote, new Map([[name, commit]]), [])) return records.get(name);
  return undefined;
}

async function commitOf(remote: Remote, record: SharedRecord, parent: string | undefined): Promise<string> {
  const write = (type: string, input: string): Promise<string> =>
    remote.gitText(['hash-object', '-w', '-t', type, '--stdin'], { input });
  const blob = await write('blob', recordText(record));
  const tree = await remote.gitText(['mktree'], { input: `100644 blob ${blob}\t${RECORD_FILE}\n` });
  const signature = `${SIGNATURE} ${Math.floor(Date.parse(record.sharedAt) / 1000)} +0000`;
  const header = [`tree ${tree}`, parent && `parent ${parent}`, `author ${signature}`, `committer ${signature}`];
  return write('commit', `${header.filter(Boolean).join('\n')}\n\nShare a session\n`);
}

/**
 * Deletes this person's records of a session from a remote, and gives how many there were. A record holds its whole
 * chain, so those of the chain's other sessions go too.
 */
export async function withdrawShare(
  workspace: Workspace,
  session: Session,
  from: RemoteName,
  connecting: Connecting,
): Promise<number> {
  const prefixes = await Promise.all(wholeChain(workspace, session).map((link) => refName(workspace, link)));
  return Remote.use(workspace, from, connecting, async (remote) => {
    const names = [...(await remote.list()).keys()].filter((name) =>
      prefixes.some(({ ofPerson }) => name.startsWith(ofPerson)),
    );
    if (names.length > 0) await remote.push('', names);
    return names.length;
  });
}

/** Fetches and stores the records that are new or have changed. One that is refused costs only itself. */
export async function pullShares(
  workspace: Workspace,
  name: string | undefined,
  connecting: Connecting,
): Promise<Receipt> {
  return Remote.use(workspace, await chooseRemote(workspace, name), connecting, async (remote) => {
    const known = await receivedFrom(remote);
    // A session that the store has lost since it arrived is wanted again.
    const listed = new Set(workspace.sessions().map(({ key }) => digest(key)));
    const isHere = (ref: string, commit: string): boolean =>
      known.get(ref) === commit && listed.has(ref.replace(/-.*/, ''));
    const wanted = new Map([...(await remote.list())].filter(([ref, commit]) => !isHere(ref, commit)));
    await remote.fetch([...wanted.keys()]);
    const problems: Problem[] = [];
    const arrivals: Arrival[] = [];
    for await (const records of readRecords(remote, wanted, problems)) {
      arrivals.push(...(await receive(workspace, [...records.values()], remote.name.name)));
      await markReceived(remote, new Map([...wanted].filter(([ref]) => records.has(ref))));
    }
    return { arrivals, problems: problems.map(formatProblem) };
  });
}

async function receivedFrom(remote: Remote): Promise<Map<string, string>> {
  const listing = await remote.gitText([
    'for-each-ref',
    '--format=%(refname:lstrip=-1) %(objectname)',
    `${remote.mirror}received/`,
  ]);
  return new Map(Array.from(listing.matchAll(/^(\S+) (\w+)/gm), ([, name = '', commit = '']) => [name, commit]));
}

async function markReceived(remote: Remote, commits: ReadonlyMap<string, string>): Promise<void> {
  const input = Array.from(commits, ([name, commit]) => `update ${remote.mirror}received/${name} ${commit}\n`).join('');
  await remote.git(['update-ref', '--stdin'], { input });
}

/** Reads the records of fetched commits, a bounded amount at a time. A record's size is checked before it is read. */
async function* readRecords(
  remote: Remote,
  commits: ReadonlyMap<string, string>,
  problems: Problem[],
): AsyncGenerator<Map<string, SharedRecord>> {
  const originOf = (name: string): string => `${SHARED_REFS}${name} on ${remote.name.name}`;
  const input = Array.from(commits.values(), (commit) => `${commit}:${RECORD_FILE}\n`).join('');
  const found = (await remote.gitText(['cat-file', '--batch-check'], { input })).split('\n');
  const pending = [...commits.keys()].flatMap((name, index) => {
    const blob = attempt(problems, originOf(name), () => {
      const [id = '', type, size] = found[index]?.split(' ') ?? [];
      if (type !== 'blob') throw new FileError(originOf(name), `it holds no ${RECORD_FILE}`);
      checkRecordSize(Number(size), originOf(name));
      return { name, id, size: Number(size) };
    });
    return blob ?? [];
  });
  while (pending.length > 0) {
    let bytes = 0;
    const tooMany = pending.findIndex(({ size }) => (bytes += size) > MAX_RECORD_BYTES);
    const batch = pending.splice(0, tooMany === -1 ? pending.length : tooMany);
    const output = await remote.git(['cat-file', '--batch'], { input: batch.map(({ id }) => `${id}\n`).join('') });
    const records = new Map<string, SharedRecord>();
    let position = 0;
    for (const { name, size } of batch) {
      const start = output.indexOf('\n', position) + 1;
      position = start + size + 1;
      const record = attempt(problems, originOf(name), () =>
        readRecord(output.subarray(start, start + size), originOf(name)),
      );
      if (record) records.set(name, record);
    }
    yield records;
  }
}

import { basename, join } from 'node:path';
import type { ReadOutcome } from '../../../disk/jsonLines';
import { realPath } from '../../../disk/paths';
import type { Files } from '../../files';
import { databaseWatch } from '../../readers/rowsReader';
import type { Scope } from '../../scope';
import { isPlainArgument } from '../../source';
import type { AgentCli, EntrySink, Found, FoundSession, SessionReader, Source } from '../../source';
import { connector } from './connector';
import { databaseReader, findInDatabase } from './database';
import type { Listed, Parts } from './head';
import { filesReader, findInFiles } from './olderFiles';
import { AGENTS, configFolder, databasesOf, dataFolder, SOURCE } from './places';

const cli: AgentCli = {
  name: 'opencode',
  label: 'OpenCode',
  readsIgnoredFiles: true,
  start: ({ prompt }) => ['--prompt', prompt],
  resume({ id, agent, file }, scope, news, files) {
    // A version that keeps a database does not look at the older files.
    const isLeftBehind =
      file.endsWith('.json') && databasesOf('opencode', scope, files, []).some((path) => files.stat(path, []));
    if (agent !== 'opencode' || isLeftBehind || !isPlainArgument(id)) return undefined;
    // OpenCode drops `--prompt` when it is given a session.
    return { args: ['--session', id], newsLeftOut: news !== undefined };
  },
};

export const opencode: Source<Parts> = {
  id: SOURCE,
  label: 'OpenCode and Kilo',
  hasTurns: true,
  find,
  reader: (head, files) => new FamilyReader(head, files),
  ownFolders: (scope) => AGENTS.flatMap((agent) => [dataFolder(agent, scope), configFolder(agent, scope)]),
  cli,
  connector,
};

async function find(scope: Scope, files: Files): Promise<Found<Parts>> {
  const found: Found<Parts> = { sessions: [], looked: [], skipped: [], problems: [], watch: [] };
  const inDatabase = new Set<string>();
  for (const agent of AGENTS) {
    for (const named of databasesOf(agent, scope, files, found.problems)) {
      // SQLite keeps its log beside the file that a link leads to, and the watcher reports that path too.
      const file = realPath(named);
      found.looked.push(named);
      found.watch.push(databaseWatch(file));
      for (const id of findInDatabase(file, agent, { scope, files }, found)) inDatabase.add(id);
    }
  }
  const storage = realPath(join(dataFolder('opencode', scope), 'storage'));
  const folder = join(storage, 'session');
  found.looked.push(folder);
  found.watch.push({ folder, depth: 1, ignored: (path) => inDatabase.has(basename(path, '.json')) });
  await findInFiles(storage, inDatabase, { scope, files }, found);
  return found;
}

/** Reads a session and each of its sub-agents apart, since they grow side by side. */
class FamilyReader implements SessionReader {
  private readonly readers = new Map<string, SessionReader>();
  private readonly file: string;

  constructor(
    private readonly head: () => FoundSession<Parts>,
    private readonly files: Files,
  ) {
    this.file = head().file;
  }

  async read(sink: EntrySink, signal?: AbortSignal): Promise<ReadOutcome> {
    const { file, parts } = this.head();
    const ids = parts.threads.map(({ thread }) => thread.id);
    if (file !== this.file || [...this.readers.keys()].some((id) => !ids.includes(id))) return 'rewritten';
    for (const listed of parts.threads) {
      const reader = this.readers.get(listed.thread.id) ?? this.open(listed, parts);
      this.readers.set(listed.thread.id, reader);
      if ((await reader.read(sink, signal)) === 'rewritten') return 'rewritten';
    }
    return 'current';
  }

  private open(first: Listed, { storage }: Parts): SessionReader {
    const listed = (): Listed => this.head().parts.threads.find(({ thread }) => thread.id === first.thread.id) ?? first;
    if (storage === undefined) return databaseReader(this.file, listed);
    // Only the session's revision follows the files themselves, which may have been half written.
    return filesReader(storage, () => ({ ...listed(), revision: this.head().revision }), this.files);
  }
}

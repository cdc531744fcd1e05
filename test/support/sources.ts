import { StateBuilder } from '../../src/analysis/stateBuilder';
import { Scope } from '../../src/sources/scope';
import { Catalog } from '../../src/catalog/catalog';

export const scopeOf = (box, env = {}, worktrees = []) =>
  new Scope({ root: box.root, worktrees, home: box.home, env: { ...box.env, ...env } });

const newestFirst = (heads) => heads.toSorted((a, b) => b.updatedAt.localeCompare(a.updatedAt));

/** A catalog of one source. Its readers start over after a rewrite, as a session's stream makes them. */
export function catalogOf(source, scope) {
  const catalog = new Catalog(scope, [source]);
  return {
    files: catalog.files,
    async scan(changed?) {
      await catalog.scan(changed);
      const [{ sessions, looked, skipped, problems }] = catalog.reports();
      return { sessions: source.revisesEntries ? newestFirst(sessions) : sessions, looked, skipped, problems };
    },
    watchTargets: () => catalog.reports()[0].watch,
    reader(head) {
      let reader;
      return {
        async read(sink, signal?) {
          if (!catalog.reader(head)) await catalog.scan();
          reader ??= catalog.reader(head);
          while ((await reader?.read(sink, signal)) === 'rewritten') {
            sink.reset();
            reader = catalog.reader(head);
          }
        },
      };
    },
  };
}

/** A sink that keeps what a reader gives out. */
export function collector() {
  const sink = {
    entries: [],
    problems: [],
    entry: (entry) => void sink.entries.push(entry),
    problem: (problem) => void sink.problems.push(problem),
    reset: () => void Object.assign(sink, { entries: [], problems: [] }),
    state() {
      const builder = new StateBuilder();
      sink.entries.forEach((entry) => builder.add(entry));
      return builder.build();
    },
  };
  return sink;
}

export async function readAll(finder, head) {
  const sink = collector();
  await finder.reader(head).read(sink);
  return sink;
}

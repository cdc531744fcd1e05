import { StateBuilder } from '../../src/session/stateBuilder';
import { Scope } from '../../src/sources/scope';

export const scopeOf = (box, env = {}, worktrees = []) =>
  new Scope(box.root, worktrees, box.home, { ...box.env, ...env });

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

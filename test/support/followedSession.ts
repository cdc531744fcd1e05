import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { sandbox } from './sandbox';
import { catalogOf, collector, readAll, scopeOf } from './sources';

/**
 * One session, followed as the editor follows it, and one of its files to rewrite. `install(box)` puts a fixture into
 * the sandbox and returns that file's path. With no `id`, the session is the first one listed for the file.
 */
export async function followSession({ source, install, id }) {
  const box = sandbox();
  const path = await install(box);
  const open = () => catalogOf(source, scopeOf(box));
  const finder = open();
  const { sessions } = await finder.scan();
  const head = sessions.find((session) => (id ? session.id === id : session.file === path));
  assert.ok(head, `no session is listed for ${path}`);
  const reader = finder.reader(head);
  const sink = collector();
  await reader.read(sink);

  /** Damage can change a transcript's id, so the file's other session stands in. */
  const find = (scan) =>
    scan.sessions.find((session) => session.id === head.id) ?? scan.sessions.find((session) => session.file === path);

  /** Reads the session as a new process would. A reader is also asked for one that is no longer listed. */
  async function anew() {
    const fresh = open();
    const listed = find(await fresh.scan());
    return Object.assign(await readAll(fresh, listed ?? head), { head: listed });
  }

  return {
    path,
    original: fs.readFileSync(path),
    open,
    reader,
    sink,
    anew,
    /** Replaces the file, and reads it anew. */
    load(content) {
      fs.writeFileSync(path, content);
      return anew();
    },
    /** Replaces the file, and lets `reader` catch up. Resolves with the session's head. */
    async write(content, modifiedAt = new Date()) {
      fs.writeFileSync(path, content);
      fs.utimesSync(path, modifiedAt, modifiedAt);
      const listed = find(await finder.scan([path]));
      await reader.read(sink);
      return listed;
    },
  };
}

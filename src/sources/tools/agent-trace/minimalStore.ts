import { createHash, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { deflateSync } from 'node:zlib';
import { stringify } from 'smol-toml';
import { setExcluded } from '../../../disk/gitExclude';
import type { UserRepository } from '../../../disk/gitFolders';
import { createExclusive, makeFolder } from '../../../disk/write';
import { isoTime } from '../../../base/time';
import { tracePath } from './files';

const OUR_NAMES = [
  '.gitignore',
  'config.toml',
  'manifest.toml',
  'repo',
  'locks',
  'summary_events.jsonl',
  'session_checkpoints',
  'session_recaps',
];

/**
 * A `.agent-trace` folder without a config stops every command of the `agent-trace` program, so Baton makes the least
 * that it accepts. Nothing is overwritten, and the config comes last: a crash halfway is finished by the next run.
 */
export function ensureMinimalStore(root: string): void {
  if (existsSync(tracePath(root, 'config.toml'))) return;
  // The `.gitignore` lists only the names that Baton writes, so other tools' files stay visible to git.
  createExclusive(tracePath(root, '.gitignore'), OUR_NAMES.map((name) => `/${name}\n`).join(''));
  createRepository(root);
  const store = { id: randomUUID(), name: basename(root), created: isoTime(Date.now()), agent_trace_version: '0.1.0' };
  const table = `${stringify({ store }).trimEnd()}\n`;
  createExclusive(tracePath(root, 'manifest.toml'), `document = []\n\n${table}`);
  createExclusive(tracePath(root, 'config.toml'), `${table}\n[polling]\ninterval_ms = 1000\nenabled = true\n`);
}

/** `git clean -x` deletes the `.gitignore` and spares the nested repository, which `git add -A` would then commit. */
export function hideTraceRepository({ commonDir }: UserRepository): void {
  setExcluded(commonDir, 'the agent-trace repository', ['**/.agent-trace/repo/']);
}

/** One empty commit, written directly so that it works on a machine without git. */
function createRepository(root: string): void {
  const inRepository = (...parts: string[]): string => tracePath(root, 'repo', '.git', ...parts);
  if (existsSync(inRepository('HEAD')) || existsSync(tracePath(root, 'repo', 'HEAD'))) return;
  const writeObject = (type: string, body: string): string => {
    const object = Buffer.from(`${type} ${body.length}\0${body}`);
    const id = createHash('sha1').update(object).digest('hex');
    createExclusive(inRepository('objects', id.slice(0, 2), id.slice(2)), deflateSync(object));
    return id;
  };
  const who = `agent-trace <system@agent-trace> ${Math.floor(Date.now() / 1000)} +0000`;
  const tree = writeObject('tree', '');
  const commit = writeObject(
    'commit',
    `tree ${tree}\nauthor ${who}\ncommitter ${who}\n\nagent-trace store initialized`,
  );
  makeFolder(inRepository('refs', 'tags'));
  createExclusive(inRepository('refs', 'heads', 'master'), `${commit}\n`);
  createExclusive(
    inRepository('config'),
    '[core]\n\trepositoryformatversion = 0\n\tbare = false\n\tworktree = ../../..\n',
  );
  createExclusive(inRepository('HEAD'), 'ref: refs/heads/master\n');
}

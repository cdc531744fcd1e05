import * as fs from 'node:fs';
import { join } from 'node:path';
import { digest } from '../../src/disk/digest';
import { jsonLines, REPOSITORY, sandbox, writeFile } from '../../test/support/sandbox';
import { writeClaudeSessions } from './claudeData';

export const BENCH_CACHE = join(REPOSITORY, '.cache', 'bench');
export const RARE_WORD = 'quokkafication';
/** The sessions that end with a prompt that holds the rare word. */
export const RARE_SESSIONS = [1, 500, 990];
const GENERATORS = [__filename, join(__dirname, 'claudeData.ts'), join(REPOSITORY, 'test', 'support', 'claudeRows.ts')];

export interface Place {
  root: string;
  home: string;
  env: Record<string, string>;
}

export interface Corpus extends Place {
  /** What is derived from the corpus goes here, so that it is dropped with it. */
  folder: string;
  sessions: { id: string; path: string }[];
}

/** A place whose cache folder is new and empty. */
export function placeOf(root: string, home: string): Place {
  const { env, base } = sandbox();
  const cache = join(base, 'cache');
  return { root, home, env: { ...env, HOME: home, USERPROFILE: home, XDG_CACHE_HOME: cache, LOCALAPPDATA: cache } };
}

/** 1,000 sessions of 500 MB. They are kept until their generator changes, so a benchmark must only read them. */
export function corpus(): Corpus {
  const parent = join(BENCH_CACHE, 'corpus');
  // The rows name their folder, so a checkout that moved needs new ones.
  const folder = join(parent, digest([parent, ...GENERATORS.map((file) => fs.readFileSync(file))].join()));
  const place = placeOf(join(folder, 'shop'), join(folder, 'home'));
  const list = join(folder, 'sessions.json');
  if (!fs.existsSync(list)) {
    fs.rmSync(parent, { recursive: true, force: true });
    sandbox().git('init', '--quiet', place.root);
    const sessions = writeClaudeSessions(place);
    for (const { path, rows } of RARE_SESSIONS.map((index) => sessions[index]))
      fs.appendFileSync(path, jsonLines([rows.prompt(`Explain the ${RARE_WORD} of totals.`), rows.reply('Done.')]));
    writeFile(list, JSON.stringify(sessions.map(({ id, path }) => ({ id, path }))));
  }
  return { ...place, folder, sessions: JSON.parse(fs.readFileSync(list, 'utf8')) };
}

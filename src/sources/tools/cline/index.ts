import { ALL_EDITORS, userFolders } from '../../editorFolders';
import type { Files } from '../../files';
import { DocumentReader } from '../../readers/documentReader';
import type { Scope } from '../../scope';
import type { Found, FoundSession, Source } from '../../source';
import { clineCli } from './cli';
import { connector } from './connector';
import { clineFolder, dataFolder, sessionsFolder } from './folders';
import { findSessions, loadSession, type SessionParts } from './sessions/store';
import { extensionPlaces } from './tasks/places';
import { findTasks, loadTask, type TaskParts } from './tasks/store';

type Parts = SessionParts | TaskParts;

export const cline: Source<Parts> = {
  id: 'cline',
  label: 'Cline, Roo Code and Kilo Code',
  hasTurns: true,
  find,
  reader: (head, files) =>
    new DocumentReader(() => {
      const { parts } = head();
      return 'store' in parts ? loadSession(parts, files) : loadTask(parts, files);
    }),
  ownFolders: (scope) => [
    clineFolder(scope),
    dataFolder(scope),
    sessionsFolder(scope),
    ...extensionPlaces(userFolders(scope, ALL_EDITORS)).map(({ folder }) => folder),
  ],
  cli: clineCli,
  connector,
};

async function find(scope: Scope, files: Files): Promise<Found<Parts>> {
  const both: Found<Parts>[] = [await findSessions(scope, files), await findTasks(scope, files)];
  const skipped = both.flatMap((found) => found.skipped);
  // A task that was resumed in the newer build goes on as a session with the same id, so the first of an id stands.
  const sessions = new Map<string, FoundSession<Parts>>();
  for (const session of both.flatMap((found) => found.sessions)) {
    const kept = sessions.get(session.id);
    if (kept) skipped.push({ file: session.file, cause: `it goes on in ${kept.file}` });
    else sessions.set(session.id, session);
  }
  return {
    sessions: [...sessions.values()],
    looked: both.flatMap(({ looked }) => looked),
    skipped,
    problems: both.flatMap(({ problems }) => problems),
    watch: both.flatMap(({ watch }) => watch),
  };
}

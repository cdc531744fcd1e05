import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { digest } from '../../disk/digest';
import { errorCode, onFile, toFileError } from '../../disk/fileError';
import { listFolder, readText } from '../../disk/read';
import type { Json } from '../../base/json';
import type { SessionRef } from '../../model/session';
import type { Reach } from '../../sources/connector';
import type { StoreFolder } from '../../store/layout';
import { signalFile } from '../../store/signals';

// An agent that is connected for the user and for the project gives the same input to both hooks, and waits for both.
// Its settings cannot tell which of them will run, since either may lack an approval, so the first to come does the work.

const PREFIX = 'hook-';

/** Says whether this hook is to do an event's work. */
export function claimEvent(store: StoreFolder, session: SessionRef, payload: Json, reach: Reach): boolean {
  const folder = dirname(signalFile(store, session));
  const name = PREFIX + digest(JSON.stringify(payload));
  const claim = join(folder, name);
  onFile(folder, () => mkdirSync(folder, { recursive: true }));
  try {
    writeFileSync(claim, reach, { flag: 'wx' });
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw toFileError(claim, error);
    // A claim by the same connection is left from an earlier event with the same input.
    if ((readText(claim) ?? reach) === reach) return true;
    drop(claim);
    return false;
  }
  const earlier = listFolder(folder).filter((entry) => entry.name.startsWith(PREFIX) && entry.name !== name);
  for (const entry of earlier) drop(join(folder, entry.name));
  return true;
}

const drop = (claim: string): void => onFile(claim, () => rmSync(claim, { force: true }));

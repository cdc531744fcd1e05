import { existsSync, rmSync } from 'node:fs';
import { FileError, onFile } from '../disk/fileError';
import { quickWrite } from '../disk/quickWrite';
import { readJson, readText } from '../disk/read';
import { asCount, asObject, asOneOf, asString } from '../base/json';
import type { SessionRef } from '../model/session';
import { PRESENCES, TURNS, type Signal } from '../model/status';
import { parseTime } from '../base/time';
import { sessionFolderName, type StoreFolder } from './layout';

// Processes signal to each other through these small files. Hooks wait for this module, so it loads no schema library
// and takes no lock: the last signal wins.

/** This folder holds an empty file for each session, so that watching it spares a watch on every session's folder. */
export const CHANGE_MARKS = 'changed';

/** Tells the open windows to look at a session again. Call it after the write. */
export function markChanged(store: StoreFolder, session: SessionRef): void {
  quickWrite(store.path(CHANGE_MARKS, sessionFolderName(session)), '');
}

export const signalFile = (store: StoreFolder, session: SessionRef): string =>
  store.path('sessions', sessionFolderName(session), 'signal.json');

/** Does nothing in a workspace that is not enabled. */
export function writeSignal(store: StoreFolder, session: SessionRef, signal: Signal): void {
  if (!store.exists()) return;
  store.checkFormat();
  const file = signalFile(store, session);
  // The old signal is not parsed, so that a damaged one is replaced like any other.
  const known = /"contextWindow": ?(\d+)/.exec(readText(file) ?? '')?.[1];
  const contextWindow = signal.contextWindow ?? (known === undefined ? undefined : Number(known));
  quickWrite(file, `${JSON.stringify({ ...signal, contextWindow })}\n`);
  markChanged(store, session);
}

export function readSignal(file: string): Signal | undefined {
  const value = readJson(file);
  if (value === undefined) return undefined;
  const fields = asObject(value);
  const turn = asOneOf(TURNS, fields.turn);
  const presence = asOneOf(PRESENCES, fields.presence);
  const at = parseTime(fields.at);
  if (!turn || !presence || !at) throw new FileError(file, 'it is not a status');
  const [pid, contextWindow] = [asCount(fields.pid), asCount(fields.contextWindow)];
  const [detail, pidSpace, startTick] = [fields.detail, fields.pidSpace, fields.startTick].map(asString);
  return { turn, presence, at, detail, pid, pidSpace, startTick, contextWindow };
}

/** Records the project folder in which a hook found its agent, and says whether the hook before found it in another. */
export function noteProject(store: StoreFolder, session: SessionRef, folder: string): boolean {
  const file = store.path('sessions', sessionFolderName(session), 'project');
  const before = readText(file);
  if (before !== folder) quickWrite(file, folder);
  return before !== undefined && before !== folder;
}

const briefingMarker = (store: StoreFolder, session: SessionRef): string =>
  store.path('sessions', sessionFolderName(session), 'briefing-due');

/** A session that was compacted is owed its briefing until a hook comes that can deliver it. */
export const isBriefingDue = (store: StoreFolder, session: SessionRef): boolean =>
  existsSync(briefingMarker(store, session));

export function setBriefingDue(store: StoreFolder, session: SessionRef, due: boolean): void {
  const file = briefingMarker(store, session);
  if (due) quickWrite(file, '');
  else onFile(file, () => rmSync(file, { force: true }));
}

import * as fs from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { ifPresent } from '../../../disk/fileError';
import { confined, realPath } from '../../../disk/paths';
import { listFolder } from '../../../disk/read';
import type { Scope } from '../../scope';

export const FILES = { transcript: 'session.json', record: 'latest.json', todos: 'todo.g3.md', plan: 'plan.g3.md' };

const LEGACY_NAME = /^g3_session_(.+)\.json$/;

/** Where a session lies. */
export interface Place {
  id: string;
  /** The folder that holds `.g3`, or a legacy file. Nothing outside it is read. */
  project: string;
  /** Its folder in `.g3/sessions`, or its legacy file. */
  path: string;
  legacy: boolean;
}

/** The folder that `G3_WORKSPACE_PATH` makes g3 use in place of the one that it starts in. */
export function chosenProject(scope: Scope): string | undefined {
  const chosen = scope.variable('G3_WORKSPACE_PATH');
  return chosen && realPath(resolve(scope.root, chosen));
}

export const projectsOf = (scope: Scope): string[] => [
  ...new Set([chosenProject(scope) ?? scope.root, ...scope.checkouts]),
];

export const sessionsFolder = (project: string): string => join(project, '.g3', 'sessions');

export const linkPath = (project: string): string => join(project, '.g3', 'session');

/** Where `.g3/session` points, which is read and never followed: after a move it names the old place. */
export function linkTarget(project: string): string | undefined {
  const link = linkPath(project);
  const stats = ifPresent(link, () => fs.lstatSync(link, { throwIfNoEntry: false }));
  return stats?.isSymbolicLink() ? ifPresent(link, () => fs.readlinkSync(link)) : undefined;
}

export function sessionPlaces(project: string): Place[] {
  const folder = confined(project, sessionsFolder(project));
  return listFolder(folder)
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => ({ id: name, project, path: join(folder, name), legacy: false }));
}

export const legacyFolders = (project: string): string[] => [project, join(project, 'logs')];

export function legacyPlaces(project: string, folder: string): Place[] {
  // A `logs` link is common and none of g3's doing, so it is passed over without complaint.
  if (!ifPresent(folder, () => fs.lstatSync(folder, { throwIfNoEntry: false }))?.isDirectory()) return [];
  return listFolder(folder).flatMap(({ name }) => {
    const id = LEGACY_NAME.exec(name)?.[1];
    return id === undefined ? [] : [{ id, project, path: join(folder, name), legacy: true }];
  });
}

/** The place of a session that was listed with this file. */
export function placeOf({ id, file, cwd }: { id: string; file: string; cwd: string }): Place {
  if (LEGACY_NAME.test(basename(file))) return { id, project: cwd, path: file, legacy: true };
  return { id, project: resolve(file, '../../../..'), path: dirname(file), legacy: false };
}

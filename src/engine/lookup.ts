import { unattributed, type Found } from './sessions/find';
import type { Ids } from '../model/ids';
import { sessionKey, UNATTRIBUTED, type Session } from '../model/session';
import type { Workspace } from '../catalog/workspace';

type Action<Args extends unknown[], Result> = (workspace: Workspace, ...args: Args) => Result;

/** A table of actions as the engine offers it: without their first argument, and always asynchronous. */
export type Methods<Table> = {
  [Name in keyof Table]: Table[Name] extends (subject: never, ...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

/** Gives every action of a table `subject` as its first argument. An action starts at once, so calls keep their order. */
export function bind<Subject, Table extends Record<string, (subject: Subject, ...args: never) => unknown>>(
  subject: Subject,
  table: Table,
): Methods<Table> {
  const methods = Object.entries(table).map(([name, action]) => [
    name,
    async (...args: never) => await action(subject, ...args),
  ]);
  return Object.fromEntries(methods) as Methods<Table>;
}

/** Unattributed is always found, because it can be saved in before it is listed. */
export function sessionAt(workspace: Workspace, key: string): Session {
  const session = key === sessionKey(UNATTRIBUTED) ? unattributed(workspace) : workspace.session(key);
  if (!session) throw new Error('That session is no longer in this workspace.');
  return session;
}

export function checkpointAt(workspace: Workspace, ids: Required<Ids>): Required<Found> {
  const session = sessionAt(workspace, ids.session);
  const checkpoint = workspace.checkpoints(session).find(({ id }) => id === ids.checkpoint);
  if (!checkpoint) throw new Error('That checkpoint has been cleared.');
  return { session, checkpoint };
}

export function foundAt(workspace: Workspace, { session, checkpoint }: Ids): Found {
  if (checkpoint === undefined) return { session: sessionAt(workspace, session) };
  return checkpointAt(workspace, { session, checkpoint });
}

/** Makes an action take an id in the place of the thing that `lookUp` finds by it. */
const lookingUp =
  <Id, Thing>(lookUp: Action<[Id], Thing>) =>
  <Args extends unknown[], Result>(action: Action<[Thing, ...Args], Result>): Action<[Id, ...Args], Result> =>
  (workspace, id, ...args) =>
    action(workspace, lookUp(workspace, id), ...args);

export const onSession = lookingUp(sessionAt);
export const onCheckpoint = lookingUp(checkpointAt);
export const onSessionOrCheckpoint = lookingUp(foundAt);

import type { ListedSession } from '../../engine/api';
import { asCount, asObject, asString } from '../../base/json';
import type { Session } from '../../model/session';
import type { FolderModel } from '../folders/folderModel';

/** What a command acts on. Ids only, so that it is looked up afresh. */
export interface Target {
  root: string;
  /** A session's key. */
  session: string;
  checkpoint?: string;
  /** The key of an entry to show. */
  entry?: string;
  /** What was searched for, to mark in that entry. */
  found?: string;
  /** Words to keep as a note. */
  text?: string;
  /** The id of a change to one of agent-trace's documents. */
  change?: string;
  path?: string;
  line?: number;
}

/** A session and the folder that it belongs to. */
export interface Located {
  folder: FolderModel;
  session: Session;
}

/** A session from its folder's list. */
export interface Listed extends Located {
  session: ListedSession;
}

export const targetOf = ({ folder, session }: Located, more?: Partial<Target>): Target => ({
  root: folder.root,
  session: session.key,
  ...more,
});

/** A command's argument is a target, a tree node that carries one, or anything at all from a keybinding or a script. */
export function parseTarget(argument: unknown): Target | undefined {
  const fields = asObject(asObject(argument).target ?? argument);
  const [root, session] = [asString(fields.root), asString(fields.session)];
  if (root === undefined || session === undefined) return undefined;
  const [checkpoint, entry, text, path] = [fields.checkpoint, fields.entry, fields.text, fields.path].map(asString);
  return { root, session, checkpoint, entry, text, path, change: asString(fields.change), line: asCount(fields.line) };
}

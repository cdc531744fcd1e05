import type { FileAction, FileEvent } from '../model/entry';
import { asObject, asString } from '../base/json';
import { lineCount } from '../base/text';
import { addedLines, hunksOf } from '../base/unifiedDiff';
import { pathFrom } from './commandParts';

const ACTIONS = new Map<unknown, FileAction>([
  ['add', 'create'],
  ['update', 'modify'],
  ['delete', 'delete'],
]);

/** The files of a finished `FileChange` item. */
export function changedFiles(changes: unknown): FileEvent[] {
  return Object.entries(asObject(changes)).flatMap(([path, value]) => {
    const { type, content, unified_diff: diff, move_path: movedTo } = asObject(value);
    const action = ACTIONS.get(type);
    if (!action) return [];
    const lines = lineCount(asString(content) ?? '');
    const counts =
      action === 'modify'
        ? countLines(asString(diff) ?? '')
        : { added: action === 'create' ? lines : 0, removed: action === 'delete' ? lines : 0 };
    const written = action === 'create' ? asString(content) : addedLines(asString(diff) ?? '');
    return withMove({ kind: 'file', action, path, ...counts, ...(written && { written }) }, asString(movedTo));
  });
}

/** The files in the text of a patch, for rollouts that record nothing else of it. */
export function patchedFiles(patch: string, folder: string | undefined): FileEvent[] {
  return patch.split(/^(?=\*\*\* (?:Add|Update|Delete) File: )/m).flatMap((section) => {
    const [, verb, path] = /^\*\*\* (Add|Update|Delete) File: (.+)/.exec(section) ?? [];
    const action = ACTIONS.get(verb?.toLowerCase());
    if (!action || !path) return [];
    const movedTo = /^\*\*\* Move to: (.+)/m.exec(section)?.[1];
    const written = addedLines(section);
    return withMove(
      {
        kind: 'file',
        action,
        path: pathFrom(folder, path.trim()),
        ...(action === 'delete' ? {} : countLines(section)),
        ...(written && { written }),
      },
      movedTo && pathFrom(folder, movedTo.trim()),
    );
  });
}

export function countLines(diff: string): { added: number; removed: number } {
  const hunks = hunksOf(diff);
  return { added: hunks.match(/^\+/gm)?.length ?? 0, removed: hunks.match(/^-/gm)?.length ?? 0 };
}

const withMove = (event: FileEvent, movedTo: string | undefined): FileEvent[] =>
  movedTo
    ? [
        { kind: 'file', action: 'delete', path: event.path },
        { ...event, action: 'create', path: movedTo },
      ]
    : [event];

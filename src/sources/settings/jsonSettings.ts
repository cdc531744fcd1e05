import { asArray, asObject } from '../../base/json';
import { SERVER_NAME } from '../connector';
import type { Edited } from './edit';
import { JsonText, type JsonPath } from './jsonText';
import { isOwnHook, isOwnServer, isServerCurrent } from './ownership';
import type { Extra, JsonSettings } from './settingsFile';

const BLANK = '{}\n';

const serverPath = ({ serversKey = 'mcpServers' }: JsonSettings): string[] => [serversKey, SERVER_NAME];

export function addToJson(text: string, settings: JsonSettings): Edited {
  const json = new JsonText(text.trim() === '' ? BLANK : text);
  for (const [event, handler] of Object.entries(settings.hooks ?? {})) {
    const own = ownHandlers(json, event);
    if (own.length === 1 && asObject(json.get(own[0] ?? [])).command === handler.command) continue;
    removeHandlers(json, event);
    json.append(['hooks', event], settings.hasFlatHooks ? handler : { hooks: [handler] });
  }
  if (settings.server && !isServerCurrent(json.get(serverPath(settings)), settings.server)) {
    json.remove(serverPath(settings));
    json.add(serverPath(settings), settings.server);
  }
  const notes = (settings.extras ?? []).flatMap((extra) => addExtra(json, extra) ?? []);
  return { text: json.text, notes };
}

/**
 * Removes Baton's settings. `theirs` lists the containers and extras that the user had before setup, as `theirsInJson`
 * found them, and those stay. If it is undefined, every extra stays, since it may be the user's, and every container
 * that the removal empties is deleted.
 */
export function removeFromJson(text: string, settings: JsonSettings, theirs: readonly string[] | undefined): string {
  if (text.trim() === '') return text;
  const json = new JsonText(text);
  const prune = (path: JsonPath): void => {
    if (path.length === 0 || !json.isEmpty(path) || theirs?.includes(path.join('.'))) return;
    json.remove(path);
    prune(path.slice(0, -1));
  };
  for (const event of Object.keys(asObject(json.get(['hooks'])))) {
    if (removeHandlers(json, event)) prune(['hooks', event]);
  }
  for (const extra of theirs ? (settings.extras ?? []).toReversed() : []) {
    const path = findExtra(json, extra);
    const isNeeded =
      extra.neededBy !== undefined && json.get(extra.neededBy) !== undefined && !json.isEmpty(extra.neededBy);
    if (!path || isNeeded || theirs?.includes(nameOf(extra))) continue;
    json.remove(path);
    prune(path.slice(0, -1));
  }
  if (isOwnServer(json.get(serverPath(settings)))) {
    json.remove(serverPath(settings));
    prune(serverPath(settings).slice(0, -1));
  }
  return json.text !== text && json.isEmpty([]) && !theirs?.includes('') ? '' : json.text;
}

/**
 * Lists the containers and extras that Baton would create but the user already has. `text` must not hold Baton's
 * settings.
 */
export function theirsInJson(text: string, settings: JsonSettings): string[] {
  if (text.trim() === '') return [];
  const json = new JsonText(text);
  const extras = settings.extras ?? [];
  const paths = [
    serverPath(settings),
    ...Object.keys(settings.hooks ?? {}).map((event) => ['hooks', event]),
    ...extras.map((extra) => extra.path),
  ];
  const containers = paths
    .flatMap((path) => [[], ...path.map((_, depth) => path.slice(0, depth + 1))])
    .filter((path) => json.get(path) !== undefined)
    .map((path) => path.join('.'));
  return [...new Set([...containers, ...extras.filter((extra) => findExtra(json, extra)).map(nameOf)])];
}

export const hasOwnJson = (text: string, settings: JsonSettings): boolean => {
  if (text.trim() === '') return false;
  const json = new JsonText(text);
  const events = Object.keys(asObject(json.get(['hooks'])));
  return isOwnServer(json.get(serverPath(settings))) || events.some((event) => ownHandlers(json, event).length > 0);
};

function ownHandlers(json: JsonText, event: string): JsonPath[] {
  return asArray(json.get(['hooks', event])).flatMap((item, position): JsonPath[] => {
    if (isOwnHook(item)) return [['hooks', event, position]];
    return asArray(asObject(item).hooks).flatMap((handler, index) =>
      isOwnHook(handler) ? [['hooks', event, position, 'hooks', index]] : [],
    );
  });
}

function removeHandlers(json: JsonText, event: string): boolean {
  const own = ownHandlers(json, event);
  for (const path of own.toReversed()) {
    json.remove(path);
    // The user may have put a hook of their own in the same group.
    const isInGroup = path.at(-2) === 'hooks';
    if (isInGroup && json.isEmpty(path.slice(0, -1))) json.remove(path.slice(0, -2));
  }
  return own.length > 0;
}

const nameOf = (extra: Extra): string => `${extra.path.join('.')}=${String(extra.value)}`;

function findExtra(json: JsonText, { path, value, inList }: Extra): JsonPath | undefined {
  if (!inList) return json.get(path) === value ? path : undefined;
  const index = asArray(json.get(path)).indexOf(value);
  return index < 0 ? undefined : [...path, index];
}

/** Returns what to tell the user. */
function addExtra(json: JsonText, extra: Extra): string | undefined {
  if (findExtra(json, extra)) return undefined;
  if (extra.inList) json.append(extra.path, extra.value);
  else if (json.get(extra.path) === undefined) json.add(extra.path, extra.value);
  else return extra.warning;
  return extra.note;
}

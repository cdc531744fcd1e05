import * as fs from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { vscodeChat } from '../../src/sources/tools/vscode-chat';
import { jsonLines, sandbox, writeFile } from './sandbox';
import { catalogOf, readAll, scopeOf } from './sources';

export const START = Date.parse('2026-03-01T10:00:00Z');

/** This folder is in the same place on every system. */
export const userFolder = (box) => join(box.home, '.local', 'share', 'code-server', 'User');

/** Makes a window's storage, and gives its folder for chats. It is a desktop editor's on the project by default. */
export function chatFolder(box, { id = 'a1', user = userFolder(box), ...descriptions } = {}) {
  const { workspace = { folder: pathToFileURL(box.root).href }, meta } = descriptions;
  const storage = join(user, 'workspaceStorage', id);
  writeFile(join(storage, meta ? 'meta.json' : 'workspace.json'), JSON.stringify(meta ?? workspace));
  return join(storage, 'chatSessions');
}

/** Copies one of the recorded chats into the project's storage, and gives its path. */
export function installChat(box, name) {
  const folder = chatFolder(box);
  box.install(join('vscode-chat', name), folder);
  return join(folder, fs.readdirSync(folder)[0]);
}

export const uri = (path) => ({ path: decodeURIComponent(pathToFileURL(path).pathname), scheme: 'file' });

/** A finished request, a minute after the one before. */
export const request = (number, text, response = [], more = {}) => ({
  requestId: `request_${number}`,
  timestamp: START + number * 60_000,
  result: {},
  modelState: { value: 1, completedAt: START + number * 60_000 + 30_000 },
  response,
  message: { text },
  ...more,
});

export const OPEN = { result: undefined, modelState: { value: 0 } };

export const call = (toolId, more = {}) => ({
  kind: 'toolInvocationSerialized',
  toolId,
  isConfirmed: { type: 1 },
  ...more,
});

export const whole = (requests, more = {}) => ({ kind: 0, v: { version: 3, creationDate: START, ...more, requests } });
export const set = (k, v) => ({ kind: 1, k, v });
export const push = (k, v, i?) => ({ kind: 2, k, v, i });

export const writeLog = (folder, lines, name = 'chat') => writeFile(join(folder, `${name}.jsonl`), jsonLines(lines));

export async function openChat(box) {
  const finder = catalogOf(vscodeChat, scopeOf(box));
  const [head] = (await finder.scan()).sessions;
  return Object.assign(await readAll(finder, head), { head });
}

export function readLog(lines, box = sandbox()) {
  writeLog(chatFolder(box), lines);
  return openChat(box);
}

export const messagesOf = (state) => state.turns.map(({ messages }) => messages.map(({ text }) => text));

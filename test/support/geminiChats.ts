import { basename, join } from 'node:path';
import { jsonLines, writeFile } from './sandbox';

export const timeAt = (second) => new Date(Date.UTC(2026, 0, 5, 9, 0, second)).toISOString();
export const sessionId = (number) => `${String(number).padStart(8, 'a')}-0000-4000-8000-000000000000`;

/** A new message, and the change of time that always follows one. Its id is the second at which it was written. */
export const message = (second, type, content, fields = {}) => [
  { id: `m${second}`, timestamp: timeAt(second), type, content, ...fields },
  { $set: { lastUpdated: timeAt(second) } },
];
export const user = (second, text, fields) => message(second, 'user', [{ text }], fields);
export const model = (second, text, fields) => message(second, 'gemini', text, { model: 'gemini-2.5-pro', ...fields });
export const exchange = (second, prompt = 'Hello') => [...user(second, prompt), ...model(second + 1, 'Done.')];

/** A later version of the model's message, with one call. */
export const called = (second, name, args, status, response) => ({
  ...model(second, '')[0],
  toolCalls: [{ id: 'call', name, args, status, result: response && [{ functionResponse: { response } }] }],
});

export const header = (number, second = 0) => ({
  sessionId: sessionId(number),
  startTime: timeAt(second),
  kind: 'main',
});

/** Makes Gemini's folder for a launch folder, and gives the `chats` folder in it. */
export function chatsFolder(box, cwd = box.root) {
  const project = join(box.home, '.gemini', 'tmp', basename(cwd).replace(/\W+/g, '-'));
  writeFile(join(project, '.project_root'), cwd);
  return join(project, 'chats');
}

export const chatName = (number, minute = '00') =>
  `session-2026-01-05T09-${minute}-${sessionId(number).slice(0, 8)}.jsonl`;

export const writeChat = (box, number, records, cwd) =>
  writeFile(join(chatsFolder(box, cwd), chatName(number)), jsonLines([header(number), ...records]));

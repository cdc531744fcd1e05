// The smallest sessions of the agents that live inside the editor, each with one finished turn.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { VS_CODE, userFolders } from '../../src/sources/editorFolders';
import { jsonLines, writeFile } from './sandbox';
import { scopeOf } from './sources';

const AT = Date.parse('2026-03-03T10:00:00Z');

const desktopFolder = (box) => userFolders(scopeOf(box), VS_CODE)[0];

/** `storage` is a window's folder in `workspaceStorage`. */
export function writeChatIn(storage, sessionId, text) {
  const request = {
    requestId: 'request_1',
    timestamp: AT,
    message: {
      text,
      parts: [
        {
          kind: 'text',
          text,
          range: { start: 0, endExclusive: text.length },
          editorRange: { startLineNumber: 1, startColumn: 1, endLineNumber: 1, endColumn: text.length + 1 },
        },
      ],
    },
    variableData: { variables: [] },
    response: [{ value: 'Done.' }],
    result: {},
    modelState: { value: 1, completedAt: AT + 1000 },
  };
  const chat = {
    version: 3,
    sessionId,
    creationDate: AT,
    initialLocation: 'panel',
    responderUsername: 'Agent',
    requests: [request],
  };
  writeFile(join(storage, 'chatSessions', `${sessionId}.jsonl`), jsonLines([{ kind: 0, v: chat }]));
}

export function writeDesktopChat(box, sessionId, text) {
  const storage = join(desktopFolder(box), 'workspaceStorage', 'desktop');
  writeFile(join(storage, 'workspace.json'), JSON.stringify({ folder: pathToFileURL(box.root).href }));
  writeChatIn(storage, sessionId, text);
}

export function writeRooTask(box, id, task) {
  const folder = join(desktopFolder(box), 'globalStorage', 'rooveterinaryinc.roo-cline', 'tasks', id);
  const messages = [
    { ts: AT, type: 'say', say: 'text', text: task },
    { ts: AT + 1000, type: 'say', say: 'completion_result', text: 'Done.' },
  ];
  writeFile(join(folder, 'history_item.json'), JSON.stringify({ id, ts: AT + 1000, task, workspace: box.root }));
  writeFile(join(folder, 'ui_messages.json'), JSON.stringify(messages));
}

/** Gives the chat's id. */
export function writeCursorChat(box, text) {
  const id = randomUUID();
  const slug = box.root.replace(/[^a-z0-9]+/gi, '-').replace(/^-|-$/g, '');
  const said = (role, words) => ({ role, message: { content: [{ type: 'text', text: words }] } });
  const rows = [
    said('user', `<user_query>\n${text}\n</user_query>`),
    said('assistant', 'Done.'),
    { type: 'turn_ended', status: 'success' },
  ];
  writeFile(join(box.home, '.cursor', 'projects', slug, 'agent-transcripts', id, `${id}.jsonl`), jsonLines(rows));
  return id;
}

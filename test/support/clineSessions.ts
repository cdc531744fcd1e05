import { join } from 'node:path';
import { writeFile } from './sandbox';

const json = (path, value) => writeFile(path, JSON.stringify(value, null, 2));

/** The tests name this folder as the editor's, since the usual place differs from system to system. */
export const editorFolder = (box) => join(box.home, '.vscode-server', 'data', 'User');
export const ROO = 'rooveterinaryinc.roo-cline';

export const typed = (text) => ({
  role: 'user',
  content: [{ type: 'text', text: `<user_input mode="act">${text}</user_input>` }],
});
export const said = (text, more = {}) => ({ role: 'assistant', content: [{ type: 'text', text }], ...more });
export const called = (name, input) => ({ role: 'assistant', content: [{ type: 'tool_use', id: name, name, input }] });
export const answered = (name, content) => ({
  role: 'user',
  content: [{ type: 'tool_result', tool_use_id: name, name, content }],
});

const timed = (records, start) => records.map((record, index) => ({ ts: start + index * 2000, ...record }));

/** Writes a session of the session store, and returns the file of its messages. */
export function clineSession(box, id, messages, { start = Date.now() - 60_000, file = id, ...manifest } = {}) {
  const folder = join(box.home, '.cline', 'data', 'sessions', id);
  const started = new Date(start).toISOString();
  json(join(folder, `${id}.json`), { session_id: id, cwd: box.root, status: 'idle', started_at: started, ...manifest });
  const records = timed(messages, start).map((message, index) => ({ id: `m${index}`, ...message }));
  return json(join(folder, `${file}.messages.json`), {
    version: 1,
    messages: records,
    system_prompt: 'Be "brief" [\\',
  });
}

const step =
  (type) =>
  (name, text = '', more = {}) => ({
    type,
    [type]: name,
    text: typeof text === 'string' ? text : JSON.stringify(text),
    ...more,
  });
export const [say, ask] = [step('say'), step('ask')];
export const request = (text = '', more = {}) => say('api_req_started', { request: text, ...more });

/** Writes a task folder, and returns its timeline's file. With no `item`, only the first request names the project. */
export function clineTask(
  box,
  id,
  steps,
  { extension = 'saoudrizwan.claude-dev', start = Date.now() - 60_000, item, folder } = {},
) {
  const task = join(folder ?? join(editorFolder(box), 'globalStorage', extension), 'tasks', id);
  const text = `<environment_details>\n# Current Workspace Directory (${box.root}) Files\n</environment_details>`;
  json(join(task, 'api_conversation_history.json'), [{ role: 'user', content: [{ type: 'text', text }] }]);
  if (item) json(join(task, 'history_item.json'), { id, workspace: box.root, ...item });
  return writeFile(join(task, 'ui_messages.json'), JSON.stringify(timed(steps, start)));
}

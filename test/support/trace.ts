import * as fs from 'node:fs';
import { join } from 'node:path';
import { claudeProjectFolder, claudeRows } from './claudeRows';
import { jsonLines, sandbox, writeFile } from './sandbox';

export const LOCK = '.agent-trace/locks/agent-lock.toml';
export const LOG = '.agent-trace/summary_events.jsonl';
export const SAMPLE = { claude: '20260706-090112-048', codex: '20260707-131540-772', aider: '20260708-160203-005' };
export const TOKEN = ['gh', 'p_', 'a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8'].join('');

export const minutesAgo = (minutes) => new Date(Date.now() - minutes * 60_000).toISOString().replace('Z', '+00:00');

export function sampleStore() {
  const box = sandbox();
  box.install('agent-trace', box.root);
  return box;
}

/** A lock as the agent-trace program writes it. */
export function lockText({ name = 'aider', id = 's1', heartbeat = minutesAgo(0), started = minutesAgo(90) } = {}) {
  return `[agent]\nname = "${name}"\nsession_id = "${id}"\ntransport = "mcp"\nstarted_at = "${started}"\nlast_heartbeat = "${heartbeat}"\n`;
}

/** The program's `index`th event, a second after the one before. */
export const traceEvent = (index, fields = {}) => ({
  timestamp: new Date(Date.parse('2026-03-02T10:00:00Z') + index * 1000).toISOString().replace('Z', '+00:00'),
  session_id: 's1',
  agent_name: 'aider',
  actor: 'agent:aider',
  action: 'modify',
  change_kind: 'modify',
  path: `src/f${index}.ts`,
  doc_type: 'scratch',
  summary: `Change ${index}.`,
  source: 'poll',
  detected_by: 'poll',
  lines_added: 0,
  lines_removed: 4,
  ...fields,
});

export const traceEvents = (from, to, fields) =>
  jsonLines(Array.from({ length: to - from }, (_, index) => traceEvent(from + index, fields)));

export const loggedEvents = (box) =>
  box
    .read(LOG)
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

/** Every file below a folder with its content, to show that nothing changed. */
export function contentsOf(folder) {
  const paths = fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort();
  const files = paths.filter((path) => fs.lstatSync(join(folder, path)).isFile());
  return Object.fromEntries(files.map((path) => [path, fs.readFileSync(join(folder, path), 'latin1')]));
}

/** A Claude Code transcript to append to. With `live`, each row is stamped as it is added. */
export function claudeSession(box, id, { live = false, cwd = box.root, startMs } = {}) {
  const rows = claudeRows({ id, cwd, ...(startMs && { startMs }) });
  const path = writeFile(join(claudeProjectFolder(box.home, cwd), `${id}.jsonl`), '');
  const stamped = (row) => (live ? { ...row, timestamp: new Date().toISOString() } : row);
  return {
    ...rows,
    id,
    path,
    add: (...added) => fs.appendFileSync(path, jsonLines(added.flat().map(stamped))),
    edit: (file) => rows.tool('Edit', { file_path: join(cwd, file), old_string: 'a', new_string: 'b' }, 'Updated.'),
    limit: () => rows.apiError('API Error: 429 usage limit reached', { error: 'rate_limit', apiErrorStatus: 429 }),
  };
}

import type { EntryBody } from '../../../model/entry';
import { asObject, asObjects, asString, type Json } from '../../../base/json';
import { changedFiles } from '../../patch';
import { textOf } from './rows';
import { commandText, pathFrom, pathOf } from '../../commandParts';

/** The work that a finished item stands for. */
export function workOf(item: Readonly<Json>): EntryBody[] {
  const failed = item.status !== 'completed';
  switch (item.type) {
    case 'CommandExecution':
      return commandOf(item);
    case 'FileChange': {
      if (!failed) return changedFiles(item.changes);
      const input = Object.keys(asObject(item.changes)).join('\n');
      return [{ kind: 'tool', name: 'apply_patch', input, output: textOf(item.stderr) || textOf(item.status), failed }];
    }
    case 'McpToolCall': {
      const name = `mcp__${textOf(item.server)}__${textOf(item.tool)}`;
      const output = textOf(asObject(item.result).content) || textOf(asObject(item.error).message);
      const input = item.arguments === undefined ? '' : JSON.stringify(item.arguments);
      return [{ kind: 'tool', name, input, output, failed }];
    }
    case 'WebSearch':
      return [{ kind: 'tool', name: 'web_search', input: textOf(item.query), output: '', failed: false }];
    case 'ImageView':
      return typeof item.path === 'string' ? [{ kind: 'file', action: 'read', path: pathOf(item.path) }] : [];
    default:
      return [];
  }
}

function commandOf(item: Readonly<Json>): EntryBody[] {
  const command = commandText(item.command);
  if (item.status === 'declined') {
    return [{ kind: 'tool', name: 'exec_command', input: command, output: 'Declined.', failed: true }];
  }
  const exitCode = typeof item.exit_code === 'number' ? item.exit_code : undefined;
  const failed = exitCode === undefined ? item.status !== 'completed' : exitCode !== 0;
  const parts = asObjects(item.parsed_cmd);
  const folder = pathOf(asString(item.cwd) ?? '');
  const reads = parts.flatMap(({ type, path }): EntryBody[] =>
    !failed && type === 'read' && typeof path === 'string'
      ? [{ kind: 'file', action: 'read', path: pathFrom(folder, path) }]
      : [],
  );
  // Codex has no tool for reading, so a command that only prints files is its way to read them.
  if (reads.length > 0 && reads.length === parts.length) return reads;
  return [{ kind: 'command', command, output: textOf(item.aggregated_output), failed, exitCode }, ...reads];
}

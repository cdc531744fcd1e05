import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { jsonLines, writeFile } from './sandbox';

export const copilotFolder = (box, id) => join(box.home, '.copilot', 'session-state', id);

/** A Copilot CLI session that is happening now. It has had its first prompt. Events are `[type, data, fields]`. */
export function liveCopilotSession(box, id, prompt, { cwd = box.root } = {}) {
  const folder = copilotFolder(box, id);
  const file = writeFile(join(folder, 'events.jsonl'), '');
  const record = ([type, data = {}, fields]) => ({ type, data, id: randomUUID(), timestamp: new Date(), ...fields });
  const append = (...events) => fs.appendFileSync(file, jsonLines(events.map(record)));
  append(['session.start', { sessionId: id, context: { cwd } }], ['user.message', { content: prompt }]);
  return {
    folder,
    file,
    append,
    /** Without `outcome`, the call is still under way. */
    call(toolName, input, outcome, start = {}) {
      const toolCallId = randomUUID();
      append(['assistant.turn_start'], ['tool.execution_start', { toolCallId, toolName, arguments: input, ...start }]);
      if (outcome)
        append(['tool.execution_complete', { toolCallId, success: true, ...outcome }], ['assistant.turn_end']);
    },
    reply: (content) => append(['assistant.turn_start'], ['assistant.message', { content }], ['assistant.turn_end']),
  };
}

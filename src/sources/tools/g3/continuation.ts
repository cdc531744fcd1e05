import { isAbsolutePath } from '../../../disk/paths';
import { asLooseCount, asString, type Json } from '../../../base/json';
import { parseTime } from '../../../base/time';
import { typedPrompt } from './messages';

/** `latest.json`, which g3 writes when it leaves a session. */
export interface Continuation {
  savedAt: string | null;
  agent?: string;
  /** The start of the first prompt. */
  description?: string;
  summary?: string;
  todoSnapshot?: string;
  contextPercent?: number;
  logPath?: string;
  workingDirectory?: string;
  /** It has every field that today's g3 insists on. */
  loadable: boolean;
}

const REQUIRED_TYPES = {
  version: 'string',
  is_agent_mode: 'boolean',
  created_at: 'string',
  session_id: 'string',
  session_log_path: 'string',
  context_percentage: 'number',
  working_directory: 'string',
};

export function readContinuation(json: Json, report: (cause: string) => void): Continuation {
  const savedAt = parseTime(json.created_at);
  if (savedAt === null) report('"created_at" is not a time with a zone');
  const folder = asString(json.working_directory);
  return {
    savedAt,
    agent: (json.is_agent_mode === true && asString(json.agent_name)) || undefined,
    description: typedPrompt(asString(json.description) ?? ''),
    summary: asString(json.summary ?? json.final_output_summary),
    todoSnapshot: asString(json.todo_snapshot),
    contextPercent: asLooseCount(json.context_percentage),
    logPath: asString(json.session_log_path),
    workingDirectory: folder !== undefined && isAbsolutePath(folder) ? folder : undefined,
    loadable: Object.entries(REQUIRED_TYPES).every(([field, type]) => typeof json[field] === type),
  };
}

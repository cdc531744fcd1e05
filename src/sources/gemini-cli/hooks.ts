import { join } from 'node:path';
import { readText } from '../../disk/read';
import { asCount, asObject, asString, type Json } from '../../session/json';
import { describeTool, type HookEvent, type HookHost } from '../connector';
import { recentRecord } from '../recentRecord';

const CONTEXT_WINDOW = 1_048_576;
const DEFAULT_THRESHOLD = 0.5;
const THRESHOLD_SETTING = /^[^/\n]*"compressionThreshold"\s*:\s*(\d*\.?\d+)/m;

export function readGeminiHook(payload: Json, host: HookHost): HookEvent | undefined {
  switch (payload.hook_event_name) {
    case 'SessionStart':
      // Context given here is put in front of a headless prompt, and a later resume then drops that prompt.
      return { kind: 'opened' };
    case 'BeforeAgent':
      return { kind: 'turn_started', takesContext: true };
    case 'BeforeTool':
      return { kind: 'working', detail: describeTool(payload.tool_name, asObject(payload.tool_input)) };
    case 'AfterTool':
      return { kind: 'working', takesContext: true };
    case 'Notification': {
      const details = asObject(payload.details);
      const detail = describeTool(details.title ?? payload.message, details);
      return payload.notification_type === 'ToolPermission' ? { kind: 'waiting', detail } : undefined;
    }
    case 'PreCompress':
      return { kind: payload.trigger === 'manual' || isOverThreshold(payload, host) ? 'compacting' : 'working' };
    case 'AfterAgent':
      return { kind: 'turn_ended' };
    case 'SessionEnd':
      return { kind: 'closed' };
    default:
      return undefined;
  }
}

/** An automatic `PreCompress` comes before every request. Gemini then compresses only if this test holds. */
function isOverThreshold(payload: Json, { home, env }: HookHost): boolean {
  const transcript = asString(payload.transcript_path);
  const reply = transcript ? recentRecord(transcript, '"tokens":{') : undefined;
  const used = asCount(asObject(reply?.tokens).input);
  if (used === undefined) return false;
  const [threshold = DEFAULT_THRESHOLD] = [asString(payload.cwd), env.GEMINI_CLI_HOME?.trim() || home]
    .map((folder) => folder && readText(join(folder, '.gemini', 'settings.json')))
    .flatMap((settings) => THRESHOLD_SETTING.exec(settings ?? '')?.[1] ?? []);
  return used >= Number(threshold) * CONTEXT_WINDOW;
}

import { asCount, asObject, asString, type Json } from '../../session/json';
import { describeTool, type HookEvent, type HookHost } from '../connector';
import { failureReason } from './turns';

export function readClaudeHook(payload: Json, { env }: HookHost): HookEvent | undefined {
  const event = eventOf(payload);
  return (
    event && {
      ...event,
      subagent: payload.agent_id !== undefined,
      contextWindow: asCount(asObject(payload.context_window).context_window_size),
      projectFolder: env.CLAUDE_PROJECT_DIR,
    }
  );
}

function eventOf(payload: Json): HookEvent | undefined {
  const tool = describeTool(payload.tool_name, asObject(payload.tool_input));
  switch (payload.hook_event_name) {
    case 'SessionStart':
      return payload.source === 'compact' ? { kind: 'compacted', takesContext: true } : { kind: 'opened' };
    case 'UserPromptSubmit':
      return { kind: 'turn_started' };
    case 'PreToolUse':
      return { kind: 'working', detail: tool };
    case 'PostToolUse':
    case 'PostToolUseFailure':
      return payload.is_interrupt === true ? { kind: 'turn_ended', stop: 'interrupted' } : { kind: 'working' };
    case 'PermissionRequest':
      return { kind: 'waiting', detail: tool };
    case 'Notification':
      return payload.notification_type === 'permission_prompt'
        ? { kind: 'waiting', detail: asString(payload.message) }
        : undefined;
    case 'PreCompact':
      return { kind: 'compacting' };
    case 'Stop':
      return { kind: 'turn_ended' };
    case 'StopFailure':
      return { kind: 'turn_ended', stop: failureReason(payload.error, failureText(payload)) };
    case 'SessionEnd':
      return { kind: 'closed' };
    default:
      return undefined;
  }
}

const failureText = (payload: Json): string =>
  asString(payload.last_assistant_message) ?? asString(payload.error_details) ?? '';

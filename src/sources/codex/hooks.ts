import { asObject, type Json } from '../../session/json';
import { describeTool, type HookEvent } from '../connector';

export function readCodexHook(payload: Json): HookEvent | undefined {
  const event = eventOf(payload);
  return event && { ...event, subagent: payload.agent_id !== undefined };
}

function eventOf(payload: Json): HookEvent | undefined {
  // The command of a patch is the whole patch.
  const input = payload.tool_name === 'apply_patch' ? {} : asObject(payload.tool_input);
  const tool = describeTool(payload.tool_name, input);
  switch (payload.hook_event_name) {
    case 'SessionStart':
      // After a compaction in a resumed thread it fires twice, so only one of the two may carry the briefing.
      return payload.source === 'compact' ? { kind: 'compacted', takesContext: true } : { kind: 'opened' };
    case 'UserPromptSubmit':
      return { kind: 'turn_started', takesContext: true };
    case 'PreToolUse':
      return { kind: 'working', detail: tool };
    case 'PostToolUse':
      return { kind: 'working', takesContext: true };
    case 'PermissionRequest':
      return { kind: 'waiting', detail: tool };
    case 'PreCompact':
      return { kind: 'compacting' };
    case 'Stop':
      return { kind: 'turn_ended' };
    case 'Interrupt':
      return { kind: 'turn_ended', stop: 'interrupted' };
    case 'SessionEnd':
      return { kind: 'closed' };
    default:
      return undefined;
  }
}

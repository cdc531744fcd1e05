import { join } from 'node:path';

export const claudeProjectFolder = (home, cwd) => join(home, '.claude', 'projects', cwd.replace(/[^A-Za-z0-9]/g, '-'));

/** Makes rows as Claude Code 2.1 writes them, a second apart. Each takes `extra` fields that go on top. */
export function claudeRows({ id, cwd, startMs = Date.parse('2026-03-02T10:00:00Z'), ...shared }) {
  let count = 0;
  let parentUuid = null;
  const row = (type, fields) => {
    const uuid = `${(shared.agentId ?? id).slice(0, 8)}-0000-4000-8000-${String(++count).padStart(12, '0')}`;
    const timestamp = new Date(startMs + count * 1000).toISOString();
    const common = {
      userType: 'external',
      entrypoint: 'cli',
      cwd,
      sessionId: id,
      version: '2.1.358',
      gitBranch: 'main',
    };
    const made = { parentUuid, isSidechain: false, type, uuid, timestamp, ...common, ...shared, ...fields };
    parentUuid = uuid;
    return made;
  };
  const user = (content, extra = {}) => row('user', { message: { role: 'user', content }, ...extra });
  const assistant = (block, { message = {}, ...extra } = {}) =>
    row('assistant', {
      message: {
        id: `msg_${shared.agentId ?? id}_${count}`,
        type: 'message',
        role: 'assistant',
        model: 'claude-opus-5-6',
        content: [block],
        stop_reason: 'tool_use',
        stop_sequence: null,
        usage: {
          input_tokens: 6,
          cache_creation_input_tokens: 400,
          cache_read_input_tokens: 12_000,
          output_tokens: 50,
        },
        ...message,
      },
      ...extra,
    });
  const call = (callId, name, input, extra = {}) => assistant({ type: 'tool_use', id: callId, name, input }, extra);
  const result = (callId, content, { failed = false, ...extra } = {}) =>
    user([{ tool_use_id: callId, type: 'tool_result', content, ...(failed && { is_error: true }) }], extra);

  return {
    row,
    user,
    assistant,
    call,
    result,
    prompt: (text, extra = {}) => user(text, { origin: { kind: 'human' }, promptSource: 'typed', ...extra }),
    /** The reply that ends a turn. */
    reply: (text, message = {}) =>
      assistant({ type: 'text', text }, { message: { stop_reason: 'end_turn', ...message } }),
    started: (toolUseId) => ({
      type: 'call-started',
      timestamp: new Date(startMs + count * 1000).toISOString(),
      toolUseId,
    }),
    /** A call and its result. */
    tool(name, input, content, extra = {}) {
      const callId = `toolu_${shared.agentId ?? id}_${count}`;
      return [call(callId, name, input), result(callId, content, extra)];
    },
    apiError: (text, extra = {}) =>
      assistant(
        { type: 'text', text },
        {
          message: { model: '<synthetic>', stop_reason: 'stop_sequence', usage: { input_tokens: 0, output_tokens: 0 } },
          isApiErrorMessage: true,
          ...extra,
        },
      ),
  };
}

import { randomUUID } from 'node:crypto';

const newId = (prefix) => `${prefix}_${randomUUID().replaceAll('-', '')}`;
const shellWord = (text) => `'${text.replaceAll("'", `'\\''`)}'`;
const namedEvents = (events) => events.map((data) => `event: ${data.type}\ndata: ${JSON.stringify(data)}\n\n`).join('');
const stream = (body) => ({ status: 200, type: 'text/event-stream', body });
const json = (status, value, headers = {}) => ({
  status,
  type: 'application/json',
  body: JSON.stringify(value),
  headers,
});

export const anthropic = {
  agent: 'claude',
  serves: (path) => path === '/v1/messages',
  isSideCall: (body) => !body.tools?.length,
  run: (command) => ['Bash', { command }],
  read: (path) => ['Read', { file_path: path }],
  write: (path, content) => ['Write', { file_path: path, content }],
  limit: (resetsAt) =>
    json(
      429,
      { type: 'error', error: { type: 'rate_limit_error', message: 'You have reached your usage limit.' } },
      { 'x-should-retry': 'false', 'anthropic-ratelimit-unified-reset': String(resetsAt) },
    ),
  answer({ text, call, tokens }, { model }) {
    const blocks = [
      text && [
        { type: 'text', text: '' },
        { type: 'text_delta', text },
      ],
      call && [
        { type: 'tool_use', id: newId('toolu'), name: call[0], input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(call[1]) },
      ],
    ].filter(Boolean);
    const usage = { input_tokens: tokens, output_tokens: 20 };
    const message = { id: newId('msg'), type: 'message', role: 'assistant', model, content: [], usage };
    return stream(
      namedEvents([
        { type: 'message_start', message },
        ...blocks.flatMap(([block, delta], index) => [
          { type: 'content_block_start', index, content_block: block },
          { type: 'content_block_delta', index, delta },
          { type: 'content_block_stop', index },
        ]),
        { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage },
        { type: 'message_stop' },
      ]),
    );
  },
};

const openai = {
  agent: 'codex',
  serves: (path) => path === '/v1/responses',
  // A title is asked for in a hidden thread, as JSON.
  isSideCall: (body) => body.text?.format?.type === 'json_schema',
  run: (cmd) => ['exec_command', { cmd }],
  read: (path) => ['exec_command', { cmd: `cat ${shellWord(path)}` }],
  write: (path, content) => [
    'apply_patch',
    `*** Begin Patch\n*** Add File: ${path}\n${content.trimEnd().replace(/^/gm, '+')}\n*** End Patch`,
  ],
  limit: (resetsAt) => json(429, { error: { type: 'usage_limit_reached', resets_at: resetsAt } }),
  answer({ text, call, tokens }) {
    const items = [
      text && { type: 'message', id: newId('msg'), role: 'assistant', content: [{ type: 'output_text', text }] },
      // The default models reach every tool through one script.
      call && {
        type: 'custom_tool_call',
        call_id: newId('call'),
        name: 'exec',
        input: `text(await tools.${call[0]}(${JSON.stringify(call[1])}));`,
      },
    ].filter(Boolean);
    const usage = {
      input_tokens: tokens,
      input_tokens_details: { cached_tokens: 0 },
      output_tokens: 20,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: tokens + 20,
    };
    const id = newId('resp');
    return stream(
      namedEvents([
        { type: 'response.created', response: { id } },
        ...items.map((item) => ({ type: 'response.output_item.done', item })),
        { type: 'response.completed', response: { id, usage } },
      ]),
    );
  },
};

const google = {
  agent: 'gemini',
  serves: (path) => /:(?:streamG|g)enerateContent$/.test(path),
  isSideCall: (_body, path) => path.endsWith(':generateContent'),
  run: (command) => ['run_shell_command', { command }],
  read: (path) => ['read_file', { file_path: path }],
  write: (path, content) => ['write_file', { file_path: path, content }],
  limit: () =>
    json(429, {
      error: {
        code: 429,
        status: 'RESOURCE_EXHAUSTED',
        message: 'You exceeded your current quota.',
        // Only a daily quota makes the CLI give up; it retries any other for minutes.
        details: [
          {
            '@type': 'type.googleapis.com/google.rpc.QuotaFailure',
            violations: [{ quotaId: 'GenerateRequestsPerDay' }],
          },
        ],
      },
    }),
  answer({ text, call, tokens }, _body, path) {
    const parts = [text && { text }, call && { functionCall: { name: call[0], args: call[1] } }].filter(Boolean);
    const reply = {
      candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }],
      usageMetadata: { promptTokenCount: tokens, candidatesTokenCount: 20, totalTokenCount: tokens + 20 },
    };
    return path.endsWith(':generateContent') ? json(200, reply) : stream(`data: ${JSON.stringify(reply)}\n\n`);
  },
};

/** OpenAI's older API, which many agents speak. Each adds its own `agent`, `serves` and tools. */
export const chatCompletions = {
  isSideCall: (body) => !body.tools?.length,
  limit: () =>
    json(
      429,
      { error: { type: 'rate_limit_error', message: 'You have reached your usage limit.' } },
      { 'retry-after-ms': '200' },
    ),
  answer({ text, call, tokens }, { model }) {
    const head = { id: newId('chat'), object: 'chat.completion.chunk', created: Math.floor(Date.now() / 1000), model };
    const calls = call && [
      {
        index: 0,
        id: newId('call'),
        type: 'function',
        function: { name: call[0], arguments: JSON.stringify(call[1]) },
      },
    ];
    const usage = { prompt_tokens: tokens, completion_tokens: 20, total_tokens: tokens + 20 };
    const chunks = [
      { ...head, choices: [{ index: 0, delta: { role: 'assistant', content: text, tool_calls: calls } }] },
      { ...head, choices: [{ index: 0, delta: {}, finish_reason: call ? 'tool_calls' : 'stop' }], usage },
    ];
    return stream(
      [...chunks.map((chunk) => JSON.stringify(chunk)), '[DONE]'].map((data) => `data: ${data}\n\n`).join(''),
    );
  },
};

const copilot = {
  ...chatCompletions,
  agent: 'copilot',
  serves: (path) => path === '/copilot/v1/chat/completions',
  run: (command) => ['bash', { command, description: 'Run it' }],
  read: (path) => ['view', { path }],
  write: (path, content) => ['create', { path, file_text: content }],
  limit: () =>
    json(429, { error: { type: 'insufficient_quota', message: 'You exceeded your quota.' } }, { 'retry-after': '1' }),
};

const cline = {
  ...anthropic,
  agent: 'cline',
  serves: (path) => path === '/cline/messages',
  run: (command) => ['run_commands', { commands: [command] }],
  read: (path) => ['read_files', { files: [{ path }] }],
  write: (path, content) => ['editor', { path, new_text: content }],
};

const opencode = {
  ...chatCompletions,
  agent: 'opencode',
  serves: (path) => path === '/opencode/chat/completions',
  run: (command) => ['bash', { command }],
  read: (filePath) => ['read', { filePath }],
  write: (filePath, content) => ['write', { filePath, content }],
};

/** How each vendor's API spells a reply, a tool call and a usage limit. */
export const MODEL_APIS = [anthropic, openai, google, copilot, cline, opencode];

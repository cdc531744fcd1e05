// Invented sessions, written where and how Claude Code and Codex write theirs.
import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';

class Transcript {
  id = randomUUID();
  /** How full the context is. Every step adds to it. */
  tokens = 18_000;
  #clock;
  #steps = 0;

  constructor(project, home, minutesAgo) {
    this.project = project;
    this.home = home;
    this.#clock = Date.now() - minutesAgo * 60_000;
  }

  /** From here on, records carry the real time. */
  goLive() {
    this.#clock = Infinity;
  }

  /** In the past, records are a few uneven seconds apart. */
  nextTime() {
    this.#clock += 2_000 + ((this.#steps++ * 7) % 11) ** 2 * 400;
    return new Date(Math.min(this.#clock, Date.now())).toISOString();
  }

  append(record) {
    mkdirSync(dirname(this.path), { recursive: true });
    appendFileSync(this.path, `${JSON.stringify(record)}\n`);
  }
}

export class ClaudeTranscript extends Transcript {
  path = join(this.home, '.claude', 'projects', this.project.root.replace(/[^A-Za-z0-9]/g, '-'), `${this.id}.jsonl`);
  #parentUuid = null;

  title(aiTitle) {
    this.append({ type: 'ai-title', aiTitle, sessionId: this.id });
  }

  prompt(content) {
    this.#row({ type: 'user', promptSource: 'typed', message: { role: 'user', content } });
  }

  say(text) {
    this.#assistant({ type: 'text', text }, null);
  }

  finish(text) {
    this.#assistant({ type: 'text', text }, 'end_turn');
  }

  /** The first `done` steps are completed, and the next is in progress. */
  plan(steps, done) {
    const status = (index) => (index < done ? 'completed' : index === done ? 'in_progress' : 'pending');
    const todos = steps.map((content, index) => ({ content, activeForm: content, status: status(index) }));
    this.#tool('TodoWrite', { todos }, 'Todos updated.');
  }

  read(path) {
    this.#tool('Read', { file_path: join(this.project.root, path) }, this.project.read(path));
  }

  change(path, text, old) {
    const { file, created, patch } = this.project.change(path, text, old);
    if (created) {
      const result = { type: 'create', filePath: file, content: text, structuredPatch: [] };
      this.#tool('Write', { file_path: file, content: text }, 'File created.', { result });
    } else {
      const result = { filePath: file, structuredPatch: [{ lines: patch }] };
      this.#tool('Edit', { file_path: file, old_string: old ?? '', new_string: text }, 'File updated.', { result });
    }
  }

  async test(path) {
    const { command, output, exitCode } = await this.project.test(path);
    const failed = exitCode !== 0;
    this.#tool('Bash', { command }, failed ? `Exit code ${exitCode}\n${output}` : output, { failed });
  }

  hitUsageLimit() {
    const hour = new Date(Date.now() + 3 * 3_600_000).getUTCHours();
    const text = `You've hit your limit · resets ${hour % 12 || 12}${hour < 12 ? 'am' : 'pm'} (UTC)`;
    const message = { id: randomUUID(), role: 'assistant', model: '<synthetic>', content: [{ type: 'text', text }] };
    this.#row({ type: 'assistant', isApiErrorMessage: true, error: 'rate_limit', apiErrorStatus: 429, message });
  }

  #tool(name, input, content, { result, failed = false } = {}) {
    const id = `toolu_${randomUUID()}`;
    this.#assistant({ type: 'tool_use', id, name, input }, 'tool_use');
    const block = { type: 'tool_result', tool_use_id: id, content, is_error: failed };
    this.#row({ type: 'user', message: { role: 'user', content: [block] }, toolUseResult: result });
  }

  #assistant(block, stopReason) {
    const usage = { input_tokens: 2_400, cache_read_input_tokens: (this.tokens += 2_400), output_tokens: 180 };
    const message = { id: `msg_${randomUUID()}`, role: 'assistant', model: 'claude-opus-4-6', content: [block], usage };
    this.#row({ type: 'assistant', message: { ...message, stop_reason: stopReason } });
  }

  #row(fields) {
    const uuid = randomUUID();
    const place = { sessionId: this.id, cwd: this.project.root, gitBranch: 'main', isSidechain: false };
    this.append({ parentUuid: this.#parentUuid, uuid, timestamp: this.nextTime(), ...place, ...fields });
    this.#parentUuid = uuid;
  }
}

const CODEX_WINDOW = 258_400;

export class CodexTranscript extends Transcript {
  #ordinal = 0;
  #turn;

  constructor(project, home, minutesAgo) {
    super(project, home, minutesAgo);
    const timestamp = this.nextTime();
    const name = `rollout-${timestamp.slice(0, 19).replaceAll(':', '-')}-${this.id}.jsonl`;
    this.path = join(home, '.codex', 'sessions', ...timestamp.slice(0, 10).split('-'), name);
    const meta = { id: this.id, timestamp, cwd: project.root, originator: 'codex-tui', history_mode: 'paginated' };
    this.#record('session_meta', { ...meta, source: 'cli', git: { branch: 'main' } });
  }

  title(name) {
    const row = { id: this.id, thread_name: name, updated_at: this.nextTime() };
    appendFileSync(join(this.home, '.codex', 'session_index.jsonl'), `${JSON.stringify(row)}\n`);
  }

  prompt(text) {
    this.#turn = randomUUID();
    this.#record('turn_context', { cwd: this.project.root, model: 'gpt-5.4' });
    this.#event('task_started', { model_context_window: CODEX_WINDOW });
    this.#item('UserMessage', { content: [{ type: 'text', text }] });
  }

  say(text, phase = 'commentary') {
    this.#item('AgentMessage', { content: [{ type: 'Text', text }], phase });
  }

  finish(text) {
    this.say(text, 'final_answer');
    const usage = { input_tokens: this.tokens, output_tokens: 900, total_tokens: this.tokens + 900 };
    const info = { total_token_usage: usage, last_token_usage: usage, model_context_window: CODEX_WINDOW };
    const resetsAt = Math.round(Date.now() / 1000) + 4 * 24 * 3600;
    const week = { used_percent: 38, window_minutes: 7 * 24 * 60, resets_at: resetsAt };
    this.#event('token_count', { info, rate_limits: { primary: week } });
    this.#event('task_complete', { last_agent_message: text });
  }

  change(path, text, old) {
    const { file, created, patch } = this.project.change(path, text, old);
    const change = created
      ? { type: 'add', content: text }
      : { type: 'update', unified_diff: `@@\n${patch.join('\n')}\n` };
    this.#item('FileChange', { changes: { [file]: change }, status: 'completed' });
  }

  async test(path) {
    const { command, output, exitCode } = await this.project.test(path);
    const outcome = { status: exitCode === 0 ? 'completed' : 'failed', exit_code: exitCode, aggregated_output: output };
    this.#item('CommandExecution', { command: ['/bin/bash', '-lc', command], ...outcome });
  }

  #item(type, fields) {
    this.tokens += 6_000;
    this.#event('item_completed', { thread_id: this.id, item: { type, id: randomUUID(), ...fields } });
  }

  #event(type, fields) {
    this.#record('event_msg', { type, turn_id: this.#turn, ...fields });
  }

  #record(type, payload) {
    this.append({ timestamp: this.nextTime(), ordinal: this.#ordinal++, type, payload });
  }
}

import { join } from 'node:path';
import { claudeProjectFolder, claudeRows } from './claudeRows';
import { answered, asked, event, writeRollout } from './codexRollouts';
import { jsonLines, writeFile } from './sandbox';

export const HOUR_MS = 3_600_000;

/** A million tokens of this model's output cost $25 in the price table, its input $5. */
export const PRICED_MODEL = 'claude-opus-4-6';

/** The fields of a reply that spent these tokens. */
export const spending = (input, output, more = {}, model = PRICED_MODEL) => ({
  model,
  usage: { input_tokens: input, output_tokens: output, ...more },
});

/** Writes a Claude Code session from the rows that `write` returns. */
export function writeClaude(box, id, write, { cwd = box.root, startMs = Date.now() - 60_000 } = {}) {
  const rows = write(claudeRows({ id, cwd, startMs })).flat();
  return { rows, file: writeFile(join(claudeProjectFolder(box.home, cwd), `${id}.jsonl`), jsonLines(rows)) };
}

/** Claude Code's row for a usage limit that resets at `resetMs`. */
export const limitRow = (rows, resetMs) =>
  rows.apiError(`Claude AI usage limit reached|${Math.round(resetMs / 1000)}`, { error: 'rate_limit' });

/** A finished Codex turn that reports its account's windows, each as `[percent, minutes, resetMs]`. */
export function writeCodexQuota(
  box,
  number,
  windows,
  { atMs = Date.now() - 30_000, prompt = 'Add receipts', id } = {},
) {
  const [primary, secondary] = windows.map(([used_percent, window_minutes, resetMs]) => ({
    used_percent,
    window_minutes,
    resets_at: Math.round(resetMs / 1000),
  }));
  const usage = { input_tokens: 1000, cached_input_tokens: 400, output_tokens: 100, total_tokens: 1100 };
  const info = { total_token_usage: usage, last_token_usage: usage };
  const records = [
    { type: 'turn_context', payload: { model: 'gpt-5.4', cwd: box.root } },
    ...asked(prompt),
    event('token_count', { info, rate_limits: { limit_id: id, primary, secondary } }),
    ...answered('Done.'),
  ];
  const timestamp = new Date(atMs).toISOString();
  return writeRollout(
    box,
    number,
    records.map((record) => ({ ...record, timestamp })),
    { meta: { timestamp } },
  );
}

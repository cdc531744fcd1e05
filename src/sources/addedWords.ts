/**
 * Words that parsers put into entries although the file may not hold them. A search cannot rule a session out because
 * its bytes lack one of these, so a parser that adds words of its own has to list them here.
 */
export const ADDED_WORDS = [
  '(nested too deeply to show) null',
  // Claude Code
  '[Image] unknown',
  'Shell (run by the user)',
  'The model declined to answer. The request failed.',
  // Cline
  'The agent went on. The task was closed before this had a result.',
  // Codex
  'apply_patch exec_command local_shell web_search mcp',
  '(an attachment) (a secret) Declined.',
  'Codex recorded an error without a message.',
  // Copilot CLI
  'Copilot went on without a prompt.',
  // Gemini CLI
  '/init tool',
  'The request failed. Gemini CLI does not record why; a usage limit ends a run this way.',
].join('\n');

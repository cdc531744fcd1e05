import assert from 'node:assert/strict';
import { liveClaudeSession } from '../support/agents';
import { baton, batonAsync, batonJson } from '../support/cli';
import { filesIn } from '../support/connections';
import { repositoryBox } from '../support/repositories';

const ID = '11111111-0000-4000-8000-000000000000';
const timestamp = '2026-12-25T17:02:42.770Z';

const INPUTS = {
  Cursor: { hook_event_name: 'beforeSubmitPrompt', conversation_id: ID, cursor_version: '2026.08.11' },
  'Cursor, with Claude Code’s names': { hook_event_name: 'UserPromptSubmit', session_id: ID, cursor_version: '2.4.0' },
  'Copilot CLI': { hook_event_name: 'UserPromptSubmit', session_id: ID, timestamp, prompt: 'Go' },
  'Copilot CLI, asking for approval': { hookName: 'permissionRequest', sessionId: ID, timestamp: 1798218167134 },
  'VS Code': { hook_event_name: 'Stop', session_id: ID, timestamp, transcript_path: '/chat.jsonl' },
  'VS Code, as documented': { hookEventName: 'UserPromptSubmit', sessionId: ID, timestamp },
};

describe('Claude Code’s hooks, run by another agent', () => {
  const hook = (box, payload, env) =>
    batonAsync(box, ['hook', 'claude'], {
      input: JSON.stringify({ cwd: box.root, ...payload }),
      env: { ...box.env, CLAUDE_PROJECT_DIR: box.root, ...env },
    });

  it('take no snapshot, log no failure and write nothing', async () => {
    const box = repositoryBox();
    baton(box, 'init');
    const before = filesIn(box.root);
    for (const [agent, payload] of Object.entries(INPUTS)) {
      // The agent may have been started in Claude Code's shell.
      const { status, stdout, stderr } = await hook(box, payload, { CLAUDE_CODE_SESSION_ID: 'outer' });
      assert.deepEqual([status, stdout, stderr], [0, '{}\n', ''], agent);
    }
    assert.deepEqual(filesIn(box.root), before);
  });

  it('are told from those of a Claude Code that runs in another agent’s shell, or gains one of their fields', async () => {
    const box = repositoryBox();
    baton(box, 'init');
    liveClaudeSession(box, ID, 'Add a discount');
    const env = { COPILOT_CLI: '1', CURSOR_VERSION: '2.4.0', CLAUDE_CODE_SESSION_ID: ID };
    await hook(box, { hook_event_name: 'PermissionRequest', session_id: ID, timestamp }, env);
    assert.equal(batonJson(box, 'show', ID).status, 'waiting');
  });
});

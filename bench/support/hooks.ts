import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { baton } from '../../test/support/cli';
import type { sandbox } from '../../test/support/sandbox';
import { timed, type Sample } from './measure';

type Box = ReturnType<typeof sandbox>;

/** An agent starts its hooks through a shell. */
export const timedInShell = (box: Box, line: string, input = ''): Promise<Sample> =>
  timed(() => {
    const { status, stderr } = spawnSync(line, { cwd: box.root, env: box.env, shell: true, input, encoding: 'utf8' });
    assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
  });

/** Connects an agent, and gives a function that times one of its hooks for the session. */
export function installHook(box: Box, sessionId: string, agent: 'claude' | 'codex' = 'claude') {
  assert.equal(baton(box, 'setup', agent).status, 0);
  const settings = agent === 'claude' ? '.claude/settings.local.json' : '.codex/hooks.json';
  const { command } = JSON.parse(box.read(settings)).hooks.Stop[0].hooks[0];
  return (event: string, fields = {}): Promise<Sample> =>
    timedInShell(
      box,
      command,
      JSON.stringify({ session_id: sessionId, cwd: box.root, hook_event_name: event, ...fields }),
    );
}

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { baton, batonAsync, batonJson } from '../support/cli';
import { roamingClaude } from '../support/moves';
import { sandbox, until } from '../support/sandbox';

describe('a turn in another worktree than its session began in', () => {
  it('has that worktree’s diff, and is reverted there', async () => {
    const box = sandbox();
    const side = join(box.root, '.claude', 'worktrees', 'side');
    box.write('.gitignore', '.claude/\n');
    box.write('a.ts', 'one\n');
    box.git('init');
    box.git('add', '.');
    box.git('commit', '-m', 'Start');
    box.git('worktree', 'add', side);
    baton(box, 'init');
    const hook = (event) =>
      batonAsync(box, ['hook', 'claude'], {
        input: JSON.stringify({ session_id: 'one', cwd: side, hook_event_name: event }),
        env: { ...box.env, CLAUDE_PROJECT_DIR: box.root },
      });
    const claude = roamingClaude(box);
    claude.turn();

    await hook('UserPromptSubmit');
    fs.writeFileSync(join(side, 'a.ts'), 'two\n');
    box.write('a.ts', 'the user’s own\n');
    claude.resumeIn(side);
    claude.turnNow(join(side, 'a.ts'));
    await hook('Stop');

    const withFiles = () => batonJson(box, 'checkpoints', 'one').find(({ snapshot }) => snapshot);
    const { id } = await until(withFiles, 'the checkpoint');
    assert.match(baton(box, 'diff', id).stdout, /a\.ts/);
    assert.equal(baton(box, 'revert', id, '--yes').status, 0);
    assert.equal(fs.readFileSync(join(side, 'a.ts'), 'utf8'), 'one\n');
    assert.equal(box.read('a.ts'), 'the user’s own\n');
  });
});

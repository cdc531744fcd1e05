import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gitBashNotes } from '../../src/engine/agents/gitBash';
import { connectorFor } from '../../src/sources/connectors';
import { Scope } from '../../src/sources/scope';
import { codexCli } from '../../src/sources/tools/codex/cli';
import { sandbox, writeFile } from '../support/sandbox';

describe('a folder that was recorded on Windows', () => {
  const scope = new Scope({ root: 'C:\\Dev\\My Shop', home: 'C:\\Users\\dev', env: {} });

  it('is given in its checkout’s spelling', () => {
    for (const recorded of ['c:\\dev\\my shop\\src', 'C:/Dev/My Shop/src', '\\\\?\\C:\\Dev\\My Shop\\src'])
      assert.equal(scope.presentPath(recorded), 'C:\\Dev\\My Shop\\src', recorded);
    assert.equal(scope.presentPath('\\\\?\\D:\\other'), 'D:\\other');
  });

  it('is not taken for another folder when Codex resumes in it', () => {
    assert.deepEqual(codexCli.resume({ id: 'one', cwd: 'c:/dev/my shop' }, scope).args, ['resume', 'one']);
  });
});

describe('the need for Git Bash', () => {
  const notes = (agent, env, platform = 'win32') => gitBashNotes(connectorFor(agent), env, platform);

  it('is told only on Windows, and only for Claude Code', () => {
    assert.match(notes('claude', {}).join(), /need Git Bash, which was not found/);
    assert.deepEqual([notes('codex', {}), notes('claude', {}, 'linux')], [[], []]);
  });

  it('is met by the usual install, by the one on PATH, and by Claude Code’s variable', () => {
    const { base } = sandbox();
    const bash = writeFile(join(base, 'Git', 'bin', 'bash.exe'), '');
    const git = writeFile(join(base, 'Git', 'cmd', process.platform === 'win32' ? 'git.exe' : 'git'), '');
    chmodSync(git, 0o755);
    for (const env of [{ ProgramFiles: base }, { PATH: dirname(git) }, { CLAUDE_CODE_GIT_BASH_PATH: bash }])
      assert.deepEqual(notes('claude', env), [], Object.keys(env).join());
  });
});

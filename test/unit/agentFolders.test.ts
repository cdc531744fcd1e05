import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { agentFolders } from '../../src/sources';
import { sandbox } from '../support/sandbox';
import { scopeOf } from '../support/sources';

describe('the agents’ own folders', () => {
  const missingFrom = (folders, wanted) => wanted.filter((folder) => !folders.includes(folder));

  it('lie in the home by default, and never include a project’s settings', () => {
    const box = sandbox();
    const folders = agentFolders(scopeOf(box));
    const inHome = ['.claude', '.codex', '.gemini', '.lean-ctx'].map((name) => join(box.home, name));
    assert.deepEqual(missingFrom(folders, inHome), []);
    assert.deepEqual(
      folders.filter((folder) => folder.startsWith(box.root)),
      [join(box.root, '.g3')],
    );
  });

  it('follow each tool’s variable, and a link to another place', () => {
    const box = sandbox();
    const at = (...names) => join(box.root, ...names);
    for (const name of ['claude', 'transcripts']) fs.mkdirSync(at(name));
    fs.symlinkSync(at('transcripts'), at('claude', 'projects'), 'junction');
    const env = {
      CLAUDE_CONFIG_DIR: 'claude',
      CODEX_HOME: at('codex'),
      GEMINI_CLI_HOME: at('gemini'),
      LEAN_CTX_DATA_DIR: at('lean'),
      G3_WORKSPACE_PATH: at('g3'),
    };
    const wanted = [at('claude'), at('transcripts'), at('codex'), at('gemini', '.gemini'), at('lean'), at('g3', '.g3')];
    assert.deepEqual(missingFrom(agentFolders(scopeOf(box, env)), wanted), []);
  });
});

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { batonJson } from '../support/cli';
import { AGENTS } from './support/agentClis';
import { openAgentLab } from './support/agentLab';
import { resumeInTerminal } from './support/sessions';

describe('the real agent CLIs, when they change their folder', function () {
  this.timeout(600_000);
  let lab, box, model;

  beforeEach(async () => {
    lab = await openAgentLab();
    ({ box, model } = lab);
  });
  afterEach(() => lab?.close());

  const foldersListedIn = (root) => batonJson({ ...box, root }, 'list').map(({ cwd }) => cwd);

  it('has Claude Code followed into the worktree that it enters, and resumed once that is removed', async () => {
    const side = join(box.root, '.claude', 'worktrees', 'side');
    model.script(
      { write: join(box.root, 'before.js'), content: '1' },
      { tool: 'EnterWorktree', input: { name: 'side' } },
      { write: join(side, 'src', 'after.js'), content: '2' },
      { run: 'cd src' },
    );
    await lab.headless('claude', 'Work in a worktree', { args: ['--allowedTools', 'Bash', 'EnterWorktree'] });
    const { id, cwd, checkout, files } = batonJson(box, 'show');
    assert.deepEqual([cwd, checkout], [side, side]);
    assert.deepEqual(files.map(({ path }) => path).sort(), ['before.js', 'src/after.js']);

    box.git('worktree', 'remove', '--force', '--force', side);
    model.script({ say: 'Said after.' });
    const terminal = resumeInTerminal(lab, id);
    await terminal.shows(/Work in a worktree/);
    await terminal.shows(AGENTS.claude.ready);
    await terminal.submit('Please go on.');
    await terminal.until(() => foldersListedIn(box.root).join() === box.root, 'the session in the root');
  });

  it('has Claude Code listed in both projects after /cd', async () => {
    const other = join(box.base, 'other');
    fs.mkdirSync(other);
    lab.trust(other);
    model.script({ say: 'Said here.' });
    const terminal = lab.terminal(['claude']);
    await terminal.shows(AGENTS.claude.ready);
    await terminal.submit('Say something');
    await terminal.shows(/Said here\./);
    await terminal.submit(`/cd ${other}`);
    await terminal.until(() => foldersListedIn(other)[0] === other, 'the session in the other project');
    assert.deepEqual(foldersListedIn(box.root), [other]);
  });

  for (const agent of ['claude', 'codex']) {
    it(`has ${agent} resume in the root, with no question, once its folder is gone`, async () => {
      const gone = join(box.root, 'gone');
      fs.mkdirSync(gone);
      lab.trust(gone);
      model.script({ say: 'Said before.' });
      await lab.headless(agent, 'Say something', { cwd: gone });
      fs.rmSync(gone, { recursive: true });
      model.script({ say: 'Said after.' });
      const terminal = resumeInTerminal(lab, batonJson(box, 'list')[0].id);
      await terminal.shows(/Said before\./);
      await terminal.shows(AGENTS[agent].ready);
      await terminal.submit('Please go on.');
      await terminal.shows(/Said after\./);
      assert.ok(model.requests[0].text.includes('Said before.'));
      await terminal.until(() => foldersListedIn(box.root).join() === box.root, 'the session in the root');
    });
  }
});

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { promptsOf } from '../support/briefings';
import { editJson, G3_SAMPLES as IDS, g3Path, installG3 } from '../support/g3Sessions';
import { until } from '../support/sandbox';
import { watchEach } from '../support/watched';

describe('g3 and lean-ctx sessions under a watch', () => {
  let box, workspace;
  watchEach((watched) => ({ box, workspace } = watched));

  const current = () => workspace.sessions().find((session) => session.current)?.id;
  const stateOf = async (key) => (await workspace.log(workspace.session(key))).state();

  it('follows a g3 store from its creation: its saves and its link', async () => {
    installG3(box);
    await until(() => workspace.sessions().length === 5 && current() === IDS.current, 'the sessions');

    const key = `g3:${IDS.current}`;
    editJson(g3Path(box, IDS.current, 'session.json'), (json) => {
      Object.assign(json, { status: 'running', timestamp: Math.floor(Date.now() / 1000) });
      json.context_window.conversation_history.push({ role: 'user', content: 'Now the server' });
    });
    await until(() => workspace.session(key).status === 'working', 'the new turn');
    assert.equal(promptsOf(await stateOf(key)).at(-1), 'Now the server');

    const link = join(box.root, '.g3', 'session');
    fs.rmSync(link);
    fs.symlinkSync(g3Path(box, IDS.agent), link, 'junction');
    await until(() => current() === IDS.agent, 'the new link');
    fs.rmSync(link);
    await until(() => current() === undefined, 'the link to go');
  });

  it('follows a lean-ctx store from its creation, through saves by rename', async () => {
    box.install('lean-ctx', join(box.home, '.local', 'share', 'lean-ctx'));
    await until(() => workspace.sessions().length === 2, 'the sessions');

    const [{ id, key }] = workspace.sessions();
    const file = join(box.home, '.local', 'share', 'lean-ctx', 'sessions', `${id}.json`);
    const temporary = join(file, '..', `.${id}.json.tmp`);
    fs.copyFileSync(file, temporary);
    editJson(temporary, (json) => (json.task.description = 'Something else'));
    fs.renameSync(temporary, file);
    await until(() => workspace.session(key).title === 'Something else', 'the new task');
    assert.equal((await stateOf(key)).task.text, 'Something else');
  });
});

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { cline } from '../../src/sources/tools/cline';
import { ask, clineSession, clineTask, editorFolder, request, ROO, say, typed } from '../support/clineSessions';
import { describeReaderProperties } from '../support/readerProperties';
import { sandbox, until, writeFile } from '../support/sandbox';
import { catalogOf, readAll, scopeOf } from '../support/sources';
import { watchEach } from '../support/watched';

const [FIXED, KILLED, ROO_TASK] = ['1798218209722', '1798218263205', '0199f3a2-7c1e-7d40-9b55-2f6c1a8e4d10'];

function install(box) {
  box.install('cline/tasks', box.home);
  box.install('cline/roo', editorFolder(box));
  return box;
}

async function read(box, id) {
  const catalog = catalogOf(cline, scopeOf(box));
  const { sessions } = await catalog.scan();
  const head = sessions.find((session) => session.id === id);
  return Object.assign(await readAll(catalog, head), { head, sessions });
}

function written(steps, options) {
  const box = sandbox();
  clineTask(box, 't1', steps, options);
  return read(box, 't1');
}

const ofKind = ({ entries }, wanted) => entries.filter(({ kind }) => kind === wanted);
const changes = (task) =>
  ofKind(task, 'file').map(({ action, path, added, removed }) => [action, path, added, removed]);
const story = (task) => task.state().turns.map(({ messages }) => messages.map(({ text }) => text));

for (const [name, timeline] of [
  ['Cline’s task folders', (box) => join(box.home, '.cline/data/tasks', FIXED, 'ui_messages.json')],
  [
    'Roo Code’s task folders @long',
    (box) => join(editorFolder(box), 'globalStorage', ROO, 'tasks', ROO_TASK, 'ui_messages.json'),
  ],
]) {
  describeReaderProperties(name, cline, (box) => timeline(install(box)), { format: 'json' });
}

describe('the task folders of Cline, Roo Code and Kilo Code', () => {
  it('gives the work of a recorded task, with the todos of its own file', async () => {
    const task = await read(install(sandbox()), FIXED);
    assert.deepEqual(changes(task), [
      ['read', 'cart.js', undefined, undefined],
      ['modify', 'cart.js', 1, 1],
      ['create', 'NOTES.md', 1, 0],
    ]);
    assert.deepEqual(
      ofKind(task, 'command').map(({ exitCode, output }) => [exitCode, output]),
      [
        [1, 'total is wrong'],
        [0, 'passed'],
      ],
    );
    const { todos, context, stop } = task.state();
    assert.deepEqual(
      todos.map(({ status }) => status),
      ['completed', 'completed'],
    );
    assert.deepEqual([context.used, stop.reason, task.head.agent], [14_514, 'completed', 'cline']);
    assert.deepEqual(story(task), [
      ['Fix the cart total and run the tests.', 'The total now includes quantity and the test passes.'],
    ]);
  });

  it('takes a task that was closed during a retry for interrupted', async () => {
    assert.deepEqual((await read(install(sandbox()), KILLED)).head.stop, { reason: 'interrupted' });
  });

  it('reads Roo’s dialect, with exit codes and the model from what it sent', async () => {
    const task = await read(install(sandbox()), ROO_TASK);
    const { agent, liveness, stop } = task.head;
    assert.deepEqual([agent, liveness.turn, liveness.detail, stop], ['roo', 'waiting', 'rm NOTES.md', null]);
    assert.deepEqual(
      ofKind(task, 'command').map(({ command, exitCode }) => [command, exitCode]),
      [['node test.js', 1]],
    );
    assert.deepEqual(changes(task), [['modify', 'cart.js', 1, 1]]);
    const { model, input, cacheRead } = ofKind(task, 'spend')[0];
    assert.deepEqual([model, input, cacheRead, task.state().context.used], ['claude-sonnet-4-5', 6, 8594, 8760]);
    assert.equal(ofKind(task, 'compaction')[0].summary, 'cart.js now multiplies by quantity.');
    assert.equal(story(task).length, 2);
  });

  it('finds Kilo, Roo’s fork and a moved storage', async () => {
    const box = sandbox();
    const folder = join(box.base, 'moved');
    writeFile(
      join(editorFolder(box), 'settings.json'),
      `// Mine\n${JSON.stringify({ 'roo-cline.customStoragePath': folder })}`,
    );
    clineTask(box, 'k', [say('text', 'Go')], { extension: 'kilocode.kilo-code' });
    clineTask(box, 'z', [say('text', 'Go')], { extension: 'zoocodeorganization.zoo-code', item: {} });
    clineTask(box, 'm', [say('text', 'Go')], { folder });
    const { sessions } = await read(box, 'k');
    assert.deepEqual(sessions.map(({ id, agent, firstPrompt }) => `${id} ${agent} ${firstPrompt}`).sort(), [
      'k kilo Go',
      'm roo Go',
      'z roo Go',
    ]);
  });

  const edit = { tool: 'editedExistingFile', path: 'a.js', content: 'x' };
  for (const [what, steps] of [
    ['refused', [ask('tool', edit), request("[replace_in_file for 'a.js'] Result:\nThe user denied this operation.")]],
    ['failed', [say('tool', edit), say('diff_error', 'a.js'), request()]],
    ['not answered', [ask('tool', edit), ask('resume_task')]],
  ]) {
    it(`does not count an edit that was ${what}`, async () => {
      const task = await written([say('task', 'Go'), request(), ...steps]);
      assert.deepEqual([changes(task), ofKind(task, 'tool').map(({ failed }) => failed)], [[], [true]]);
    });
  }

  it('gives each of several commands its own result', async () => {
    const results =
      "[execute_command for 'a'] Result:\nCommand executed.\n\n[execute_command for 'b'] Result:\nCommand failed with exit code 2.";
    const task = await written([say('task', 'Go'), ask('command', 'aREQ_APP'), say('command', 'b'), request(results)]);
    assert.deepEqual(
      ofKind(task, 'command').map(({ command, exitCode }) => [command, exitCode]),
      [
        ['a', undefined],
        ['b', 2],
      ],
    );
  });

  const limit = ask('api_req_failed', { message: '429 You have reached your usage limit' });
  for (const [what, steps, expected] of [
    ['a question', [ask('followup', { question: 'Which?' })], ['waiting', undefined]],
    ['a proposal that is still arriving', [ask('tool', edit, { partial: true })], ['open', undefined]],
    ['a command’s output', [ask('command', 'make'), ask('command_output', '…')], ['open', undefined]],
    ['a usage limit', [limit, ask('resume_task')], ['finished', 'rate_limit']],
    ['a retry', [limit, say('api_req_retried')], ['open', undefined]],
    ['a cancelled request', [request('', { cancelReason: 'user_cancelled' })], ['finished', 'interrupted']],
    ['a plan', [ask('plan_mode_respond', { response: 'First this.' })], ['waiting', 'completed']],
    [
      'an unknown record after the end',
      [say('completion_result', 'Done.'), say('hologram')],
      ['finished', 'completed'],
    ],
  ]) {
    it(`tells ${what}, in the list as in the entries`, async () => {
      const { head, state, problems } = await written([say('task', 'Go'), request(), ...steps]);
      assert.deepEqual([head.liveness.turn, head.stop?.reason], expected);
      assert.deepEqual([state().stop?.reason, problems], [head.stop?.reason, []]);
    });
  }

  it('keeps an answer in its turn, and the spend of what a rewind removed', async () => {
    const task = await written([
      say('task', 'Go'),
      say('deleted_api_reqs', { tokensIn: 70, tokensOut: 7 }),
      ask('followup', { question: 'Which?' }),
      say('user_feedback', 'Red'),
      say('completion_result', 'Done.HAS_CHANGES'),
      say('user_feedback', 'More'),
    ]);
    assert.deepEqual(story(task), [['Go', 'Which?', 'Red', 'Done.'], ['More']]);
    assert.deepEqual([task.state().counters.tokensOut, task.state().context], [7, null]);
  });

  it('shows a subtask as a sub-agent, whose work keeps its parent busy', async () => {
    const box = sandbox();
    clineTask(box, 'parent', [say('text', 'Go'), ask('tool', { tool: 'newTask' })], { extension: ROO, item: {} });
    const steps = [say('text', 'Edit a.js'), ask('tool', edit), request(), say('text', 'Next')];
    clineTask(box, 'child', steps, { extension: ROO, item: { parentTaskId: 'parent' }, start: Date.now() - 30_000 });
    const { sessions, head, state } = await read(box, 'parent');
    assert.deepEqual([sessions.length, head.liveness.turn], [1, 'open']);
    assert.deepEqual(state().subagents, [{ id: 'child', title: 'Edit a.js', changes: 1 }]);
  });

  describe('while they are watched', () => {
    let box, workspace;
    watchEach((opened) => ({ box, workspace } = opened));

    const isListed = (id) => until(() => workspace.session(`cline:${id}`), id);

    for (const [where, hasEditor] of [
      ['an editor that is in use', true],
      ['an editor that has never run', false],
    ]) {
      it(`lists the first task of Roo Code in ${where}, though all its folders are new`, async () => {
        if (hasEditor) writeFile(join(editorFolder(box), 'settings.json'), '{}');
        await workspace.refresh();
        // A watch looks once more when it is ready. These sessions use that up, so only an event can tell of the task.
        for (const id of ['s1', 's2', 's3']) {
          clineSession(box, id, [typed('Go')], { status: 'completed' });
          await isListed(id);
        }
        for (const id of ['first', 'second']) {
          clineTask(box, id, [say('text', 'Go')], { extension: ROO, item: {} });
          await isListed(id);
        }
      });
    }
  });
});

import assert from 'node:assert/strict';
import { upkeep } from '../../src/engine/checkpoints/upkeep';
import { engineOf } from '../../src/engine/engine';
import { repositoryBox } from '../support/repositories';
import { openWorkspace } from '../support/turns';
import { chatFolder, request, uri, whole, writeLog } from '../support/vscodeChats';

const KEY = 'vscode-chat:chat';

describe('a turn that the editor saves only after its end', () => {
  it('gets a checkpoint that says so, and does not credit it with the user’s own edit', async () => {
    const box = repositoryBox({ 'cart.ts': 'one\n', 'mine.txt': 'one\n' });
    const engine = async () => engineOf(await openWorkspace(box, assert.fail));
    const requests = [];
    async function saveTurn(response, timestamp, completedAt) {
      requests.push(request(requests.length, 'Go', response, { timestamp, modelState: { value: 1, completedAt } }));
      writeLog(chatFolder(box), [whole(requests)]);
      const workspace = await openWorkspace(box, assert.fail);
      await upkeep(workspace, workspace.session(KEY));
      return (await (await engine()).checkpoints(KEY)).at(-1);
    }
    await (await engine()).enable();

    const late = await saveTurn([{ value: 'Nothing to do.' }], Date.now() - 60_000, Date.now() - 50_000);
    assert.match(late.filesNote, /saved the end of this turn late/);

    const startedAt = Date.now();
    box.write('mine.txt', 'two\n');
    const edit = { kind: 'textEditGroup', uri: uri(box.write('cart.ts', 'two\n')), edits: [], done: true };
    const { id } = await saveTurn([edit], startedAt, Date.now());
    const { files, conflicts } = await (await engine()).previewChanges({ session: KEY, checkpoint: id }, 'revert');
    const ticks = Object.fromEntries([...files, ...conflicts].map(({ path, ticked }) => [path, ticked]));
    assert.deepEqual(ticks, { 'cart.ts': true, 'mine.txt': false });
  });
});

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { vscodeChat } from '../../src/sources/tools/vscode-chat';
import { jsonLines, sandbox, writeFile } from '../support/sandbox';
import { catalogOf, scopeOf } from '../support/sources';
import {
  call,
  chatFolder,
  messagesOf,
  OPEN,
  openChat,
  push,
  readLog,
  request,
  set,
  START,
  whole,
} from '../support/vscodeChats';

describe('a chat of VS Code’s of several megabytes', () => {
  const filler = [{ value: 'Say "{\\" and ,{"requestId":"x","timestamp": é '.repeat(4000) }];
  const requests = Array.from({ length: 12 }, (_, index) => request(index, `Step ${index} café`, filler));
  const last = request(12, 'Last', [call('run_in_terminal', { isConfirmed: undefined })], OPEN);
  const failed = { errorDetails: { message: 'No more.', isQuotaExceeded: true } };
  const ending = { result: failed, modelState: { value: 3, completedAt: START + 13 * 60_000 } };
  const lines = Object.entries(ending).map(([field, value]) => set(['requests', 12, field], value));
  const customTitle = 'The “big” one';
  const queued = { pendingRequests: [{ id: 'q', request: request(13, 'Queued') }] };
  const FORMS = {
    'many.jsonl': jsonLines([
      whole([]),
      ...[...requests, last].map((one) => push(['requests'], [one])),
      set(['customTitle'], customTitle),
      ...lines,
      push(['pendingRequests'], queued.pendingRequests),
    ]),
    'one.jsonl': `${jsonLines([whole([...requests, last], { customTitle }), ...lines])}{"kind":2,"k":["requests"],"v":[{"requestId":"r","timestamp":1`,
    'indented.json': JSON.stringify({ ...whole([...requests, { ...last, ...ending }]).v, customTitle }, null, 2),
  };

  for (const [name, text] of Object.entries(FORMS)) {
    it(`is listed from the ends of ${name}`, async () => {
      const box = sandbox();
      writeFile(join(chatFolder(box), name), text);
      const { head, state, entries } = await openChat(box);
      assert.deepEqual(
        [head.title, head.firstPrompt, Date.parse(head.startedAt), head.updatedAt, head.stop.reason],
        [customTitle, 'Step 0 café', START, entries.at(-1).at, 'rate_limit'],
      );
      assert.equal(state().turns.length, 13);
    });
  }

  for (const [name, more, turn, reason] of [
    ['waiting.jsonl', { ...OPEN, modelState: { value: 4 } }, 'waiting'],
    ['failed.jsonl', ending, 'finished', 'rate_limit'],
    ['open.json', { ...OPEN, modelState: { value: 2 } }, 'open'],
    ['old.json', { modelState: undefined, result: { timings: {} } }, 'finished', 'completed'],
  ]) {
    it(`is listed without parsing the one huge turn of ${name}`, async () => {
      const box = sandbox();
      const chat = whole([request(1, 'Only', [{ value: 'x'.repeat(5 * 2 ** 20) }], more)]);
      writeFile(join(chatFolder(box), name), JSON.stringify(name.endsWith('.json') ? chat.v : chat));
      const [head] = (await catalogOf(vscodeChat, scopeOf(box)).scan()).sessions;
      assert.deepEqual([head.firstPrompt, head.liveness.turn, head.stop?.reason], ['Only', turn, reason]);
    });
  }

  it('is read whole from a line of over 64 MB @long', async () => {
    const image = { result: { metadata: { toolCallResults: 'A'.repeat(70 * 2 ** 20) } } };
    const { problems, state } = await readLog([whole([request(1, 'One', [], image), request(2, 'Two')])]);
    assert.deepEqual([problems, messagesOf(state())], [[], [['One'], ['Two']]]);
  });
});

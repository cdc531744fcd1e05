import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join, relative } from 'node:path';
import { Workspace } from '../../src/catalog/workspace';
import { driftOf } from '../../src/engine/resume/drift';
import { vscodeChat } from '../../src/sources/tools/vscode-chat';
import { linesOf } from '../support/damage';
import { describeReaderProperties } from '../support/readerProperties';
import { sandbox } from '../support/sandbox';
import {
  call,
  chatFolder,
  installChat,
  messagesOf,
  openChat,
  readLog,
  OPEN,
  push,
  request,
  set,
  START,
  uri,
  whole,
  writeLog,
} from '../support/vscodeChats';

const gist = ({ kind, text, command, exitCode, action, path, name, reason, summary }, root = '') =>
  [kind, text, command, exitCode, action, path && relative(root, path), name, reason, summary]
    .filter((part) => part !== undefined)
    .join(' ');

const now = () => ({ ...OPEN, timestamp: Date.now() });

describe('a chat of VS Code’s', () => {
  for (const form of ['log', 'document']) {
    it(`gives what happened in a recorded ${form}`, async () => {
      const box = sandbox();
      installChat(box, form);
      const { head, entries, problems, state } = await openChat(box);
      assert.deepEqual(problems, []);
      assert.deepEqual(
        entries.map((entry) => gist(entry, box.root)),
        [
          'prompt Fix the cart total and run the tests.',
          'reply I will start with cart.js and its test.',
          'plan',
          'command node test.js 1',
          'file modify cart.js',
          'file modify NOTES.md',
          'command node test.js && echo passed 0',
          'plan',
          'reply The total now includes quantity and the test passes.',
          'turn_end completed',
          'prompt Remove the notes file.',
          'tool run_in_terminal',
          'reply I left the notes in place.',
          'turn_end completed',
          'prompt Think slowly about taxes.',
          'reply Working on it',
          'turn_end interrupted',
          'prompt Add discounts.',
          'error',
          'turn_end rate_limit',
        ],
      );
      const times = entries.map(({ at }) => at);
      assert.deepEqual(times, times.toSorted());
      assert.deepEqual([head.updatedAt, head.isSavedLate], [times.at(-1), true]);
      assert.deepEqual(head.stop, { reason: 'rate_limit', message: 'You have reached your monthly chat quota.' });
      assert.deepEqual(
        state().todos.map(({ status }) => status),
        ['completed', 'completed'],
      );
    });
  }

  it('waits at an approval, also in a document, which calls the turn cancelled', async () => {
    const [log, document] = [sandbox(), sandbox()];
    const path = installChat(log, 'log');
    fs.writeFileSync(path, linesOf(fs.readFileSync(path)).slice(0, 5).join('\n'));
    installChat(document, 'waiting-document');
    for (const { head, entries } of [await openChat(log), await openChat(document)]) {
      assert.deepEqual([head.liveness.turn, head.liveness.detail, head.stop], ['waiting', 'node test.js', null]);
      assert.ok(entries.every(({ kind }) => kind !== 'command' && kind !== 'turn_end'));
    }
  });

  it('holds back words that are still coming, unless their turn was abandoned', async () => {
    const words = [{ value: 'Half a sen' }];
    const live = await readLog([whole([request(1, 'Go', words, now())])]);
    assert.deepEqual([messagesOf(live.state()), live.head.liveness.turn], [[['Go']], 'open']);
    const abandoned = await readLog([whole([request(1, 'Go', words, OPEN)])]);
    assert.deepEqual([messagesOf(abandoned.state()), abandoned.head.stop], [[['Go', 'Half a sen']], null]);
  });

  it('does not take the reopening of an abandoned chat for work', async () => {
    const reopened = set(['requests', 0, 'modelState'], { value: 2, completedAt: Date.now() });
    const { head } = await readLog([whole([request(1, 'Go', [], OPEN)]), reopened]);
    assert.deepEqual([head.stop.reason, Date.parse(head.updatedAt)], ['interrupted', START + 60_000]);
  });

  it('reads Copilot’s edits, without the code fences around them', async () => {
    const box = sandbox();
    const [old, fresh] = ['old.js', 'new.js'].map((name) => uri(join(box.root, name)));
    const naming = (target) => ({ invocationMessage: { value: 'At [](x)', uris: { x: target } } });
    const fence = { value: '\n````\n' };
    const response = [
      call('copilot_readFile', naming(old)),
      call('copilot_createFile', naming(fresh)),
      ...[fence, { kind: 'undoStop' }, { kind: 'codeblockUri', uri: fresh, isEdit: true }, fence],
      { kind: 'textEditGroup', uri: fresh, edits: [[{ text: 'quokka' }], []], done: true },
      call('copilot_replaceString', { resultDetails: { isError: true } }),
      { kind: 'workspaceEdit', edits: [{ oldResource: old }] },
      { kind: 'aKindOfNextYear', value: 'Not a reply.' },
      { value: 'Done.' },
    ];
    const { entries } = await readLog([whole([request(1, 'Go', response)])], box);
    assert.deepEqual(
      entries.slice(1, -1).map((entry) => gist(entry, box.root)),
      ['file read old.js', 'file create new.js', 'tool copilot_replaceString', 'file delete old.js', 'reply Done.'],
    );
    assert.equal(entries[2].written, 'quokka');
  });

  it('counts a command as a test only where it has an exit code, and takes the user’s version of it', async () => {
    const run = (data) => call('run_in_terminal', { toolSpecificData: { kind: 'terminal', ...data } });
    const response = [
      run({
        commandLine: { original: 'npm test', userEdited: 'npm test cart' },
        terminalCommandState: { exitCode: 1 },
      }),
      run({ command: 'npm test' }),
      run({ command: 'npm test', isBackground: true, terminalCommandState: { exitCode: 0 } }),
    ];
    const { entries, state } = await readLog([whole([request(1, 'Go', response)])]);
    assert.deepEqual(
      entries.slice(1, -1).map(({ kind }) => kind),
      ['command', 'tool', 'tool'],
    );
    assert.equal(state().lastTest.command, 'npm test cart');
  });

  it('spells a path as the system that wrote it does', async () => {
    const edit = (target) => ({ kind: 'textEditGroup', uri: target, edits: [], done: true });
    const targets = [
      { scheme: 'file', path: '/c:/shop/a.js' },
      { scheme: 'file', authority: 'server', path: '/share/a.js' },
      { scheme: 'untitled', path: 'Untitled-1' },
    ];
    const { entries } = await readLog([whole([request(1, 'Go', targets.map(edit))])]);
    assert.deepEqual(
      entries.flatMap(({ path }) => path ?? []),
      ['c:\\shop\\a.js', '\\\\server\\share\\a.js'],
    );
  });

  it('finds the tokens wherever a version puts them, and the window of the model that was used', async () => {
    const selectedModel = { identifier: 'copilot/big', metadata: { maxInputTokens: 900, maxOutputTokens: 100 } };
    const requests = [
      { modelId: 'copilot/small', result: { usage: { promptTokens: 100, completionTokens: 1 } } },
      { modelId: 'copilot/auto', completionTokens: 2, result: { metadata: { resolvedModel: 'picked' } } },
      {
        modelId: 'copilot/big',
        result: { metadata: { promptTokens: 500, outputTokens: 3, summary: { text: 'Gist' } } },
      },
    ].map((more, index) => request(index, 'Go', [], more));
    const { entries, state } = await readLog([whole(requests, { inputState: { selectedModel } })]);
    const pick = (kind, ...fields) =>
      entries.filter((entry) => entry.kind === kind).map((entry) => fields.map((field) => entry[field]).join());
    assert.deepEqual(pick('spend', 'model', 'input', 'output'), ['small,100,1', 'picked,0,2', 'big,500,3']);
    assert.deepEqual(pick('context', 'used', 'total'), ['100,', '500,1000']);
    assert.equal(state().compactionSummary, 'Gist');
  });

  for (const [errorDetails, reason] of [
    [{ message: 'Please wait 20 seconds before trying again.', isRateLimited: true }, 'error'],
    [{ message: 'You have hit your weekly rate limit.', isRateLimited: true }, 'rate_limit'],
    [{ message: 'prompt token count of 9 exceeds the limit of 8' }, 'context_full'],
    [{ message: 'Canceled', code: 'canceled' }, 'interrupted'],
  ]) {
    it(`stops with ${reason} on “${errorDetails.message}”`, async () => {
      const { head } = await readLog([
        whole([request(1, 'Go', [], { modelState: undefined, result: { errorDetails } })]),
      ]);
      assert.equal(head.stop.reason, reason);
    });
  }

  it('takes neither the editor’s own prompts nor its answers on autopilot for the user’s', async () => {
    const asked = { kind: 'questionCarousel', isUsed: true, questions: [{ id: 'q' }], data: { q: 'Nobody is here.' } };
    const { state } = await readLog([
      whole([
        request(1, 'Go', [asked], { modeInfo: { permissionLevel: 'autopilot' } }),
        request(2, 'The terminal has finished.', [{ value: 'Seen.' }], { isSystemInitiated: true }),
      ]),
    ]);
    assert.deepEqual(messagesOf(state()), [['Go', 'Seen.']]);
  });

  it('marks a prompt that was edited as taken back, and is named after the new one', async () => {
    const box = sandbox();
    installChat(box, 'edited');
    const { head, entries, state } = await openChat(box);
    assert.equal(entries.find(({ kind }) => kind === 'rewind').from, entries[0].key);
    assert.deepEqual(messagesOf(state()), [['Add a tax of seven percent', 'Noted.']]);
    assert.equal(head.firstPrompt, 'Add a tax of seven percent');
  });

  it('tells a sub-agent’s work from its own, and keeps the answer to a question', async () => {
    const box = sandbox();
    installChat(box, 'delegated');
    const { entries, problems, state } = await openChat(box);
    const delegated = entries.filter(({ subagent }) => subagent).map((entry) => gist(entry, box.root));
    assert.deepEqual(delegated.sort(), [
      'command ls 0',
      'file modify NOTES.md',
      'prompt Write the notes\n\nPut the rules into NOTES.md',
      'reply The notes are written.',
    ]);
    assert.deepEqual(messagesOf(state()).slice(2), [
      ['Delegate the notes', 'The helper wrote the notes.'],
      ['Ask me about rounding', 'Half even', 'I will round that way.'],
    ]);
    assert.equal(entries.find(({ question }) => question).question, 'How should totals be rounded?');
    assert.deepEqual(problems, []);
  });

  it('keeps its keys when the editor shortens the log to one line', async () => {
    const [first, second] = [request(1, 'One', [call('search'), { value: 'A' }]), request(2, 'Two', [{ value: 'B' }])];
    const grown = await readLog([
      whole([{ ...first, ...OPEN, response: [] }]),
      push(['requests', 0, 'response'], first.response.slice(0, 1)),
      set(['requests', 0, 'result'], first.result),
      set(['requests', 0, 'modelState'], first.modelState),
      push(['requests', 0, 'response'], first.response.slice(1)),
      push(['requests'], [second]),
    ]);
    assert.deepEqual(grown.entries, (await readLog([whole([first, second])])).entries);
  });

  it('goes on after the line that added a request was lost', async () => {
    const { state } = await readLog([
      whole([request(1, 'One')]),
      push(['requests'], [request(3, 'Three', [], OPEN)]),
      push(['requests', 2, 'response'], [{ value: 'Answer' }]),
      set(['requests', 2, 'modelState'], { value: 1 }),
    ]);
    assert.deepEqual(messagesOf(state()), [['One'], ['Three', 'Answer']]);
  });

  it('refuses a line that would change a prototype, and passes over one of an unknown kind', async () => {
    const { problems, entries } = await readLog([
      whole([request(1, 'Go')]),
      set(['requests', 0, 'result', '__proto__', 'polluted'], true),
      { kind: 9, k: ['requests'] },
    ]);
    assert.deepEqual([problems.map(({ line }) => line), {}.polluted, entries.length], [[2], undefined, 2]);
  });

  it('does not take its own edit, whose time it lacks, for a later one of somebody else’s', async () => {
    const box = sandbox();
    const edit = { kind: 'textEditGroup', uri: uri(box.write('a.js', '')), edits: [], done: true };
    const timestamp = Date.now() - 600_000;
    writeLog(chatFolder(box), [whole([request(1, 'Go', [edit], { ...OPEN, timestamp })])]);
    const workspace = await Workspace.open({ ...box, warn: () => undefined });
    const [session] = workspace.sessions();
    const before = { id: 'earlier', createdAt: new Date(timestamp - 1000).toISOString(), snapshot: null };
    const drift = await driftOf(workspace, session, (await workspace.log(session)).state(), undefined, before);
    assert.deepEqual(drift.changed, []);
  });
});

describeReaderProperties('VS Code chat', vscodeChat, (box) => installChat(box, 'log'));
describeReaderProperties('VS Code chat, older', vscodeChat, (box) => installChat(box, 'document'), { format: 'json' });

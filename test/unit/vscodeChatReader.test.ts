import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join, relative } from 'node:path';
import { Workspace } from '../../src/catalog/workspace';
import { driftOf } from '../../src/engine/resume/drift';
import { vscodeChat } from '../../src/sources/tools/vscode-chat';
import { linesOf } from '../support/damage';
import { describeReaderProperties } from '../support/readerProperties';
import { jsonLines, sandbox, writeFile } from '../support/sandbox';
import { catalogOf, readAll, scopeOf } from '../support/sources';
import {
  call,
  chatFolder,
  installChat,
  OPEN,
  push,
  request,
  set,
  START,
  uri,
  whole,
  writeLog,
} from '../support/vscodeChats';

async function open(box) {
  const finder = catalogOf(vscodeChat, scopeOf(box));
  const [head] = (await finder.scan()).sessions;
  return Object.assign(await readAll(finder, head), { head });
}

function read(lines, box = sandbox()) {
  writeLog(chatFolder(box), lines);
  return open(box);
}

const gist = ({ kind, text, command, exitCode, action, path, name, reason, summary }, root = '') =>
  [kind, text, command, exitCode, action, path && relative(root, path), name, reason, summary]
    .filter((part) => part !== undefined)
    .join(' ');

const messagesOf = (state) => state.turns.map(({ messages }) => messages.map(({ text }) => text));
const now = () => ({ ...OPEN, timestamp: Date.now() });

describe('a chat of VS Code’s', () => {
  for (const form of ['log', 'document']) {
    it(`gives what happened in a recorded ${form}`, async () => {
      const box = sandbox();
      installChat(box, form);
      const { head, entries, problems, state } = await open(box);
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
    for (const { head, entries } of [await open(log), await open(document)]) {
      assert.deepEqual([head.liveness.turn, head.liveness.detail, head.stop], ['waiting', 'node test.js', null]);
      assert.ok(entries.every(({ kind }) => kind !== 'command' && kind !== 'turn_end'));
    }
  });

  it('holds back words that are still coming, unless their turn was abandoned', async () => {
    const words = [{ value: 'Half a sen' }];
    const live = await read([whole([request(1, 'Go', words, now())])]);
    assert.deepEqual([messagesOf(live.state()), live.head.liveness.turn], [[['Go']], 'open']);
    const abandoned = await read([whole([request(1, 'Go', words, OPEN)])]);
    assert.deepEqual([messagesOf(abandoned.state()), abandoned.head.stop], [[['Go', 'Half a sen']], null]);
  });

  it('does not take the reopening of an abandoned chat for work', async () => {
    const reopened = set(['requests', 0, 'modelState'], { value: 2, completedAt: Date.now() });
    const { head } = await read([whole([request(1, 'Go', [], OPEN)]), reopened]);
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
    const { entries } = await read([whole([request(1, 'Go', response)])], box);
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
    const { entries, state } = await read([whole([request(1, 'Go', response)])]);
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
    const { entries } = await read([whole([request(1, 'Go', targets.map(edit))])]);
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
    const { entries, state } = await read([whole(requests, { inputState: { selectedModel } })]);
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
      const { head } = await read([whole([request(1, 'Go', [], { modelState: undefined, result: { errorDetails } })])]);
      assert.equal(head.stop.reason, reason);
    });
  }

  it('takes neither the editor’s own prompts nor its answers on autopilot for the user’s', async () => {
    const asked = { kind: 'questionCarousel', isUsed: true, questions: [{ id: 'q' }], data: { q: 'Nobody is here.' } };
    const { state } = await read([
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
    const { head, entries, state } = await open(box);
    assert.equal(entries.find(({ kind }) => kind === 'rewind').from, entries[0].key);
    assert.deepEqual(messagesOf(state()), [['Add a tax of seven percent', 'Noted.']]);
    assert.equal(head.firstPrompt, 'Add a tax of seven percent');
  });

  it('tells a sub-agent’s work from its own, and keeps the answer to a question', async () => {
    const box = sandbox();
    installChat(box, 'delegated');
    const { entries, problems, state } = await open(box);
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
    const grown = await read([
      whole([{ ...first, ...OPEN, response: [] }]),
      push(['requests', 0, 'response'], first.response.slice(0, 1)),
      set(['requests', 0, 'result'], first.result),
      set(['requests', 0, 'modelState'], first.modelState),
      push(['requests', 0, 'response'], first.response.slice(1)),
      push(['requests'], [second]),
    ]);
    assert.deepEqual(grown.entries, (await read([whole([first, second])])).entries);
  });

  it('goes on after the line that added a request was lost', async () => {
    const { state } = await read([
      whole([request(1, 'One')]),
      push(['requests'], [request(3, 'Three', [], OPEN)]),
      push(['requests', 2, 'response'], [{ value: 'Answer' }]),
      set(['requests', 2, 'modelState'], { value: 1 }),
    ]);
    assert.deepEqual(messagesOf(state()), [['One'], ['Three', 'Answer']]);
  });

  it('refuses a line that would change a prototype, and passes over one of an unknown kind', async () => {
    const { problems, entries } = await read([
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

  describe('of several megabytes', () => {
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
        const { head, state, entries } = await open(box);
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
      const { problems, state } = await read([whole([request(1, 'One', [], image), request(2, 'Two')])]);
      assert.deepEqual([problems, messagesOf(state())], [[], [['One'], ['Two']]]);
    });
  });
});

describeReaderProperties('VS Code chat', vscodeChat, (box) => installChat(box, 'log'));
describeReaderProperties('VS Code chat, older', vscodeChat, (box) => installChat(box, 'document'), { format: 'json' });

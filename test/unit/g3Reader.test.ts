import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { entryText } from '../../src/model/entry';
import { g3 } from '../../src/sources/tools/g3';
import { promptsOf } from '../support/briefings';
import { editJson, G3_SAMPLES as IDS, g3Path, installG3 } from '../support/g3Sessions';
import { sandbox, writeFile } from '../support/sandbox';
import { catalogOf, readAll, scopeOf } from '../support/sources';

const user = (content, rest = {}) => ({ role: 'user', content, ...rest });
const assistant = (content, rest = {}) => ({ role: 'assistant', content, ...rest });
const call = (tool, args) => `{"tool": "${tool}", "args": ${JSON.stringify(args)}}`;
const shell = (command, output) => [assistant(call('shell', { command })), user(`Tool result: ${output}`)];
const todosOf = ({ state }) => state().todos.map(({ status, text }) => `${status}: ${text}`);
const story = ({ entries }) =>
  entries
    .filter(({ kind }) => !['spend', 'counters', 'context', 'turn_end'].includes(kind))
    .map((entry) => `${entry.kind}: ${entryText(entry)}`);

describe('g3: reading a session', () => {
  let box;
  beforeEach(() => (box = installG3(sandbox())));

  async function read(id) {
    const finder = catalogOf(g3, scopeOf(box));
    const head = (await finder.scan()).sessions.find((session) => session.id === id);
    return Object.assign(await readAll(finder, head), { head });
  }

  function readHistory(history, status = 'completed') {
    const json = { timestamp: 1770000000, status, context_window: { conversation_history: history } };
    writeFile(g3Path(box, 'made_up_1', 'session.json'), JSON.stringify(json));
    return read('made_up_1');
  }

  it('reads structured calls, a plan and token counts', async () => {
    const session = await read(IDS.current);
    assert.equal(
      session.entries.map(({ kind }) => kind).join(' '),
      'spend counters context system system prompt reply file command plan file reply turn_end',
    );
    const { context, counters, files } = session.state();
    assert.deepEqual(context, { used: 8910, total: 198_000, percent: 4.5 });
    assert.deepEqual([counters.tokensIn, counters.tokensOut, counters.cacheHits], [32_200, 910, 3]);
    assert.deepEqual([files[0].path, files[0].modified, files[0].reads], ['src/checkout.ts', true, 1]);
    assert.deepEqual([session.entries[8].failed, session.entries[10].added, session.entries[10].removed], [true, 1, 1]);
    assert.deepEqual(todosOf(session), [
      'in_progress: Add the field to the checkout form',
      'pending: Validate codes on the server',
      'pending: Report usage to the finance sheet (blocked: No access to the sheet)',
    ]);
  });

  it('reads an error entry with its details', async () => {
    const { errors, stop } = (await read(IDS.overflowed)).state();
    assert.deepEqual(errors, [{ message: 'prompt is too long', detail: 'Turn: 1\nRole: Player' }]);
    assert.equal(stop.reason, 'context_full');
  });

  it('reads thinned output from its file, and claims no outcome without it', async () => {
    const { output, tokens } = (await read(IDS.full)).entries.find(({ kind }) => kind === 'command');
    assert.match(output, /^order 1000 \| paid/);
    assert.ok(tokens < 100, 'only the pointer fills the context');
    fs.rmSync(g3Path(box, IDS.full, 'thinned'), { recursive: true });
    assert.match(story(await read(IDS.full))[3], /^tool: shell\n.*\nTool result saved to /);
  });

  it('makes a session of latest.json alone, under its legacy field names too', async () => {
    fs.rmSync(g3Path(box, IDS.full, 'session.json'));
    editJson(g3Path(box, IDS.full, 'latest.json'), (json) => {
      Object.assign(json, {
        final_output_summary: 'Done.',
        summary: undefined,
        todo_snapshot: '- [ ] Drop the column',
      });
    });
    const session = await read(IDS.full);
    assert.deepEqual(story(session), [
      'plan: Drop the column',
      'prompt: Migrate the orders table to UUID keys',
      'reply: Done.',
    ]);
    assert.deepEqual(session.state().context, { used: null, total: null, percent: 86.4 });
  });

  it('tells what was typed from what g3 says as the user', async () => {
    const session = await readHistory([
      user('Create a plan: Add paging'),
      user('MEMORY CHECKPOINT: save what you know'),
      user('💬 **User message sent while you were working** (reply soon)\n\nUse a cursor\n\nPlease'),
      user('Previous conversation summary:\n\nPaging is half done'),
      user('[Session Resumed]\n\nPrevious session summary:\nStill half done'),
      assistant('Older turns are on disk', { kind: 'DehydratedStub' }),
      assistant('🕝 2m 3.0s | 💭 4.1s'),
      { role: 'operator', content: 'An unknown role is the user' },
    ]);
    assert.deepEqual(story(session), [
      'prompt: Add paging',
      'system: MEMORY CHECKPOINT: save what you know',
      'prompt: Use a cursor\n\nPlease',
      'compaction: Paging is half done',
      'compaction: Previous session summary:\nStill half done',
      'system: Older turns are on disk',
      'prompt: An unknown role is the user',
    ]);
    assert.match(session.problems[0].cause, /unknown role/);
  });

  it('keeps queued words in their turn, and passes over a bare command and its own nudges', async () => {
    const { head, entries } = await readHistory([
      user('/status'),
      assistant('Looking.'),
      user('Please continue until you are done. Provide a summary when complete.'),
      assistant('Still looking.'),
      user('💬 **User message sent while you were working**\n\nFix the tax'),
      assistant('Fixed.'),
    ]);
    assert.equal(head.firstPrompt, 'Fix the tax');
    assert.deepEqual(
      entries.slice(1).map(({ kind, midTurn }) => (midTurn ? 'mid-turn' : kind)),
      ['prompt', 'reply', 'system', 'reply', 'mid-turn', 'reply', 'turn_end'],
    );
  });

  it("keeps the goal from the record's description once a compaction has dropped it", async () => {
    editJson(g3Path(box, IDS.agent, 'session.json'), (json) => {
      json.context_window.conversation_history = [user('Previous conversation summary: so far'), user('Go on')];
    });
    const { head, state } = await read(IDS.agent);
    assert.deepEqual([head.firstPrompt, promptsOf(state())[0]], ['Split the cart module', 'Split the cart module']);
  });

  it('finds the call at the end of legacy text, whatever comes before it', async () => {
    const ls = call('shell', { command: 'ls' });
    const session = await readHistory([
      assistant(`Let me look:Let me look:\n\n${ls}\n\n{"tool\n\n${ls}`),
      user('Tool result: a.ts'),
      assistant(`Like this:\n\n\`\`\`json\n\n${ls}`),
      user('Tool result: a.ts'),
      assistant('{"tool": "final_output", "args": {"summary": "Raw\nline break"}}'),
    ]);
    assert.deepEqual(story(session), [
      'reply: Let me look:',
      'command: ls\na.ts',
      'reply: Like this:',
      'command: ls\na.ts',
      'reply: Raw\nline break',
    ]);
  });

  it('counts no failed or unanswered edit as a change, and no quoted mark as a failure', async () => {
    const edit = assistant(call('str_replace', { file_path: 'a.ts', diff: '' }));
    const history = [edit, user('Tool result: ❌ no match'), ...shell('cat log', 'one ❌ inside'), edit];
    const outcomes = ({ entries }) => entries.flatMap((entry) => ('failed' in entry ? [entry.failed] : []));
    const ended = await readHistory(history, 'cancelled');
    assert.deepEqual([outcomes(ended), ended.state().eventCount], [[true, false, true], 0]);
    assert.deepEqual(outcomes(await readHistory(history, 'running')), [true, false]);
  });

  it('keeps every key as turns are added and thinned, and reuses none after a compaction', async () => {
    const keys = async (history) => (await readHistory(history)).entries.map(({ key }) => key);
    const first = [user('Test it'), ...shell('npm test', 'long output'), assistant('Done')];
    const before = await keys(first);
    const thinned = first.with(2, user('Tool result saved to /gone.txt'));
    assert.deepEqual((await keys([...thinned, ...first])).slice(0, before.length), before);
    const compacted = await keys([user('Previous conversation summary: tested'), ...first]);
    assert.deepEqual(
      compacted.slice(1).filter((key) => before.includes(key)),
      [],
    );
  });

  describe('todos', () => {
    const todoFile = (id, text) => writeFile(g3Path(box, id, 'todo.g3.md'), text);

    it("come from the record's snapshot, until the session goes on", async () => {
      todoFile(IDS.agent, '- [ ] From the file');
      assert.deepEqual(todosOf(await read(IDS.agent)), [
        'completed: Move tax rules to src/tax.ts',
        'pending: Move shipping rules',
        'pending: Keep the free-shipping test green',
      ]);
      editJson(g3Path(box, IDS.agent, 'session.json'), (json) => (json.timestamp += 60));
      assert.deepEqual(todosOf(await read(IDS.agent)), ['pending: From the file']);
    });

    it('are list items of any marker, and no box in prose or code', async () => {
      todoFile(IDS.olderAgent, 'Write - [ ] for open.\r\n```\r\n- [ ] code\r\n```\r\n* [ ] Star\r\n1. [X] Number\r\n');
      assert.deepEqual(todosOf(await read(IDS.olderAgent)), ['pending: Star', 'completed: Number']);
    });

    it('have nothing open in a plan whose last items are blocked', async () => {
      const plan = 'items:\n- {id: a, description: One, state: done}\n- {id: b, description: Two, state: blocked}';
      writeFile(g3Path(box, IDS.current, 'plan.g3.md'), plan);
      const session = await read(IDS.current);
      assert.deepEqual([todosOf(session), session.state().findings[0].summary], [['completed: One'], 'Two (blocked)']);
    });

    it('fall back on the conversation where the plan file is unsound', async () => {
      const file = writeFile(g3Path(box, IDS.current, 'plan.g3.md'), '```yaml\nitems: [\n```');
      const session = await read(IDS.current);
      assert.deepEqual(
        [todosOf(session).length, session.problems],
        [3, [{ file, cause: 'the plan is not valid YAML' }]],
      );
    });
  });
});

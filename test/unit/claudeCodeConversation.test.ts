import assert from 'node:assert/strict';
import { handoffTag } from '../../src/model/handoff';
import { claudeCode } from '../../src/sources/tools/claude-code';
import { sessionDigest } from '../../src/catalog/listing';
import { written, writeSession } from '../support/claudeSession';
import { describeReaderProperties } from '../support/readerProperties';

const REJECTED = "The user doesn't want to proceed with this tool use. The tool use was rejected (eg. a file edit).";
const SAID = `${REJECTED} To tell you how to proceed, the user said:\n`;
const MEMORY_NOTE = "\n\nNote: The user's next message may contain a correction or preference. Pay close attention.";

const text = (value) => ({ type: 'text', text: value });
const work = (rows) => rows.tool('Read', { file_path: '/a.ts' }, 'ok');
const queue = (operation, content, extra = {}) => ({ type: 'queue-operation', operation, content, ...extra });
const attached = (rows, prompt, extra = {}) =>
  rows.row('attachment', { attachment: { type: 'queued_command', commandMode: 'prompt', prompt, ...extra } });

/** The prompts and rewinds, with `+` before words that came in the middle of a turn. */
async function said(write) {
  const { entries } = await written(write);
  return entries.flatMap((entry) => {
    if (entry.kind === 'rewind') return `rewind ${entries.find(({ key }) => key === entry.from).text}`;
    if (entry.kind !== 'prompt') return [];
    return `${entry.midTurn ? '+' : ''}${entry.question ? `${entry.question} ` : ''}${entry.text}`;
  });
}

/** Each case is the rows after a first prompt, and what the user said in them. */
function inOneTurn(cases) {
  for (const [name, [write, expected]] of Object.entries(cases)) {
    it(name, async () => {
      assert.deepEqual(await said((rows) => [rows.prompt('Go'), ...write(rows)]), ['Go', ...expected]);
    });
  }
}

describe('Claude Code: words in dialogs', () => {
  const declined = (name, result) => (rows) => rows.tool(name, {}, result, { failed: true });
  const questions = [{ question: 'Which "store"?' }, { question: 'Tests?' }];
  const asked = (result, toolUseResult) => (rows) =>
    rows.tool('AskUserQuestion', { questions }, result, { toolUseResult });
  const beside = (block) => (rows) => [
    rows.call('a', 'Bash', { command: 'ls' }),
    rows.user([{ type: 'tool_result', tool_use_id: 'a', content: 'ok' }, block]),
  ];
  inOneTurn({
    'keeps the reason for declining': [declined('Bash', `${SAID}No.\nNever.${MEMORY_NOTE}`), ['+No.\nNever.']],
    'keeps the reason for rejecting a plan': [declined('ExitPlanMode', [text(`${SAID}Smaller`)]), ['+Smaller']],
    "reads the editor extension's wording": [
      declined('Edit', `${REJECTED} The user provided the following reason for the rejection: Later`),
      ['+Later'],
    ],
    'finds no words in a bare refusal': [declined('Bash', `${REJECTED} STOP what you are doing.`), []],
    'finds no words in output that quotes a refusal': [declined('Bash', `Exit code 1\n${SAID}No`), []],
    'finds no words in a file that holds a refusal': [(rows) => rows.tool('Read', {}, `${SAID}No`), []],
    'finds no words in an approved plan': [(rows) => rows.tool('ExitPlanMode', {}, 'User has approved your plan.'), []],
    'keeps what was typed while approving': [beside(text('Only staging')), ['+Only staging']],
    'leaves out a fixed text beside a result': [beside(text('Tool loaded.')), []],
    'leaves out a reminder beside a result': [beside(text('<system-reminder>Hi</system-reminder>')), []],
    "leaves out a tool's image": [beside({ type: 'image' }), []],
    'gives each answer with its question': [
      asked('', { answers: { 'Store?': 'Postgres', 'Tests?': ['Unit', 'CLI'], 'Skipped?': '' } }),
      ['+Store? Postgres', '+Tests? Unit, CLI'],
    ],
    'adds notes, once': [
      asked('', {
        answers: { 'A?': 'Yes', 'B?': 'Mine', 'C?': '(notes only)' },
        annotations: { 'A?': { notes: 'Soon', preview: 'x' }, 'B?': { notes: 'Mine' }, 'C?': { notes: 'Ask Jo' } },
      }),
      ['+A? Yes\nSoon', '+B? Mine', '+C? Ask Jo'],
    ],
    'keeps one reply to all questions': [asked('', { answers: {}, response: 'Neither' }), ['+Neither']],
    'reads answers from the sentence alone': [
      asked(
        'User has answered your questions: "Which "store"?"="The "new" one" user notes: v16, "Tests?"="No". You can now continue with the answers in mind.',
      ),
      ['+Which "store"? The "new" one\nv16', '+Tests? No'],
    ],
    'keeps only the answers when the user leaves the questions to talk': [
      declined(
        'AskUserQuestion',
        `${SAID}The user wants to clarify these questions.\n\n    Questions asked:\n- "A?"\n  Answer: Yes\n  User notes: Soon\n- "B?"\n  (No answer provided)${MEMORY_NOTE}`,
      ),
      ['+A? Yes\nSoon'],
    ],
  });
});

describe('Claude Code: queued prompts', () => {
  const [enqueue, remove, dequeue] = [queue('enqueue', 'Also'), queue('remove'), queue('dequeue')];
  const task = queue('enqueue', '{"task_id":"b1","task_type":"local_bash"}');
  const over = (rows) => rows.row('system', { subtype: 'turn_duration' });
  inOneTurn({
    'takes a removal for delivery': [(rows) => [enqueue, enqueue, remove, remove, work(rows)], ['+Also']],
    'keeps the same words typed twice': [
      (rows) => [enqueue, queue('enqueue', 'Also', { timestamp: '2026-03-02T10:00:09Z' }), remove, remove, work(rows)],
      ['+Also', '+Also'],
    ],
    'serves the user before a task': [(rows) => [task, enqueue, remove, work(rows)], ['+Also']],
    'keeps words that a usage limit follows': [(rows) => [enqueue, remove, rows.apiError('429')], ['+Also']],
    'counts an attachment after the removal once': [
      (rows) => [enqueue, remove, attached(rows, [text('Also, spelled out')]), work(rows)],
      ['+Also, spelled out'],
    ],
    'counts an attachment before the removal once': [
      (rows) => [enqueue, attached(rows, 'Also'), queue('remove', 'Also', { reason: 'absorbed_mid_turn' }), work(rows)],
      ['+Also'],
    ],
    'counts a prompt that waited for the next turn once': [
      (rows) => [enqueue, rows.reply('Done'), dequeue, rows.prompt('Also'), task, remove, work(rows)],
      ['Also'],
    ],
    'keeps the order when notices are cleared as a turn ends': [
      (rows) => [
        [task, enqueue, queue('enqueue', 'Next'), remove, dequeue, over(rows)],
        [rows.prompt('Also'), remove, ...work(rows)],
      ],
      ['Also', '+Next'],
    ],
    'leaves out what was pulled back to edit': [(rows) => [enqueue, queue('popAll'), task, remove, work(rows)], []],
    'leaves out what was removed for another reason': [
      (rows) => [enqueue, queue('remove', 'Also', { reason: 'cancelled' }), work(rows)],
      [],
    ],
    'leaves out what still waits': [(rows) => [enqueue, queue('remove', task.content), work(rows)], []],
    'leaves out a command that waits': [(rows) => [task, queue('enqueue', '/clear'), remove, work(rows)], []],
    'leaves out what a program queued': [
      (rows) => [enqueue, remove, attached(rows, 'Also', { origin: { kind: 'peer' } }), work(rows)],
      [],
    ],
    'forgets what a killed process left': [(rows) => [enqueue, rows.prompt('New'), task, remove, work(rows)], ['New']],
    'opens a turn with an attachment where none is open': [
      (rows) => [rows.reply('Done'), attached(rows, 'Also')],
      ['Also'],
    ],
  });
});

describe('Claude Code: text that nobody typed', () => {
  const builtIn = (name, args) => `<command-name>/${name}</command-name>\n<command-args>${args}</command-args>`;
  const plan = 'Implement the following plan:\n\n# Gift cards';
  const advice =
    '\n\n\nIf you need specific details from before exiting plan mode (like code), read: /a b.jsonl' +
    '\n\nIf this plan can be broken down into multiple independent tasks, consider a team.';
  inOneTurn({
    'leaves out notices': [
      (rows) =>
        [
          'Operation stopped by hook: Busy',
          'Stop hook feedback:\n- Run the tests',
          'UserPromptSubmit operation blocked by hook:\nNo',
          '<session-start-hook>Hello</session-start-hook>',
          '<agent-notification>\n</agent-notification>',
          '<cross-session-message from="a">Hi</cross-session-message>',
          'Unknown skill: comit',
        ].map((notice) => rows.user(notice)),
      [],
    ],
    'keeps a notice that the user pasted': [
      (rows) => [rows.prompt('Operation stopped by hook: why?'), rows.user('Stop hook says no. Why?')],
      ['Operation stopped by hook: why?', 'Stop hook says no. Why?'],
    ],
    'keeps the words of built-in commands that go to the model': [
      (rows) =>
        [builtIn('goal', 'Ship it'), builtIn('goal', 'clear'), builtIn('plan', ''), builtIn('model', 'opus')].map(
          (command) => rows.user(command),
        ),
      ['/goal Ship it'],
    ],
    'strips the advice after a plan, and keeps the feedback': [
      (rows) => [rows.user(plan + advice), rows.user(`${plan}${advice}\n\nUser feedback on this plan: Be quick`)],
      [plan, `${plan}\n\nUser feedback on this plan: Be quick`],
    ],
  });
});

describe('Claude Code: rewinds', () => {
  const turn = (rows, prompt, extra = {}) => [rows.prompt(prompt, extra), ...work(rows), rows.reply('Done')];
  /** Gives the rows that follow a finished turn and a second one, `B`. `back` points to the end of the first. */
  const afterTwoTurns = (write) => (rows) => {
    const first = rows.reply('Done');
    return [first, turn(rows, 'B'), ...write(rows, { parentUuid: first.uuid }, first)];
  };
  const noRewind = (write) => [afterTwoTurns((...args) => [...write(...args), args[0].prompt('C')]), ['B', 'C']];
  inOneTurn({
    'takes back every turn since the parent, again and again': [
      afterTwoTurns((rows, back) => [turn(rows, 'C'), turn(rows, 'D', back), turn(rows, 'E', back), turn(rows, 'F')]),
      ['B', 'C', 'rewind B', 'D', 'rewind D', 'E', 'F'],
    ],
    'follows a branch that starts with a local command': [
      afterTwoTurns((rows, back) => [
        rows.row('system', { subtype: 'local_command', ...back }),
        rows.row('progress'),
        rows.prompt('C'),
      ]),
      ['B', 'rewind B', 'C'],
    ],
    'takes back a first prompt that was withdrawn': [
      (rows) => [rows.prompt('Again', { parentUuid: null })],
      ['rewind Go', 'Again'],
    ],
    'sees none in a late tool result': noRewind((rows, back) => [rows.result('late', '', back)]),
    "sees none in hooks' rows": noRewind((rows, back) => [
      rows.row('progress', back),
      rows.row('attachment', { attachment: { type: 'async_hook_response' }, ...back }),
      rows.row('system', { subtype: 'stop_hook_summary', ...back }),
    ]),
    'sees none in a repeated row': noRewind((rows, back, first) => [first]),
    'sees none in a compaction that keeps earlier rows': noRewind((rows, back) => [
      rows.row('system', { subtype: 'compact_boundary', parentUuid: null }),
      rows.user('Summary', { isCompactSummary: true, ...back }),
    ]),
    'sees none where the parent is lost': [
      afterTwoTurns((rows) => [turn(rows, 'C', { parentUuid: null }), turn(rows, 'D', { parentUuid: 'lost' })]),
      ['B', 'C', 'D'],
    ],
    'sees none in a resume that starts a new chain': [
      (rows) => [rows.reply('Done'), { type: 'cost-state' }, rows.prompt('B', { parentUuid: null })],
      ['B'],
    ],
    'sees none in feedback on one of two parallel calls': [
      (rows) => {
        const calls = [rows.call('a', 'Bash', {}), rows.call('b', 'Bash', {})];
        const first = rows.result('a', `${SAID}No`, { failed: true, parentUuid: calls[0].uuid });
        return [calls, first, rows.result('b', '', { parentUuid: calls[1].uuid }), rows.prompt('B')];
      },
      ['+No', 'B'],
    ],
  });

  describeReaderProperties('Claude Code, with every channel', claudeCode, (box) => {
    const write = afterTwoTurns((rows, back) => [
      rows.prompt('C', back),
      [queue('enqueue', 'Also'), ...work(rows), queue('remove')],
      rows.tool('Bash', {}, `${SAID}No`, { failed: true }),
      rows.tool('AskUserQuestion', {}, '', { toolUseResult: { answers: { 'A?': 'Yes', 'B?': 'No' } } }),
      [queue('enqueue', 'More'), queue('remove'), attached(rows, 'More')],
      [rows.reply('Looking', { stop_reason: null }), ...work(rows), rows.reply('Done', { stop_reason: null })],
      [rows.prompt('D'), rows.reply('Done', { stop_reason: null })],
    ]);
    return writeSession(box, (rows) => [rows.prompt('Go'), ...write(rows)]);
  });
});

describe('Claude Code: the first prompt', () => {
  const command = (rows, name) => rows.user(`<command-message>x</command-message><command-name>${name}</command-name>`);
  const long = (rows) => rows.tool('Read', {}, 'x'.repeat(400_000));
  const handoff = `Read ${handoffTag('0123456789ab')}.md`;
  const news = `Read ${handoffTag(sessionDigest('claude-code:one'))}.md`;
  const prompts = (rows, ...texts) => texts.flatMap((each) => [rows.prompt(each), rows.reply('Yes')]);
  const CASES = {
    'passes over bare commands': [(rows) => [command(rows, '/status'), long(rows), rows.prompt('Fix')], 'Fix'],
    'is a bare command where there is no other': [(rows) => [command(rows, '/a'), command(rows, '/b')], '/a'],
    'is a handoff that follows a greeting': [(rows) => prompts(rows, 'Hello', handoff), handoff],
    'is a handoff that follows bulky context and a short call': [
      (rows) => [
        rows.prompt('Hello'),
        rows.row('attachment', { attachment: { text: 'x'.repeat(200_000) } }),
        work(rows),
        rows.prompt(handoff),
      ],
      handoff,
    ],
    'is not a handoff that comes late': [(rows) => prompts(rows, 'A', 'B', 'C', handoff), 'A'],
    "is not the session's own news": [(rows) => prompts(rows, 'Fix', news), 'Fix'],
    'is not one that was withdrawn': [
      (rows) => ['Fi', 'Fix'].map((each) => rows.prompt(each, { parentUuid: 'a' })),
      'Fix',
    ],
  };
  for (const [name, [write, expected]] of Object.entries(CASES)) {
    it(name, async () => assert.equal((await written(write)).head.firstPrompt, expected));
  }
});

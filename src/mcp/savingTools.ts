import * as z from 'zod';
import { RECOGNISED_AGENTS } from '../engine';
import { FILE_ACTIONS, NOTE_KINDS } from '../model/entry';
import { defineTool } from './tool';

const MAX_TEXT_CHARS = 100_000;

const text = z.string().max(MAX_TEXT_CHARS);
const path = z.string().min(1).max(4096);
const count = z.int().min(0).optional();

const note = defineTool({
  name: 'add_note',
  title: 'Add a note',
  description:
    'Save something that whoever continues this work must know, including you after your context is compacted. It goes into your session and its briefing. One fact a note, in a sentence or two.',
  readOnly: false,
  input: z.object({
    kind: z
      .enum(NOTE_KINDS)
      .describe(
        'task: the overall goal. instruction: a rule of the user’s that stays in force. finding: something learned. decision: a choice made. dead-end: something that was tried and should not be tried again. progress: what is finished. next: the next step. todo: an open item. done: closes the todo with this text. test: a test run, with its command as the text. error: a failure.',
      ),
    text: text.regex(/\S/, 'A note needs some text'),
    file: path.optional().describe('The file that a finding is about.'),
    line: z.int().min(1).optional(),
    rationale: text.optional().describe('The reason for an instruction, a decision or a dead end.'),
    intent: text.optional().describe('What a task is for.'),
    percent: z.number().min(0).max(100).optional().describe('How much of the task is done.'),
    detail: text.optional().describe('More about progress or an error, or a failing test’s message.'),
    result: z.enum(['pass', 'fail']).optional().describe('For a test.'),
    passed: count,
    failed: count,
    total: count,
  }),
  async run(given, { engine, call }) {
    const task = given.kind === 'task' ? given.text : undefined;
    const session = await engine.callerSessionToSaveIn(call, { file: given.file, task });
    await engine.addNote(session.key, given, 'agent');
    return `Saved the ${given.kind} note in session ${session.key}.`;
  },
});

const recordChange = defineTool({
  name: 'record_change',
  title: 'Record a file change',
  description: `Log that you created, modified, deleted or read a file. It does not touch the file. You need not call this if you are ${RECOGNISED_AGENTS}: Baton reads those agents' edits from their transcripts.`,
  readOnly: false,
  input: z.object({
    action: z.enum(FILE_ACTIONS),
    path: path.describe('Relative to the workspace, or absolute.'),
    summary: text.optional().describe('What changed, in one line.'),
  }),
  async run(change, { engine, call }) {
    const session = await engine.callerSessionToSaveIn(call, { file: change.path });
    await engine.recordEvent({ ...change, transport: 'mcp' }, session.key);
    return `Recorded in session ${session.key}.`;
  },
});

const checkpoint = defineTool({
  name: 'create_checkpoint',
  title: 'Create a checkpoint',
  description:
    'Save the state of your session with a snapshot of the workspace’s files, which the user can compare with or go back to. Call it before a risky change and when you finish a piece of work.',
  readOnly: false,
  input: z.object({ label: z.string().max(200).optional().describe('A few words to know it by.') }),
  async run({ label }, { engine, call }) {
    const session = await engine.callerSessionToSaveIn(call);
    const { id, hasSnapshot, filesNote } = await engine.createCheckpoint(session.key, label);
    const created = `Created checkpoint ${id} of session ${session.key}, ${hasSnapshot ? 'with' : 'without'} files.`;
    return filesNote ? `${created} ${filesNote}` : created;
  },
});

export const SAVING_TOOLS = [note, recordChange, checkpoint];

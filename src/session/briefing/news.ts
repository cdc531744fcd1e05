/** What a session's own agent cannot know: the user's notes, and what happened after it stopped. */
import type { Drift } from '../checkpoint';
import { describeDrift } from '../drift';
import { isOpen } from '../entry';
import { STOP_LABELS } from '../session';
import type { State } from '../state';
import { listOf } from '../text';
import { bullet, inline, quotation } from './items';
import type { Item, Section } from './pack';
import { changedFiles, core, decisions, describeTest, facts, fileName } from './sections';

export const AGENT_NAME_CHARS = 30;
const NAMED_FILES = 20;
const SUCCESSORS_WEIGHT = 4;

/** A session in the same chain. */
export interface Link {
  agent: string;
  state: State;
}

export function userNotes(notes: readonly string[]): Section {
  const items = [...new Set(notes.map((note) => note.trim()))].filter(Boolean).map(quotation);
  return core(6, { heading: "The user's notes", noun: 'note', items, whole: true });
}

export function sinceThen(drift: Drift | null, later: readonly Link[]): Section[] {
  return [
    core(2, {
      heading: 'The workspace has changed',
      noun: 'workspace change',
      items: drift ? describeDrift(drift).map(bullet) : [],
    }),
    ...later.map(({ agent, state }) =>
      core(SUCCESSORS_WEIGHT / later.length, {
        heading: `Later, ${inline(agent, AGENT_NAME_CHARS)} continued this work`,
        noun: 'later step',
        items: successorWork(state),
      }),
    ),
  ];
}

function successorWork(state: State): Item[] {
  const { lastTest, lastPrompt, todos, stop } = state;
  const said = (label: string, text: string | null | undefined): Item[] => (text ? [bullet(`${label}: ${text}`)] : []);
  const labelled = (label: string, items: Item[]): Item[] =>
    items.map(({ text }) => ({ text: text.replace('- ', `- ${label}: `) }));
  const todoList = (open: boolean): string =>
    todos
      .filter((todo) => isOpen(todo) === open)
      .map((todo) => todo.text)
      .join('; ');
  const kinds = [
    said('Changed', listOf(changedFiles(state).map(fileName), NAMED_FILES) || 'no files'),
    labelled('Instruction', facts(state, 'instruction')),
    said('Last request', lastPrompt),
    labelled('Decision', decisions(state)),
    labelled('Dead end', facts(state, 'dead_end')),
    said('Tests', lastTest && `${describeTest(lastTest)} ${lastTest.message ?? ''}`),
    said('Done', todoList(false)),
    said('Still open', todoList(true)),
    said('Last reply', state.recent.findLast(({ role, isChange }) => role === 'agent' && !isChange)?.text),
    stop && stop.reason !== 'completed' ? [bullet(`It ${STOP_LABELS[stop.reason]}.`)] : [],
  ];
  // One of each kind gets room before a second of any.
  return kinds
    .flatMap((items, position) => items.map(({ text }, round) => ({ text, position, round })))
    .sort((a, b) => a.round - b.round);
}

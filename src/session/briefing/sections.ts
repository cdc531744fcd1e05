/** What a briefing says of one state. */
import { isOpen } from '../entry';
import { byImportance } from '../facts/factList';
import { goalOf, type Fact, type FileState, type Message, type State, type TestRun } from '../state';
import { oneLine } from '../text';
import { bullet, inline, newestFirst, quotation } from './items';
import type { Item, Section } from './pack';

const COMMAND_CHARS = 100;
const TELLING_CHARS = 1000;

/** A prompt that means nothing without the one before it. */
const GO_AHEAD =
  /^(?:(?:y|yes|yep|yeah|ok|okay|sure|please|continue|proceed|resume|retry|go|on|ahead|keep|going|carry|do|it|try|again|thanks|thank|you|sounds|looks|good|great|lgtm|next)\b[\s,.!]*){1,6}$/i;

type Body = Pick<Section, 'heading' | 'noun' | 'items' | 'whole'>;

export const core = (weight: number, body: Body): Section => ({ ...body, tier: 'core', weight });
export const extra = (body: Body): Section => ({ ...body, tier: 'extra', weight: 1 });

/** The goal and the last request, the rules and choices so far, and where the work stands. */
export function essentials(state: State): Section[] {
  const tests = [state.unresolvedTest, state.lastTest].flatMap((run) => run ?? []);
  return [
    core(2, { heading: 'Goal', noun: 'goal', items: goal(state) }),
    core(2, { heading: 'Last request', noun: 'last request', items: lastRequest(state) }),
    core(4, { heading: 'Standing instructions', noun: 'instruction', items: facts(state, 'instruction') }),
    core(3, { heading: 'Decisions', noun: 'decision', items: decisions(state) }),
    core(3, { heading: 'Dead ends', noun: 'dead end', items: facts(state, 'dead_end') }),
    core(2, {
      heading: tests.some(({ result }) => result === 'fail') ? 'Failing test' : 'Last test',
      noun: 'test result',
      items: tests.map((run) => testResult(run)),
    }),
    core(2, { heading: 'Open todos', noun: 'open todo', items: openTodos(state) }),
    core(2, {
      heading: 'Changed files',
      noun: 'changed file',
      items: changedFiles(state).map((file) => bullet(fileName(file))),
    }),
  ];
}

/** What helps where there is room. */
export function workingMemory(state: State): Section[] {
  const { nextSteps, findings, progress, todos, errors, stop, compactionSummary } = state;
  // The opening says why it stopped.
  const failures = new Set(errors.map(({ message }) => message).filter((message) => message !== stop?.message));
  const done = [
    ...todos.filter((todo) => !isOpen(todo)).map((todo) => todo.text),
    ...progress.map(({ summary, detail }) => withDetail(summary, detail)),
  ];
  const found = findings.map(({ summary, file, line }) =>
    withDetail(summary, file && (line === undefined ? file : `${file}:${line}`)),
  );
  return [
    extra({ heading: 'Next steps', noun: 'next step', items: nextSteps.map(bullet) }),
    extra({ heading: 'Findings', noun: 'finding', items: newestFirst(found.map(bullet)) }),
    extra({ heading: 'Done so far', noun: 'finished step', items: newestFirst(done.map(bullet)) }),
    extra({
      heading: 'Errors',
      noun: 'error',
      items: newestFirst([...failures].map(bullet)),
    }),
    extra({
      heading: "The agent's summary at its last compaction",
      noun: 'compaction summary',
      items: compactionSummary ? [quotation(compactionSummary)] : [],
    }),
  ];
}

/** Those that are not in the goal, the last request, a fact, or the end of the conversation that `room` bytes will hold. */
export function remarks(state: State, room: number): Section[] {
  let left = room;
  const latest = state.recent.toReversed().filter(({ text }) => (left -= text.length) > 0);
  const elsewhere = [goalOf(state), state.lastPrompt, ...[...latest, ...state.facts].map(({ text }) => text)].map(
    (text) => oneLine(text ?? '').replaceAll('**', ''),
  );
  const section = (who: Message['role'], said: string[]): Section => {
    const items = said.filter((remark) => !elsewhere.some((text) => text.includes(remark))).map(bullet);
    return extra({ heading: `Earlier, the ${who} also said`, noun: `${who} remark`, items: newestFirst(items) });
  };
  return [section('user', state.remarks), section('agent', state.agentRemarks)];
}

/** The conversation holds less of a long prompt than the goal and the last request do. */
const isQuoteOf = (text: string, prompt: string | null): boolean =>
  text.slice(0, TELLING_CHARS) === prompt?.slice(0, TELLING_CHARS);

export function conversation(state: State): Section {
  const { recent, lastPrompt } = state;
  const shownAbove = (text: string): boolean => isQuoteOf(text, lastPrompt) || isQuoteOf(text, goalOf(state));
  // What is quoted above is only pointed to, and only where something follows it.
  const messages = recent.slice(0, recent.findLastIndex(({ text }) => !shownAbove(text)) + 1);
  const items = messages.map(({ role, text, isChange }) => {
    if (isChange) return bullet(text);
    const said = shownAbove(text) ? `(the ${isQuoteOf(text, goalOf(state)) ? 'goal' : 'last request'}, above)` : text;
    return bullet(`${role === 'user' ? 'User' : 'Agent'}: ${said}`);
  });
  const changesOnly = messages.every(({ isChange }) => isChange);
  return {
    heading: changesOnly ? 'Latest file changes' : 'Latest conversation',
    noun: changesOnly ? 'file change' : 'message',
    items: newestFirst(items),
    tier: 'filler',
    weight: 1,
    whole: true,
  };
}

const request = (text: string): Item => ({ ...quotation(text), keepsEnd: true });

function goal(state: State): Item[] {
  const text = goalOf(state);
  if (!text) return [];
  const { intent, percent } = state.task ?? {};
  const details = [intent, percent === undefined ? '' : `${percent}% done`].filter(Boolean).join('; ');
  return [request(withDetail(text, details))];
}

function lastRequest(state: State): Item[] {
  const { lastPrompt, recent } = state;
  if (!lastPrompt) return [];
  if (lastPrompt === goalOf(state)) return [{ text: 'The goal, above.' }];
  const meant = GO_AHEAD.test(lastPrompt)
    ? recent.findLast(({ role, text }) => role === 'user' && !GO_AHEAD.test(text))
    : undefined;
  return [request(meant ? `${meant.text}\n(and then) ${lastPrompt}` : lastPrompt)];
}

export function facts(state: State, kind: Fact['kind']): Item[] {
  const all = state.facts.filter((fact) => fact.kind === kind);
  return byImportance(all).map(({ fact, doubtful }) => ({
    ...bullet(fact.text),
    position: all.indexOf(fact),
    doubtful,
  }));
}

/** What was written down on purpose comes before what was picked out of the conversation, and the user's comes first. */
export function decisions(state: State): Item[] {
  const noted = (who: 'user' | 'agent'): Item[] =>
    state.decisions
      .map(({ summary, rationale, author }, index) => ({
        author,
        ...bullet(withDetail(summary, rationale && `why: ${rationale}`)),
        position: index - state.decisions.length,
      }))
      .filter(({ author }) => author === who)
      .reverse();
  return [...noted('user'), ...noted('agent'), ...facts(state, 'decision')];
}

export function describeTest({ command, result, passed, failed, total }: TestRun): string {
  const counts =
    result === 'fail'
      ? failed && (total ? `${failed} of ${total} failing` : `${failed} failing`)
      : passed && `${passed} passing`;
  return withDetail(`\`${inline(command, COMMAND_CHARS)}\` ${result === 'fail' ? 'failed' : 'passed'}`, counts || '');
}

const testResult = (run: TestRun): Item => quotation(`${describeTest(run)}\n${run.message ?? ''}`);

function openTodos({ todos }: State): Item[] {
  const items = todos.filter(isOpen).map(({ text, status }, position) => {
    const started = status === 'in_progress';
    return { ...bullet(withDetail(text, started ? 'in progress' : '')), position, started };
  });
  return items.sort((a, b) => Number(b.started) - Number(a.started));
}

/** The most recently used first. */
export const changedFiles = ({ files }: State): FileState[] => files.filter((file) => file.modified).reverse();

export const fileName = ({ path, deleted }: FileState): string => withDetail(path, deleted ? 'deleted' : '');

const withDetail = (text: string, detail: string | undefined): string => (detail ? `${text} (${detail})` : text);

import type { Prompt } from '../../../model/entry';
import { asArray, asObject, asObjects, asString } from '../../../base/json';
import { textIn, withoutInjected } from './rows';
import type { Call, Outcome } from './toolCalls';

/** The wording differs between the terminal, the editor extension and sub-agents. */
const REFUSAL =
  /^(?:The user doesn't want to (?:proceed|take this action)|Permission for this tool use was denied).*?(?:the user said|reason for the rejection):/i;
const MEMORY_ADVICE = /\n+Note: The user's next message may contain a correction.*$/;
/** Claude Code writes these in the user's name when they leave a question to talk, and lists the answers so far. */
const LEFT_QUESTIONS = /^The user (?:wants to clarify these questions|has indicated they have provided enough answers)/;
const LISTED_ANSWER = /^"([^]*?)"\n {2}(?:Answer: ([^]*?)|\(No answer provided\))(?:\n {2}User notes: ([^]*))?$/;
const ANSWERS_ADVICE = /\. (?:You can now continue with|Read the answers carefully)[^]*$/;
const QUOTED_ANSWER = /^(?:"([^]*?)"|\(no option selected\))(?: selected preview:[^]*?)?(?: (?:user )?notes: ([^]*))?$/;
const NO_CHOICE = /^\((?:notes only|no option selected)\)$/;

export type Words = Pick<Prompt, 'text' | 'question'>;

/** What the user typed or chose in the dialog of a tool call. It reaches the agent as the call's result. */
export function dialogWords(call: Call | undefined, outcome: Outcome): Words[] {
  if (outcome.block.is_error === true) return refusalWords(outcome);
  return call?.name === 'AskUserQuestion' ? answers(call, outcome) : [];
}

function refusalWords({ block }: Outcome): Words[] {
  const result = textIn(block.content);
  const opening = REFUSAL.exec(result)?.[0];
  if (opening === undefined) return [];
  const text = withoutInjected(result.slice(opening.length)).replace(MEMORY_ADVICE, '').trim();
  if (!LEFT_QUESTIONS.test(text)) return text === '' ? [] : [{ text }];
  return text.split(/\n- (?=")/).flatMap((item) => {
    const [, question, choice, note] = LISTED_ANSWER.exec(item) ?? [];
    return question === undefined ? [] : answer(question, choice, note);
  });
}

function answers(call: Call, { block, row }: Outcome): Words[] {
  const result = asObject(row.toolUseResult);
  if (result.answers === undefined) return quotedAnswers(call, withoutInjected(textIn(block.content)));
  const chosen = asObject(result.answers);
  const annotations = asObject(result.annotations);
  const words = Object.keys({ ...chosen, ...annotations }).flatMap((question) => {
    const choice = asString(chosen[question]) ?? asArray(chosen[question]).filter(asString).join(', ');
    return answer(question, choice, asString(asObject(annotations[question]).notes));
  });
  // The user may write one reply in place of answering each question.
  const response = asString(result.response)?.trim();
  return response ? [...words, { text: response }] : words;
}

/** Some rows have only the sentence for the model. Its quotes are not escaped, so the questions mark the parts. */
function quotedAnswers({ input }: Call, result: string): Words[] {
  const sentence = result.replace(ANSWERS_ADVICE, '');
  const places = asObjects(input.questions)
    .flatMap(({ question }) => asString(question) ?? [])
    .map((question) => ({ question, start: sentence.indexOf(`"${question}"=`) }))
    .filter(({ start }) => start !== -1)
    .sort((a, b) => a.start - b.start);
  return places.flatMap(({ question, start }, index) => {
    const part = sentence.slice(start + `"${question}"=`.length, places[index + 1]?.start);
    const [, choice, note] = QUOTED_ANSWER.exec(part.replace(/(?:, |\.)$/, '')) ?? [];
    return answer(question, choice, note);
  });
}

function answer(question: string, choice = '', note = ''): Words[] {
  // A typed answer is often recorded as its own note too.
  const parts = new Set([choice.replace(NO_CHOICE, '').trim(), note.trim()]);
  const text = [...parts].filter(Boolean).join('\n');
  return text === '' ? [] : [{ text, question }];
}

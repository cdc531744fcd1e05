import type { Prompt } from '../../../model/entry';
import { asObject, asObjects, asString, type Json } from '../../../base/json';
import { objectIn } from '../../readers/documents';
import { itemOf, textOf, type Row } from './rows';

/** The tags around what Codex, its app, a hook or the agent of an imported session says as the user. */
const INJECTED_TAGS = [
  'environment_context',
  'user_instructions',
  'user_shell_command',
  'user_action',
  'turn_aborted',
  'subagent_notification',
  'skill',
  'codex_internal_context',
  'goal_context',
  'hook_prompt',
  'heartbeat',
  'recommended_plugins',
  'in-app-browser-context',
  'external_codex_apps_open_page',
  'task-notification',
  'local-command-[a-z]+',
];
const INJECTED = new RegExp(`^(?:<(?:${INJECTED_TAGS.join('|')})[ >]|# AGENTS\\.md instructions)`);
const EDITOR_REQUEST = '## My request for Codex:';
/** A person could write this heading too, so it counts only after context that the app is known to send. */
const APP_REQUEST = '## My request:';
const APP_CONTEXT =
  /^(?:<in-app-browser-context|<external_codex_apps|# (?:Context from my IDE|Files \w+ by the user|In app browser|Selected text|Response annotations|\w+ comments:))/;
const COMMENTS = /^# \w+ comments:/;
const ANNOTATIONS = /<response-annotations>\s*(\[[^]*\])\s*<\/response-annotations>/;
const DELEGATION = /^<codex_delegation>[^]*?<input>([^]*)<\/input>/;
const QUESTION_REPLY = /^<send_user_message_question_reply>\s*(\[[^]*\])/;
const IMPORT_MARK = '<EXTERNAL SESSION IMPORTED>';

/** The text of a message in one role. Each generation records it once in the places looked at here. */
function messageIn(row: Row, role: 'user' | 'assistant'): string | undefined {
  const { type, payload, layout, isEvent } = row;
  const item = itemOf(row);
  if (item.type === (role === 'user' ? 'UserMessage' : 'AgentMessage')) return textOf(item.content);
  if (isEvent && type === (role === 'user' ? 'user_message' : 'agent_message')) return textOf(payload.message);
  return layout === 'bare' && type === 'message' && payload.role === role ? textOf(payload.content) : undefined;
}

export const isUserMessage = (row: Row): boolean => messageIn(row, 'user') !== undefined;

/** Codex closes the turns that it imported from another agent with this message. */
export const endsImport = (row: Row): boolean => messageIn(row, 'assistant') === IMPORT_MARK;

export function replyIn(row: Row): string | undefined {
  const item = itemOf(row);
  // A proposal ends a turn in plan mode.
  const text = item.type === 'Plan' ? textOf(item.text) : messageIn(row, 'assistant');
  return text?.trim() && text !== IMPORT_MARK ? text : undefined;
}

/** The user's words in a message. One that answers questions gives a prompt for each. */
export function promptsIn(row: Row): Prompt[] {
  const sent = messageIn(row, 'user')?.trim();
  if (sent === undefined) return [];
  const answers = listIn(QUESTION_REPLY, sent).flatMap(({ question, answer }) => answerTo(question, textOf(answer)));
  if (answers.length > 0) return answers;
  const text = DELEGATION.exec(sent)?.[1]?.trim() ?? withoutContext(sent);
  return INJECTED.test(text) ? [] : [{ kind: 'prompt', text: text || '(an attachment)' }];
}

/** The editor and the app put context before the request. The user's comments on a diff or a reply are part of it. */
function withoutContext(sent: string): string {
  const heading = APP_CONTEXT.test(sent) && !sent.includes(EDITOR_REQUEST) ? APP_REQUEST : EDITOR_REQUEST;
  const start = sent.indexOf(heading);
  if (start === -1) return sent;
  const context = sent.slice(0, start);
  const comments = context.split(/^(?=# [A-Z][^\n]*:$)/m).filter((section) => COMMENTS.test(section));
  const annotations = listIn(ANNOTATIONS, context).map(({ annotation }) => textOf(annotation));
  const parts = [...comments, ...annotations, sent.slice(start + heading.length)].map((part) => part.trim());
  return parts.filter(Boolean).join('\n\n');
}

const listIn = (pattern: RegExp, text: string): Json[] =>
  asObjects(objectIn(`{"list":${pattern.exec(text)?.[1] ?? '[]'}}`).list);

const answerTo = (question: unknown, text: string): Prompt[] =>
  text.trim() ? [{ kind: 'prompt', text: text.trim(), question: textOf(question) }] : [];

/** What the user chose or typed for each question of a `request_user_input` call. */
export function answersIn(input: string, output: string): Prompt[] {
  const answers = asObject(objectIn(output).answers);
  return asObjects(objectIn(input).questions).flatMap(({ id, question, header, isSecret }) => {
    const given = [asObject(answers[textOf(id)]).answers].flat().flatMap((answer) => asString(answer) ?? []);
    const words = given.map((answer) => answer.replace(/^user_note: /, '')).join('\n');
    // Masking cannot recognise a password that stands alone.
    return answerTo(question ?? header, isSecret === true && words ? '(a secret)' : words);
  });
}

export const GOAL_UPDATE = 'thread_goal_updated';

/** The objective that `/goal` set. Codex writes it again whenever the goal's status changes. */
export const objectiveIn = ({ type, payload }: Row): string | undefined =>
  (type === GOAL_UPDATE && textOf(asObject(payload.goal).objective).trim()) || undefined;

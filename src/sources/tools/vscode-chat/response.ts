import type { EntryBody, FileEvent, Prompt } from '../../../model/entry';
import { asArray, asObject, asObjects, asString, type Json } from '../../../base/json';
import type { Liveness } from '../../../model/status';
import { awaitsApproval, describeCall, isCall, isFinished, startOf, workOf } from './toolCalls';
import { linkedPaths, messageText, pathIn, referenceName } from './uris';

const EDITS: unknown[] = ['textEditGroup', 'notebookEditGroup', 'workspaceEdit'];
/** Copilot shows an edit as a block of code, which it makes of these parts and two fences. */
const IN_EDIT_BLOCK: unknown[] = [...EDITS, 'codeblockUri', 'undoStop'];
const FENCE = /^\s*`{3,}\s*$/;

/** Something in a response that will not change any more. */
export interface Step {
  /** The id is unique in its response. */
  id: string;
  /** Its place among the response's parts. */
  position: number;
  /** The start of the latest command up to here. */
  notBefore: unknown;
  /** The response ends with these words. */
  isLast?: boolean;
  subagent?: string;
  /** A step is seen again on every save, and this is called only the first time. */
  bodies(): EntryBody[];
}

const isWords = (part: Json): boolean =>
  part.kind === 'inlineReference' ||
  part.kind === 'markdownVuln' ||
  (part.kind === undefined && typeof part.value === 'string');

const isSpeech = (part: Json): boolean => isWords(part) && !FENCE.test(asString(part.value) ?? '');

/** The editor adds new words to the last ones even across an edit, so only these parts end a reply. */
const endsReply = (part: Json): boolean => isCall(part) || part.kind === 'questionCarousel';

/** The finished steps of a request's response. Once the turn `isOver`, all of them are. */
export function stepsOf(request: Json, isOver: boolean): Step[] {
  const parts = asObjects(request.response);
  const lastSpeech = parts.findLastIndex(isSpeech);
  // On autopilot, the editor answers the agent's questions itself.
  const isAttended = asObject(request.modeInfo).permissionLevel !== 'autopilot';
  const steps: Step[] = [];
  let notBefore: unknown;
  let replyFrom: number | undefined;
  let editor: string | undefined;
  let created: string[] = [];
  const endReply = (end: number): void => {
    const from = replyFrom;
    replyFrom = undefined;
    if (from === undefined) return;
    const bodies = (): EntryBody[] => replyIn(parts, from, end);
    steps.push({ id: `reply-${from}`, position: end - 1, notBefore, isLast: end === parts.length, bodies });
  };

  for (const [position, part] of parts.entries()) {
    if (endsReply(part)) endReply(position);
    notBefore = startOf(part) ?? notBefore;
    const add = (name: string, subagent: string | undefined, bodies: Step['bodies']): void =>
      void steps.push({ id: `${name}-${position}`, position, notBefore, subagent, bodies });
    const owner = asString(part.subAgentInvocationId);
    const { kind, description, prompt, result } = asObject(part.toolSpecificData);

    if (isWords(part)) replyFrom ??= position;
    else if (part.kind === 'codeblockUri') editor = owner;
    else if (EDITS.includes(part.kind) && (isOver || part.done !== false)) {
      const newFiles = created;
      add('edit', editor, () => changesIn(part, newFiles));
    } else if (part.kind === 'questionCarousel' && part.isUsed === true && isAttended) {
      add('answer', undefined, () => answersIn(part));
    } else if (isCall(part) && kind === 'subagent' && !awaitsApproval(part)) {
      const subagent = asString(part.toolCallId) ?? String(position);
      const text = [description, prompt].flatMap((words) => asString(words) ?? []).join('\n\n');
      add('task', subagent, () => [{ kind: 'prompt', text }]);
      if (typeof result === 'string') add('report', subagent, () => [{ kind: 'reply', text: result }]);
    } else if (isCall(part)) {
      editor = owner;
      created = part.toolId === 'copilot_createFile' ? [...created, ...linkedPaths(part.invocationMessage)] : [];
      const after = { anyPart: position < parts.length - 1, words: position < lastSpeech };
      if (isOver || isFinished(part, after)) add('call', owner, () => [workOf(part) ?? []].flat());
    }
  }
  if (isOver) endReply(parts.length);
  return steps;
}

function replyIn(parts: readonly Json[], from: number, end: number): EntryBody[] {
  const pieces = parts.slice(from, end).map((part, offset) => {
    if (!isWords(part)) return '';
    if (part.kind === 'inlineReference') return referenceName(part);
    const words = messageText(part.content ?? part);
    const neighbours = [parts[from + offset - 1], parts[from + offset + 1]];
    const wrapsEdit = FENCE.test(words) && neighbours.some((other) => IN_EDIT_BLOCK.includes(other?.kind));
    return wrapsEdit ? '\n' : words;
  });
  const text = pieces.join('').trim();
  return text === '' ? [] : [{ kind: 'reply', text }];
}

/** An edit holds no old text, and a whole file may be sent for one changed line, so its lines are not counted. */
function changesIn({ kind, uri, edits }: Json, created: readonly string[]): FileEvent[] {
  if (kind === 'workspaceEdit') return asObjects(edits).flatMap(movesIn);
  const path = pathIn(uri);
  if (path === undefined) return [];
  const texts = asObjects(asArray(edits).flat()).flatMap(({ text }) => asString(text) ?? []);
  const written = texts.join('\n');
  return [{ kind: 'file', action: created.includes(path) ? 'create' : 'modify', path, ...(written && { written }) }];
}

function movesIn({ oldResource, newResource }: Json): FileEvent[] {
  const [from, to] = [pathIn(oldResource), pathIn(newResource)];
  return [
    ...(from === undefined ? [] : [{ kind: 'file', action: 'delete', path: from } as const]),
    ...(to === undefined ? [] : [{ kind: 'file', action: 'create', path: to } as const]),
  ];
}

const questionIn = ({ message, title }: Readonly<Json>): string => messageText(message) || messageText(title);

function answersIn({ questions, data }: Json): Prompt[] {
  return asObjects(questions).flatMap((question): Prompt[] => {
    const answer = asObject(data)[asString(question.id) ?? ''];
    const { selectedValue, selectedValues, freeformValue } = asObject(answer);
    const words = [answer, selectedValue, ...asArray(selectedValues), freeformValue].map(asString);
    const text = words.filter(Boolean).join(', ');
    return text ? [{ kind: 'prompt', text, midTurn: true, question: questionIn(question) }] : [];
  });
}

/** What an open turn runs or waits for. `needsInput` is the editor's own word on that, where it has saved one. */
export function progressOf(request: Json, needsInput: boolean | undefined): Pick<Liveness, 'turn' | 'detail'> {
  const parts = asObjects(request.response);
  const recent = parts.slice(parts.findLastIndex(isSpeech) + 1);
  const question = recent.findLast(({ kind, isUsed }) => kind === 'questionCarousel' && isUsed !== true);
  const unapproved = recent.find(awaitsApproval);
  const call = unapproved ?? recent.findLast(isCall);
  const isWaiting = needsInput ?? (question ?? unapproved) !== undefined;
  const detail = question ? questionIn(asObject(asArray(question.questions)[0])) : call && describeCall(call);
  return { turn: isWaiting ? 'waiting' : 'open', detail };
}

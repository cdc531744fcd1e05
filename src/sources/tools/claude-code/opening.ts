import { digest } from '../../../disk/digest';
import type { FileEnds } from '../../../disk/jsonLines';
import { handedOver } from '../../../model/handoff';
import { asString, type Json } from '../../../base/json';
import { isBareCommand } from '../../../model/prompts';
import { sessionKey } from '../../../model/session';
import { parseTime } from '../../../base/time';
import { listedText } from '../../files';
import { SOURCE_ID } from './layout';
import { isSummary } from './rows';
import { promptOf } from './typedText';

/** This many prompts are searched for a handoff, because the user may send a greeting or two before it. */
const FIRST_FEW_PROMPTS = 3;
/** A list reads this far past the first real prompt, for a handoff or for a prompt that replaces it. */
const LOOK_AHEAD_BYTES = 512 * 1024;
/**
 * The look-ahead shrinks to this after a tool result. A handoff or a replacement is unlikely by then, and a list has
 * thousands of files to read.
 */
const LOOK_AHEAD_AT_WORK_BYTES = 4 * 1024;
/** A list reads no further than this for a prompt that says more than a bare command. */
const SEARCHED_BYTES = 8 * 1024 * 1024;

/** What the start of a transcript says. */
export interface Opening {
  cwd?: string;
  startedAt: string | null;
  firstPrompt: string | null;
  /** The title row of early versions. */
  summary?: string;
  /** `records`: only bookkeeping, as after `/clear`. */
  holds: 'nothing' | 'records' | 'conversation';
  /** How much had to be read to learn this. */
  bytes: number;
  /** No row that is added later can change it. */
  settled: boolean;
}

interface EarlyPrompt {
  text: string;
  parent: unknown;
  handsOver: boolean;
}

export function readOpening(ends: FileEnds): Opening {
  const opening: Opening = { startedAt: null, firstPrompt: null, holds: 'nothing', bytes: 0, settled: false };
  const prompts: EarlyPrompt[] = [];
  let limit = Infinity;
  let hasRequest = false;
  const wanted = (line: Buffer): boolean => {
    opening.settled = opening.bytes > limit && opening.cwd !== undefined;
    opening.bytes += line.length;
    if (opening.settled || opening.cwd === undefined || opening.holds !== 'conversation') return true;
    if (!line.includes('"tool_result"')) return line.includes('"user"');
    if (hasRequest) limit = Math.min(limit, opening.bytes + LOOK_AHEAD_AT_WORK_BYTES);
    return false;
  };
  for (const row of ends.fromStart(wanted)) {
    if (opening.settled) break;
    if (opening.holds === 'nothing') opening.holds = 'records';
    opening.cwd ??= asString(row.cwd);
    opening.startedAt ??= parseTime(row.timestamp);
    if (row.type === 'summary') opening.summary = asString(row.summary);
    if (row.isSidechain === true) continue;
    const prompt = promptOf(row);
    if (prompt !== undefined || row.type === 'assistant' || (row.type === 'user' && isSummary(row))) {
      opening.holds = 'conversation';
    }
    if (prompt === undefined) continue;
    addPrompt(prompts, prompt, row);
    hasRequest ||= !isBareCommand(prompt);
    limit = Math.min(limit, opening.bytes + (hasRequest ? LOOK_AHEAD_BYTES : SEARCHED_BYTES));
  }
  const handoff = prompts.slice(0, FIRST_FEW_PROMPTS).find(({ handsOver }) => handsOver);
  const first = handoff ?? prompts.find(({ text }) => !isBareCommand(text)) ?? prompts[0];
  opening.firstPrompt = first ? listedText(first.text) : null;
  opening.summary &&= listedText(opening.summary);
  return opening;
}

/** A prompt with the same parent as an earlier one replaces it, and all that followed. */
function addPrompt(prompts: EarlyPrompt[], text: string, row: Json): void {
  const parent = row.parentUuid;
  const comparable = typeof parent === 'string' || (parent === null && prompts.length === 1);
  const replaced = comparable ? prompts.findIndex((prompt) => prompt.parent === parent) : -1;
  if (replaced !== -1) prompts.length = replaced;
  prompts.push({ text, parent, handsOver: handsOver(text, row) });
}

/**
 * Whether the prompt hands over from another session. A native resume also brings a briefing, but with the session's
 * own tag, so it links no sessions.
 */
function handsOver(text: string, row: Json): boolean {
  const tag = handedOver(text);
  const ownKey = sessionKey({ source: SOURCE_ID, id: asString(row.sessionId) ?? '' });
  return tag !== undefined && tag !== digest(ownKey, tag.length);
}

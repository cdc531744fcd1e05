import type { Stop } from '../../../model/entry';
import { isBareCommand } from '../../../model/prompts';
import { clip } from '../../../base/text';
import type { Continuation } from './continuation';
import type { Transcript } from './transcript';

const PROMPT_CHARS = 4000;
const ID = /^(.+)_[0-9a-f]{1,16}$/;
const ID_WORDS = 5;

/** What a list needs of a transcript. */
export interface Outline extends Pick<Transcript, 'savedAt' | 'running' | 'stop'> {
  firstPrompt?: string;
  /** The first prompt that is no bare command. */
  firstRequest?: string;
  /** A summary has taken the place of the conversation's start. */
  compacted: boolean;
  empty: boolean;
}

export function outlineOf({ savedAt, running, stop, messages }: Transcript): Outline {
  const said = messages.filter(({ type, text }) => type !== 'system' && (type !== 'prompt' || text !== ''));
  const prompt = said.find(({ type }) => type === 'prompt');
  const request = said.find(({ type, text }) => type === 'prompt' && !isBareCommand(text));
  return {
    savedAt,
    running,
    stop,
    firstPrompt: prompt && clip(prompt.text, PROMPT_CHARS),
    firstRequest: request && clip(request.text, PROMPT_CHARS),
    compacted: said[0] !== undefined && said[0].type !== 'prompt',
    empty: said.length === 0,
  };
}

/** The record's description, where the transcript no longer has the prompt that it was taken from. */
export function lostPrompt(outline: Outline | undefined, record: Continuation | undefined): string | undefined {
  const start = record?.description?.replace(/\.\.\.$/, '') ?? '';
  const kept = outline?.firstPrompt !== undefined && (!outline.compacted || outline.firstPrompt.startsWith(start));
  return kept ? undefined : record?.description;
}

export function firstPromptOf(outline: Outline | undefined, record: Continuation | undefined): string | null {
  const first = lostPrompt(outline, record) ?? outline?.firstPrompt;
  if (first === undefined) return null;
  return isBareCommand(first) ? (outline?.firstRequest ?? first) : first;
}

/** Without a transcript, a summary in `latest.json` shows that the task completed, since g3 writes one only then. */
export const stopOf = (outline: Outline | undefined, record: Continuation | undefined): Stop | null =>
  outline ? outline.stop : record?.summary ? { reason: 'completed' } : null;

/**
 * Guesses the agent of a session that has no `latest.json` yet. An id starts with either the agent's name or the first
 * prompt's words, so a prefix that does not match the prompt is a name. A prefix of several lower-case words is not
 * taken for a name, because it more likely comes from a prompt that was cleared.
 */
export function agentInId(id: string, outline: Outline | undefined): string | undefined {
  const prefix = ID.exec(id)?.[1];
  if (prefix === undefined || prefix === 'anonymous') return undefined;
  if (prefix !== prefix.toLowerCase()) return prefix;
  if (outline?.firstPrompt === undefined || outline.compacted || prefix.includes('_')) return undefined;
  return idPrefixOf(outline.firstPrompt) === prefix ? undefined : prefix;
}

const idPrefixOf = (prompt: string): string =>
  prompt
    .replace(/[^\p{Alphabetic}\p{N}\s_-]/gu, '')
    .trim()
    .split(/\s+/, ID_WORDS)
    .join('_')
    .toLowerCase();

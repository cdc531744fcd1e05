/** A conversation as it is written into another agent's own session, and how such a copy is known when it is read. */
import type { Entry } from '../../model/entry';
import { handedOver, handoffTag, sealed, userWordsIn } from '../../model/handoff';
import { KnownSecrets, mask, maskAndClip } from '../../analysis/secrets/mask';
import type { ChainTurn } from '../memory/memory';
import { byteLength, oneLine, printable } from '../../base/text';
import { Shortener } from './shorten';
import { CUT_OFF_LABELS } from './storyText';
import { isUsers, wordsOf, type Message } from '../../model/turns';

/** This is about 50,000 tokens, which leaves most of any of the agents' windows free. */
export const COPY_BUDGET = 200 * 1024;
export const MIN_COPY_BUDGET = 4096;

const HEADING = '# Copied conversation';
const EXPLANATION =
  'Baton copied the turns that follow from earlier work on this project. Tool calls are written out as text in square brackets, so use your own tools and do not imitate them. Secrets are masked, and "…" marks a cut.';
const OPENING_REPLY = '[Baton: the copied turns follow.]';
const CLOSING_REPLY = '[Baton: the copy ends here.]';
const NO_REPLY = '[The agent gave no reply.]';
const STEP_KINDS: readonly Entry['kind'][] = ['reply', 'command', 'tool', 'file'];
const CALL_CHARS = 300;
const OUTPUT_CHARS = 600;
const REMARK_CHARS = 2000;
const SEPARATOR = '\n\n';
/** A copy is written at one moment, so a much later message is new even if the closing lines were lost. */
const COPY_SPAN_MS = 60_000;

export interface Exchange {
  prompt: string;
  reply: string;
}

/** A turn with its entries, which are empty where the transcript is gone. */
export interface FullTurn extends ChainTurn {
  entries: Entry[];
}

/** A message, or a step that is written out only if there is room. */
type Part = Message & { step?: Entry };

/**
 * Prompts and replies in at most `budget` bytes, masked, and closed by the `closing` briefing. The user's words and each
 * turn's outcome come first. Tool calls fill the rest from the newest back, and the newer half keep their output.
 */
export function copyConversation(
  { tag, title }: { tag: string; title: string },
  turns: readonly FullTurn[],
  closing: string,
  budget: number,
): Exchange[] {
  const framed = (parts: readonly Part[]): Exchange[] => [
    { prompt: sealed(`${HEADING} (${tag})\nTitle: ${oneLine(mask(title))}\n${EXPLANATION}\n`), reply: OPENING_REPLY },
    ...exchangesOf(parts),
    { prompt: closing, reply: CLOSING_REPLY },
  ];
  const sizeOf = (some: readonly FullTurn[]): number =>
    framed(some.flatMap(outcomeOf)).reduce((sum, { prompt, reply }) => sum + byteLength(prompt + reply), 0);
  const spare = budget - sizeOf(turns);
  if (spare < 0) return framed(new Shortener(turns).within(budget, sizeOf).flatMap(outcomeOf));

  const secrets = new KnownSecrets();
  for (const entry of turns.flatMap(({ entries }) => entries)) secrets.learnFrom(entry);
  const parts = turns.flatMap((turn) => partsOf(turn, secrets));
  let left = spare;
  for (const part of parts.toReversed()) {
    if (!part.step) continue;
    const text = secrets.hideIn(describeStep(part.step, left > spare / 2));
    left -= byteLength(text + SEPARATOR + SEPARATOR);
    if (left < 0) break;
    part.text = text;
  }
  return framed(parts);
}

const outcomeOf = ({ messages, stop }: FullTurn): Message[] =>
  stop ? [...messages, { role: 'agent', text: `[The turn was ${CUT_OFF_LABELS[stop]}.]` }] : messages;

/** The turn's messages, with a place between them for each other step of its entries. */
function partsOf(turn: FullTurn, secrets: KnownSecrets): Part[] {
  const waiting = [...outcomeOf(turn)];
  const parts: Part[] = [];
  for (const entry of turn.entries.filter(({ subagent }) => subagent === undefined)) {
    const next = waiting[0];
    const isNextPrompt = entry.kind === 'prompt' && next?.role === 'user' && userWordsIn(entry.text) !== '';
    const isNextReply = entry.kind === 'reply' && next?.text === secrets.hideIn(mask(entry.text));
    if (isNextPrompt || isNextReply) parts.push(...waiting.splice(0, 1));
    else if (STEP_KINDS.includes(entry.kind)) parts.push({ role: 'agent', text: '', step: entry });
  }
  return [...parts, ...waiting];
}

function describeStep(entry: Entry, withOutput: boolean): string {
  const line = (text: string): string => oneLine(maskAndClip(text, CALL_CHARS));
  if (entry.kind === 'reply') return maskAndClip(entry.text, REMARK_CHARS);
  if (entry.kind === 'file') return `[${entry.action} ${line(entry.path)}]`;
  if (entry.kind !== 'command' && entry.kind !== 'tool') return '';
  const call = entry.kind === 'command' ? `ran ${line(entry.command)}` : `${line(entry.name)} ${line(entry.input)}`;
  const output = withOutput ? maskAndClip(entry.output, OUTPUT_CHARS).trim() : '';
  return `[${call}${entry.failed ? ', which failed' : ''}${output && `:\n${output}`}]`;
}

/** Agents expect prompts and replies in strict turns, so one speaker's messages in a row become one. */
function exchangesOf(parts: readonly Part[]): Exchange[] {
  const exchanges: { prompts: string[]; replies: string[] }[] = [];
  for (const part of parts.filter(({ text }) => text !== '')) {
    const last = exchanges.at(-1);
    const current = last && !(isUsers(part) && last.replies.length > 0) ? last : { prompts: [], replies: [] };
    if (current !== last) exchanges.push(current);
    (isUsers(part) ? current.prompts : current.replies).push(printable(wordsOf(part)));
  }
  return exchanges.map(({ prompts, replies }) => ({
    prompt: prompts.join(SEPARATOR) || '[The work began without a prompt.]',
    reply: replies.join(SEPARATOR) || NO_REPLY,
  }));
}

/** The title that a copy's first prompt carries, for the agents whose sessions have no place for one. */
export const copiedTitle = (prompt: string): string | undefined =>
  prompt.startsWith(HEADING) ? /^Title: (.+)/m.exec(prompt)?.[1] : undefined;

/** Follows a session's main thread, and turns what Baton wrote there into system text, so that it counts once. */
export class CopyReader {
  private copy?: { tag: string; until: number };

  /** If the original session is gone, the copied turns stay prompts and replies, since they are its only record. */
  constructor(private readonly hasOriginal: boolean) {}

  read(entry: Entry): Entry {
    if (entry.kind !== 'prompt' && entry.kind !== 'reply') return entry;
    const { key, at, text } = entry;
    const unspoken: Entry = { kind: 'system', key, at, text };
    const time = Date.parse(at ?? '');
    const digest = entry.kind === 'prompt' && text.startsWith(HEADING) ? handedOver(text) : undefined;
    if (digest !== undefined) {
      this.copy = { tag: handoffTag(digest), until: time + COPY_SPAN_MS };
      return unspoken;
    }
    if (text === OPENING_REPLY || text === CLOSING_REPLY) return unspoken;
    if (this.copy && (text.startsWith(`# Briefing (${this.copy.tag})`) || time > this.copy.until))
      this.copy = undefined;
    return this.copy && this.hasOriginal ? unspoken : entry;
  }
}

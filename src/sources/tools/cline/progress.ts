import { maskAndClip } from '../../../analysis/secrets/mask';
import type { Json } from '../../../base/json';
import type { Stop } from '../../../model/entry';
import { isBareCommand } from '../../../model/prompts';
import type { Liveness } from '../../../model/status';
import { listedText } from '../../files';

const MESSAGE_CHARS = 2000;
/** A list looks this far into a transcript for its first request, and this far back for its state. */
const MOST_RECORDS = 200;

/** Where the conversation stands after a record. */
export interface Progress extends Pick<Liveness, 'turn' | 'detail'> {
  stop: Stop | null;
}

export const UNDER_WAY: Progress = { turn: 'open', stop: null };
export const endedBy = (stop: Stop): Progress => ({ turn: 'finished', stop });

/** How to follow one format. The list and the entries both go by it, so they agree. */
export interface Dialect<Step extends { at: string | null }> {
  read(record: Json): Step;
  /** What the user typed in this step. */
  promptIn(step: Step, isFirst: boolean): string | undefined;
  /** The progress after this step does not depend on the steps before it. */
  decides(step: Step): boolean;
  advance(before: Progress, step: Step): Progress;
}

/** What a list needs of a transcript. Its text is masked. */
export interface Outline {
  firstPrompt: string | null;
  startedAt: string | null;
  /** The time of the last step that decided the progress. */
  updatedAt: string | null;
  progress: Progress;
}

export function outlineOf<Step extends { at: string | null }>(
  dialect: Dialect<Step>,
  fromStart: Iterable<Json>,
  fromEnd: Iterable<Json>,
): Outline {
  const prompts: string[] = [];
  let startedAt: string | null = null;
  let count = 0;
  for (const record of fromStart) {
    const step = dialect.read(record);
    startedAt ??= step.at;
    const prompt = dialect.promptIn(step, count === 0);
    if (prompt) prompts.push(prompt);
    if (++count >= MOST_RECORDS || (prompt && !isBareCommand(prompt))) break;
  }
  const prompt = prompts.find((text) => !isBareCommand(text)) ?? prompts[0];

  const last: Step[] = [];
  for (const record of fromEnd) {
    const step = dialect.read(record);
    last.unshift(step);
    if (dialect.decides(step) || last.length >= MOST_RECORDS) break;
  }
  const { turn, detail, stop } = last.reduce((progress, step) => dialect.advance(progress, step), UNDER_WAY);
  const message = stop?.message && maskAndClip(stop.message, MESSAGE_CHARS);
  return {
    firstPrompt: prompt === undefined ? null : listedText(prompt),
    startedAt,
    updatedAt: last[0]?.at ?? null,
    progress: { turn, detail: detail && listedText(detail), stop: stop && { ...stop, ...(message && { message }) } },
  };
}

import { mask } from '../analysis/secrets/mask';
import { messageOf } from '../base/problem';
import { clip, printable } from '../base/text';
import { summaryRequest, type SummaryInput, type SummaryRequest } from './request';

const DEFAULT_TIMEOUT_MS = 120_000;
const REPLY_CHARS = 4000;

/** A language model, over HTTP or inside the editor. */
export interface Summarizer {
  label: string;
  /** How long the user allows it, where the default does not suit. */
  timeoutMs?: number;
  complete(request: SummaryRequest, signal: AbortSignal): Promise<string>;
}

/** A masked summary of a session. Cancelling throws the signal's own reason; any other failure says why there is none. */
export async function summarize(
  summarizer: Summarizer,
  input: SummaryInput,
  { signal, timeoutMs = summarizer.timeoutMs ?? DEFAULT_TIMEOUT_MS }: { signal?: AbortSignal; timeoutMs?: number } = {},
): Promise<string> {
  signal?.throwIfAborted();
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), timeoutMs);
  const stop = signal ? AbortSignal.any([signal, deadline.signal]) : deadline.signal;
  try {
    // The race ends the wait even for a model that ignores the signal.
    return cleaned(await Promise.race([summarizer.complete(summaryRequest(input), stop), rejectionOn(stop)]));
  } catch (error) {
    signal?.throwIfAborted();
    const reason = deadline.signal.aborted ? `no reply within ${timeoutMs / 1000} s` : mask(messageOf(error));
    throw new Error(`${summarizer.label}: ${reason}`, { cause: error });
  } finally {
    clearTimeout(timer);
  }
}

const rejectionOn = (signal: AbortSignal): Promise<never> =>
  new Promise((_resolve, reject) => signal.addEventListener('abort', () => reject(new Error('stopped'))));

function cleaned(reply: string): string {
  // Local reasoning models put their thoughts before the answer, and some leave out the opening tag.
  const answer = printable(reply.replace(/^[\s\S]*?<\/think>|^\s*<think>[\s\S]*/, '')).trim();
  if (answer === '') throw new Error('the reply was empty');
  return clip(mask(answer), REPLY_CHARS);
}

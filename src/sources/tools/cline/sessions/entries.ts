import { asCount } from '../../../../base/json';
import { loggedCost, type Entry, type EntryBody } from '../../../../model/entry';
import { UNDER_WAY } from '../progress';
import { Thread } from '../thread';
import { withStatus, type Manifest } from './manifest';
import { MESSAGES, type Call, type Message } from './messages';
import { workOf } from './tools';

/** The manifest has the first prompt before the messages do, so its entry gets one id that serves both. */
const FIRST_PROMPT = 'first';
/** Words that the user sends while the agent works are put in right after a tool's result. */
const STEERED_WITHIN_MS = 1500;

interface Context {
  manifest: Manifest | undefined;
  /** The manifest was last written at this time. */
  savedAt: string | null;
  subagent?: string;
}

export function entriesOf(messages: readonly Message[], { manifest, savedAt, subagent }: Context): Entry[] {
  const thread = new Thread(subagent);
  const calls = new Map<string, Call>();
  const firstPrompt = messages.find(({ role }) => role === 'prompt');
  // A fork, or a session that a rewind made, starts with copies of older messages.
  const ownSince = (manifest?.wasTask === false && manifest.startedAt) || '';
  if (messages.length === 0 && subagent === undefined && manifest?.prompt !== undefined)
    thread.add(FIRST_PROMPT, savedAt, [{ kind: 'prompt', text: manifest.prompt }]);

  let progress = UNDER_WAY;
  let last: Message | undefined;
  for (const message of messages) {
    const { id, at, role, text } = message;
    const add = (...bodies: EntryBody[]): void => thread.add(message === firstPrompt ? FIRST_PROMPT : id, at, bodies);
    const wasOpen = progress.stop === null && thread.entries.length > 0;
    progress = MESSAGES.advance(progress, message);
    for (const result of message.results)
      add(...workOf(calls.get(result.id) ?? { ...result, input: undefined }, result));
    if (role === 'prompt') {
      const midTurn = wasOpen && isSteering(message, last);
      if (wasOpen && !midTurn && last) thread.standAt(last.id, last.at, { reason: 'interrupted' });
      add({ kind: 'prompt', text, ...(midTurn && { midTurn }) });
    } else if (role === 'assistant') {
      thread.standAt(id, at, null);
      if (text !== '') add({ kind: 'reply', text });
      add(...usageOf(message).filter(({ kind }) => kind !== 'spend' || at === null || at >= ownSince));
      for (const call of message.calls) calls.set(call.id, call);
    } else if (role === 'error') add({ kind: 'error', message: text });
    else if (role === 'notice') add({ kind: 'system', text });
    thread.standAt(id, at, progress.stop);
    if (role !== 'notice') last = message;
  }
  if (manifest && subagent === undefined)
    thread.standAt(last?.id ?? '', last?.at ?? null, withStatus(progress, manifest).stop);
  return thread.entries;
}

function isSteering({ at, results }: Message, last: Message | undefined): boolean {
  if (results.length > 0) return true;
  return Boolean(last?.results.length) && Date.parse(at ?? '') - Date.parse(last?.at ?? '') < STEERED_WITHIN_MS;
}

/** The count of input tokens includes those of the cache. */
function usageOf({ id, at, model, metrics }: Message): EntryBody[] {
  const { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens } = metrics;
  const counts = [inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens].map(asCount);
  const [sent = 0, output = 0, cacheRead = 0, cacheWrite = 0] = counts;
  if (sent + output === 0) return [];
  const input = Math.max(sent - cacheRead - cacheWrite, 0);
  return [
    {
      kind: 'spend',
      requestId: `${id}@${at ?? ''}`,
      model,
      input,
      cacheRead,
      cacheWrite,
      output,
      ...loggedCost(metrics.cost),
    },
    { kind: 'context', used: sent + output },
  ];
}

import { asString, type Json } from '../../../base/json';
import { maskAndClip } from '../../../analysis/secrets/mask';
import type { Liveness } from '../../../model/status';
import { oneLine } from '../../../base/text';
import { latest } from '../../../base/time';
import type { AgentProcess } from './processes';
import { mayBeLastWords } from './rows';
import { changesThings, subjectOf, type Call } from './toolCalls';
import type { Ending } from './transcriptEnds';

const DETAIL_CHARS = 120;
const ASKING_TOOLS = new Set(['AskUserQuestion', 'ExitPlanMode']);
/** The earliest version known to write `call-started`. Before it, a call that runs looks like one that waits. */
const MARKS_CALLS_SINCE = [2, 1, 358];
/** A reply's text and its tool call are written apart, and a long call takes minutes to compose. */
const LONGEST_REPLY_MS = 5 * 60_000;
const TURNS = { busy: 'open', waiting: 'waiting', idle: 'finished' } as const;

export type Turn = Pick<Liveness, 'turn' | 'detail'>;

/** What the transcript alone says of the last turn. */
export function turnIn({ stop, lastRow, pending }: Ending): Turn {
  if (stop) return { turn: 'finished' };
  if (!lastRow) return { turn: 'unknown' };
  const running = pending.find((call) => call.started);
  const blocked = pending.find((call) => ASKING_TOOLS.has(call.name) || (changesThings(call) && marksCalls(lastRow)));
  const call = running ?? blocked ?? pending[0];
  if (!call) return { turn: mayBeLastWords(lastRow) ? 'unknown' : 'open' };
  const waits = ASKING_TOOLS.has(call.name) || (!running && blocked);
  return { turn: waits ? 'waiting' : 'open', detail: describe(call) };
}

/** The status that a live process reports overrides the one inferred from the transcript. */
export function livenessOf(recorded: Turn, exited: boolean, updatedAt: string, agent?: AgentProcess): Liveness {
  if (!agent || agent.presence === 'gone') {
    return { ...recorded, presence: exited ? 'closed' : (agent?.presence ?? 'unknown'), seenAt: updatedAt };
  }
  const turn = agent.status ? TURNS[agent.status] : recorded.turn;
  const detail = turn === 'finished' ? undefined : (recorded.detail ?? agent.waitingFor);
  return { turn, presence: agent.presence, seenAt: latest(updatedAt, agent.updatedAt), ...(detail && { detail }) };
}

/** Whether nothing more will follow a reply that has no stop reason. Without a process to ask, the clock decides. */
export function hasFallenSilent(
  exited: boolean,
  updatedAt: string,
  agent: AgentProcess | undefined,
  now: number,
): boolean {
  if (agent && agent.presence !== 'gone' && agent.status) return agent.status === 'idle';
  return exited || agent?.presence === 'gone' || now - Date.parse(updatedAt) > LONGEST_REPLY_MS;
}

/** A main thread that has finished is still at work while its sub-agents are. */
export function withSubagents(liveness: Liveness, atWork: number): Liveness {
  if (atWork === 0 || liveness.turn !== 'finished') return liveness;
  return { ...liveness, turn: 'open', detail: atWork === 1 ? '1 sub-agent' : `${atWork} sub-agents` };
}

/**
 * Whether a call without a `call-started` row can be taken to await approval. That needs a version that writes such
 * rows, and a run that is not headless, since a headless run has no user to ask.
 */
function marksCalls({ version, entrypoint }: Json): boolean {
  const parts = (asString(version) ?? '').split('.').map((part) => parseInt(part));
  const difference = MARKS_CALLS_SINCE.map((since, index) => (parts[index] || 0) - since).find(Boolean) ?? 0;
  return difference >= 0 && entrypoint !== 'sdk-cli';
}

function describe(call: Call): string {
  const subject = subjectOf(call);
  return oneLine(maskAndClip(subject === undefined ? call.name : `${call.name}: ${subject}`, DETAIL_CHARS));
}

import { baseName } from '../../../base/text';
import type { EntryBody } from '../../../model/entry';
import type { ChatEnd, StoredChat } from './chatRows';
import type { TranscriptEnd } from './transcriptFile';
import { UNKNOWN, type Progress, type Step, type Turn } from './turns';

// The database knows more of a turn than the transcript does, and either of them can lag behind the other.

interface Overlap {
  /** The position in the transcript of the database's last turn, or -1. */
  same: number;
  /** The transcript's turns from this position on are not in the database yet. */
  ahead: number;
}

function overlapOf({ turns, modifiedAt }: TranscriptEnd, { turn, lastAt }: ChatEnd): Overlap {
  if (turn.at !== null && turn.at > modifiedAt) return { same: -1, ahead: turns.length };
  const firstLater = turns.findIndex(({ at }) => at !== null && lastAt !== null && at > lastAt);
  const later = firstLater === -1 ? turns.length : firstLater;
  const same = turns.slice(0, later).findLastIndex(({ id }) => id === turn.id);
  return { same, ahead: same === -1 ? later : same + 1 };
}

/** The list and the entries both ask this, so that they agree on why a chat stopped. */
export function joinedProgress(transcript: TranscriptEnd | undefined, chat: ChatEnd | undefined): Progress {
  if (!transcript || !chat) return (transcript ?? chat)?.progress ?? UNKNOWN;
  const { same, ahead } = overlapOf(transcript, chat);
  if (ahead < transcript.turns.length) return transcript.progress;
  if (same === -1 || (chat.lastAt ?? '') > transcript.modifiedAt) return chat.progress;
  if (transcript.progress.stop) return transcript.progress;
  // A remark between two calls looks like an answer in the database, so a newer transcript overrules it.
  const seemsDone = chat.progress.turn === 'unknown' || chat.progress.stop?.reason === 'completed';
  return seemsDone && transcript.progress.turn !== 'unknown' ? transcript.progress : chat.progress;
}

export function joinedTurns(
  transcript: (TranscriptEnd & { turns: readonly Turn[] }) | undefined,
  chat: StoredChat | undefined,
): Turn[] {
  const written: readonly Turn[] = transcript?.turns ?? [];
  const stored = withWrittenText(chat?.turns ?? [], written);
  const last = stored.at(-1);
  if (!chat || !last) return [...written];
  const { same, ahead } = transcript ? overlapOf(transcript, chat.end) : { same: -1, ahead: 0 };
  const twin = written[same];
  const isBehind = twin && chat.end.progress.stop === null && (twin.stop !== null || ahead < written.length);
  const missing = isBehind ? stepsAfter(last.steps, twin.steps) : [];
  const present = chat.present.map((body) => ({ body, at: chat.end.lastAt }));
  const completed = { ...last, steps: [...last.steps, ...present, ...missing], stop: twin?.stop ?? last.stop };
  return [...stored.slice(0, -1), completed, ...written.slice(ahead)];
}

/** Gives what a step has in common with its twin, since the two records name tools and paths differently. */
function likenessOf(body: EntryBody): string | undefined {
  if (body.kind === 'file') return `${body.action === 'read' ? 'read' : 'changed'} ${baseName(body.path)}`;
  if (body.kind === 'command') return `ran ${body.command}`;
  if (body.kind === 'tool') return body.name === 'Shell' ? `ran ${body.input}` : undefined;
  return body.kind === 'reply' ? `said ${body.text}` : undefined;
}

/** Gives the steps of `fuller` that come after the last one that `known` has too. */
function stepsAfter(known: readonly Step[], fuller: readonly Step[]): Step[] {
  const unmatched = known.map(({ body }) => likenessOf(body));
  let after: Step[] = [];
  for (const step of fuller) {
    const likeness = likenessOf(step.body);
    if (likeness === undefined) continue;
    const position = unmatched.indexOf(likeness);
    if (position === -1) after.push(step);
    else {
      unmatched.splice(position, 1);
      after = [];
    }
  }
  return after;
}

/** The database keeps whole versions of a file, so the text that a search finds in an edit comes from the transcript. */
function withWrittenText(stored: readonly Turn[], written: readonly Turn[]): Turn[] {
  const texts = new Map<string | undefined, (string | undefined)[]>();
  for (const { body } of written.flatMap(({ steps }) => steps)) {
    if (body.kind !== 'file') continue;
    const known = texts.get(likenessOf(body)) ?? [];
    texts.set(likenessOf(body), known);
    known.push(body.written);
  }
  const completed = (step: Step): Step => {
    if (step.body.kind !== 'file') return step;
    const text = texts.get(likenessOf(step.body))?.shift();
    return text && !step.body.written ? { ...step, body: { ...step.body, written: text } } : step;
  };
  return stored.map((turn) => ({ ...turn, steps: turn.steps.map(completed) }));
}

import type { Entry } from './entry';
import type { Reading, Speaker } from './facts/cues';
import { FactList } from './facts/factList';
import { readerFor, type Reader } from './facts/reading';
import { sentencesOf, type Sentence } from './facts/sentences';
import { maskAll, maskPrivateKeys, quote } from './mask';
import { stepsOf } from './shell';
import type { Fact } from './state';
import { oneLine } from './text';

const FACT_CHARS = 320;
/** "Reverted." or "No luck there." names nothing. */
const FEWEST_WORDS_ALONE = 5;

const POINTS_BACK =
  /^(?:(?:so|but|and|unfortunately|sadly|however|hmm|ok|okay),? )?(?:it|that|this(?= (?:is|was|did|does|made|approach|\w+ed)\b)|they|those|undoing|otherwise|because|no luck|nope|still|didn't|same|neither)\b|^(?:but|unfortunately|sadly|however)\b|\b(?:revert\w*|undid|undo\w*|rolled|rolling|backed|backing|abandon\w*) (?:it|that|this)\b/i;
const LONE_WORD = /^[!-~]*$/;
const ATTEMPT = /\b(?:try|trying|tried|attempt\w*|see if|see whether)\b/i;
const UNDOING =
  /^git (?:revert (?!--(?:abort|continue|quit))|reset --hard|restore (?!--staged|-S)|checkout (?:\S+ )?-- |checkout \.$|apply (?:-R|--reverse) )/;

/** Quotes the standing instructions, decisions and dead ends of a session, in bounded memory. */
export class FactCollector {
  private readonly list = new FactList();
  /** For a reply that opens with "That did not work". */
  private lastReply = '';
  private ranked?: ReturnType<FactList['best']>;

  add(entry: Entry): void {
    if (entry.kind === 'prompt') this.addMessage(entry.text, 'user');
    else if (entry.kind === 'compaction') this.addMessage(entry.summary, 'summary');
    else if (entry.kind === 'command' && !entry.failed) this.addCommand(entry.command);
    else if (entry.kind === 'reply') {
      this.addMessage(entry.text, 'agent');
      this.lastReply = entry.text;
    }
  }

  /** Both oldest first. The remarks are the least routine of the user's other statements. */
  best(): ReturnType<FactList['best']> {
    return (this.ranked ??= maskAll(this.list.best()));
  }

  private addMessage(message: string, from: Speaker): void {
    const read = readerFor(message, from);
    if (!read) return;
    for (const passage of passagesOf(sentencesOf(maskPrivateKeys(message)), read)) {
      const reading = strongest(passage, read);
      if (!reading) continue;
      const text = passage.map((sentence) => sentence.text).join(' ');
      if (reading.kind !== 'dead_end' || !namesNothing(text)) {
        if (!LONE_WORD.test(text)) this.keep({ ...reading, text, from });
        continue;
      }
      const attempt = sentencesOf(this.lastReply).findLast((sentence) => ATTEMPT.test(sentence.text));
      if (attempt) this.keep({ ...reading, text: `${attempt.text} … ${text}`, from });
      else if (wordCount(text) > FEWEST_WORDS_ALONE) this.keep({ ...reading, text, from });
    }
  }

  private addCommand(command: string): void {
    if (!/git (?:re[vs]|checkout|apply)/.test(command)) return;
    const undoing = stepsOf(command)
      .map(({ words }) => words.join(' '))
      .find((step) => UNDOING.test(step));
    if (undoing) this.keep({ kind: 'dead_end', strength: 2, text: `Undone with \`${undoing}\``, from: 'command' });
  }

  private keep(fact: Fact): void {
    // Most are dropped again, so masking waits unless the text has to be cut.
    const short = fact.text.length > FACT_CHARS ? quote(fact.text, FACT_CHARS) : fact.text;
    // A copy, because a slice of a string keeps the whole message in memory.
    const text = JSON.parse(JSON.stringify(oneLine(short))) as string;
    this.list.add({ ...fact, text });
    this.ranked = undefined;
  }
}

/** The facts of two sessions of a chain, as if they had been one. */
export function mergeFacts(older: Fact[], newer: Fact[]): Fact[] {
  const list = new FactList();
  for (const fact of [...older, ...newer]) list.add(fact);
  return list.best().facts;
}

const wordCount = (text: string): number => text.split(' ', FEWEST_WORDS_ALONE + 1).length;

const namesNothing = (text: string): boolean => POINTS_BACK.exec(text)?.index === 0 || wordCount(text) <= 2;

/** A sentence that points back ("It deadlocked.") stays with the one that it is about. */
function passagesOf(sentences: Sentence[], read: Reader): Sentence[][] {
  const passages: Sentence[][] = [];
  let length = 0;
  for (const sentence of sentences) {
    const open = sentence.opens || length + sentence.text.length > FACT_CHARS ? undefined : passages.at(-1);
    if (open && (POINTS_BACK.test(sentence.text) || isAfterthought(sentence.text, read))) open.push(sentence);
    else {
      passages.push([sentence]);
      length = 0;
    }
    length += sentence.text.length + 1;
  }
  return passages;
}

const isAfterthought = (text: string, read: Reader): boolean =>
  wordCount(text) < FEWEST_WORDS_ALONE && read(text)?.kind === 'dead_end';

function strongest(passage: Sentence[], read: Reader): Reading | undefined {
  const readings = passage.map(({ text, heading }) => read(text, heading));
  // "I tried a lock. It deadlocked." has its cue in neither half.
  if (passage.length > 1) readings.push(read(passage.map(({ text }) => text).join(' ')));
  return readings.reduce((best, next) => ((next?.strength ?? -1) > (best?.strength ?? -1) ? next : best));
}

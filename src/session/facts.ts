import type { Entry } from './entry';
import type { Reading, Speaker } from './facts/cues';
import { FACT_CHARS } from './facts/conflicts';
import { FactList } from './facts/factList';
import { readerFor, type Reader } from './facts/reading';
import { sentencesOf, type Sentence } from './facts/sentences';
import { Standouts } from './facts/standouts';
import { maskLabelled, quote } from './mask';
import { stepsOf } from './shell';
import type { Fact, State } from './state';
import { oneLine } from './text';

/** Most statements are dropped again, so masking and cutting wait for the few that are not, up to this length. */
const KEPT_CHARS = 2000;
/** "Reverted." or "No luck there." names nothing. */
const FEWEST_WORDS_ALONE = 5;

const POINTS_BACK =
  /^(?:(?:so|but|and|unfortunately|sadly|however|hmm|ok|okay),? )?(?:it|that|this(?= (?:is|was|did|does|made|approach|\w+ed)\b)|they|those|undoing|otherwise|because|no luck|nope|still|didn't|same|neither)\b|^(?:but|unfortunately|sadly|however)\b|\b(?:revert\w*|undid|undo\w*|rolled|rolling|backed|backing|abandon\w*) (?:it|that|this)\b/i;
const LONE_WORD = /^[!-~]*$/;
const ATTEMPT = /\b(?:try|trying|tried|attempt\w*|see if|see whether)\b/i;
const UNDOING =
  /^git (?:revert (?!--(?:abort|continue|quit))|reset --hard|restore (?!--staged|-S)|checkout (?:\S+ )?-- |checkout \.$|apply (?:-R|--reverse) )/;

type Quotes = Pick<State, 'facts' | 'remarks' | 'agentRemarks'>;

/** Quotes the standing instructions, decisions and dead ends of a session, in bounded memory. */
export class FactCollector {
  private readonly list = new FactList();
  private readonly standouts = new Standouts();
  /** For a reply that opens with "That did not work". */
  private lastReply = '';
  /** Since the last reply, a command has failed or a change was undone. */
  private setback = false;
  private quotes?: Quotes;

  add(entry: Entry): void {
    if (entry.kind === 'prompt') {
      this.standouts.addPrompt(entry.text);
      this.addMessage(entry.text, 'user');
    } else if (entry.kind === 'reply') this.addReply(entry.text);
    else if (entry.kind === 'compaction') this.addMessage(entry.summary, 'summary');
    else if (entry.kind === 'command' && entry.failed) this.setback = true;
    else if (entry.kind === 'command') this.addCommand(entry.command);
  }

  /** Masked, and oldest first. */
  best(): Quotes {
    if (this.quotes) return this.quotes;
    const { facts, remarks } = this.list.best();
    return (this.quotes = {
      facts: facts.map((fact) => ({ ...fact, text: shown(fact.text) })),
      remarks: remarks.map(shown),
      agentRemarks: this.standouts.best().map(shown),
    });
  }

  private addReply(reply: string): void {
    const { lastReply } = this;
    this.addMessage(reply, 'agent');
    this.standouts.addReply(reply, this.setback, () =>
      statementsOf(reply, readerFor(reply, 'agent'), lastReply).flatMap(({ text, reading }) =>
        reading || wordCount(text) < FEWEST_WORDS_ALONE ? [] : text,
      ),
    );
    this.lastReply = reply;
    this.setback = false;
  }

  private addMessage(message: string, from: Speaker): void {
    this.quotes = undefined;
    const read = readerFor(message, from);
    if (!read) return;
    for (const { text, reading } of statementsOf(message, read, this.lastReply)) {
      if (reading) this.list.add({ kind: reading.kind, strength: reading.strength, text: kept(text), from });
    }
  }

  private addCommand(command: string): void {
    if (!/git (?:re[vs]|checkout|apply)/.test(command)) return;
    const undoing = stepsOf(command)
      .map(({ words }) => words.join(' '))
      .find((step) => UNDOING.test(step));
    if (!undoing) return;
    this.list.add({ kind: 'dead_end', strength: 2, text: kept(`Undone with \`${undoing}\``), from: 'command' });
    this.setback = true;
    this.quotes = undefined;
  }
}

/** A copy, because a slice of a string keeps the whole message in memory. */
const kept = (text: string): string =>
  JSON.parse(JSON.stringify(text.length > KEPT_CHARS ? quote(text, FACT_CHARS) : text)) as string;

const shown = (text: string): string => oneLine(quote(text, FACT_CHARS));

/** The facts of two sessions of a chain, as if they had been one. */
export function mergeFacts(older: Fact[], newer: Fact[]): Fact[] {
  const list = new FactList();
  for (const fact of [...older, ...newer]) list.add(fact);
  return list.best().facts;
}

const wordCount = (text: string): number => text.split(' ', FEWEST_WORDS_ALONE + 1).length;

const namesNothing = (text: string): boolean => POINTS_BACK.exec(text)?.index === 0 || wordCount(text) <= 2;

/** An outcome that names nothing, such as "That did not help", is joined to the attempt in the reply before. */
function statementsOf(
  message: string,
  read: Reader | undefined,
  before: string,
): { text: string; reading?: Reading }[] {
  return passagesOf(sentencesOf(maskLabelled(message)), read).flatMap((passage, index) => {
    const reading = read && strongest(passage, read);
    const text = passage.map((sentence) => sentence.text).join(' ');
    const mayBeOutcome = reading ? reading.kind === 'dead_end' : index === 0;
    if (!mayBeOutcome || !namesNothing(text)) return LONE_WORD.test(text) ? [] : { text, reading };
    const attempt = sentencesOf(maskLabelled(before)).findLast((sentence) => ATTEMPT.test(sentence.text));
    if (attempt) return { text: `${attempt.text} … ${text}`, reading };
    return wordCount(text) > FEWEST_WORDS_ALONE ? { text, reading } : [];
  });
}

/** A sentence that points back ("It deadlocked.") stays with the one that it is about. */
function passagesOf(sentences: Sentence[], read: Reader | undefined): Sentence[][] {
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

const isAfterthought = (text: string, read: Reader | undefined): boolean =>
  wordCount(text) < FEWEST_WORDS_ALONE && read?.(text)?.kind === 'dead_end';

function strongest(passage: Sentence[], read: Reader): Reading | undefined {
  const readings = passage.map(({ text, heading }) => read(text, heading));
  // "I tried a lock. It deadlocked." has its cue in neither half.
  if (passage.length > 1) readings.push(read(passage.map(({ text }) => text).join(' ')));
  return readings.reduce((best, next) => ((next?.strength ?? -1) > (best?.strength ?? -1) ? next : best));
}

import type { Fact } from '../state';
import { REVISION } from './conflicts';
import { CUES, normalised, type Cue, type Reading, type Speaker } from './cues';

const HEADINGS: [Fact['kind'], RegExp][] = [
  [
    'dead_end',
    /dead[ -]ends?|(?:failed|abandoned|rejected) (?:approach|attempt|idea)|did(?:n't| not) work|ruled out|\btried\b/,
  ],
  ['decision', /\b(?:decisions?|design choices|decided)\b/],
  [
    'instruction',
    /\b(?:rules?|constraints?|conventions|guidelines|instructions|preferences|requirements|keep in mind)\b/,
  ],
];

const ANY_HEADING = /decisions|choices|tried|(?:failed|rejected) (?:a|idea)/;

const QUESTION = /\?["')]?$/;
const POLITE_REQUEST =
  /^(?:(?:also|and|oh|btw),? )?(?:can|could|would|will) (?:you|we) (?:please )?(?=not|never|always|avoid|stop|keep|stick|leave|only|stay)/;
const HYPOTHETICAL =
  /^(?:if|unless|whether|maybe|perhaps)\b|\b(?:we|i|you) (?:could|might)\b|(?:n't|not|not yet) (?:decided|chosen)|let me know/;
const GENERAL = /\b(?:all|every|any|ever|everywhere|anywhere|throughout|in this (?:repo|project|codebase))\b/;
const PASSING = /\b(?:for now|this time|just yet|yet|right now|this one|just this once)\b|(?<!from )\bhere\W*$/;

/** What a sentence is, if it is anything. Of the user's, every statement is at least a remark. */
export type Reader = (sentence: string, heading?: string) => Reading | undefined;

/** Undefined where the message holds nothing, which turns most replies away before they are split into sentences. */
export function readerFor(message: string, speaker: Speaker): Reader | undefined {
  let cues = CUES[speaker];
  if (speaker === 'agent') {
    const text = normalised(message);
    cues = cues.filter(({ matches }) => matches(text));
    if (cues.length === 0 && !ANY_HEADING.test(text)) return undefined;
  }
  return (sentence, heading) => read(normalised(sentence), speaker, cues, heading);
}

/** The heading decides, or else the strongest cue, and of equals the first. */
function read(sentence: string, speaker: Speaker, cues: Cue[], heading: string | undefined): Reading | undefined {
  const request = speaker === 'user' && POLITE_REQUEST.test(sentence);
  if (!request && QUESTION.test(sentence)) return undefined;
  const listed = heading && HEADINGS.find(([, pattern]) => pattern.test(normalised(heading)))?.[0];
  if (listed && (listed !== 'instruction' || speaker !== 'agent')) return { kind: listed, strength: 3 };

  const text = request ? sentence.replace(POLITE_REQUEST, '').replace(/^not /, "don't ") : sentence;
  let best: Cue | undefined;
  for (const cue of cues) if (cue.strength > (best?.strength ?? 0) && cue.matches(text)) best = cue;
  if (!best) return speaker === 'user' ? { kind: 'instruction', strength: 0 } : undefined;
  const { kind, strength } = best;
  if (kind !== 'instruction') return HYPOTHETICAL.test(text) ? undefined : { kind, strength };
  const reach = Number(GENERAL.test(text) || REVISION.test(text)) - Number(PASSING.test(text));
  return { kind, strength: Math.min(Math.max(strength + reach, 1), 3) };
}

/**
 * Tells when a later statement takes the place of an earlier one. It errs towards keeping both, in order: the next
 * agent can settle a conflict that it sees, but cannot obey a rule that was dropped.
 */
import type { Fact } from '../state';
import { normalised } from './cues';

/** How much of a statement is quoted, and so how much of it is compared. */
export const FACT_CHARS = 320;

/** Words that say nothing about the subject, including the verbs that any rule or choice can take. */
const FILLER = new Set(
  `a an the this that these those it its is are was were be been being am i we you me my our your us they them to of in on
  at for from with by as and or but so if then than do does did not no never always ever please just also only all any every
  anything sorry meant ahead will would should must can may ll ve re s t d m don doesn let lets have has had now actually instead rather anymore longer
  after again ok okay fine free feel use using used go going went keep stick decided decision chose make sure touch edit
  change modify add new file user said asked want wants remember forward under inside about what scratch mind second
  thought forget ignore earlier switch rule fair game allowed really anyway mind need enough per`
    .split(/\s+/)
    .map(stem),
);

export const REVISION =
  /\b(?:actually|instead|any ?more|no longer|after all|(?:scratch|scrap|strike|disregard) that|never ?mind|changed? (?:my mind|of plans?)|second thoughts?|correction|i meant|(?:forget|ignore|disregard) (?:what|my|the)|i take (?:that|it) back|switch(?:ed|ing)?|you (?:can|may) .*\bnow|(?:fine|ok|okay|allowed) .*\bnow|feel free|i was (?:wrong|too)|(?:earlier|previous|old|that) (?:rule|instruction|decision)|(?:lift|relax|withdraw|revers|overrul)\w+)\b/;
const PERMISSION =
  /\b(?:(?:you|we) (?:can|may)(?!')|(?:is|are|it's) (?:fine|ok|okay|allowed|enough|fair game)|go ahead)\b/;
const ADDITION = /\b(?:also|too(?! \w)|as well|except)\b/;
const PROHIBITION = /^[^,;]{0,40}?\b(?:never|not|no|dont|\w+n't|avoid|stop|off[ -]limits|alone|stay (?:out|away))\b/;
const REJECTED =
  /(?:\b(?:instead of|rather than|(?:switch\w*|mov\w+|away) from|drop(?:ping)?|forget(?: about)?)|, not) (.{2,60}?)(?= (?:to|for|in|and|because|since|as|so|from|on)\b|[,;:]|[.!](?: |$)|$)/g;
/** "Forget what I said, …" */
const PREAMBLE = new RegExp(`^[^,:;.]{0,12}${REVISION.source}[^,:;.]{0,25}[,:;.] (?=.{12})`);
const REASON = / (?:because|since|so that)\b|[;:] (?<=.{20})|[.!] (?<=.{20})| [—–-] /;
const LIMIT = /\b(?:under|below|most|least|max\w*|min\w*|limit|timeout|within)\b/;

/** A fact taken apart. Most are never compared with another, so the finer parts are worked out on demand. */
export class Statement {
  /** Equal for two statements that say the same of the same thing, or the opposite. */
  readonly key: string;
  /** What it is about. */
  readonly words: ReadonlySet<string>;
  readonly strength: number;
  private readonly text: string;
  private parsed: Parts | undefined;

  constructor(readonly fact: Fact) {
    this.text = normalised(fact.text.slice(0, FACT_CHARS));
    this.strength = fact.strength ?? 2;
    const words = wordsOf(this.text);
    this.words = new Set(words);
    // A new figure for the same limit replaces the old one.
    const named = LIMIT.test(this.text) ? words.filter((word) => !/^\d+$/.test(word)) : words;
    this.key = `${this.strength === 0 ? 'remark' : fact.kind} ${named.join(' ') || this.text}`;
  }

  get parts(): Parts {
    return (this.parsed ??= partsOf(this.text));
  }

  /** Whether `overrules` can be true of anything, which saves comparing most statements with all the others. */
  get mayOverrule(): boolean {
    const { strength, fact, text } = this;
    if (fact.from === 'user' && (REVISION.test(text) || PERMISSION.test(text))) return true;
    if (strength < 2) return strength > 0 && text.search(REJECTED) >= 0;
    if (strength > 2 && fact.kind === 'instruction' && PROHIBITION.test(text)) return true;
    return fact.kind === 'dead_end' || REVISION.test(text) || text.search(REJECTED) >= 0;
  }
}

interface Parts {
  /** Its words without the reason for it or the alternative that it turns down. */
  claim: ReadonlySet<string>;
  /** What follows "for". */
  scope: ReadonlySet<string>;
  rejects: ReadonlySet<string>[];
  prohibits: boolean;
  /** It says that it takes something back, or it allows something. */
  revises: boolean;
  permits: boolean;
  figures: string;
}

function partsOf(text: string): Parts {
  const [claim = ''] = text.replace(PREAMBLE, '').replace(REJECTED, '').split(REASON, 1);
  return {
    claim: new Set(wordsOf(claim)),
    scope: new Set(wordsOf(/ for (.*)/.exec(claim)?.[1] ?? '')),
    rejects: [...text.matchAll(REJECTED)].map(([, what = '']) => new Set(wordsOf(what))),
    prohibits: PROHIBITION.test(claim),
    revises: REVISION.test(text) && !ADDITION.test(text),
    permits: PERMISSION.test(text),
    figures: claim.match(/\b\d+/g)?.join() ?? '',
  };
}

/** Crude, but the same for "touch", "touches" and "touching". */
function stem(word: string): string {
  if (word.length < 4) return word;
  const ending = ['ing', 'ed', 'es', 's', 'e'].find((suffix) => word.endsWith(suffix)) ?? '';
  const root = word.slice(0, word.length - ending.length);
  const last = root.slice(-1);
  return last >= 'a' && last === root.at(-2) ? root.slice(0, -1) : root;
}

/** A path or a version counts as one word. */
const wordsOf = (text: string): string[] =>
  (text.match(/[\w\xc0-\u1fff\u3040-\ud7ff]+(?:[./-]\w+)*/g) ?? []).map(stem).filter((word) => !FILLER.has(word));

/** Only the user takes back what the user said. */
export const mayReplace = (newer: Statement, older: Statement): boolean =>
  newer.fact.from === 'user' || older.fact.from !== 'user';

function shared(words: ReadonlySet<string>, others: ReadonlySet<string>): number {
  let count = 0;
  for (const word of words) if (others.has(word)) count++;
  return count;
}

const within = (words: ReadonlySet<string>, others: ReadonlySet<string>): boolean =>
  words.size > 0 && shared(words, others) === words.size;

export function overrules(newer: Statement, older: Statement): boolean {
  if (
    older.fact.kind === 'dead_end' ||
    older.strength === 0 ||
    !mayReplace(newer, older) ||
    shared(newer.words, older.words) === 0
  )
    return false;
  const [now, then] = [newer.parts, older.parts];
  if (newer.fact.kind === 'dead_end')
    return older.fact.kind === 'decision' && !now.revises && within(then.claim, now.claim);
  // A ban is only lifted by a statement that covers all of it, or that names nothing else.
  const covers = within(then.claim, now.claim) || (now.claim.size > 1 && within(now.claim, older.words));
  if (then.prohibits) return (now.revises || now.permits) && !now.prohibits && covers;
  if (now.prohibits && covers && (now.revises || newer.strength > 2)) return true;
  if (then.scope.size > 0 && now.scope.size > 0 && shared(then.scope, newer.words) === 0) return false;
  if (now.rejects.length > 0) return now.rejects.some((words) => within(words, then.claim));
  const common = shared(then.claim, newer.words);
  const newFigure = then.figures !== '' && now.figures !== '' && now.figures !== then.figures;
  if (newFigure && (now.revises || now.permits) && 2 * common >= then.claim.size - 1) return true;
  // "Indent with tabs" and "indent with spaces" share only half their words, but in the same place.
  const [[first], [second]] = [then.claim, now.claim];
  const aligned = within(then.scope, newer.words) || first === second;
  return now.revises && 2 * common + Number(aligned) > Math.max(then.claim.size, 1);
}

/** A summary retells in its own words what is already known. */
export const retells = (summary: Statement, known: Statement): boolean =>
  known.strength > 1 && within(summary.words, known.words) && summary.parts.prohibits === known.parts.prohibits;

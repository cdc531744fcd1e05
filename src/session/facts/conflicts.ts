/**
 * Tells when a later statement takes the place of an earlier one. It errs towards keeping both, in order: the next
 * agent can settle a conflict that it sees, but cannot obey a rule that was dropped.
 */
import type { Fact } from '../state';

/** Words that say nothing about the subject, including the verbs that any rule or choice can take. */
const FILLER = new Set(
  `a an the this that these those it its is are was were be been being am i we you me my our your us they them to of in on
  at for from with by as and or but so if then than do does did not no never always ever please just also only all any every
  anything will would should must can may ll ve re s t d m don doesn let lets have has had now actually instead rather anymore longer
  after again ok okay fine free feel use using used go going went keep stick decided decision chose make sure touch edit
  change modify add new file user said asked want wants remember forward under inside about what scratch mind second
  thought forget ignore earlier switch`
    .split(/\s+/)
    .map(stem),
);

const REVISION =
  /\b(?:actually|instead|any ?more|no longer|after all|scratch that|changed? (?:my mind|of plans?)|second thoughts?|correction|(?:forget|ignore|disregard) (?:what|my|the)|i take (?:that|it) back|switch(?:ed|ing)?|you (?:can|may) .*\bnow|(?:fine|ok|okay|allowed) .*\bnow|feel free)\b/;
const ADDITION = /\b(?:also|too|as well|except)\b/;
const PROHIBITION = /^[^,;]{0,40}?\b(?:never|not|no|dont|\w+n't|avoid|stop|off[ -]limits|alone|stay (?:out|away))\b/;
const REJECTED =
  /(?:\b(?:instead of|rather than|(?:switch\w*|mov\w+|away) from|drop(?:ping)?|forget(?: about)?)|, not) (.{2,60}?)(?= (?:to|for|in|and|because|since|as|so|from|on)\b|[,;:]|[.!](?: |$)|$)/g;
const REASON = / (?:because|since|so that)\b|[;:] (?<=.{20})|[.!] (?<=.{20})| [—–-] /;
const LIMIT = /\b(?:under|below|most|least|max\w*|min\w*|limit|timeout|within)\b/;

export interface Statement {
  fact: Fact;
  /** Equal for two statements that say the same of the same thing, or the opposite. */
  key: string;
  /** What it is about. */
  words: ReadonlySet<string>;
  /** Its claim, without the reason for it or the alternative that it turns down. */
  claim: string[];
  /** What follows "for". */
  scope: string[];
  rejects: string[][];
  prohibits: boolean;
  revises: boolean;
}

function stem(word: string): string {
  return /^[a-z]{4,}$/.test(word) ? word.replace(/(?:ing|ed|es|s|e)$/, '').replace(/(.)\1$/, '$1') : word;
}

const wordsOf = (text: string): string[] =>
  (text.match(/[\p{L}\d_]+(?:[./-][\p{L}\d_]+)*/gu) ?? []).map(stem).filter((word) => !FILLER.has(word));

export function statementOf(fact: Fact): Statement {
  const text = fact.text.toLowerCase().replaceAll('’', "'");
  const [claim = ''] = text.replace(REJECTED, '').split(REASON, 1);
  const words = wordsOf(text);
  const prohibits = PROHIBITION.test(claim);
  // A new figure for the same limit replaces the old one.
  const named = LIMIT.test(text) ? words.filter((word) => !/^\d+$/.test(word)) : words;
  return {
    fact,
    key: `${fact.kind} ${named.join(' ') || text}`,
    words: new Set(words),
    claim: wordsOf(claim),
    scope: wordsOf(/ for (.*)/.exec(claim)?.[1] ?? ''),
    rejects: [...text.matchAll(REJECTED)].map(([, what = '']) => wordsOf(what)),
    prohibits,
    revises: REVISION.test(text) && !ADDITION.test(text),
  };
}

/** Only the user takes back what the user said. */
export const mayReplace = (newer: Statement, older: Statement): boolean =>
  newer.fact.from === 'user' || older.fact.from !== 'user';

const within = (words: readonly string[], others: ReadonlySet<string>): boolean =>
  words.length > 0 && words.every((word) => others.has(word));

const shared = (words: Iterable<string>, others: ReadonlySet<string>): number =>
  [...words].filter((word) => others.has(word)).length;

/** Whether `overrules` can be true of anything, which saves comparing most statements with all the others. */
export const mayOverrule = ({ revises, rejects, fact }: Statement): boolean =>
  revises || rejects.length > 0 || fact.kind === 'dead_end';

export function overrules(newer: Statement, older: Statement): boolean {
  if (older.fact.kind === 'dead_end' || !mayReplace(newer, older)) return false;
  if (newer.fact.kind === 'dead_end') {
    return older.fact.kind === 'decision' && within(older.claim, new Set(newer.claim)) && !newer.revises;
  }
  if (older.prohibits) return newer.revises && !newer.prohibits && within(older.claim, new Set(newer.claim));
  if (older.scope.length > 0 && newer.scope.length > 0 && shared(older.scope, newer.words) === 0) return false;
  if (newer.rejects.length > 0) {
    return newer.rejects.some((words) => words.length > 0 && words.every((word) => older.claim.includes(word)));
  }
  return newer.revises && older.claim.length > 0 && shared(older.claim, newer.words) >= older.claim.length / 2;
}

/** A summary retells in its own words what is already known. */
export const retells = (summary: Statement, known: Statement): boolean =>
  summary.prohibits === known.prohibits && within([...summary.words], known.words);

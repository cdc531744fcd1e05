/**
 * The wording that marks a sentence as an instruction, a decision or a dead end. Strength 3 is all but certain, and 1
 * is a hint that is only quoted as a remark. Patterns are matched against lower case with straight apostrophes.
 */
import type { Fact } from '../state';

export type Speaker = Exclude<Fact['from'], 'command'>;

export interface Reading {
  kind: Fact['kind'];
  strength: number;
}

export interface Cue extends Reading {
  matches: (text: string) => boolean;
}

/** V8 compiles a pattern twice, and the first time slowly, unless the first text that it is given is this long. */
const LONG_TEXT = ' '.repeat(1000);

const anyOf = (phrases: RegExp[]): string => `(?:${phrases.map(({ source }) => source).join('|')})`;

function cueOf(kind: Fact['kind'], strength: number, pattern: RegExp): Cue {
  let compiled = false;
  const matches = (text: string): boolean => {
    compiled ||= !pattern.test(LONG_TEXT);
    return pattern.test(text);
  };
  return { kind, strength, matches };
}

const cue = (kind: Fact['kind'], strength: number, ...phrases: RegExp[]): Cue =>
  cueOf(kind, strength, new RegExp(`\\b${anyOf(phrases)}\\b`));

/** Where a command can start: "never push" is one, "it never loads" is not. */
const order = (...phrases: RegExp[]): RegExp =>
  new RegExp(
    `(?<=^|[,;:(—–-] ?|\\b(?:and|but|so|please|pls|just|also|oh|btw|ok|okay|now|then|actually|you|to) )${anyOf(phrases)}`,
  );

const TRIED_AND_FAILED = [
  /(?:tried|attempted|experimented with|attempts? (?:to|at|with)|gave .{1,60} a (?:try|shot|go))\b.{3,200}\b(?:but|however|fail\w*|broke|breaks|still|worse|slower|only to|without|nothing|\w+n't|not|no|too \w+|\w*locked|crash\w*|hung)/,
  /dead[ -]end|red herring|blind alley|false (?:lead|start)|no luck|to no avail|(?:went|goes|led|leads|g[eo]ts? \w+) nowhere|non-?starter|backfired|wasted?(?: of)? (?:time|effort)|(?:was|is) a (?:bust|mistake)/,
  /(?:did|does)(?:n't| not) (?:help|pan out|work out|pay off)|did(?:n't| not) (?:work|fix|solve|resolve|improve|change (?:anything|the (?:outcome|result))|do (?:it|the trick))|does(?:n't| not) do anything|already tried/,
  /ma[dk]es? (?:\w+ ){1,3}worse|(?:made|makes|had|has) no (?:\w+ )?(?:difference|effect)|ruled? (?:\w+ )?out(?<!rule out)|changed nothing/,
];

const DEAD_ENDS = [
  cue('dead_end', 3, ...TRIED_AND_FAILED),
  cue(
    'dead_end',
    2,
    /(?:reverted|reverting|rolled (?:\w+ ){0,4}back|rolling (?:\w+ ){0,4}back|back(?:ed|ing) (?:\w+ ){0,4}out|undid|undoing|abandon(?:ed|ing)|scrapp(?:ed|ing)|ditch(?:ed|ing)|g[ai]v(?:e|ing) up on)/,
    /(?:i'll|let me|had to) (?:revert|undo|abandon|roll \w* ?back|back \w* ?out)|(?:removed|removing|took|taking|pulled) (?:it|that|them) (?:again|back|out)|(?:scratch|scrap) the|(?:dropp(?:ed|ing)|discard(?:ed|ing)) (?:that|this|the) (?:\w+ )?(?:idea|approach)/,
    /(?:won't|will not|can't|cannot|not going to) (?:work|help|fly)|(?:not|n't) (?:viable|feasible|an option|the (?:cause|culprit|problem|issue|answer|fix|bottleneck))/,
    /turn(?:ed|s) out\b.{0,80}\b(?:not|wrong|too|worse|slower|incompatible|\w+n't)|(?:approach|idea|workaround|experiment) (?:\w+ )?(?:failed|fails|broke|breaks|does(?:n't| not) work)|no (?:good|improvement)/,
    /had hoped|(?:not|n't) worth|unusable|unworkable|forget about|(?:was|is|ran|got) (?:actually|even) (?:slower|worse)|(?:just|only) (?:swaps|trades|shifts|delays)|been there|(?:put|putting) (?:\w+ ){1,4}back/,
    /(?:first|earlier|initial|previous|that) (?:attempt|try)|(?:looked|seemed|sounded) (?:promising|right|good|plausible)\b.{0,40}\b(?:but|until)|f[ae]lls? apart|that(?:'s| is| was)(?: not|n't) it|(?:only|just) (?:hid|hides|mask(?:ed|s)|moved|papered over) the/,
  ),
];

const DECIDED = cue(
  'decision',
  3,
  /(?:decided|decision(?= ?:| is| was)|chose|chosen|opt(?:ed|ing) (?:for|to)|(?:settled|settling|landed|agreed|standardi[sz]\w+) on|(?:going|went|(?:'ll|will|let's|lets) go) with|we agreed)/,
  /(?:i|we)(?:'ve| have)? (?:picked|selected|gone (?:for|with)|went for|ended up|committed to)|(?:that|this) settles|design (?:note|choice)|(?:i'll|we'll|let's) (?:opt|settle|stick|stay)|sticking (?:with|to)/,
);

const USER_CUES = [
  ...DEAD_ENDS,
  cue(
    'instruction',
    3,
    order(
      /(?:(?:never|always)(?! (?:mind|in|on|at|the|a|with|for)\b)|(?:don't|dont|do not|try not to)(?! (?:worry|stop|forget the|know|think|see|get|understand|seem|have|work|match|pass)\b))/,
      /(?:stay|keep|steer) (?:away|out|clear)|hands off|refrain from|stop \w+ing|quit \w+ing|no (?:new|more|extra|additional)|leave .{1,80} (?:alone|untouched|as (?:it )?is|as they are)/,
    ),
    /must(?! (?:have been|be (?:a|an|the|some\w*)\b))|mustn't|(?:should|shall|can|may|we|is to|are to) (?:never|always)(?! (?:got|did|had|saw|\w+[^e]ed)\b)|under no circumstances|on no account|whatever you do|no matter what|at all times/,
    /from (?:now|here) on|going forward|in (?:the )?future|for the rest of|off[ -]limits|forbidden|prohibited|banned|non-?negotiable|mandatory|no exceptions|(?:not|n't) (?:allowed|permitted|to be \w+ed)/,
    /(?:rules?|constraints?|requirements?|conventions?|policy|important|reminder)(?= ?:| is)|as a rule|stress (?:this )?enough|(?:important|essential|critical|crucial|vital) (?:that|to)|you(?:'re| are) not to|without (?:asking|checking with|telling|my \w+)|(?:ask|(?:ask|check with|tell|warn|ping) me|check in) (?:first|before)/,
    // The commonest words for it in Spanish, Portuguese, French, German and Italian.
    /nunca|siempre|sempre|jamais|toujours|niemals|auf keinen fall|bitte (?:nicht|keine?|immer)/,
  ),
  cueOf('instruction', 3, /不要|不得|必须|禁止|始终|务必|必ず|絶対に|しないで|никогда|всегда/),
  DECIDED,
  cue(
    'decision',
    2,
    order(
      /go with|option (?:\d|[a-d])|we're (?:switching|moving)|(?:let's|lets|we'll|we will|we're) (?:just )?(?:use|using|keep|store|switch|move|stick|going to use|do(?! (?:it|that|this|the next)\b))/,
    ),
    /we(?:'ll| will| are going to|'re going to) \w+ .{1,80} (?:rather than|instead of)/,
    /(?<!(?:as|what|where|how|than|think|sure|is) )it is(?=[.!,]|$)|final (?:call|answer)/,
  ),
  cue(
    'instruction',
    2,
    order(
      /use|avoid|remember|keep(?! (?:going|it up|at it|working|trying))|stick (?:to|with)|only(?! (?:the|an?|on|in|when|if|that|this|one|some)\b)|prefer|follow|preserve|be (?:sure|careful)|no \w+ing|(?:ignore|forget|disregard) (?:what|my|the (?:earlier|rule))/,
      /(?:write|put|run|name|indent|target)\b.{1,80}\b(?:not|never|instead|rather than|only|everywhere|throughout|(?:before|after) (?:you|each|every|any|commit\w*|push\w*))/,
    ),
    /i(?:'d| would)? (?:rather|prefer)|i (?:don't|do not|never) (?:want|like)|i (?:hate|dislike|insist|expect)|we (?:don't|do not|only|use|can't|cannot)|(?:not|n't) (?:be )?(?:touch|edit|modif|chang)\w*/,
    /(?:has|have|needs?|got|should) (?:to )?(?:stay|remain|keep)|(?:is|are) (?:frozen|read-only|generated|out of scope)|(?:keep|bear) in mind|(?:cannot|can't|shouldn't|should not|may not) (?:change|break|be \w+ed)|(?:before|after|for|with|on) (?:each|every)|nothing (?:\w+er|above|below|outside|that)|our (?:team|style|standard|house)|feel free to|(?:you|we) (?:no longer|don't) (?:need|have) to|(?:it's|it is) (?:fine|ok|okay) to|i meant|go ahead and .{1,80} (?:now|after all)|(?:make it|as) a habit|my preference|(?:is|are) (?:required|a no-go)|hold off|(?:for|in) the future|you (?:can|may) (?:now|.{1,80} (?:now|after all))/,
    order(
      /(?:whenever|every time|each time|any time|when|before|after|if) you|(?:all|every|each|any|everything|anything|nothing)\b.{0,80}\b(?:should|needs?|ha(?:s|ve) to|go(?:es)?|gets?|belongs?|stays?)/,
    ),
    /(?<=^)no(?= (?!i|it|that|this|the|you|we|wait|thanks|problem|worries|idea|luck|need)\b\w| [a-z`]{4})(?! (?:that|this|wait|thanks|problem|worries|idea|luck))/,
  ),
  cue(
    'instruction',
    1,
    order(/make sure|ensure|treat|assume|limit|skip/),
    /heads[ -]up|fyi|just so you know|nowhere else|for the record|\w+, not \w+|should(?:n't)?|ha(?:s|ve) to|needs to|i (?:want|like)|only|instead of|rather than|in this (?:repo|project|codebase)/,
  ),
];

const AGENT_CUES = [
  ...DEAD_ENDS,
  DECIDED,
  cue(
    'decision',
    2,
    /(?:i'll|i will|we'll|we will|i'm|we're|let's) (?:going to )?(?:use|using|keep|keeping|store|storing|model|represent|adopt|treat)(?! (?:grep|rg|the \w+ tool|going|looking|digging|an eye)\b)(?!.{0,60} to (?:find|check|search|see|look|read|list|verify|inspect)\b)/,
    /switch(?:ed|ing)? (?:\w+ ){0,5}to|in favou?r of|(?:plan|approach|design|strategy|verdict|conclusion)(?: is|:(?= ))|way to go|makes? (?:the )?(?:more|most) sense|wins(?= \w|[,.:])/,
    /(?:best|better|right|cleanest|simplest|safest|safer|cleaner|simpler) (?:choice|option|approach|fit|call|solution|design)|will live in|my recommendation|i recommend|of the (?:\w+ )?(?:options|two|three|alternatives)|(?:fewest|fewer|least) (?:downsides|moving parts|risk\w*)|(?:covers|meets|fits|suits) (?:our|the|this) (?:needs|use case|requirements)|(?:considered|weighed|compared)\b.{3,120}\b(?:but|so)|deliberately|intentionally|on purpose/,
  ),
];

const SUMMARY_CUES = [
  cue(
    'instruction',
    3,
    /user(?:'s)? (?:\w+ly |has |also )?(?:said|asked|wants?|requested|requires?|required|prefers|insist\w+|instruct\w+|told|stated|specified)\b.{0,80}\b(?:not|never|always|no|only|avoid|keep|must|all|every|\w+n't)/,
    /user (?:prefers|insist\w+|forb\w+|does(?:n't| not) want)|(?:constraints?|rules?|requirements?|instructions?)(?= ?:)/,
  ),
  cue('instruction', 2, order(/never|always|do not|don't/), /must|off[ -]limits/),
  ...AGENT_CUES,
];

export const CUES: Record<Speaker, Cue[]> = { user: USER_CUES, agent: AGENT_CUES, summary: SUMMARY_CUES };

export const normalised = (text: string): string => text.toLowerCase().replaceAll('’', "'");

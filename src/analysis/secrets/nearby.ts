/** Secrets that stand near a name such as "password" or a login tool, whatever the syntax between the two. */
import { isNeverSecret, isReference, isTypeName } from './harmless';
import { TRANSLATIONS } from './names';
import { isOrdinaryWord, isScrambled, isTechnicalName, looksChosen, type Span } from './values';

const NAME = new RegExp(
  [
    `pass(?:word|wd|phrase|code|(?![a-z]))|${TRANSLATIONS}`,
    String.raw`/user:|\bas (?:root|admin)\b|userlist|unlock|decrypt|openssl rand`,
    String.raw`secret|token(?<!page_?token)(?!s\b|i[sz])|credential|(?:api|access|private|signing|master|licen[cs]e)[ _-]?key`,
    '(?<![a-z])(?:pwd?|psk|salt|pepper|cookie|creds|auth|(?:log|sign)(?:ged|ed)?[ -]?in)(?![a-z])',
  ].join('|'),
  'gi',
);
const PASSWORD = /^(?:pass(?:word|wd|phrase|code)|secret|api)/i;
/** How far from the name a value may be. */
const REACH = 100;
const WORD = /[^\s"'`()[\]{}<>,;:=|\\，。、：；（）]+/g;

/** What makes a literal the value of the name before it. */
const BINDING = new RegExp(
  `(?:${[
    /^\w{0,20}["']?(?:<\/\w+>)?,?\s+(?:type=\S+ )?["<]?(?:\w{1,12}:?)?(?:value|string)"?(?:[:=] ?["']?|>)/,
    /^\w{0,20}: [>|][-+]?\r?\n +/,
    /^[^\n(]{0,20}(?:\)\)?\.(?:fill|type|send_?keys|setValue)\(|\n\s*send (?:-- )?)["']/,
    /^\w{0,20}" \{[^}]*\bdefault += "/,
    /^\w{0,20}(?:["'][)\]])? (?:\|\||\?\?|or) ["']/,
    /^\w{0,20}["'\]]{0,2}(?:: ?[\w&<>[\]]{1,30})? ?:?[:=] ?(?:(?:(?:new )?[\w:.[\]]{0,20}(?:string|str|secret|bytes?|some|buffer)(?:(?:::|\.)(?:from|new|of))?\(){1,2}b?|b|r#?|@)["']/,
  ]
    .map(({ source }) => source)
    .join('|')})$`,
  'i',
);
/**
 * Matches text that introduces a value: it ends in an opening quote, or in the colon of a prompt. A bracket right after
 * the name does not count, since it starts a lookup.
 */
const INTRODUCES = /^(?!\w*\()[^\n]*(?:["']|: )$/;
const SETTER = /(?:set|with)_?$/i;
/** Hexadecimal text after one of these is a hash or an id. */
const REFERS =
  /(?:(?:\b(?:in|at|of|by|from|since|after|before|see|to|head|(?:came|began|started|broke|introduced) with)|commit\w*|sha\d*|hash|rev\w*|digest|sum|id|session|request|trace|image)\W{1,4}(?:is \W?)?|[(@])$/i;

export function* nearbySecrets(text: string): Generator<Span> {
  let done = 0;
  // `matchAll` would copy its pattern on every call, which costs more than searching a short text.
  NAME.lastIndex = 0;
  for (let named = NAME.exec(text); named; named = NAME.exec(text)) {
    const { 0: name, index } = named;
    const after = index + name.length;
    // The name's own line, and the next one.
    const from = Math.max(done, index - REACH);
    const line = from + text.slice(from, Math.max(from, index)).lastIndexOf('\n') + 1;
    const window = text.slice(line, after + 3 * REACH);
    WORD.lastIndex = 0;
    for (let match = WORD.exec(window); match; match = WORD.exec(window)) {
      const { 0: found, index: offset } = match;
      const start = line + offset;
      if (start > after + REACH) break;
      const word = found.replace(/(?:[.?]|\*\*)$/, '');
      const cutOff = offset === 0 && start === index - REACH;
      if (word.length < 4 || cutOff || (start <= index && start + word.length >= after)) continue;
      const between = start < index ? undefined : text.slice(after, start);
      // Nearly every word is prose, which is secret only where a quote or a line of its own binds it to the name.
      if (!/\d/.test(word) && !/(?:["'>]|[:=] ?|\n +)$/.test(between ?? '')) continue;
      const prefix = text.slice(Math.max(index - 5, 0), index);
      const endsLine = /^[\r\n]?$/.test(text.charAt(start + found.length));
      if (!isSecret(word, name, { between, prefix, endsLine })) continue;
      if (isReference(word, text, start)) continue;
      yield [start, (done = start + word.length)];
    }
  }
}

interface Place {
  /** The text from the name to the word, which is undefined for a word that comes before the name. */
  between: string | undefined;
  /** The text just before the name. */
  prefix: string;
  endsLine: boolean;
}

function isSecret(word: string, name: string, { between, prefix, endsLine }: Place): boolean {
  if (isNeverSecret(word) || isTypeName(word) || isTechnicalName(word) || word === 'masked') return false;
  // A secret is often alone on the line after its name, as a command's output or as an item of a list.
  const alone = endsLine && /^[^\n]*\n *(?:- )?$/.test(between ?? '');
  if (alone && /^[\da-f]{32}$|^[\da-f]{48,64}$/.test(word)) return !/sum|hash|digest|sha\d/i.test(between ?? '');
  if (between !== undefined && /^[\da-f]{20}[\da-f]*$/i.test(word))
    return BINDING.test(between) || !(REFERS.test(between) || between.includes('\n'));
  if (isScrambled(word, !/token|key/i.test(name)))
    return between === undefined || !/\n[^]*\n/.test(between) || BINDING.test(between);
  if (between === undefined) return false;
  const asksForPassword = /^p(?:ass|w)/i.test(name) && name !== 'PASS' && (alone || INTRODUCES.test(between));
  if (looksChosen(word) && (asksForPassword || (name === 'AUTH' && between === ' '))) return !namesUser(between);
  if (!PASSWORD.test(name) || isOrdinaryWord(word) || isName(word)) return false;
  return SETTER.test(prefix) ? /^\(["']$/.test(between) : BINDING.test(between);
}

/** The word belongs to another field, as in `password: x, user: "alice99"`. */
const namesUser = (between: string): boolean => /(?<!\/)(?:user|name|login|host|id|db|base|for)\W{1,5}$/i.test(between);

/** Whether a word is a secret's name or prompt rather than its value, as in `SecretString("DB_PASSWORD")`. */
const isName = (word: string): boolean =>
  /pass|secret|token|key|^[A-Z]+(?:_[A-Z\d]+)+$|^[A-Z][a-z]+$|^[a-z]+\.[a-z]/.test(word);

/** Secrets that follow their name: `DB_PASSWORD=x`, `"apiKey": "x"`, `--token x`, "the password is x". */
import { isNeverSecret, isTypeName, repeatsName } from './harmless';
import { certaintyOf, snakeCase, type Certainty } from './names';
import {
  isCompoundName,
  isExpression,
  isOrdinaryWord,
  isRandom,
  isTechnicalName,
  looksGenerated,
  MARKER,
  type Span,
} from './values';

const LABEL = new RegExp(
  [
    String.raw`(?:pass|seed phrase|pa?sw|pw|secret|token|key|credential|auth|sig|salt|pepper|seed|cookie|psk|mnemonic|hmac|pin|pat(?![a-z]))[\w-]{0,16}(?![\w-])`,
    String.raw`(?<=(?<name>(?:\b(?:api|access|secret|private|licen[cs]e|seed) )?[\w-]{1,60}))`,
    String.raw`(?:(?: is)?:[ \t]?(?:\r?\n){1,2}(?:\x60{3}\w{0,9}\r?\n)? {0,8}(?=\S{6,200}(?<![:=])(?:\s|$))`,
    String.raw`|(?:\\?["'\x60]\]?|\*\*)?(?:(?:: ?&?| (?:as )?)(?:string|str)(?= ?=))?(?<sign>[ \t]{0,40}(?:=>|<-(?= )|:-(?=[^\s}]{1,200}\})|[:?]?=(?!=)|:(?![:/])(?:\*\*(?= ))?))[ \t]{0,40}`,
    String.raw`|(?<tag>>)(?=[^\s<]{1,200}</)`,
    String.raw`|(?<verb>(?: (?:for|of|on|to)(?: [\w@.'-]{1,30}){1,4}?)? (?:is|was|to|should be|will be)(?: now| still| just)?:?) {1,3}`,
    String.raw`|["'\x60]?(?<gap>, ?(?=["'])| {1,40}(?:[|–—→-]|->) {1,40})| {1,40})`,
  ].join(''),
  'gi',
);

const QUOTED = /(\\?["'`])((?:(?!\1)(?:\\.|[^\\\n])){0,500})\1/y;
const BARE = /(\\?["'`])?([^\s"'`]*)/y;
const PHRASE = /[\p{L}\d]{1,15}(?: [\p{L}\d]{1,15}){2,23}(?=[.,;)]?(?:$|[\r\n])|[.,;)] )/uy;
const TRAILING = /(?:[.,;:)}\]\\]{1,4})$/;

/**
 * `literal`: only data can stand there, as in an environment variable, a flag, a URL or an XML element.
 * `setting`: `name: value` or `name = value`, which is as often code. `sentence`: "name is value". `adjacent`: "name value".
 */
type Syntax = 'literal' | 'setting' | 'sentence' | 'adjacent';

function syntaxOf({ name = '', sign, tag, verb, gap }: Partial<Record<string, string>>, before: string): Syntax {
  if (verb) return 'sentence';
  if (gap) return 'adjacent';
  if (tag || sign === ':-' || /^(?:--|-\w+pass$|-\w*Password$)/.test(name)) return 'literal';
  if (sign === '=' && (name === name.toUpperCase() || /[?&;,]/.test(before))) return 'literal';
  return sign ? 'setting' : 'adjacent';
}

interface Value {
  text: string;
  start: number;
  quoted: boolean;
  /** The character after it. */
  next: string;
}

export function* labelledSecrets(text: string): Generator<Span> {
  LABEL.lastIndex = 0;
  for (let label = LABEL.exec(text); label; label = LABEL.exec(text)) {
    const { name = '', sign } = label.groups ?? {};
    const certainty = certaintyOf(name);
    if (!certainty) continue;
    const before = text.charAt(text.lastIndexOf(name, label.index) - 1);
    // "/etc/passwd: no such file", "arn:…:secret:name" and "--- PASS: TestLogin2".
    if (sign === ':' && (before === '/' || name === 'PASS' || isInArn(text, label.index))) continue;
    const syntax = syntaxOf(label.groups ?? {}, before);
    const phrase =
      /(?:phrase|mnemonic)$/i.test(name) && syntax !== 'adjacent' ? readPhrase(text, LABEL.lastIndex) : undefined;
    const value = phrase ?? readValue(text, LABEL.lastIndex, label.groups?.tag ? '<' : before);
    if (!phrase && !isSecret(value, name, certainty, syntax)) continue;
    if (!phrase && syntax === 'setting' && startsSentence(text, value)) continue;
    if (sign === ' =' && copiesVariable(value)) continue;
    LABEL.lastIndex = endOf(text, value);
    yield [value.start, LABEL.lastIndex];
  }
}

/**
 * Recognises a copied variable, as in `self.password = password_input`. A value that starts with `my_` or `super_` does
 * not count, since people make up such passwords for settings files.
 */
const copiesVariable = ({ text, quoted }: Value): boolean =>
  !quoted && /^(?!my_|super_)(?=[a-z]+(?:_[a-z]+)+$).*(?<![a-z])(?:password|pwd?|secret|token|key)(?![a-z])/.test(text);

const isInArn = (text: string, at: number): boolean => /\d{12}:$/.test(text.slice(Math.max(at - 13, 0), at));

/** A value is judged by its start. Reading all of one that proves harmless would make `key=key=key=…` quadratic. */
const JUDGED_CHARS = 200;
/** What ends a value early, by the character that shows it to be in a URL, a connection string or an element. */
const DELIMITERS: Partial<Record<string, RegExp>> = { '?': /[&#]/, '&': /[&#]/, ';': /;/, '<': /</ };

function readValue(text: string, at: number, context: string): Value {
  QUOTED.lastIndex = at;
  const [whole, mark = '', inside = ''] = QUOTED.exec(text) ?? [];
  // A quote followed by a space closes the string that the label is in: `print("password: " + x + "!")`.
  if (whole) return { text: /^[\s,;)]/.test(inside) ? '' : inside, start: at + mark.length, quoted: true, next: mark };
  BARE.lastIndex = 0;
  const [, unclosed = '', word = ''] = BARE.exec(text.slice(at, at + JUDGED_CHARS + 2)) ?? [];
  const [part = ''] = word.split(DELIMITERS[context] ?? /\\n|\]\(|[,;](?=\w+[=:])/, 1);
  const value = part.length < JUDGED_CHARS ? part.replace(TRAILING, '') : part;
  const start = at + unclosed.length;
  return {
    text: part.startsWith(MARKER) ? MARKER : value,
    start,
    quoted: false,
    next: text.charAt(start + value.length),
  };
}

/** An unquoted passphrase of several words, unless they say something about it: "stored in the keychain". */
function readPhrase(text: string, start: number): Value | undefined {
  PHRASE.lastIndex = start;
  const [words] = PHRASE.exec(text) ?? [];
  if (words === undefined || words.split(' ').filter(isOrdinaryWord).length > 1) return undefined;
  return { text: words, start, quoted: false, next: text.charAt(start + words.length) };
}

/** Such as "Forgot password: sends a link". */
const startsSentence = (text: string, { start, quoted }: Value): boolean =>
  !quoted &&
  /^[A-Z]?[a-z]{2,15} (?:an?|the|your?|it|them|be|not|via|again|at least|in|is|\d{1,3} [a-z]+)\b/.test(
    text.slice(start, start + 30),
  );

function endOf(text: string, { text: value, start, quoted }: Value): number {
  if (quoted || value.length < JUDGED_CHARS) return start + value.length;
  BARE.lastIndex = start;
  BARE.test(text);
  return BARE.lastIndex;
}

/** A type, a constant, an enum's member or a rule for validation. */
function isNameInCode({ text, quoted }: Value, name: string, syntax: Syntax): boolean {
  // A usage line shows a flag's value as the flag's own name in capitals.
  if (name.startsWith('--') && /^[A-Z_]+$/.test(text) && snakeCase(name).toUpperCase().endsWith(text)) return true;
  // `PASSWORD=password` is a real, if poor, password.
  if (syntax === 'literal') return /[_-]/.test(text) && repeatsName(text, name);
  if (repeatsName(text, name)) return true;
  if (/^(?:required|nullable|sometimes)\|/.test(text)) return true;
  if (/^[A-Z_]+$/.test(text) && text.startsWith(`${name.toUpperCase()}_`)) return true;
  if (quoted) return false;
  // People join words into a password, but a key or a token is generated.
  const joinsWords = /^(?:Base64|[A-Z][a-z]{2,15}){2,5}(?:V?\d{1,4})?$/.test(text);
  return isTypeName(text) || (joinsWords && !/pass|pw|secret/i.test(name));
}

function isSecret(value: Value, name: string, certainty: Certainty, syntax: Syntax): boolean {
  const { text, quoted, next } = value;
  if (text.length < 3 || text.startsWith('--') || isNeverSecret(text)) return false;
  // "Pass MODE=2" gives another name its value.
  if (syntax === 'adjacent' && /^[A-Z_]{3,}=[^=]/.test(text)) return false;
  // A template literal builds its value from others.
  if (next === '`' && text.includes('${')) return false;
  if (isNameInCode(value, name, syntax)) return false;
  if (
    isOrdinaryWord(text) &&
    !(certainty === 'password' && /^secret$/i.test(text) && syntax !== 'sentence' && syntax !== 'adjacent')
  )
    return false;
  const code = (!quoted || next === '`') && isExpression(text);
  const generated = looksGenerated(text) && !code && !/\s/.test(text);
  if (certainty === 'wallet') return /^[a-z]{3,8}(?: [a-z]{3,8}){11,23}$/.test(text);
  if (certainty === 'pin') return syntax !== 'adjacent' && /^\d{4,12}$/.test(text);
  if (certainty === 'topic') return syntax !== 'adjacent' && isCredential(text, generated);
  if (certainty === 'key' && syntax === 'literal') return generated && text.length >= 16 && !isCompoundName(text);
  if (certainty === 'key') return /key$/i.test(name) && isKeyMaterial(text, name);
  if (certainty === 'token') {
    if (syntax !== 'literal' && isPublicToken(text)) return false;
    // People choose salts, peppers and passwords themselves, so these can be plain words.
    if (syntax === 'setting' && quoted && /salt|pepper|^(?:pass|pwd)$/i.test(name)) return true;
    if (syntax === 'setting' && name === 'SALT') return !code;
    if (syntax === 'literal') return text.length >= 6 && !code;
    return (
      generated &&
      text.length >= (syntax === 'setting' ? 8 : 12) &&
      !(syntax !== 'setting' && isHashOrUuid(text) && !/token/i.test(name))
    );
  }
  switch (syntax) {
    case 'literal':
      return !code || looksGenerated(text);
    case 'setting':
      return quoted ? !isCaption(text, name) : generated || !(code || isVariable(text, name, next));
    case 'sentence':
      if (isTechnicalName(text)) return false;
      return generated || (quoted && !code) || /^\d{4,}$/.test(text) || isLoneWord(text, next);
    case 'adjacent':
      return (
        (generated && text.length >= 6 && !isTechnicalName(text)) ||
        (quoted && /(?:PASSWORD|_SECRET|_SALT|[A-Z]_KEY|[a-z]Password)$/.test(name))
      );
  }
}

/** Either `user:password`, or too long and mixed to be the name of a mode. */
const isCredential = (text: string, generated: boolean): boolean =>
  /^[\w.@-]+:[^\s:]{4,}$/.test(text) ||
  (generated && text.length >= 8 && !/^[A-Z]?[a-z]+\d?(?:[_-][a-z]+\d?)*$/.test(text));

/** A bare `key` is as often the id of a row, so its value must have the length of a cipher's key. */
const isKeyMaterial = (text: string, name: string): boolean =>
  /^(?:0x)?[\da-f]{32,200}$/i.test(text) ||
  ((name.length > 3 || [16, 24].includes(text.length)) && /^[\w+/=]{16,}$/.test(text) && isRandom(text));

/** A design token such as `blue.500`, or the address of a coin's contract. */
const isPublicToken = (text: string): boolean => /^[a-z]+(?:[.-][a-z]+)*[.-]\d{1,3}$|^0x[\da-fA-F]{40}$/.test(text);

const isHashOrUuid = (text: string): boolean => /^[\da-f-]+$/i.test(text);

/** Such as `password: "Enter your password"`. */
const isCaption = (text: string, name: string): boolean =>
  /^[A-Z][a-z ]*[a-z.:]$/.test(text) && text.toLowerCase().includes(name.toLowerCase());

/** Such as `{ password: newPassword }` or `login(password=typed)`. */
const isVariable = (text: string, name: string, next: string): boolean =>
  /^[A-Za-z_]+$/.test(text) &&
  (/[,;)}]/.test(next) || /[a-z](?:Password|Secret|Key)$|^[A-Z_]+_(?:PASSWORD|SECRET|KEY)$/.test(text));

/** "The password is swordfish." but not "The password is hashed." */
const isLoneWord = (text: string, next: string): boolean =>
  (/^[.,;)\n]?$/.test(next) || text.split('-').length > 2) &&
  /^[\p{L}_-]{4,}$/u.test(text) &&
  !/(?:ed|ing|ly|ble|ive|en)$/.test(text);

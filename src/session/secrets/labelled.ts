/** Secrets that follow their name: `DB_PASSWORD=x`, `"apiKey": "x"`, `--token x`, "the password is x". */
import {
  isExpression,
  isLocation,
  isOrdinaryWord,
  isPlaceholder,
  isTechnicalName,
  looksGenerated,
  MARKER,
  type Span,
} from './values';

const LABEL = new RegExp(
  [
    String.raw`(?:pass|pw|secret|token|key|credential|auth|sig)[\w-]{0,16}(?![\w-])`,
    String.raw`(?<=(?<name>(?:\b(?:api|access|secret|private|licen[cs]e) )?[\w-]{1,60}))`,
    String.raw`(?:(?: is)?:[ \t]?(?:\r?\n){1,2}(?:\x60{3}\w{0,9}\r?\n)? {0,8}(?=\S{6,200}(?<![:=])(?:\s|$))`,
    String.raw`|(?:\\?["'\x60]\]?|\*\*)?(?:: ?&?(?:string|str)(?= ?=))?(?<sign>[ \t]{0,40}(?:=>|:-(?=[^\s}]{1,200}\})|[:?]?=(?!=)|:(?![:/])(?:\*\*(?= ))?))[ \t]{0,40}`,
    String.raw`|(?<tag>>)(?=[^\s<]{1,200}</)`,
    String.raw`|(?<verb>(?: (?:for|of|on|to)(?: [\w@.'-]{1,30}){1,4}?)? (?:is|was|to|should be|will be)(?: now| still| just)?:?) {1,3}`,
    String.raw`|["'\x60]?(?<gap>, ?(?=["'])| {1,40}(?:[|–—→-]|->) {1,40})| {1,40})`,
  ].join(''),
  'gi',
);

const QUOTED = /(\\?["'`])((?:(?!\1)(?:\\.|[^\\\n])){0,500})\1/y;
const BARE = /(\\?["'`])?([^\s"'`]*)/y;
const PHRASE = /[\p{L}\d]{1,15}(?: [\p{L}\d]{1,15}){2,11}(?=[.,;)]?(?:$|[\r\n])|[.,;)] )/uy;
const TRAILING = /(?:[.,;:)}\]\\]{1,4})$/;

/** How sure the name makes it that the value is secret. A lexer has tokens too, and every map has keys. */
type Certainty = 'password' | 'token' | 'key';

const SUFFIX = /(?:_(?:\d+|prod|production|dev|staging|live|test|value|base|b64|base64|hex|old|new))+$|\d+$/;
const NAMES: [Certainty, RegExp][] = [
  [
    'password',
    /(?:password|passwd|passphrase|passcode|secret|apikey|_pwd|(?:^|_)pw|(?:db|user|admin|root|smtp|mail|redis|mysql|pg|ftp|store|key|become|ssh|sudo)_?pass)$/,
  ],
  [
    'password',
    /(?:^|_)(?:api|access|secret|private|signing|encryption|master|account|licen[cs]e|subscription|auth|client|app)_key$/,
  ],
  ['token', /(?<!(?:page|next|continuation|cancellation|eos|bos|pad|max))(?:^|_)token$|(?:auth|access|api)token$/],
  ['token', /(?:^|_)(?:credentials?|auth|authorization|pwd|pass|key_data)$/],
  [
    'key',
    /(?<!(?:public|publishable|cache|primary|foreign|sort|partition|idempotency|storage|object))(?:^|_)(?:key|sig|signature)$/,
  ],
];

function certaintyOf(name: string): Certainty | undefined {
  const words = name
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replace(/[ -]/g, '_')
    .toLowerCase()
    .replace(SUFFIX, '');
  return NAMES.find(([, pattern]) => pattern.test(words))?.[0];
}

/**
 * `literal`: only data can stand there, as in an environment variable, a flag, a URL or an XML element.
 * `setting`: `name: value` or `name = value`, which is as often code. `sentence`: "name is value". `adjacent`: "name value".
 */
type Syntax = 'literal' | 'setting' | 'sentence' | 'adjacent';

function syntaxOf({ name = '', sign, tag, verb, gap }: Partial<Record<string, string>>, before: string): Syntax {
  if (verb) return 'sentence';
  if (gap) return 'adjacent';
  if (tag || sign === ':-' || /^(?:--|-\w+pass$)/.test(name)) return 'literal';
  if (sign === '=' && (name === name.toUpperCase() || /[?&;]/.test(before))) return 'literal';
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
    // "/etc/passwd: no such file" and "--- PASS: TestLogin2".
    if (sign === ':' && (before === '/' || name === 'PASS')) continue;
    const syntax = syntaxOf(label.groups ?? {}, before);
    const phrase = /phrase$/i.test(name) && syntax !== 'adjacent' ? readPhrase(text, LABEL.lastIndex) : undefined;
    const value = phrase ?? readValue(text, LABEL.lastIndex, label.groups?.tag ? '<' : before);
    if (!phrase && !isSecret(value, name, certainty, syntax)) continue;
    LABEL.lastIndex = endOf(text, value);
    yield [value.start, LABEL.lastIndex];
  }
}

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

function endOf(text: string, { text: value, start, quoted }: Value): number {
  if (quoted || value.length < JUDGED_CHARS) return start + value.length;
  BARE.lastIndex = start;
  BARE.test(text);
  return BARE.lastIndex;
}

function isSecret({ text, quoted, next }: Value, name: string, certainty: Certainty, syntax: Syntax): boolean {
  if (text.length < 3 || text.startsWith('--') || isPlaceholder(text) || isLocation(text)) return false;
  if (
    isOrdinaryWord(text) &&
    !(certainty === 'password' && /^secret$/i.test(text) && syntax !== 'sentence' && syntax !== 'adjacent')
  )
    return false;
  const code = (!quoted || next === '`') && isExpression(text);
  const generated = looksGenerated(text) && !code && !/\s/.test(text);
  if (certainty === 'key') return syntax === 'literal' && generated && text.length >= 16;
  if (certainty === 'token') {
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
      return generated || (quoted && !code) || /^\d{4,}$/.test(text) || isLoneWord(text, next);
    case 'adjacent':
      return (
        (generated && text.length >= 6 && !isTechnicalName(text)) ||
        (quoted && /PASSWORD$|_SECRET$|[a-z]Password$/.test(name))
      );
  }
}

const isHashOrUuid = (text: string): boolean => /^[\da-f-]+$/i.test(text);

/** Such as `password: "Enter your password"`. */
const isCaption = (text: string, name: string): boolean =>
  /^[A-Z][a-z ]*[a-z.:]$/.test(text) && text.toLowerCase().includes(name.toLowerCase());

/** Such as `{ password: newPassword }` or `login(password=typed)`. */
const isVariable = (text: string, name: string, next: string): boolean =>
  /^[A-Za-z_]+$/.test(text) &&
  (/[,;)}]/.test(next) ||
    text === name ||
    /[a-z](?:Password|Secret|Key)$|^[A-Z_]+_(?:PASSWORD|SECRET|KEY)$/.test(text));

/** "The password is swordfish." but not "The password is hashed." */
const isLoneWord = (text: string, next: string): boolean =>
  (/^[.,;)\n]?$/.test(next) || text.split('-').length > 2) &&
  /^[\p{L}_-]{4,}$/u.test(text) &&
  !/(?:ed|ing|ly|ble|ive|en)$/.test(text);

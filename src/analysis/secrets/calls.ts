/** Secrets that code passes by position, so that only the name of the function says what they are. */
import { couldBeSecret } from './harmless';
import { isScrambled, isTechnicalName, looksGenerated, type Span } from './values';

const TAKES_LOGIN = String.raw`log_?in|sign_?in\w{0,24}|auth(?:enticate)?|credentials?|creds|connect(?:ion)?|bind(?:_s)?|(?:create|add)_?\w{0,5}user|pdo|wifi\.begin`;
const TAKES_KEY = String.raw`jwt\.(?:sign|verify|encode|decode)|hmac(?:\.new|\d{3})?|(?:hash|check)pw|bcrypt\.(?:hash|compare)\w{0,4}|(?:set|check|hash|verify|with)_?password|password_hash|keyspec|(?:en|de)crypt|cookie_?parser`;
/** The bracket comes first, since a search for one character is far faster than one for many names. */
const CALL = new RegExp(
  String.raw`\((?=[^\n)]{0,120}["']|\r?\n)(?<=(?:(?<login>${TAKES_LOGIN})(?: ?= ?)?|(?<key>${TAKES_KEY})|client|api|new [\w.]{1,40})\()`,
  'gi',
);
/** An argument is a plain literal, or else code with at most one level of brackets. */
const ARGUMENT =
  /\s{0,40}(?:b?(["'])(?<literal>[^"'\n]{0,200})\1(?:\.\w{1,20}\([^()\n]{0,30}\))?|(?:[^,(){}"'\n]|[({][^(){}\n]{0,100}[)}]){1,80})\s{0,40}(?<end>[,)])/dy;
const MOST_ARGUMENTS = 5;

interface Literal {
  text: string;
  span: Span;
  position: number;
}

export function* passedSecrets(text: string): Generator<Span> {
  CALL.lastIndex = 0;
  for (let call = CALL.exec(text); call; call = CALL.exec(text)) {
    const { groups = {} } = call;
    const literals = readLiterals(text, CALL.lastIndex).filter((literal) => couldBeSecret(literal.text));
    const secret = literals.find((literal) => isSecret(literal, groups));
    if (!secret) continue;
    CALL.lastIndex = secret.span[1];
    yield secret.span;
  }
}

function readLiterals(text: string, start: number): Literal[] {
  const literals: Literal[] = [];
  ARGUMENT.lastIndex = start;
  for (let position = 0; position < MOST_ARGUMENTS; position++) {
    const argument = ARGUMENT.exec(text);
    const span = argument?.indices?.groups?.literal;
    if (span) literals.push({ text: text.slice(...span), span, position });
    if (argument?.groups?.end !== ',') break;
  }
  return literals;
}

function isSecret({ text, position }: Literal, { login, key }: Partial<Record<string, string>>): boolean {
  if (isTechnicalName(text)) return false;
  // Google prints the password for an app as four groups of four letters.
  if (/\s/.test(text)) return login !== undefined && /^[a-z]{4}(?: [a-z]{4}){3}$/.test(text);
  if (/^[\da-f]{32}$/i.test(text)) return true;
  if (key) return looksGenerated(text);
  if (!login) return isScrambled(text, false);
  if (position === 0 || /\w\.[a-z]{2,8}$/.test(text)) return false;
  // A connection names its host or its database first, and a user has a name and a role as well.
  if (/connect|pdo|user/i.test(login)) return looksGenerated(text) && (position > 1 || isScrambled(text, false));
  return looksGenerated(text) || (text.length >= 6 && position === 1 && !/^sign/i.test(login));
}

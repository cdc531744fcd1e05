/** Values given to a command that stores a secret or a setting: `gh secret set`, `az keyvault`, `npm config set`. */
import { couldBeSecret } from './harmless';
import { certaintyOf, snakeCase } from './names';
import { isOrdinaryWord, isScrambled, type Span } from './values';

/** Cloud and CI tools name a store and a verb in nearly the same words, so the tool's own name does not matter. */
const SETTER =
  /\b(?:(?:secrets?|kv|config|configure|env|variables?|variable-group|vars|(?:app)?settings)[ :](?:set|put|patch|add|create|update)|(?:create|put|update|store|set|add)[ -](?:secret|parameter)(?:-value)?|(?:Set|New)-\w{0,20}Secret|vault write|(?:bundle|composer|poetry|git) config(?: set)?|setx|setenv)(?= )/g;
const WORD = / {1,9}(?![#<>])((?:"(?:\\.|[^"\\\n]){0,2000}"|'[^'\n]{0,2000}'|[^\s"'`|;&]+){1,4})/y;
const MOST_WORDS = 24;
/** How far a word can start from the verb, which keeps the whole command inside what `maskAndClip` looks at. */
const REACH = 600;

const STORES_SECRETS = /secret|^kv|^vault/i;
const MARKS_SECRET = /^(?:--(?:secret|secure|masked|sensitive)|(?:--type=)?SecureString)$/;
const VALUE_FLAG = /^(?:--?(?:body|(?:secret-?|string-)?value|secret-string|plaintext|text|data)(?:=|$)|-b)/i;
const SWITCH =
  /^(?:-[gx]|--(?:secret|secure|masked|sensitive|protected|path|global|local|user|overwrite|force|stage))$/;
const ASSIGNMENT = /^(?:--from-literal=|(?!-))["']?([\w.:/-]{1,100})=(?!=)/;
/** The argument of these flags looks like an assignment, but it names a file or a label and is not the secret. */
const DESCRIBES = /^--(?:from-file|labels?|tags?)$/;
/** A secret often holds the address and the user beside the password. */
const PUBLIC_NAME =
  /(?:^|_)(?:user(?:name)?|host(?:name)?|port|region|env|name|database|bucket|email|domain|url|id|version|level|mode|sha|commit|revision|ttl|type|policies)$/;

interface Word {
  text: string;
  start: number;
}

interface Setting {
  name: string;
  value: Word;
}

export function* storedSecrets(text: string): Generator<Span> {
  SETTER.lastIndex = 0;
  for (let setter = SETTER.exec(text); setter; setter = SETTER.exec(text)) {
    const words = readWords(text, SETTER.lastIndex);
    const inVault = STORES_SECRETS.test(setter[0]) || words.some((word) => MARKS_SECRET.test(valueOf(word).text));
    for (const { name, value } of settingsOf(words)) {
      if (!isSecret(value.text, name, inVault)) continue;
      SETTER.lastIndex = value.start + value.text.length;
      yield [value.start, SETTER.lastIndex];
    }
  }
}

function readWords(text: string, start: number): Word[] {
  const words: Word[] = [];
  WORD.lastIndex = start;
  while (words.length < MOST_WORDS && WORD.lastIndex < start + REACH) {
    const word = WORD.exec(text)?.[1];
    if (word === undefined) break;
    words.push({ text: word, start: WORD.lastIndex - word.length });
  }
  return words;
}

/** The part of a word from `offset` on, without its quotes. */
function valueOf({ text, start }: Word, offset = 0): Word {
  const rest = text.slice(offset);
  const opening = /^["']/.test(rest) ? 1 : 0;
  return { text: rest.slice(opening).replace(/["']$/, ''), start: start + offset + opening };
}

/** A value comes after a flag such as `--value`, as `NAME=value`, or else as the word after its name. */
function settingsOf(words: readonly Word[]): Setting[] {
  const settings: Setting[] = [];
  const positional: Word[] = [];
  const named = words.find((_, index) => /^(?:-n|--?(?:name|key|secret-id))$/i.test(words[index - 1]?.text ?? ''));
  let previous = '';
  for (const word of words) {
    const name = (named ?? positional[0])?.text.replace(/["']/g, '') ?? '';
    const flag = VALUE_FLAG.exec(word.text)?.[0] ?? word.text;
    const assignment = DESCRIBES.test(previous) ? null : ASSIGNMENT.exec(word.text);
    if (VALUE_FLAG.exec(previous)?.[0] === previous) settings.push({ name, value: valueOf(word) });
    else if (flag !== word.text) settings.push({ name, value: valueOf(word, flag.length) });
    else if (assignment) settings.push({ name: assignment[1] ?? '', value: valueOf(word, assignment[0].length) });
    else if (!word.text.startsWith('-') && !takesValue(previous)) positional.push(valueOf(word));
    previous = word.text;
  }
  return settings.length > 0 ? settings : byPosition(positional);
}

const takesValue = (word: string): boolean => /^--?\w[\w-]*$/.test(word) && !SWITCH.test(word);

/**
 * Reads the arguments as a name and a value. Further words suggest prose unless the value looks generated, and `create
 * secret generic db` has a kind and a name but no value.
 */
function byPosition([name, value, ...more]: readonly Word[]): Setting[] {
  if (!name || !value || isOrdinaryWord(name.text) || /^(?:generic|tls|docker-registry)$/.test(name.text)) return [];
  if (more.length > 0 && !isGenerated(value.text)) return [];
  if (/^(?:production|preview|development|staging)$|^[A-Z]+(?:_[A-Z]+)+$|\.[a-z]{2,4}$/.test(value.text)) return [];
  return [{ name: name.text, value }];
}

const isGenerated = (value: string): boolean =>
  /^(?:[\w.-]{1,60}:)?[\da-f-]{24,200}$/i.test(value) || isScrambled(value.slice(0, 64), true);

function isSecret(value: string, name: string, inVault: boolean): boolean {
  // A stored JSON document is masked whole. The quote after its brace tells it from a placeholder such as `{name}`.
  if (inVault && /^\{\\?"/.test(value)) return true;
  if (!couldBeSecret(value) || /^[@-]/.test(value)) return false;
  const certainty = certaintyOf(name);
  if (certainty === 'password' || certainty === 'token') return true;
  if (PUBLIC_NAME.test(snakeCase(name))) return false;
  return inVault || isGenerated(value);
}

/** Tells a secret from the other things that stand where one could. */

export const MARKER = '[masked]';

/** Where a secret starts and ends in a text. */
export type Span = [start: number, end: number];

/** Enough of a value to judge it by, so that the verdict is the same wherever a long one is cut. */
const SAMPLE_CHARS = 64;

const PLACEHOLDER =
  /^(?:\$(?:[{(]|[A-Z_][A-Z_\d]*$|[A-Z_]{3,}\/|[a-z_]+$|env:)|[#%]?\{|%\w+%$|%[sv]$|<[\w -]*>?$|[*•.…_x-]*$|[\w-]{1,8}(?:\.{3}|…)$|[a-z]{2,4}[-_]$|!(?:[A-Z][A-Za-z]{1,10}|vault|secret|env|include)$|your[\W_]|\[?redacted|\[masked\])/;

/** A placeholder is a variable, a field of a template, or a value that is already masked. */
export const isPlaceholder = (value: string): boolean =>
  PLACEHOLDER.test(value.slice(0, SAMPLE_CHARS)) || /^(?:YOUR_|X+$|\[?REDACTED)/.test(value);

/** Whether an argument, quoted or not, is a real value rather than a placeholder. */
export const isLiteral = (argument: string): boolean => !isPlaceholder(argument.replace(/^["']|["']$/g, ''));

const LOCATION =
  /^(?:\/\/[a-z\d-]+\.[a-z]|\/\/\/|\.{1,2}[\\/]|~\/|[A-Za-z]:[\\/]|\/(?:[a-z]+|Users|Volumes|Library)(?:\/|$)|[a-z]{2,12}:\/\/)/;
const SOURCE_FILE = /^[\w./\\-]+\.(?:[cm]?[jt]sx?|py|rs|go|rb|java|json|ya?ml|toml|md|txt|pem|key|env)(?::\d+){0,2}$/;

export const isLocation = (value: string): boolean => LOCATION.test(value) || SOURCE_FILE.test(value.slice(0, 200));

const EXPRESSION =
  /^[!&*@]?[A-Za-z_$][A-Za-z_$]*\d{0,3}(?:[(<[]|!\(|(?:[?!]?\.|::|->)[A-Za-z_#$]+(?:$|[.(<[?!:]|\d{1,3}\b))|^[([{]|^[a-z_][\w.]*\((?:[a-z_.]*[(),]|[a-z_.]*$)/;

/** A call, an index, a member or a generic type. */
export const isExpression = (value: string): boolean => EXPRESSION.test(value.slice(0, SAMPLE_CHARS));

const ORDINARY_WORDS = new Set(
  `true false null nil none undefined yes no on off string str number int bool boolean any unknown object bytes text
  varchar secretstring convertto-securestring await new function async typeof this self return yield require lambda if read write inherit include
  omit same-origin a an the your my our it its is are was we you i they that there these not now then and or but to in of for from with
  as at by be has have can will must should may never always only just still also too very when what which here below above
  flag option argument parameter field value header instead please see use add set sent kept shown gone
  required optional missing invalid valid wrong right correct incorrect empty blank weak strong short long bad good fine ok
  same different unique secure insecure safe unsafe present absent public private secret visible hidden plain plaintext
  mandatory sensitive expired expected error failed denied reset unset stale old out up`.split(/\s+/),
);

/** A keyword, a type, or a word that says something about a secret. */
export const isOrdinaryWord = (value: string): boolean => ORDINARY_WORDS.has(value.toLowerCase());

/** Not what a person would write as a word or a name: it mixes letters with digits or symbols, or is very long. */
export function looksGenerated(value: string): boolean {
  const sample = value.slice(0, SAMPLE_CHARS);
  return /[A-Za-z]/.test(sample) && /[\d!@#$%^&+]|\w\*\w|[a-z]{20}|[A-Z]{20}|(?:[a-z]{1,2}[A-Z]{1,3}){4}/.test(sample);
}

export const isTechnicalName = (value: string): boolean =>
  /^(?:sha-?\d|argon2|pbkdf2|base64|utf-?8|aes-?\d|oauth2|[ehr]s256|secp\d|x?chacha\d|ed25519|(?:rfc|iso|pkcs)\d|[a-z][a-z-]{2,60}-v\d$)/i.test(
    value,
  );

/** What a name or a path is made of: words that can be pronounced, capitals between separators, and hashes. */
const LEGIBLE =
  /(?<![A-Za-z\d])(?:[\da-f]+|[\dA-F]+|[A-Z]+\d*|[a-z]+\d*)(?![A-Za-z\d])|[A-Z]?(?![a-z]*(?:q[^u]|[^aeiouy\W\dA-Z]{5}))(?=[a-z]{0,3}[aeiouy])[a-z]{3,}|[-_/]/g;

/** Whether a value looks randomly generated. Hexadecimal hashes, UUIDs and names made of words do not count. */
export function isRandom(value: string): boolean {
  const sample = value.slice(0, SAMPLE_CHARS);
  const count = (pattern: RegExp): number => sample.match(pattern)?.length ?? 0;
  if (!/[g-z]/i.test(sample.replace(/^0x/, ''))) return false;
  if (/^(?:[a-z\d]+|[A-Z\d]+)$/.test(sample)) return sample.length >= 32 && count(/\d+/g) >= 3;
  const illegible = sample.replace(LEGIBLE, '').length / sample.length;
  const changes = count(/[A-Z]+|[a-z]+|\d+/g) / sample.length;
  return (
    /[a-z]/.test(sample) &&
    /[G-Z]/.test(sample) &&
    illegible > 0.2 &&
    illegible + changes > (/^[^\W_]{32}/.test(sample) ? 0.7 : 0.9)
  );
}

/**
 * Recognises a word with digits added to make a password, such as `homebrew22` or `Exp3ctMe`. A word with separators
 * does not count, since it is more likely a name.
 */
export const looksChosen = (word: string): boolean =>
  /^(?=[A-Za-z\d!@#$%^&*]{7,40}$)(?:[A-Za-z]{4,}[!@#$%^&*]?\d{1,4}[a-z!@#$%^&*]?$|[A-Za-z]+[013457][A-Za-z]{2})/.test(
    word,
  ) && !isTechnicalName(word);

/** Words and numbers between separators, as in `uploads/2024/report.pdf` or `rate:limit:42`. */
export const isCompoundName = (value: string): boolean =>
  /^[a-z]{2,15}\d?(?:[-_./:](?:[a-z]{1,15}\d{0,2}|\d{1,12})){1,12}$/.test(value);

/**
 * Whether letters, digits and symbols are mixed as in no word, version or identifier. `mayBeChosen` also accepts the
 * simpler mixes that people choose, such as `hunter123`.
 */
export function isScrambled(word: string, mayBeChosen: boolean): boolean {
  if (
    word.length < 8 ||
    !/\d/.test(word) ||
    isExpression(word) ||
    /@\d{1,2}(?!\d)|@[\w-]+\.[a-z]|^[#@^]|%[\dA-F]{2}/.test(word)
  )
    return false;
  if (/[a-z]{2}/i.test(word) && /\w[!@#$%^&*]/.test(word)) return true;
  return word
    .split(/[-_./+]/)
    .some(
      (part) =>
        part.length >= 8 &&
        !/^[\da-f]+$|^0x/i.test(part) &&
        !/[a-z]{3}[A-Z][a-z]{3}.*[a-z]{3}|^\d+T\d+Z?$/.test(part) &&
        ((part.match(/\d+|\D+/g)?.length ?? 0) > 3 || (mayBeChosen && /[a-z]{3}\d{3}|\d[a-z]+\d/i.test(part))),
    );
}

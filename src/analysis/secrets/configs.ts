/** Secrets in configuration files that put no `=` or `:` between a name and its value. */
import { finderOf, type Shape } from './finder';
import { couldBeSecret, isTypeName, repeatsName } from './harmless';
import { certaintyOf } from './names';
import { isExpression, isLiteral, looksGenerated } from './values';

const VALUE = String.raw`(?<secret>(?<=")[^"\n]{1,200}(?=")|(?<=')[^'\n]{1,200}(?=')|[^\s"'\x60;]{1,200}(?![^\s"'\x60;]))`;
const LINE_END = String.raw`(?=["']?(?:;|[ \t]{0,40}(?:$|#|\\n)))`;
const NAME_END = '(?:pass(?:word|wd|phrase)?|pw|psk|secret|token|auth|key|salt)';

/** The words of these directives have no other meaning. Each pattern ends just before the secret. */
const DIRECTIVES = [
  String.raw`machine[ \t]{1,9}\S{1,100}(?:\s{1,20}(?:login|port|account)[ \t]{1,9}\S{1,100}){0,3}\s{1,20}password`,
  String.raw`login[ \t]{1,9}[\w.@-]{1,100}[ \t]{1,9}password(?=[ \t]{1,9}\S{1,200}[ \t]{0,9}$)`,
  String.raw`(?:enable|username \S{1,60}(?: privilege \d{1,2})?) (?:secret|password)(?: \d)?(?= \S{1,200}$)`,
  String.raw`r[ow]community6?|snmp-server community|insecure-password|auth-pass \S{1,60}|isakmp key|key-string`,
  String.raw`(?:CONFIG SET|config set) (?:requirepass|masterauth)`,
];

/** A line of two words is as often a heading, so a bare "password" needs a sign that it is in a file of settings. */
function isDirective(secret: string, { groups = {}, index, input }: RegExpExecArray): boolean {
  const { name = '', gap = '' } = groups;
  if (certaintyOf(name) !== 'password' || !couldBeSecret(secret) || repeatsName(secret, name)) return false;
  const quoted = /["']/.test(gap);
  if (!quoted && (isExpression(secret) || isTypeName(secret))) return false;
  if (quoted || !/^(?:password|passphrase|secret)$/i.test(name)) return true;
  const before = input.slice(Math.max(index - 200, 0), index);
  return /^\s{0,20}(?:user(?:name)?|login|host|server|account)[ \t]+\S+\s*$/im.test(before);
}

/**
 * Judges an XML element's text. One capitalised word, as in `<string name="password">Passwort</string>`, is a caption.
 */
function isElementValue(secret: string, { groups = {} }: RegExpExecArray): boolean {
  const name = groups.element ?? groups.attribute ?? '';
  if (!couldBeSecret(secret) || repeatsName(secret, name)) return false;
  const certainty = certaintyOf(name);
  if (certainty === 'password') return !/^\p{Lu}\p{Ll}+[:?]?$/u.test(secret);
  return certainty === 'token' && looksGenerated(secret);
}

const SHAPES: readonly Shape[] = [
  {
    pattern: new RegExp(String.raw`\b(?:${DIRECTIVES.join('|')})[ \t]{1,20}["']?${VALUE}`, 'gm'),
    accept: couldBeSecret,
  },
  {
    pattern: new RegExp(
      String.raw`${NAME_END}(?=[ \t])(?<=(?:^|[{;\x60]|\\n|: )[ \t]{0,40}(?:(?:set|option|setenv|env|define|php_value|\w{1,12}_param)(?: -\w{1,3})? \$?)?(?<name>[\w.-]{1,60}))(?<gap>[ \t]{1,40}["']?)${VALUE}${LINE_END}`,
      'gim',
    ),
    accept: isDirective,
  },
  // Several settings on one line, as fetchmail has them.
  {
    pattern:
      /\b(?:user(?:name)?|login) \S{1,100} (?:\w{1,10} ){0,2}pass(?:word)? ["'](?<secret>[^"'\n]{1,200})(?=["'])/g,
    accept: couldBeSecret,
  },
  // The keys and salts of WordPress can start with any character, even a space.
  {
    pattern: /\bdefine\( ?'(?:(?:SECURE_)?AUTH|LOGGED_IN|NONCE)_(?:KEY|SALT)', {0,20}'(?<secret>[^'\n]{12,200})(?=')/g,
    accept: looksGenerated,
  },
  // HAProxy and Redis put a user's name before the password.
  {
    pattern:
      /\b(?:stats auth [^\s:]{1,60}:|(?:user|SETUSER|setuser) \S{1,60} on(?: [^\s>]{1,60}){0,5} >)(?<secret>[^\s"'`]+)/g,
    accept: isLiteral,
  },
  {
    pattern:
      /<(?:[\w:.-]{1,60}[^<>\n]{0,100}? (?:name|key)="(?<attribute>[\w.:-]{1,80})"|(?<element>[\w:.-]{1,60}))(?: [^<>\n]{0,200})?>\s{0,40}(?:<!\[CDATA\[)?(?<secret>[^\s<]{1,200}?)(?=(?:\]\]>)?\s{0,40}<\/)/g,
    accept: isElementValue,
  },
];

export const CONFIG_FINDERS = SHAPES.map(finderOf);

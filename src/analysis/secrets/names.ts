/** What a name says about the value that it is given. */

/**
 * A name's certainty says how likely its value is to be secret. A `token` or a `key` is less certain than a `password`,
 * since lexers have tokens and maps have keys. A `topic` such as `auth` or `showPassword` mostly names a mode. A `pin`
 * is secret only if it is digits, and a `wallet` only if it is a long list of words.
 */
export type Certainty = 'password' | 'token' | 'topic' | 'key' | 'pin' | 'wallet';

/** The word "password" in other languages. */
export const TRANSLATIONS =
  'passwort|kennwort|contraseña|mot de passe|senha|wachtwoord|hasło|пароль|密码|パスワード|비밀번호';

const SUFFIX =
  /(?:_(?:\d+|prod|production|dev|staging|live|test|value|base|b64|base64|hex|old|new|admin|root|db|jwt))+$|\d+$/;
const NAMES: [Certainty, RegExp][] = [
  [
    'topic',
    /(?:^|_)(?:show|hide|has|is|use|requires?|needs?|allow|ask|prompt|forgot|invalid|wrong|missing|on|handle)_(?:password|secret|token|api_key)$|(?:existing|pull|tls)_secret$|^_*(?:auth|credentials?)$/,
  ],
  [
    'password',
    /(?:pa?ss?w(?:o?r?d|ro?d|or[td]?)|passphrase|passcode|secret|apikey|_pwd|(?:^|_|root|bind)pw|(?:^|_)psk|(?:db|user|admin|root|smtp|mail|redis|mysql|pg|ftp|wifi|store|key|become|ssh|sudo|auth|require)_?pass|masterauth)$/,
  ],
  [
    'password',
    /(?:^|_)(?:api|access|secret|private|signing|encryption|master|account|licen[cs]e|subscription|auth|client|app|nonce|logged_in|shared)_key$|[a-z]_(?:salts?|pepper)$|(?:otp|mfa|wallet|secret|key)_seed$/,
  ],
  [
    'token',
    /(?<!(?:page|next|continuation|cancellation|eos|bos|pad|max))(?:^|_)token$|(?:auth|access|api|[cx]srf)token$/,
  ],
  ['token', /(?:^|_)(?:credentials?|auth|authorization|pwd|pass|key_data|salts?|pepper)$/],
  ['topic', /(?:^|_)(?:cookies?|pat|hmac)$|api_(?:key|token)s$/],
  [
    'key',
    /(?<!(?:public|publishable|cache|primary|foreign|sort|partition|idempotency|storage|object))(?:^|_)(?:key|sig|signature|seed)$/,
  ],
  ['wallet', /mnemonic$|(?:seed|recovery)_phrase$/],
  ['pin', /(?:^|_)pin(?:_?code)?$/],
];

/** `dbPassword`, `DB-PASSWORD` and `db.password` all become `db_password`. */
export const snakeCase = (name: string): string =>
  name
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replace(/[ .:/-]/g, '_')
    .toLowerCase();

export function certaintyOf(name: string): Certainty | undefined {
  const words = snakeCase(name).replace(SUFFIX, '');
  return NAMES.find(([, pattern]) => pattern.test(words))?.[0];
}

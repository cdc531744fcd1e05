/** Passwords that a command takes in a place of its own: after a short flag, by position or on standard input. */
import { allOf, finderOf, type Shape } from './finder';
import { isLiteral, isScrambled, looksChosen } from './values';

const ARGUMENT = String.raw`(?<secret>"[^"\n]{1,200}"|'[^'\n]{1,200}'|[^\s"'\x60]+)`;

/** Commands up to the place where they take a password. */
const IN_COMMAND = String.raw`\b[^\n|;&]{0,300}?`;
const BEFORE_PASSWORD = [
  String.raw`(?:(?:mysql|mariadb)\w{0,6}|7z[az]?|(?:un)?rar)${IN_COMMAND} -p`,
  String.raw`(?:sshpass|(?:docker|podman|buildah|skopeo|oras|az|oc|cf|registry) login|mongo\w{0,7}|twine|influx|[a-z]{3,6}-keychain|cqlsh|cypher-shell|az [a-z -]{1,40} create)${IN_COMMAND} -p {0,9}`,
  String.raw`(?:sqlcmd|bcp|(?:un)?zip|mosquitto_[ps]ub|ipmitool|security import)${IN_COMMAND} -P {1,9}`,
  String.raw`(?:redis|valkey)-cli${IN_COMMAND} -a {1,9}|smbclient${IN_COMMAND} -U ?[^\s%]{1,60}%`,
  String.raw`(?:ldap[a-z]{3,6}|add-(?:generic|internet)-password)${IN_COMMAND} -w {1,9}`,
  String.raw`(?:htpasswd|mosquitto_passwd)(?= (?:-\w{1,6} ){0,3}-\w{0,4}b)(?: -\w{1,6}){1,4}(?: [^\s|;&>]{1,200}){1,2} (?![|;&>])`,
  String.raw`(?:rabbitmqctl (?:add_user|change_password)|net user|wpa_passphrase|config http-basic\.[\w-]{1,60}) [^\s/]{1,60} (?!/)`,
  `(?:IDENTIFIED BY|identified by|ConvertTo-SecureString(?: -(?:AsPlainText|Force|String)){0,3}) (?=["'])`,
  String.raw`mc (?:alias set|config host add)(?: [^\s|;&]{1,200}){3} `,
  `nuget push${IN_COMMAND} -k `,
  `ssh-keygen${IN_COMMAND} -[NP] (?!["']{2})|openssl${IN_COMMAND} pass:|add-mask::`,
];
const ECHOED = String.raw`\b(?:echo|printf) (?:-[ne] |["']?%s(?:\\n)?["']? )?(?<secret>"[^"\n]{1,200}"|'[^'\n]{1,200}'|[^\s"'\x60|]{1,200})`;
const PIPED_TO = String.raw` ?\|(?:\r?\n)?[^\n|;&]{0,200}?`;
const READS_PASSWORD = String.raw`(?:-stdin|--with-token|passwd|sudo -\w?S|--passphrase-fd|\blogin|\bkinit|\bsecrets?[ :](?:set|put|create|versions add)|\benv add [A-Z_]{0,40}(?:PASSWORD|SECRET|TOKEN|KEY|SALT|AUTH|PASS))\b`;

const AFTER_USER_FLAG = / (?:-[uU]|--user(?:name)?) \S+$/;
const AFTER_USER = /[\s"'=]\w+$/;

/** A word with a digit is as often a package or a folder, unless a user's name leads up to it. */
const followsUser = (text: string, at: number, match: string): boolean =>
  /^ -[au] \S+[:,]/.test(match) ||
  (match.startsWith(' ') ? AFTER_USER_FLAG : AFTER_USER).test(text.slice(Math.max(at - 60, 0), at));

const SHAPES: readonly Shape[] = [
  {
    pattern: /\bcurl\b[^\n|;]{0,600}? (?:-[uU] ?|--(?:proxy-)?user[ =])["']?[^\s:"']{0,100}:(?<secret>[^\s"'`]+)/g,
    accept: isLiteral,
  },
  { pattern: new RegExp(String.raw`\b(?:${BEFORE_PASSWORD.join('|')})${ARGUMENT}`, 'g'), accept: isLiteral },
  { pattern: new RegExp(`${ECHOED}(?=${PIPED_TO}${READS_PASSWORD})`, 'g'), hint: /\|/, accept: isLiteral },
  {
    pattern: new RegExp(String.raw`${READS_PASSWORD}[^\n|;&<]{0,200}<<< ?${ARGUMENT}`, 'g'),
    hint: /<<</,
    accept: isLiteral,
  },
  // Mail relays and lists of accounts put a password right after an address.
  {
    pattern: /@[\w-]{1,60}\.[a-z.]{2,30}:(?<secret>[^\s"'`,;)]+)/g,
    accept: (secret) => !/[/:]/.test(secret) && looksChosen(secret),
  },
  // Where tools of any name take a password: after a short flag, and between a user and a host.
  {
    pattern:
      /(?: (?:-[au] [\w.-]{1,60}[:,]|-[pPNw]|-[ack] |\/[pP][ :]) ?["']?(?=[^\s/]{8,100}(?!\S))|(?<=\w)[:/](?=[^\s:/@"'`]{7,100}@[a-z]))(?<secret>[^\s"'`@]+)/g,
    hint: / (?:-[aucpPNwk]|\/[pP][ :])|@(?<=\S@)[a-z]/,
    accept: (secret, { input, index, 0: whole }) =>
      isLiteral(secret) && (isScrambled(secret, true) || (looksChosen(secret) && followsUser(input, index, whole))),
  },
];

export const commandSecrets = allOf(SHAPES.map(finderOf));

/** Values that stand where a secret could, or look as random as one, and are plainly something else. */
import { snakeCase, TRANSLATIONS } from './names';
import { isCompoundName, isLocation, isOrdinaryWord, isPlaceholder } from './values';

/** Nothing here is longer, and the limit keeps each verdict cheap. */
const MOST_CHARS = 200;

const VERSION =
  /^(?:(?:[~^]|[~<>=]=?)?v?\d{1,4}(?:\.(?:\d{1,5}|[x*])){1,3}(?:[-+.]?(?:alpha|beta|rc|dev|pre|post|next|canary|snapshot|release|final|build|[ab]\d)[\w.+-]{0,20}|[-+][\w.+-]{1,20})?|v\d{1,2}(?:(?:alpha|beta)\d)?|\d{4}-\d\d-\d\d(?:-preview|T[\d:.]+Z?))$/i;

const PACKAGE = /^[a-z][a-z.-]{0,60}(?::|@|==)(?=v?\d+\.\d+\.\d)/;

const MODES = new Set(
  `enabled disabled enable disable auto automatic manual default external internal none not no set unset required optional
  always never sometimes prompt ask interactive anonymous basic bearer digest oauth oidc openid saml sso ldap jwt mtls tls
  kerberos ntlm iam aad rbac scram sha md bcrypt scrypt argon hmac proxy trust peer ident strict lax env environment
  file keychain keyring vault kms managed identity generated rotated revoked pending active inactive hashed encrypted
  unchanged changed configured todo tbd latest stable workspace deprecated ignore warn skip deny allow only read write too short long weak
  invalid mismatch deleted`.split(/\s+/),
);

/** Such as `disabled`, `NOT_SET` or `scram-sha-256`. Other digits would make it a password: `default123`. */
function isMode(value: string): boolean {
  const words = snakeCase(value).replace(/(?<=oauth|argon)2|(?<=sha|md)_?\d{1,3}/g, '');
  return words.split('_').every((word) => MODES.has(word));
}

const isResourcePath = (value: string): boolean => isCompoundName(value) && value.split('/').length > 2;

/** Whether a value is harmless whatever name or command comes with it. */
export function isNeverSecret(value: string): boolean {
  if (isPlaceholder(value) || isLocation(value) || isResourcePath(value)) return true;
  return value.length < MOST_CHARS && (VERSION.test(value.replace(PACKAGE, '')) || isMode(value));
}

const TYPE_NAME =
  /^(?:&?(?:mut|str|[ui](?:8|16|32|64))|n?varchar2?|citext|bytea|blob|u?int\d{0,2}|(?:[A-Z][A-Za-z]*\d{0,5}[a-z]?\d?){0,1}(?:[A-Z][a-z]+){0,4}(?:Str|String|Bytes|Array|Buffer|Key|KeyPair|Token|Secret|Config|Options|Settings|Type|Ref|Field|Input|Value|Hash|Data|Object|Like|Credentials?|Provider|Source|Error|Exception|Validator|Handler|Service|Client|Manager|Filter|Encoder|Factory|Request|Response|Account))(?:\[\])?[?!]?$/;

/** A number's type ends in its width, as `AtomicU128` and `BigInt64` do. */
const SIZED_TYPE = /^(?:[A-Z][a-z]+){1,3}(?:[UIF]|U?Int|Uint|Float)(?:8|16|32|64|128|256)$/;

export const isTypeName = (value: string): boolean =>
  value.length <= 50 && (TYPE_NAME.test(value.replace(/^[a-z][a-z\d]{1,10}\.(?=[A-Z])/, '')) || SIZED_TYPE.test(value));

const PASSWORD_WORD = new RegExp(`^(?:password|${TRANSLATIONS})$`, 'i');

/** "Password" with one capital is a caption. All in small letters or in capitals, it is a real, if poor, password. */
const isCaption = (value: string): boolean => PASSWORD_WORD.test(value) && !/^(?:[a-z]|[A-Z]{2})/.test(value);

/** An enum's member or a route: `RESET_PASSWORD = 'auth/resetPassword'`. */
export function repeatsName(value: string, name: string): boolean {
  const words = snakeCase(name).replace(/^_+/, '');
  const said = snakeCase(value.slice(0, MOST_CHARS));
  if (words.includes('_') && `_${said}_`.includes(`_${words}_`)) return !/\d/.test(said);
  return said === words || isCaption(value) || (words === 'password' && said === 'pwd');
}

/** For a place that gives only a hint, where a word of prose is as likely as a secret. */
export const couldBeSecret = (value: string): boolean =>
  value.length >= 4 && !isNeverSecret(value) && !isOrdinaryWord(value);

const ID = new RegExp(
  [
    // Services put the kind of object first. A Stripe client secret starts with an id and goes on with `_secret_`.
    /^(?:(?:srv)?toolu|msg|req|resp|call|thread|asst|batch|chatcmpl)[_-][A-Za-z\d]{10,60}$/,
    /^(?:run|file|cus|sub|price|prod|pi|ch|in|evt|acct|org|user|usr|proj|prj|dpl|team|doc|job|task)[_-][A-Za-z\d]{14,28}$/,
    /^ses_[\da-f]{12}[A-Za-z\d]{14}$/, // OpenCode's session, which briefings and lists have to name
    /^0[1-7][\dA-HJKMNP-TV-Z]{24}$/, // ULID
    /^[a-z][a-z-]+-(?:[\da-f]{8,10}-[a-z\d]{5}|[2-9b-df-hkmt]{10})$/, // Kubernetes pod or generated name
    /^[\w./-]+\.(?:[cm]?js|css|map|html|log|tmp|zip|gz|png|jpe?g|svg|pdf|sock|sql|lock|whl|jar)$/,
  ]
    .map(({ source }) => source)
    .join('|'),
);
/**
 * Matches a name that announces a harmless id. Ids of sessions, secrets and keys are excluded, as they grant access.
 */
const AFTER_ID_NAME =
  /(?<!(?:[Ss]ess(?:ion)?|SESS(?:ION)?|[Ss]ecret|SECRET|[Kk]ey|KEY)[ _-]?)(?:(?:\b|_)(?:u?id|U?ID)|Id|[a-z]ID|\b(?:[Dd]oc(?:ument)?|DOC|[Ss]heet|SHEET|[Ss]preadsheet|[Ff]older|FOLDER|base|[Tt]enant|[Cc]hannel|[Ww]orkspace|[Rr]ecord|[Pp]laylist|gdown|[Cc]ursor|[Ee][Tt]ag))s?(?: is)?[\s"'`\\:=>(*]{1,6}$/;
const IN_DOCUMENT_URL =
  /(?:(?:docs|drive|script|colab\.research)\.google\.com|figma\.com|notion\.(?:so|site)|airtable\.com|miro\.com|youtube\.com|youtu\.be|spotify\.com|atlassian\.net|sharepoint\.com)\/[\w./=-]*(?:\?(?:id|v|list)=[\w-]*)?$/;
const IN_LOCAL_PATH =
  /(?:^|[\s"'`(=:>]|file:\/\/)(?:(?:\/(?:tmp|var|private|nix|home|Users|run)\/|~\/|\$\{?TMPDIR\}?|(?:\.\/)?\.?(?:te?mp|cache)\/)[\w./+-]*|(?:%TE?MP%|[A-Z]:\\)[\w.\\/~+-]*)$/;
const IN_ARN = /\barn:aws[\w:/-]*$/;
const START_CHARS = 30;

/** An id of a document or another object, or a part of a local path. `start` is where the word is in the text. */
export function isReference(word: string, text: string, start: number): boolean {
  if (word.length < MOST_CHARS && ID.test(word)) return true;
  const before = text.slice(Math.max(start - MOST_CHARS, 0), start);
  if (AFTER_ID_NAME.test(before.slice(-START_CHARS))) return true;
  const lead = before + word.slice(0, START_CHARS);
  return IN_DOCUMENT_URL.test(lead) || IN_ARN.test(lead) || IN_LOCAL_PATH.test(lead);
}

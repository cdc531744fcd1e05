/** Secrets that give themselves away by their shape or their place. */
import { passedSecrets } from './calls';
import { finderOf, wordOf, type Shape } from './finder';
import { isNeverSecret, isReference } from './harmless';
import { isExpression, isLiteral, isRandom, looksGenerated } from './values';

const VENDOR_TOKENS = [
  /gh[pousr]_[A-Za-z0-9]{16}|github_pat_\w{20}/, // GitHub
  /gl(?:pat|dt|rt|ptt|cbt|oas|soat|ft|imt|agent)-[\w-]{16}[\w.-]*\w/, // GitLab
  /sk-(?:ant|proj|svcacct|admin|or-v1|live|test)-[\w-]{10}/, // Anthropic, OpenAI, OpenRouter
  /sk-(?=[a-z-]{0,19}[A-Z\d])[\w-]{20}|sk-[a-z]{20}/, // OpenAI and those that copy it
  /(?:gsk_|xai-|pplx-|r8_|hf_|fw_|tvly-|nvapi-|pcsk_|lsv2_(?:pt|sk)_)[A-Za-z0-9]{24}/, // Other model services
  /[sr]k_(?:live|test|prod)_[A-Za-z0-9]{10}|whsec_[A-Za-z0-9]{16}[\w+/=]*/, // Stripe
  /(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}/, // AWS
  /AIza[\w-]{30}|GOCSPX-[\w-]{20}|ya29\.[\w.-]{20}[\w.-]*|1\/\/0[\w-]{30}/, // Google
  /xox[a-z](?:\.xox[a-z])?-[\w-]{10}|xapp-\d-[\w-]{10}/, // Slack
  /npm_[A-Za-z0-9]{30}|pypi-Ag[\w-]{30}|rubygems_[a-f0-9]{40}|oy2[a-z0-9]{43}|dckr_(?:pat|oat)_[\w-]{20}/, // Registries
  /SG\.[\w-]{16,40}\.[\w-]{16}|SK[a-f0-9]{32}|key-[a-f0-9]{32}|xkeysib-[a-f0-9]{40}/, // Mail and messaging
  /do[opr]_v1_[a-f0-9]{40}|dapi[a-f0-9]{32}|sbp_[a-f0-9]{32}|sb_secret_[\w-]{20}|nfp_[A-Za-z0-9]{30}/, // Hosting
  /pscale_(?:tkn|pw|oauth)_[\w.-]{20}|fo1_[\w-]{30}|HRKU-[\w-]{30}|tskey-[a-z]{3,10}-[\w-]{16}|pul-[a-f0-9]{40}/,
  /hv[sbr]\.[\w-]{24}|dp\.(?:pt|st|ct|sa)\.[\w.-]{30}[\w.-]*|ops_eyJ[\w-]{20}|AGE-SECRET-KEY-1[A-Z0-9]{40}/, // Vaults
  /shp(?:at|ca|pa|ss)_[a-fA-F0-9]{32}|sq0(?:atp|csp)-[\w-]{22}/, // Shops
  /(?:lin_api_|ntn_|secret_)(?=[a-z]{0,19}[A-Z\d])[A-Za-z0-9]{36}|ATATT3[\w=-]{20}[\w=-]*|figd_[\w-]{30}/, // Work tools
  /sntry[su]_[\w+/=]{30}[\w+/=]*|gl(?:sa|c)_[\w+/=]{30}[\w+/=]*|NRAK-[A-Z0-9]{27}|PMAK-[a-f0-9]{24}|sq[apu]_[a-f0-9]{40}/, // Monitoring
  /[a-z]{2,12}_(?:live|test|prod|sk|pat|key)_(?=[a-z]{0,23}[A-Z\d])[A-Za-z0-9]{24}/, // The many that copy Stripe
  /\d{8,10}:AA[\w-]{30}/, // Telegram
  /eyJ(?:[\w-]{8,60}\.[\w-]{2}|[\w-]{60})(?:[\w.=-]*[\w=-])?/, // JSON web tokens
];

/** The start of a word, also where an escape such as `\n`, `%20` or a colour code comes right before it. */
const WORD_START = String.raw`(?:(?<![A-Za-z0-9])|(?<=\\[nrt]|%[0-9A-F]{2}|\[[0-9;]{1,12}m))`;

const BASE64 = '[A-Za-z0-9+/=]';
const NOT_ARMOUR = '(?:(?!-----)[^])';
const PRIVATE_KEY = [
  '-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----',
  `(?:${NOT_ARMOUR}{0,16000}-----END [A-Z0-9 ]{0,50}-----`,
  // Cut off before its end: the lines of base64 that follow, the last of which may be short.
  String.raw`|(?:${NOT_ARMOUR}{0,100}?${BASE64}{20}${BASE64}*){0,1000}(?:(?:\r?\n|\\n)${BASE64}{1,19}(?![ \w]))?)`,
];

const isGeneratedLiteral = (secret: string): boolean =>
  looksGenerated(secret) && !isNeverSecret(secret) && !isExpression(secret);

const SHAPES: readonly Shape[] = [
  { pattern: new RegExp(PRIVATE_KEY.join(''), 'g') },
  {
    pattern: new RegExp(`${WORD_START}(?:${VENDOR_TOKENS.map(({ source }) => source).join('|')})[\\w-]*`, 'g'),
    hint: wordOf(14),
  },
  {
    pattern:
      /(?:hooks\.slack\.com\/(?:services|workflows|triggers)|discord(?:app)?\.com\/api\/webhooks|infura\.io(?:\/ws)?\/v3|alchemy(?:api\.io|\.com)\/v2|quiknode\.pro|hc-ping\.com|hooks\.zapier\.com\/hooks\/catch)\/(?<secret>[\w/-]{16}[\w/-]*)/g,
    hint: wordOf(28),
  },
  // People leave @ and / unescaped in a URL's password. A port followed by a path is not one.
  {
    pattern:
      /:\/\/[^\s:/"'<>]{0,200}:(?!\d{1,5}[/?#])(?<secret>[^\s"<>@]{1,300}(?:@[^\s"<>@/,]{1,100}){0,3})(?=@[\w[])/g,
    accept: isLiteral,
  },
  { pattern: /https?:\/\/(?<secret>[\w-]{20,300})(?=@)/g, accept: looksGenerated },
  {
    pattern:
      /authorization\\?["']?\]?[ \t]{0,9}[:=,][ \t]{0,9}\\?["'`]?(?:bearer|basic|token|bot|api-?key|negotiate|ntlm) {1,9}(?<secret>[^\s"'`\\,;)]+)/gi,
    accept: (secret) => isLiteral(secret) && !/^(?:tokens?|header|auth|scheme)$/i.test(secret),
  },
  { pattern: /\bBearer {1,9}(?<secret>[\w.~+/-]{11}[\w.~+/=-]*)/gi, accept: looksGenerated },
  { pattern: /:5432:[\w*-]{1,63}:[\w*-]{1,63}:(?<secret>\S+)/g, accept: isLiteral }, // .pgpass
  { pattern: /[?&](?:appid|code)=(?<secret>[\w-]{32}[\w=%-]*)/g, accept: looksGenerated },
  { pattern: /;(?:password|pwd)=\{(?<secret>[^}\n]{1,200})(?=\})/gi, accept: looksGenerated }, // ODBC
  // The hash of a password can be cracked, so it is hidden with its salt.
  { pattern: /\$(?:[156y]|2[aby]|apr1|argon2id?)\$(?<secret>[\w./+=,$]{30}[\w./+=,$]*)/g },
  // A comment at the end of the line says what a literal is.
  {
    pattern:
      /["'](?<secret>[^\s"']{12,200})(?=["'][,;)]{0,3} {1,9}(?:#|\/\/) ?(?:\w{1,20} ){0,2}(?:password|secret|token|api key)[ \t]{0,9}$)/gim,
    hint: /(?:#|\/\/) ?(?:\w{1,20} ){0,2}(?:pass|secret|token|api)/i,
    accept: isGeneratedLiteral,
  },
  // A user name and then its password: "the login is admin / x", `login("admin", "x")`.
  {
    pattern:
      /\b(?:login|credentials|creds)(?: (?:for|to)(?: [\w.-]{1,30}){1,3}?)?(?: is| are|:) {1,3}[\w.@-]{1,60}(?: ?\/ ?|:| and )(?<secret>[^\s"'`/]{5,100}[^\s"'`/.,;)])(?![^\s"'`.,;)])/gi,
    accept: isGeneratedLiteral,
  },
  {
    pattern:
      /(?<![^\s"'`])(?<secret>[^\s"'`]{6,200})(?=["'`]? (?:as|is) (?:the|my|our|your) (?:\w{1,20} )?(?:password|passphrase|secret|token|API key)\b)/g,
    hint: /[ai]s (?:the|my|y?our) (?:\w{1,20} )?(?:pass|secret|token|API)/,
    accept: isGeneratedLiteral,
  },
];

/** A long random string that nothing labels. Integrity hashes, inline images, ids and file names are left alone. */
const UNLABELLED: Shape = {
  pattern:
    /(?<![\w+/-])(?<!base64,|h1:|SHA256:|ssh-[a-z0-9]{3,7} )(?!sha\d{1,3}-)[\w+/-]{28}[\w+/-]*(?:={1,2}|\.[a-z]{1,5}\b)?/g,
  hint: wordOf(28),
  accept: (secret, { input, index }) => !secret.includes('.') && isRandom(secret) && !isReference(secret, input, index),
};

export const SHAPE_FINDERS = [...SHAPES.map(finderOf), passedSecrets];
export const unlabelledSecrets = finderOf(UNLABELLED);

/** Cookies, which let in whoever holds them. */
import { finderOf, type Shape } from './finder';
import { isNeverSecret } from './harmless';
import { isExpression, looksGenerated } from './values';

const PAIRS = String.raw`(?<secret>[\w.-]{1,80}=[^\s"'\x60\\;]*(?:; ?[\w.-]{1,80}=[^\s"'\x60\\;]*){0,50})`;
const VALUE = String.raw`(?<secret>[\w%.:|+/~-]{12}[\w%.:|+/~=-]*)`;
const ATTRIBUTE = /^ ?(?:samesite|path|domain|max-age|expires)=/i;
/** A plain `session_id` is left out, since agents name their own sessions so. */
const SESSION_COOKIE = String.raw`(?:(?:phpsessid|jsessionid|net_sessionid|connect\.sid|cf_clearance|remember_(?:me|web\w{0,50})|__(?:secure|host)-[\w.-]{1,60}|\.aspnetcore\.[\w.]{1,40}|\.aspxauth|_logged_in_\w{1,40}|_session(?=[:=]))["']?(?:=|: ?| is |[ \t]{1,20})|(?:sessionid|session|sid)=)`;

/** A preference such as `theme=dark` is short and legible. */
function holdsSecret(pairs: string): boolean {
  return pairs.split(';').some((pair) => {
    const value = pair.slice(pair.indexOf('=') + 1);
    if (ATTRIBUTE.test(pair) || isNeverSecret(value)) return false;
    return value.length >= 8 || /sess|sid|auth|token/i.test(pair);
  });
}

const isCookieValue = (value: string): boolean =>
  looksGenerated(value) && !isNeverSecret(value) && !isExpression(value);

const SHAPES: readonly Shape[] = [
  {
    pattern: new RegExp(
      String.raw`(?:cookies?\\?["']?\]?(?:[ \t]?[:=,][ \t]{0,9}| (?=["']))|--cookie | -b (?=\$?["']|\w{1,40}=))\$?\\?["'\x60]?${PAIRS}`,
      'gi',
    ),
    accept: holdsSecret,
  },
  {
    pattern: new RegExp(String.raw`${SESSION_COOKIE}["'\x60]?${VALUE}`, 'gi'),
    hint: /sess|sid|cf_clear|remember_|__|\.asp|_logged_/i,
    // Logs name a session by its UUID.
    accept: (secret, { 0: whole }) => isCookieValue(secret) && !/^_?s\w+[:=] ?["']?[\da-f]{8}-/i.test(whole),
  },
  // Code sets a cookie by its name and value, and a cookie jar has them in its last two columns.
  {
    pattern: new RegExp(
      String.raw`(?:cookies?(?:\.(?:set|add|append))?["']?(?: ?[=:] ?)?[([{ ]{1,4}(?:["']?name["']?[:=] ?)?["']?[\w.-]{1,60}["']\]?(?:[,:]| =) ?(?:["']?value["']?[:=] ?)?["']|\t(?:TRUE|FALSE)\t\d{1,12}\t[^\s]{1,80}\t)${VALUE}`,
      'gi',
    ),
    accept: isCookieValue,
  },
];

export const COOKIE_FINDERS = SHAPES.map(finderOf);

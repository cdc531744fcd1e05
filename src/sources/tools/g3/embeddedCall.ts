import { parseJson } from '../../../disk/parseJson';
import { asObject, type Json } from '../../../base/json';

const CALL_START = /(?:^|\n\r?\n)\{"tool": ?"([^"\n]+)", ?"args":/g;
/** Where a streamed copy of the call begins. It can break off anywhere, even after the first quote. */
const CALL_DEBRIS = /(?:^|\n\r?\n)\{"(?:tool"|(?:t|to|too|tool)?(?:\r?\n|$))/;
const OPEN_FENCE = '```json';

/** Before calls became structured, an assistant message ended in one as JSON text. */
export function splitEmbeddedCall(content: string): { text: string; call?: { name: string; input: Json } } {
  const last = [...content.matchAll(CALL_START)].at(-1);
  if (!last) return { text: content.trim() };
  const said = content.slice(0, Math.min(last.index, ...indexOf(CALL_DEBRIS, content))).trim();
  const text = said.endsWith(OPEN_FENCE) ? said.slice(0, -OPEN_FENCE.length).trimEnd() : said;
  return { text: once(text), call: { name: last[1] ?? '', input: argumentsOf(content.slice(last.index).trim()) } };
}

const indexOf = (pattern: RegExp, text: string): number[] => [text.search(pattern)].filter((index) => index >= 0);

/** Old versions stored what the model said twice over. */
function once(text: string): string {
  const half = text.slice(0, Math.floor(text.length / 2)).trimEnd();
  return text.slice(half.length).trimStart() === half ? half : text;
}

function argumentsOf(call: string): Json {
  // Old versions also left line breaks inside strings unescaped.
  const escaped = call.replace(/[\n\r\t]/g, (character) => JSON.stringify(character).slice(1, -1));
  for (const candidate of [call, escaped]) {
    const json = parseJson(candidate);
    if ('value' in json) return asObject(asObject(json.value).args);
  }
  return { unparsed: call };
}

import { isAbsolutePath } from '../../../../disk/paths';
import { asArray, asObject, asObjects, asString, type Json } from '../../../../base/json';
import { parseTime } from '../../../../base/time';

const HEADING = /^\[[a-z_]+(?: for (?:'([^]{0,4000}?)'|[^\n\]]*)[^\n]{0,200}?)?\] Result:\s*/gm;
const ENVIRONMENT = '<environment_details>';
const FOLDER = /^# Current (?:Working|Workspace) Directory \((.+)\) Files$/m;
const MODEL = /<model>([^<\n]+)<\/model>/;
/** The start of a result says how the action went, and the rest may be a whole file. */
const KEPT_CHARS = 4000;

/** What the model was told of one action. */
export interface ActionResult {
  /** The command or the path that the action was about, if that is known. */
  subject?: string;
  text: string;
}

/** One message to the model in `api_conversation_history.json`. */
export interface Report {
  at: string;
  model?: string;
  results: ActionResult[];
}

/** Finds the results in a request's text, where each has a heading such as `[read_file for 'a.js'] Result:`. */
export function resultsIn(request: string): ActionResult[] {
  const [text = ''] = request.split(ENVIRONMENT, 1);
  const headings = [...text.matchAll(HEADING)];
  return headings.map(({ 0: heading, 1: subject, index }, position) => ({
    subject,
    text: text
      .slice(index + heading.length, headings[position + 1]?.index)
      .slice(0, KEPT_CHARS)
      .trim(),
  }));
}

const textOf = (content: unknown): string =>
  asString(content) ??
  asArray(content)
    .flatMap((block) => asString(asObject(block).text) ?? [])
    .join('\n');

function environmentOf({ content }: Json): string {
  const text = textOf(content);
  return text.includes(ENVIRONMENT) ? text.slice(text.lastIndexOf(ENVIRONMENT)) : '';
}

/** The first message tells the model which folder it works in. */
export function folderIn(message: Json): string | undefined {
  const folder = FOLDER.exec(environmentOf(message))?.[1];
  return folder !== undefined && isAbsolutePath(folder) ? folder : undefined;
}

/** Roo and Kilo keep the results of actions and the model's name only in what they sent to the model. */
export function reportsIn(messages: readonly Json[]): Report[] {
  const subjects = new Map<unknown, string | undefined>();
  return messages.flatMap((message) => {
    const blocks = asObjects(message.content);
    for (const { id, input } of blocks.filter(({ type }) => type === 'tool_use')) {
      const { command, path, file_path: file } = asObject(input);
      subjects.set(id, asString(command ?? path ?? file));
    }
    const at = parseTime(message.ts);
    if (message.role !== 'user' || at === null) return [];
    const native = blocks
      .filter(({ type }) => type === 'tool_result')
      .map((block) => ({ subject: subjects.get(block.tool_use_id), text: textOf(block.content).slice(0, KEPT_CHARS) }));
    const model = MODEL.exec(environmentOf(message))?.[1];
    return { at, model, results: [...native, ...resultsIn(textOf(message.content))] };
  });
}

import { TODO_STATUSES, type Todo } from '../../../model/entry';
import { asObjects, asOneOf, asString } from '../../../base/json';

/** Comments, strings, words and single marks. An unclosed string or comment runs to the end, which keeps it linear. */
const TOKENS =
  /\/\/.*|\/\*[^]*?(?:\*\/|$)|"[^"\\]*(?:\\[^][^"\\]*)*"?|'[^'\\]*(?:\\[^][^'\\]*)*'?|`[^`\\]*(?:\\[^][^`\\]*)*`?|[\w$]+|\S/g;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '', '\n': '' };

const isString = (token: string): boolean => /^["'`]/.test(token);

const valueOf = (token: string): string =>
  isString(token)
    ? token
        .slice(1, -1)
        .replace(/\\(?:u([\da-f]{4})|([^]))/gi, (_, code: string | undefined, mark: string) =>
          code === undefined ? (ESCAPES[mark] ?? mark) : String.fromCharCode(parseInt(code, 16)),
        )
    : token;

/** The JavaScript that a model sends in code mode. It is only ever looked at, never run. */
export class Script {
  private readonly tokens: string[];

  constructor(source: string) {
    this.tokens = (source.match(TOKENS) ?? []).filter((token) => !/^\/[/*]/.test(token));
  }

  /** The names in each `tools.name`. */
  tools(): string[] {
    return this.tokens.filter((_, index) => this.tokens[index - 1] === '.' && this.tokens[index - 2] === 'tools');
  }

  /** The first string that is written out as the value of this property. */
  property(name: string): string | undefined {
    const index = this.tokens.findIndex((token, at) => this.hasStringValue(at) && valueOf(token) === name);
    return index === -1 ? undefined : valueOf(this.tokens[index + 2] ?? '');
  }

  /** The last list of steps that the script spells out, if it calls `update_plan`. */
  plan(): Todo[] | undefined {
    if (!this.tools().includes('update_plan')) return undefined;
    let plan: Todo[] | undefined;
    let steps: Record<string, string>[] = [];
    let fields: Record<string, string> = {};
    for (const [index, token] of this.tokens.entries()) {
      if (token === '{') fields = {};
      else if (this.hasStringValue(index)) fields[valueOf(token)] = valueOf(this.tokens[index + 2] ?? '');
      else if (token === '}' && 'step' in fields) {
        steps.push(fields);
        fields = {};
      } else if (token === ']' && steps.length > 0) {
        plan = todosOf(steps);
        steps = [];
      }
    }
    return plan;
  }

  private hasStringValue(index: number): boolean {
    return this.tokens[index + 1] === ':' && isString(this.tokens[index + 2] ?? '');
  }
}

export const todosOf = (plan: unknown): Todo[] =>
  asObjects(plan).flatMap(({ step, status }) => {
    const text = asString(step);
    return text ? [{ text, status: asOneOf(TODO_STATUSES, status) ?? 'pending' }] : [];
  });

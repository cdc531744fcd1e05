import { createScanner, getNodeValue, parseTree, printParseErrorCode, type Node, type ParseError } from 'jsonc-parser';

export type JsonPath = readonly (string | number)[];

/**
 * JSON with comments, edited in place. Removing what was added gives the same bytes back, which jsonc-parser's own
 * `modify` does not: it reformats the lines around an edit and drops the comments beside a removed value.
 */
export class JsonText {
  private root: Node;
  private readonly newline: string;
  private readonly indent: string;

  constructor(private source: string) {
    this.root = parse(source);
    this.newline = source.includes('\r\n') ? '\r\n' : '\n';
    this.indent = /^[ \t]+(?=")/m.exec(source)?.[0] ?? '  ';
  }

  get text(): string {
    return this.source;
  }

  get(path: JsonPath): unknown {
    const node = this.find(path);
    return node && getNodeValue(node);
  }

  /** Whether there is an object or list that holds nothing, not even a comment. */
  isEmpty(path: JsonPath): boolean {
    const node = this.find(path);
    return node !== undefined && /^[[{]\s*[\]}]$/.test(this.source.slice(node.offset, endOf(node)));
  }

  /** Adds a member that is not there yet, and the objects that lead to it. */
  add(path: readonly string[], value: unknown): void {
    const parentPath = path.slice(0, -1);
    const key = path.at(-1) ?? '';
    const parent = this.find(parentPath);
    if (!parent) {
      this.add(parentPath, { [key]: value });
      return;
    }
    if (parent.type !== 'object') throw new Error(`"${parentPath.join('.')}" is not an object`);
    this.insert(parent, `${JSON.stringify(key)}: `, value);
  }

  append(path: readonly string[], item: unknown): void {
    const list = this.find(path);
    if (!list) {
      this.add(path, [item]);
      return;
    }
    if (list.type !== 'array') throw new Error(`"${path.join('.')}" is not a list`);
    this.insert(list, '', item);
  }

  remove(path: JsonPath): void {
    const node = this.find(path);
    const member = node?.parent?.type === 'property' ? node.parent : node;
    const siblings = member?.parent?.children;
    if (!member || !siblings) return;
    const previous = siblings[siblings.indexOf(member) - 1];
    const comma = this.commaAfter(member) ?? (previous && this.commaAfter(previous));
    const lead = this.source.slice(0, member.offset).trimEnd().length;
    // If more text follows on the member's line, the line break before the member stays, as it may end a comment.
    const sharesLine = !/^,?[ \t]*\r?\n/.test(this.source.slice(endOf(member)));
    const start = sharesLine && this.source.slice(lead, member.offset).includes('\n') ? member.offset : lead;
    const cuts: Edit[] = [[start, endOf(member), '']];
    this.apply(comma === undefined ? cuts : [...cuts, [comma, comma + 1, '']]);
    const parent = this.find(path.slice(0, -1));
    if (parent && this.isEmpty(path.slice(0, -1))) this.apply([[parent.offset + 1, endOf(parent) - 1, '']]);
  }

  private find(path: JsonPath): Node | undefined {
    return path.reduce<Node | undefined>((node, step) => {
      if (typeof step === 'number') return node?.type === 'array' ? node.children?.[step] : undefined;
      // Of two members with one name, the agents read the last.
      const members = node?.type === 'object' ? node.children : undefined;
      return members?.findLast((member) => member.children?.[0]?.value === step)?.children?.[1];
    }, this.root);
  }

  private insert(container: Node, label: string, value: unknown): void {
    const last = container.children?.at(-1);
    const close = endOf(container) - 1;
    const at = this.source.slice(0, close).trimEnd().length;
    const closesOnOwnLine = this.source.slice(at, close).includes('\n');
    const outer = this.newline + this.indentAt(container.offset);
    const inner = outer + this.indent;
    const member =
      last && !closesOnOwnLine
        ? ` ${label}${JSON.stringify(value)}`
        : inner + label + JSON.stringify(value, null, this.indent).replaceAll('\n', inner);
    if (!last) {
      this.apply([[at, close, member + outer]]);
      return;
    }
    if (this.commaAfter(last) !== undefined) {
      this.apply([[at, at, `${member},`]]);
      return;
    }
    this.apply([[endOf(last), at, `,${this.source.slice(endOf(last), at)}${member}`]]);
  }

  private commaAfter(node: Node): number | undefined {
    const scanner = createScanner(this.source, true);
    scanner.setPosition(endOf(node));
    scanner.scan();
    return this.source[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
  }

  private indentAt(offset: number): string {
    return /^[ \t]*/.exec(this.source.slice(this.source.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? '';
  }

  private apply(edits: Edit[]): void {
    for (const [start, end, text] of edits.sort(([a], [b]) => b - a)) {
      this.source = this.source.slice(0, start) + text + this.source.slice(end);
    }
    this.root = parse(this.source);
  }
}

type Edit = [start: number, end: number, text: string];

const endOf = (node: Node): number => node.offset + node.length;

function parse(text: string): Node {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  const [error] = errors;
  if (error) {
    const line = text.slice(0, error.offset).split('\n').length;
    throw new Error(`it is not valid JSON (${printParseErrorCode(error.error)} on line ${line})`);
  }
  if (root?.type !== 'object') throw new Error('it does not hold a JSON object');
  return root;
}

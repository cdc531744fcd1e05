/** Far deeper than any tool writes, and well short of what would overflow the stack of code that walks a value. */
const MAX_DEPTH = 1000;

/** The value, or why there is none. The reason never quotes the text, which may hold secrets. */
export function parseJson(text: string): { value: unknown } | { fault: string } {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return { fault: text.trim() === '' ? 'is empty' : 'is not valid JSON' };
  }
  const tooDeep = text.length > 2 * MAX_DEPTH && isDeeperThan(value, MAX_DEPTH);
  return tooDeep ? { fault: `is nested deeper than the limit of ${MAX_DEPTH} levels` } : { value };
}

function isDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => isDeeperThan(child, levels - 1));
}

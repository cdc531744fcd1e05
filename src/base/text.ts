const encoder = new TextEncoder();

const NOT_ASCII = /[^\0-\x7f]/;

export const byteLength = (text: string): number => (NOT_ASCII.test(text) ? encoder.encode(text).length : text.length);

/** At most `max` characters, ending in an ellipsis where it was cut. Mask first: half a secret cannot be recognised. */
export function clip(text: string, max: number): string {
  if (text.length <= max) return text;
  // Joining makes a new string. A slice would keep the whole of a large text in memory.
  const characters = Array.from(text.slice(0, 2 * max + 1));
  return characters.length <= max
    ? text
    : `${characters
        .slice(0, max - 1)
        .join('')
        .trimEnd()}…`;
}

/** At most `max` bytes of UTF-8, ellipsis included. */
export function clipBytes(text: string, max: number): string {
  if (text.length <= max && byteLength(text) <= max) return text;
  const room = max - byteLength('…');
  if (room < 0) return '';
  return `${text.slice(0, encoder.encodeInto(text, new Uint8Array(room)).read).trimEnd()}…`;
}

/** Cuts like `clipBytes` but in the middle, since a request often comes after what was pasted. */
export function clipBytesInside(text: string, max: number): string {
  if (byteLength(text) <= max) return text;
  const bytes = encoder.encode(text);
  let from = bytes.length - Math.floor(max / 3);
  // A byte of the form 10xxxxxx continues a character.
  while ((bytes[from] ?? 0) >> 6 === 0b10) from++;
  const end = ` ${new TextDecoder().decode(bytes.subarray(from))}`;
  return clipBytes(text, max - byteLength(end)) + end;
}

/** Parts of at most `max` bytes that add up to the text. Each ends with a whole line, unless a line is too long for that. */
export function splitBytes(text: string, max: number): string[] {
  const parts: string[] = [];
  const buffer = new Uint8Array(max);
  for (let rest = text; rest !== '';) {
    const fitting = encoder.encodeInto(rest, buffer).read;
    const lineEnd = rest.lastIndexOf('\n', fitting - 1) + 1;
    const end = fitting < rest.length && lineEnd > fitting / 2 ? lineEnd : fitting;
    parts.push(rest.slice(0, end));
    rest = rest.slice(end);
  }
  return parts;
}

const CONTROLS =
  // eslint-disable-next-line no-control-regex -- matching control characters is the point
  /\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Removes terminal escapes, control characters and direction overrides. Tabs and line feeds stay. */
export const printable = (text: string): string => text.replace(CONTROLS, '');

export const oneLine = (text: string): string => printable(text.replace(/\s+/g, ' ')).trim();

export const lineCount = (text: string): number => (text === '' ? 0 : text.replace(/\n$/, '').split('\n').length);

export const plural = (count: number, noun: string, nouns = `${noun}s`): string =>
  `${count} ${count === 1 ? noun : nouns}`;

export const baseName = (path: string): string => path.split(/[\\/]/).findLast(Boolean) ?? path;

/** "a", "a and b", "a, b and 3 more". */
export function listOf(items: readonly string[], most = 2, joiner = 'and'): string {
  const shown = items.length > most ? [...items.slice(0, most), `${items.length - most} more`] : [...items];
  const last = shown.pop() ?? '';
  return shown.length === 0 ? last : `${shown.join(', ')} ${joiner} ${last}`;
}

export function formatBytes(bytes: number): string {
  const units = ['bytes', 'KB', 'MB', 'GB'];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  return `${(bytes / 1024 ** power).toFixed(power === 0 ? 0 : 1)} ${units[power] ?? ''}`;
}

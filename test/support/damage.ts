import fc from 'fast-check';

export const WRONG_VALUES = [
  null,
  true,
  0,
  -1,
  1e308,
  '',
  'text',
  '__proto__',
  [],
  [null],
  [[]],
  [{}],
  {},
  { type: {} },
];

export const SAVED_FORMS = {
  'a byte order mark': (text) => `\ufeff${text}`,
  'CRLF line ends': (text) => text.replaceAll('\n', '\r\n'),
  'blank lines': (text) => `\n${text.replaceAll('\n', '\n\n \t\n')}`,
  'no final newline': (text) => text.trimEnd(),
  'UTF-16 LE': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'UTF-16 BE': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
};

export const linesOf = (bytes) => bytes.toString().trimEnd().split('\n');
export const asFile = (lines) => `${lines.join('\n')}\n`;

const ANY_FILE = {
  'a file cut anywhere': (original) => fc.nat(original.length).map((cut) => original.subarray(0, cut)),
  'bytes cut out, repeated or put in': (original) =>
    fc
      .tuple(fc.nat(original.length), fc.nat(original.length), fc.uint8Array())
      .map(([end, start, noise]) => Buffer.concat([original.subarray(0, end), noise, original.subarray(start)])),
};

/** For each format of file, the ways to spoil one: from its bytes to an arbitrary of damaged versions. */
export const DAMAGE = {
  lines: {
    ...ANY_FILE,
    'records in any order': (original) => fc.shuffledSubarray(linesOf(original)).map(asFile),
    'values of the wrong type': (original) =>
      withWrongValues(linesOf(original), { minLength: 10, maxLength: 150, size: 'max' }).map((records) =>
        asFile(records.map((record) => JSON.stringify(record))),
      ),
  },
  json: {
    ...ANY_FILE,
    'values of the wrong type': (original) =>
      withWrongValues([original.toString()]).map(([document]) => JSON.stringify(document, null, 2)),
  },
  text: ANY_FILE,
};

/** These JSON texts parsed, with some of their values replaced. */
function withWrongValues(texts, howMany?) {
  const change = fc.tuple(fc.nat(texts.length - 1), fc.nat(), fc.constantFrom(...WRONG_VALUES));
  return fc.array(change, howMany).map((changes) => {
    const records = texts.map((text) => JSON.parse(text));
    for (const [index, choice, value] of changes) {
      const slots = slotsOf(records[index]);
      const [holder, field] = slots[choice % slots.length];
      holder[field] = structuredClone(value);
    }
    return records;
  });
}

/** Every place in a record that holds a value, as [holder, field]. */
export function slotsOf(value) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((field) => [[value, field], ...slotsOf(value[field])]);
}

/** Versions of a file that are nested deeper than a recursive walk can go: left open, and in one of its values. */
export function deeplyNested(original) {
  const opened = '{"a":'.repeat(20_000);
  const nested = `${opened}1${'}'.repeat(20_000)}`;
  const inArguments = original.toString().replace(/("(?:command|cmd)": ?)"[^"\\]*"/, `$1${nested}`);
  return [`${opened}\n`, inArguments];
}

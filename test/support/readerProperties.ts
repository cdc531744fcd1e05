import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import fc from 'fast-check';
import { sandbox } from './sandbox';
import { collector, readAll, scopeOf } from './sources';

export const RUNS = { seed: 20260101, numRuns: 40 };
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

/**
 * What every JSON Lines source has to satisfy. `install(box)` puts a fixture into the sandbox and returns the path of
 * one undamaged transcript, which the suite then rewrites. The first session listed for that file is the one tested.
 */
export function describeReaderProperties(name, source, install) {
  describe(`${name}: reader properties`, () => {
    let box, path, original, lines, clean;

    /** Writes the transcript and reads it as a new process would. */
    async function load(content) {
      fs.writeFileSync(path, content);
      const finder = source.open(scopeOf(box));
      const { sessions } = await finder.scan();
      const heads = sessions.filter((session) => session.file === path);
      const head = heads.find(({ id }) => id === clean?.head.id) ?? heads[0];
      // A reader is also asked for a session that was listed before the damage.
      const { entries, problems, state } = await readAll(finder, head ?? clean.head);
      return { finder, head, entries, problems, state };
    }

    async function assertSurvives(content) {
      const { head, entries, problems, state } = await load(content);
      assertWellFormed(entries);
      state();
      if (head) assertTime(head.updatedAt);
      for (const { cause } of problems) {
        assert.doesNotMatch(cause, /Cannot read prop|is not a function|is not iterable|Invalid time/);
      }
    }

    before(async () => {
      box = sandbox();
      path = await install(box);
      original = fs.readFileSync(path);
      lines = original.toString().trimEnd().split('\n');
      clean = await load(original);
    });

    it('gives the same entries on every read, under unique keys', async () => {
      assert.ok(clean.entries.length > 0);
      assert.deepEqual(clean.problems, []);
      assertWellFormed(clean.entries);
      assert.deepEqual((await load(original)).entries, clean.entries);
    });

    it('reads in any pieces as it reads at once', () =>
      fc.assert(
        fc.asyncProperty(fc.array(fc.nat(original.length), { maxLength: 12 }), async (cuts) => {
          fs.writeFileSync(path, original);
          const finder = source.open(scopeOf(box));
          await finder.scan();
          const reader = finder.reader(clean.head);
          const sink = collector();
          fs.writeFileSync(path, '');
          let written = 0;
          for (const cut of [...cuts.sort((a, b) => a - b), original.length]) {
            fs.appendFileSync(path, original.subarray(written, cut));
            written = cut;
            await finder.scan([path]);
            await reader.read(sink);
          }
          assert.deepEqual(byStream(sink.entries), byStream(clean.entries));
          assert.deepEqual(sink.problems, []);
          const head = (await finder.scan([path])).sessions.find(({ id }) => id === clean.head.id);
          assert.deepEqual(recorded(head), recorded(clean.head));
        }),
        RUNS,
      ));

    it('lists the same stop as the entries give, after every line', async () => {
      for (let count = 1; count <= lines.length; count++) {
        const { head, state } = await load(`${lines.slice(0, count).join('\n')}\n`);
        if (head) assert.deepEqual(plain(head.stop), plain(state().stop), `after line ${count}`);
      }
    });

    it('survives a file cut anywhere', () =>
      fc.assert(
        fc.asyncProperty(fc.nat(original.length), (cut) => assertSurvives(original.subarray(0, cut))),
        RUNS,
      ));

    it('survives bytes cut out, repeated or put in', () => {
      const offset = fc.nat(original.length);
      return fc.assert(
        fc.asyncProperty(offset, offset, fc.uint8Array(), (end, start, noise) =>
          assertSurvives(Buffer.concat([original.subarray(0, end), noise, original.subarray(start)])),
        ),
        RUNS,
      );
    });

    it('survives records in any order', () =>
      fc.assert(
        fc.asyncProperty(fc.shuffledSubarray(lines), (mixed) => assertSurvives(`${mixed.join('\n')}\n`)),
        RUNS,
      ));

    it('survives values of the wrong type', () => {
      const change = fc.tuple(fc.nat(lines.length - 1), fc.nat(), fc.constantFrom(...WRONG_VALUES));
      return fc.assert(
        fc.asyncProperty(fc.array(change, { minLength: 10, maxLength: 150, size: 'max' }), (changes) => {
          const records = lines.map((line) => JSON.parse(line));
          for (const [line, choice, value] of changes) {
            const slots = slotsOf(records[line]);
            const [holder, field] = slots[choice % slots.length];
            holder[field] = structuredClone(value);
          }
          return assertSurvives(`${records.map((record) => JSON.stringify(record)).join('\n')}\n`);
        }),
        RUNS,
      );
    });

    it('reports a damaged line and loses nothing else', async () => {
      const middle = Math.ceil(lines.length / 2);
      const { entries, problems } = await load(`${lines.toSpliced(middle, 0, '{"half":').join('\n')}\n`);
      assert.deepEqual(entries, clean.entries);
      assert.deepEqual(
        problems.map(({ file, line }) => ({ file, line })),
        [{ file: path, line: middle + 1 }],
      );
    });

    for (const [form, save] of Object.entries(SAVED_FORMS)) {
      it(`reads a file saved with ${form} like a clean one`, async () => {
        const { head, entries, problems } = await load(save(original.toString()));
        assert.deepEqual(problems, []);
        assert.deepEqual(entries, clean.entries);
        assert.deepEqual(recorded(head), recorded(clean.head));
      });
    }
  });
}

const plain = (value) => JSON.parse(JSON.stringify(value));

/** The part of a head that follows from the records alone. */
const recorded = ({ id, title, firstPrompt, cwd, startedAt, stop }) =>
  plain({ id, title, firstPrompt, cwd, startedAt, stop });

/** A sub-agent's file grows apart from its parent's, so only the order within each is fixed. */
const byStream = (entries) => entries.toSorted((a, b) => (a.subagent ?? '').localeCompare(b.subagent ?? ''));

const assertTime = (time) => assert.equal(new Date(time).toISOString(), time);

export function assertWellFormed(entries) {
  const keys = new Set();
  for (const { key, at } of entries) {
    assert.ok(typeof key === 'string' && key !== '' && !keys.has(key), `the key ${key} is empty or repeated`);
    keys.add(key);
    if (at !== null) assertTime(at);
  }
}

/** Every place in a record that holds a value, as [holder, field]. */
export function slotsOf(value) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((field) => [[value, field], ...slotsOf(value[field])]);
}

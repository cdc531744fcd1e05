import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import fc from 'fast-check';
import { crashesDuring } from './crashes';
import { asFile, DAMAGE, deeplyNested, linesOf, SAVED_FORMS } from './damage';
import { followSession } from './followedSession';
import { collector } from './sources';

export { SAVED_FORMS, slotsOf, WRONG_VALUES } from './damage';

export const RUNS = { seed: 20260101, numRuns: 40 };

/**
 * What every source has to satisfy. `install(box)` puts a fixture into the sandbox and returns the path of one undamaged
 * file, which the suite then rewrites. Its `format` is `lines` for JSON Lines, or `json` or `text` for a document that
 * its tool saves whole. With no `id`, the first session listed for that file is the one tested.
 */
export function describeReaderProperties(name, source, install, { format = 'lines', id = undefined } = {}) {
  describe(`${name}: reader properties`, () => {
    const subject = {};
    before(async () => {
      subject.session = await followSession({ source, install, id });
      subject.clean = await subject.session.anew();
    });

    itReadsSoundFiles(subject, format);
    itSurvivesDamage(subject, format);
    if (format === 'lines') itFollowsLines(subject);
  });
}

function itReadsSoundFiles(subject, format) {
  const essentials = format === 'lines' ? recorded : (head) => plain({ ...head, revision: '' });

  it('gives the same entries on every read, under unique keys', async () => {
    const { session, clean } = subject;
    assert.ok(clean.entries.length > 0);
    assert.deepEqual(clean.problems, []);
    assertWellFormed(clean.entries);
    assert.deepEqual((await session.load(session.original)).entries, clean.entries);
  });

  for (const [form, save] of Object.entries(SAVED_FORMS)) {
    it(`reads a file saved with ${form} like a clean one`, async () => {
      const { session, clean } = subject;
      const { head, entries, problems } = await session.load(save(session.original.toString()));
      assert.deepEqual(problems, []);
      assert.deepEqual(entries, clean.entries);
      assert.deepEqual(essentials(head), essentials(clean.head));
    });
  }
}

function itSurvivesDamage(subject, format) {
  const assertRestIsKept = format === 'lines' ? assertKeepsEarlierLines : assertKeepsDocument;

  /** `run` gets a check to call with damaged versions of the file. Resolves with how many entries they still gave. */
  async function assertSurvives(run) {
    const versionByCause = new Map();
    let salvaged = 0;
    await run(async (content) => {
      const damaged = await subject.session.load(content);
      assertWellFormed(damaged.entries);
      assert.doesNotThrow(damaged.state);
      if (damaged.head) assertTime(damaged.head.updatedAt);
      await assertRestIsKept(subject, Buffer.from(content), damaged);
      for (const { cause } of damaged.problems) versionByCause.set(cause, content);
      salvaged += damaged.entries.length;
    });
    await assertNoneIsACrash(subject.session, versionByCause);
    return salvaged;
  }

  for (const [damage, versionsOf] of Object.entries(DAMAGE[format])) {
    it(`survives ${damage}`, async () => {
      const versions = versionsOf(subject.session.original);
      const salvaged = await assertSurvives((check) => fc.assert(fc.asyncProperty(versions, check), RUNS));
      assert.ok(salvaged > 0, 'no damaged version gave an entry');
    });
  }

  it('survives any depth of nesting', () =>
    assertSurvives(async (check) => {
      for (const content of deeplyNested(subject.session.original)) await check(content);
    }));
}

/** The debugger is slow, so it sees only one version of the file for each cause that was reported. */
async function assertNoneIsACrash(session, versionByCause) {
  if (versionByCause.size === 0) return;
  const crashes = await crashesDuring(async () => {
    for (const content of new Set(versionByCause.values())) await session.load(content);
  });
  const isCrash = (cause) => crashes.some((message) => cause.includes(message));
  assert.deepEqual([...versionByCause.keys()].filter(isCrash), []);
}

/** Damage costs nothing that the whole lines before it gave, but for a turn's end that was inferred from the file's. */
async function assertKeepsEarlierLines({ session }, content, damaged) {
  const { original } = session;
  const differsAt = original.findIndex((byte, offset) => byte !== content[offset]);
  const same = differsAt === -1 ? original : original.subarray(0, differsAt);
  const earlier = await session.load(same.subarray(0, same.lastIndexOf('\n') + 1));
  const kept = new Set(damaged.entries.map(({ key }) => key));
  const lost = earlier.entries.filter(({ key, kind }) => kind !== 'turn_end' && !kept.has(key));
  assert.deepEqual(lost, []);
}

/** The list agrees with the entries, and a reader that saw the damage is whole again once the file is. */
async function assertKeepsDocument({ session, clean }, content, damaged) {
  assert.equal(damaged.head?.stop?.reason, damaged.head && damaged.state().stop?.reason);
  await session.write(content);
  await session.write(session.original);
  assert.deepEqual([session.sink.entries, session.sink.problems], [clean.entries, []]);
}

function itFollowsLines(subject) {
  it('reads in any pieces as it reads at once', () => {
    const { session, clean } = subject;
    const { path, original } = session;
    const property = fc.asyncProperty(fc.array(fc.nat(original.length), { maxLength: 12 }), async (cuts) => {
      fs.writeFileSync(path, original);
      const finder = session.open();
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
    });
    return fc.assert(property, RUNS);
  });

  it('lists the same stop as the entries give, after every line', async () => {
    const lines = linesOf(subject.session.original);
    let wasListed = false;
    for (let count = 1; count <= lines.length; count++) {
      const { head, entries, state } = await subject.session.load(asFile(lines.slice(0, count)));
      const hasPrompt = entries.some(({ kind, subagent }) => kind === 'prompt' && !subagent);
      if (wasListed || hasPrompt) assert.ok(head, `not listed after line ${count}`);
      assert.deepEqual(plain(head?.stop ?? null), plain(state().stop), `after line ${count}`);
      wasListed = head !== undefined;
    }
    assert.ok(wasListed);
  });

  it('reports a damaged line and loses nothing else', async () => {
    const { session, clean } = subject;
    const lines = linesOf(session.original);
    const middle = Math.ceil(lines.length / 2);
    const { entries, problems } = await session.load(asFile(lines.toSpliced(middle, 0, '{"half":')));
    assert.deepEqual(entries, clean.entries);
    assert.deepEqual(
      problems.map(({ file, line }) => ({ file, line })),
      [{ file: session.path, line: middle + 1 }],
    );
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

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { g3 } from '../../src/sources/g3';
import { leanCtx } from '../../src/sources/lean-ctx';
import { G3_SAMPLES, g3Path, installG3 } from '../support/g3Sessions';
import { assertWellFormed, RUNS, SAVED_FORMS, slotsOf, WRONG_VALUES } from '../support/readerProperties';
import { sandbox } from '../support/sandbox';
import { collector, readAll, scopeOf } from '../support/sources';

const LEAN_ID = '20260810-140211-482113p41872s0';

const g3File = (id, name) => ({ source: g3, id, install: (box) => g3Path(installG3(box), id, name) });
const leanFile = {
  source: leanCtx,
  id: LEAN_ID,
  install(box) {
    box.install('lean-ctx', join(box.home, '.lean-ctx'));
    return join(box.home, '.lean-ctx', 'sessions', `${LEAN_ID}.json`);
  },
};
const FILES = {
  "g3's current session.json": g3File(G3_SAMPLES.current, 'session.json'),
  "g3's early session.json": g3File(G3_SAMPLES.overflowed, 'session.json'),
  "g3's latest.json": g3File(G3_SAMPLES.agent, 'latest.json'),
  "g3's plan.g3.md": g3File(G3_SAMPLES.current, 'plan.g3.md'),
  "g3's todo.g3.md": g3File(G3_SAMPLES.olderAgent, 'todo.g3.md'),
  "lean-ctx's session": leanFile,
};

/** One session, followed as the editor follows it. */
async function follow({ source, id, install }) {
  const box = sandbox();
  const path = install(box);
  const finder = source.open(scopeOf(box));
  const find = (scan) => scan.sessions.find((session) => session.id === id);
  const head = find(await finder.scan());
  const reader = finder.reader(head);
  const sink = collector();
  await reader.read(sink);
  const anew = async () => {
    const fresh = source.open(scopeOf(box));
    const listed = find(await fresh.scan());
    return Object.assign(await readAll(fresh, listed ?? head), { head: listed });
  };
  const write = async (content, modifiedAt = new Date()) => {
    fs.writeFileSync(path, content);
    fs.utimesSync(path, modifiedAt, modifiedAt);
    const listed = find(await finder.scan([path]));
    await reader.read(sink);
    return listed;
  };
  return { path, original: fs.readFileSync(path), reader, sink, anew, write };
}

for (const [name, file] of Object.entries(FILES)) {
  describe(`${name}: reader properties`, () => {
    let session, clean;
    before(async () => {
      session = await follow(file);
      clean = await session.anew();
    });

    async function assertSurvives(content) {
      await session.write(content);
      const { head, entries, problems, state } = await session.anew();
      assertWellFormed(entries);
      assert.equal(head?.stop?.reason, head && state().stop?.reason);
      for (const { cause } of problems)
        assert.doesNotMatch(cause, /Cannot read|not a function|not iterable|Invalid time/);
      await session.write(session.original);
      assert.deepEqual([session.sink.entries, session.sink.problems], [clean.entries, []]);
    }

    it('survives a file cut anywhere', () =>
      fc.assert(
        fc.asyncProperty(fc.nat(session.original.length), (cut) => assertSurvives(session.original.subarray(0, cut))),
        RUNS,
      ));

    it('survives bytes cut out, repeated or put in', () => {
      const { original } = session;
      const offset = fc.nat(original.length);
      return fc.assert(
        fc.asyncProperty(offset, offset, fc.uint8Array(), (end, start, noise) =>
          assertSurvives(Buffer.concat([original.subarray(0, end), noise, original.subarray(start)])),
        ),
        RUNS,
      );
    });

    if (!name.endsWith('.md')) {
      it('survives values of the wrong type', () =>
        fc.assert(
          fc.asyncProperty(fc.array(fc.tuple(fc.nat(), fc.constantFrom(...WRONG_VALUES))), (changes) => {
            const json = JSON.parse(session.original);
            for (const [choice, value] of changes) {
              const slots = slotsOf(json);
              const [holder, field] = slots[choice % slots.length];
              holder[field] = structuredClone(value);
            }
            return assertSurvives(JSON.stringify(json, null, 2));
          }),
          RUNS,
        ));
    }

    it('survives any depth of nesting', async () => {
      const opened = '{"a":'.repeat(20_000);
      await assertSurvives(`${opened}\n`);
      await assertSurvives(
        session.original.toString().replace('"ls src/discounts"', `${opened}1${'}'.repeat(20_000)}`),
      );
    });

    it('reads a file as people save it like a clean one', async () => {
      for (const [form, save] of Object.entries(SAVED_FORMS)) {
        await session.write(save(session.original.toString()));
        const { head, entries, problems } = await session.anew();
        assert.deepEqual([entries, problems], [clean.entries, []], form);
        assert.deepEqual({ ...head, revision: '' }, { ...clean.head, revision: '' }, form);
      }
    });
  });
}

describe('a document that is rewritten', () => {
  const early = FILES["g3's early session.json"];

  it('keeps its last good version while half written, and reports damage that stays', async () => {
    const { path, original, sink, write } = await follow(early);
    const entries = [...sink.entries];
    const head = await write(original.subarray(0, 50));
    assert.deepEqual([sink.entries, sink.problems, head.problems], [entries, [], []]);

    const damage = [{ file: path, cause: 'it is not valid JSON' }];
    const later = await write(original.subarray(0, 50), new Date(Date.now() - 60_000));
    assert.deepEqual([sink.entries, sink.problems, later.problems], [entries, damage, damage]);
  });

  it('gives what comes before the cut where no good version is known', async () => {
    const { original, anew, write } = await follow(early);
    await write(original.subarray(0, original.indexOf('price is undefined')));
    const { head, entries, problems } = await anew();
    assert.match(head.firstPrompt, /^Why does checkout/);
    assert.ok(entries.some(({ text }) => text === 'I will check the log.'));
    assert.equal(problems[0].cause, 'it is not valid JSON');
  });

  it('gives out only what was added, and starts over when anything else changed', async () => {
    const { original, sink, anew, write } = await follow(leanFile);
    const json = JSON.parse(original);
    const { entries } = sink;
    json.decisions.push({ summary: 'Later', timestamp: '2026-08-10T15:00:00Z' });
    await write(JSON.stringify(json));
    assert.equal(sink.entries, entries, 'no reset');
    assert.deepEqual(sink.entries, (await anew()).entries);

    json.findings = [];
    await write(JSON.stringify(json));
    assert.notEqual(sink.entries, entries);
    assert.deepEqual(sink.entries, (await anew()).entries);
  });

  it('goes on where a cancelled read stopped', async () => {
    const { original, path, reader, sink, anew } = await follow(leanFile);
    fs.writeFileSync(path, original.toString().replace('"version": 16', '"version": 170'));
    const cancel = new AbortController();
    const cancelling = { ...sink, entry: (entry) => (sink.entry(entry), cancel.abort()) };
    await assert.rejects(reader.read(cancelling, cancel.signal), { name: 'AbortError' });
    await reader.read(sink);
    assert.deepEqual(sink.entries, (await anew()).entries);
  });
});

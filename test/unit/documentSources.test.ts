import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { g3 } from '../../src/sources/tools/g3';
import { leanCtx } from '../../src/sources/tools/lean-ctx';
import { followSession } from '../support/followedSession';
import { G3_SAMPLES, g3Path, installG3 } from '../support/g3Sessions';
import { describeReaderProperties } from '../support/readerProperties';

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

for (const [name, { source, id, install }] of Object.entries(FILES)) {
  describeReaderProperties(name, source, install, { id, format: name.endsWith('.md') ? 'text' : 'json' });
}

describe('a document that is rewritten', () => {
  const early = FILES["g3's early session.json"];

  it('keeps its last good version while half written, and reports damage that stays', async () => {
    const { path, original, sink, write } = await followSession(early);
    const entries = [...sink.entries];
    const head = await write(original.subarray(0, 50));
    assert.deepEqual([sink.entries, sink.problems, head.problems], [entries, [], []]);

    const damage = [{ file: path, cause: 'it is not valid JSON' }];
    const later = await write(original.subarray(0, 50), new Date(Date.now() - 60_000));
    assert.deepEqual([sink.entries, sink.problems, later.problems], [entries, damage, damage]);
  });

  it('gives what comes before the cut where no good version is known', async () => {
    const { original, anew, write } = await followSession(early);
    await write(original.subarray(0, original.indexOf('price is undefined')));
    const { head, entries, problems } = await anew();
    assert.match(head.firstPrompt, /^Why does checkout/);
    assert.ok(entries.some(({ text }) => text === 'I will check the log.'));
    assert.equal(problems[0].cause, 'it is not valid JSON');
  });

  it('gives out only what was added, and starts over when anything else changed', async () => {
    const { original, sink, anew, write } = await followSession(leanFile);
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
    const { original, path, reader, sink, anew } = await followSession(leanFile);
    fs.writeFileSync(path, original.toString().replace('"version": 16', '"version": 170'));
    const cancel = new AbortController();
    const cancelling = { ...sink, entry: (entry) => (sink.entry(entry), cancel.abort()) };
    await assert.rejects(reader.read(cancelling, cancel.signal), { name: 'AbortError' });
    await reader.read(sink);
    assert.deepEqual(sink.entries, (await anew()).entries);
  });
});

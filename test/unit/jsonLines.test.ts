import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { JsonLinesFollower, readEnds } from '../../src/disk/jsonLines';
import { MAX_LINE_BYTES } from '../../src/disk/lineSplitter';
import { jsonLines, sandbox } from '../support/sandbox';

/** A file, and a function that gives what its follower has found since the last call. */
function follow(content) {
  const path = sandbox().write('log.jsonl', content);
  const follower = new JsonLinesFollower(path);
  const read = async (signal = undefined) => {
    const found = [];
    const sink = {
      record: (record, line) => found.push(`${line}: ${record.n}`),
      damage: (cause, line) => found.push(`${line}: ${cause}`),
    };
    while ((await follower.read(sink, signal)) === 'rewritten') found.push('restart');
    return found;
  };
  return { path, read };
}

describe('JsonLinesFollower', () => {
  it('gives each record once, and waits for the rest of half a line', async () => {
    const bytes = Buffer.from('{"n":1}\n{"n":"é"}\n');
    const { path, read } = follow(bytes.subarray(0, 15));
    assert.deepEqual(await read(), ['1: 1']);
    fs.appendFileSync(path, bytes.subarray(15, -1));
    assert.deepEqual(await read(), ['2: é']);
    fs.appendFileSync(path, '\n');
    assert.deepEqual(await read(), []);
  });

  it('reports half a line once the file has been quiet, and only once', async () => {
    const { path, read } = follow('{"n":1}\n{"n":');
    fs.utimesSync(path, 1000, 1000);
    assert.deepEqual(await read(), ['1: 1', '2: the last line is cut off']);
    assert.deepEqual(await read(), []);
  });

  it('names the line and the cause of damage', async () => {
    assert.deepEqual(await follow('{\n[1]\n\n{"n":4}\n').read(), [
      '1: the line is not valid JSON',
      '2: the line is not a JSON object',
      '4: 4',
    ]);
  });

  it('starts again when the file is rewritten, shortened or deleted', async () => {
    const { path, read } = follow('{"n":1}\n');
    await read();
    fs.writeFileSync(path, '{"n":2}\n{"n":3}\n');
    assert.deepEqual(await read(), ['restart', '1: 2', '2: 3']);
    fs.truncateSync(path, 8);
    assert.deepEqual(await read(), ['restart', '1: 2']);
    fs.rmSync(path);
    assert.deepEqual(await read(), ['restart']);
  });

  it('goes on after a cancelled read with nothing lost or repeated', async () => {
    const { path } = follow(jsonLines(Array.from({ length: 3000 }, (_, n) => ({ n, text: 'x'.repeat(500) }))));
    const follower = new JsonLinesFollower(path);
    const cancel = new AbortController();
    const numbers = [];
    const sink = {
      record: ({ n }) => numbers.push(n) === 10 && cancel.abort(),
      damage: assert.fail,
    };
    await assert.rejects(follower.read(sink, cancel.signal), { name: 'AbortError' });
    assert.ok(numbers.length < 3000);
    assert.equal(await follower.read(sink), 'current');
    assert.deepEqual(numbers, [...Array(3000).keys()]);
  });

  it('reads a line at the limit, and passes over only a longer one', async () => {
    const { path, read } = follow('');
    const line = (bytes) => `{"n":0,"x":"${'x'.repeat(bytes - '{"n":0,"x":""}'.length)}"}\n`;
    for (const text of [line(MAX_LINE_BYTES), line(MAX_LINE_BYTES + 1), '{"n":3}\n']) fs.appendFileSync(path, text);
    assert.deepEqual(await read(), ['1: 0', '2: the line is longer than the limit of 64 MB', '3: 3']);
    fs.rmSync(path);
  });

  it('reads a record nested up to the limit, and refuses only one beyond it', async () => {
    const nested = (levels) => `{"n":${levels},"x":${'['.repeat(levels - 1)}${']'.repeat(levels - 1)}}\n`;
    const refusal = 'the line is nested deeper than the limit of 1000 levels';
    assert.deepEqual(await follow([1001, 100_000, 1000].map(nested).join('')).read(), [
      `1: ${refusal}`,
      `2: ${refusal}`,
      '3: 1000',
    ]);
  });
});

describe('readEnds', () => {
  const numbers = (records) => [...records].map(({ n }) => n);

  it('gives the same records from either end, whatever their lengths', () => {
    const box = sandbox();
    const length = fc.oneof(fc.nat(200), fc.integer({ min: 16_350, max: 16_400 }), fc.nat(300_000));
    const property = fc.property(fc.array(length), fc.boolean(), (lengths, ended) => {
      const text = jsonLines(lengths.map((chars, n) => ({ n, text: 'x'.repeat(chars) })));
      readEnds(box.write('log.jsonl', ended ? text : text.trimEnd()), (ends) => {
        assert.deepEqual(numbers(ends.fromStart()), [...lengths.keys()]);
        assert.deepEqual(numbers(ends.fromEnd()).reverse(), [...lengths.keys()]);
      });
    });
    fc.assert(property, { seed: 7, numRuns: 100 });
  });

  it('gets past a line over the limit from either end', () => {
    const { path } = follow('{"n":1}\n');
    fs.appendFileSync(path, Buffer.alloc(MAX_LINE_BYTES + 100, 'x'));
    fs.appendFileSync(path, '\n{"n":2}\n');
    assert.deepEqual(
      readEnds(path, (ends) => [numbers(ends.fromStart()), numbers(ends.fromEnd())]),
      [
        [1, 2],
        [2, 1],
      ],
    );
    fs.rmSync(path);
  });

  it('finds marked records near one end only', () => {
    const marked = (n) => ({ n, mark: 'here, here' });
    const { path } = follow(
      jsonLines([marked(1), { n: 2 }, { ...marked(3), x: 'x'.repeat(70_000) }, marked(4), marked(5)]).trimEnd(),
    );
    assert.deepEqual(
      readEnds(path, (ends) => [numbers(ends.near('start', 'here')), numbers(ends.near('end', 'here'))]),
      [[1], [4, 5]],
    );
  });

  it('gives undefined for a missing file, and refuses a folder', () => {
    const { root } = sandbox();
    assert.equal(readEnds(join(root, 'missing'), assert.fail), undefined);
    assert.throws(() => readEnds(root, assert.fail), { file: root });
  });
});

import assert from 'node:assert/strict';
import nodeFs, * as fs from 'node:fs';
import { mock } from 'node:test';
import { retryWhileBusy } from '../../src/disk/busy';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { withLock } from '../../src/disk/lock';
import { relativeInside, safeName } from '../../src/disk/paths';
import { MAX_DOCUMENT_BYTES, readJson } from '../../src/disk/read';
import { appendLines, createExclusive } from '../../src/disk/write';
import { sandbox } from '../support/sandbox';

describe('the disk', () => {
  it('tells what lies inside a folder, on Windows too', () => {
    assert.equal(relativeInside('/dev/shop', '/dev/shop/a/../b'), 'b');
    assert.equal(relativeInside('/dev/shop', '/dev/shop/..b'), '..b');
    assert.equal(relativeInside('/dev/shop', '/dev/shop-old/a'), undefined);
    assert.equal(relativeInside('/dev/shop', 'C:\\dev\\shop'), undefined);
    assert.equal(relativeInside('C:\\Dev\\shop', 'c:\\dev\\shop\\src\\a.ts'), 'src/a.ts');
    assert.equal(relativeInside('C:\\dev\\shop', 'D:\\dev\\shop\\a.ts'), undefined);
    assert.equal(relativeInside('C:\\dev\\shop', '\\\\?\\C:\\dev\\shop\\a.ts'), 'a.ts');
    assert.equal(relativeInside('\\\\?\\UNC\\files\\dev', '\\\\files\\dev\\a.ts'), 'a.ts');
  });

  it('gives any id a file name of its own, whatever the file system', () => {
    const names = ['a', 'A', '../a', 'a/', 'con', '', 'x'.repeat(500)].map(safeName);
    assert.equal(new Set(names.map((name) => name.toLowerCase())).size, names.length);
    for (const name of names) assert.match(name, /^(?!con$)[\w+-]{1,100}$/);
  });

  it('lets one holder at a time have a lock, also after a failure', async () => {
    const lock = join(sandbox().root, 'lock');
    await assert.rejects(
      withLock(lock, () => Promise.reject(new Error('failed'))),
      /failed/,
    );
    let count = 0;
    const increment = async () => {
      const seen = count;
      await setImmediate();
      count = seen + 1;
    };
    await Promise.all(Array.from({ length: 10 }, () => withLock(lock, increment)));
    assert.equal(count, 10);
    assert.equal(fs.existsSync(lock), false);
  });

  it('appends after half a line without joining it, and creates a file only once', () => {
    const box = sandbox();
    appendLines(box.write('log', '{"half'), ['{}']);
    assert.equal(box.read('log'), '{"half\n{}\n');
    assert.deepEqual(
      ['a', 'b'].map((text) => createExclusive(join(box.root, 'once'), text)),
      [true, false],
    );
    assert.equal(box.read('once'), 'a');
  });

  it('takes back an append that the disk did not keep', () => {
    const box = sandbox();
    const log = box.write('log', 'one\n');
    const flush = mock.method(nodeFs, 'fdatasyncSync', () => {
      throw Object.assign(new Error('full'), { code: 'ENOSPC' });
    });
    try {
      assert.throws(() => appendLines(log, ['two']), /the disk is full/);
    } finally {
      flush.mock.restore();
    }
    assert.equal(box.read('log'), 'one\n');
  });

  it('refuses an oversized document without reading it', () => {
    const file = sandbox().write('huge.json', '');
    fs.truncateSync(file, MAX_DOCUMENT_BYTES + 1);
    assert.throws(() => readJson(file), /huge\.json: it is larger than the limit of 256 MB/);
  });
});

describe('retryWhileBusy', () => {
  function failing(code, times) {
    const work = () => {
      if (++work.calls <= times) throw Object.assign(new Error(code), { code });
    };
    work.calls = 0;
    return work;
  }

  it('tries again on Windows until the file is free, but not for ever', () => {
    const work = failing('EPERM', 2);
    retryWhileBusy(work, 'win32');
    assert.equal(work.calls, 3);
    assert.throws(() => retryWhileBusy(failing('EBUSY', Infinity), 'win32'), /EBUSY/);
  });

  it('passes on any other failure at once, and every failure elsewhere', () => {
    assert.throws(() => retryWhileBusy(failing('ENOSPC', 1), 'win32'), /ENOSPC/);
    assert.throws(() => retryWhileBusy(failing('EPERM', 1), 'linux'), /EPERM/);
  });
});

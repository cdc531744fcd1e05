import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { baton, batonJson } from '../support/cli';
import { sandbox } from '../support/sandbox';
import { contentsOf, LOG, traceEvents } from '../support/trace';

describe('the store’s format', () => {
  it('leaves a newer one untouched, says so, and still shows other tools’ sessions', () => {
    const box = sandbox();
    box.write(LOG, traceEvents(0, 2));
    batonJson(box, 'checkpoint');
    box.write('.agent-trace/baton/format.json', '{"version":2}');
    const before = contentsOf(box.root);
    const writes = [
      ['init'],
      ['connect', 'a'],
      ['record', 'modify', 'x'],
      ['note', 'todo', 'x'],
      ['checkpoint'],
      ['regenerate'],
      ['clear', '--undo'],
      ['trash', '--empty', '--yes'],
    ];
    for (const args of writes) {
      const { status, stderr } = baton(box, ...args);
      assert.equal(status, 1, args.join(' '));
      assert.match(stderr, /format\.json: a newer Baton wrote this store/);
    }
    const { stdout, stderr } = baton(box, 'list');
    assert.match(stdout, /s1/);
    assert.match(stderr, /a newer Baton/);
    assert.deepEqual(contentsOf(box.root), before);
  });

  it('never overwrites a record that it cannot read, and other sessions go on', () => {
    const box = sandbox();
    box.write(LOG, traceEvents(0, 2));
    const record = join(dirname(dirname(batonJson(box, 'checkpoint').path)), 'session.json');
    fs.writeFileSync(record, '{"source":');
    assert.match(batonJson(box, 'show', 's1').problems[0], /session\.json: it is not valid JSON/);
    assert.match(baton(box, 'note', 'todo', 'x', '--session', 's1').stderr, /session\.json: it is not valid JSON/);
    assert.equal(batonJson(box, 'connect', 'b').status, 'working');
    assert.equal(fs.readFileSync(record, 'utf8'), '{"source":');
  });

  it('rebuilds a checkpoint whose files were damaged', () => {
    const box = sandbox();
    box.write(LOG, traceEvents(0, 2));
    const { id, path } = batonJson(box, 'checkpoint');
    fs.rmSync(path);
    fs.writeFileSync(path.replace(/md$/, 'json'), '[]');
    assert.match(baton(box, 'resume', id, '--print').stderr, /\.json: it is not one of Baton’s records/);
    batonJson(box, 'regenerate', id);
    assert.match(baton(box, 'resume', id, '--print').stdout, /src\/f1\.ts/);
    assert.match(fs.readFileSync(path, 'utf8'), /src\/f1\.ts/);
  });
});

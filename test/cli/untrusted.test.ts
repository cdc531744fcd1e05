import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { baton, batonJson } from '../support/cli';
import { jsonLines, sandbox, writeFile } from '../support/sandbox';
import { contentsOf, LOCK, lockText, LOG, minutesAgo, traceEvent, traceEvents } from '../support/trace';

describe('a cloned repository’s own .agent-trace', () => {
  const outsideOf = (box) => Object.entries(contentsOf(box.base)).filter(([path]) => !path.startsWith('shop'));

  it('reaches no file outside through ids and paths', () => {
    const box = sandbox();
    const id = '../../../escaped';
    box.write(LOCK, lockText({ id, heartbeat: minutesAgo(60) }));
    box.write(
      LOG,
      jsonLines([traceEvent(0, { session_id: id, path: '../../etc/passwd' }), traceEvent(1, { session_id: id })]),
    );
    batonJson(box, 'checkpoint', id);
    batonJson(box, 'regenerate', id);
    assert.deepEqual(
      batonJson(box, 'show', id).files.map(({ path }) => path),
      ['src/f1.ts'],
    );
    assert.equal(batonJson(box, 'list').length, 1);
    batonJson(box, 'clear', id);
    assert.deepEqual(outsideOf(box), []);
    assert.deepEqual(fs.readdirSync(box.root), ['.agent-trace']);
  });

  const LINKED = [
    '',
    '/baton',
    '/baton/sessions',
    '/baton/trash',
    '/baton/lock',
    '/baton/briefings',
    '/baton/problems.jsonl',
    '/locks',
    '/session_checkpoints',
    '/session_recaps',
    '/summary_events.jsonl',
  ];
  for (const place of LINKED) {
    it(`neither reads nor writes through a link at .agent-trace${place}`, () => {
      const box = sandbox();
      const secret = traceEvents(0, 1, { session_id: 'leaked' });
      for (const name of ['summary_events.jsonl', 'leaked.md']) writeFile(join(box.base, 'outside', name), secret);
      const link = join(box.root, `.agent-trace${place}`);
      fs.mkdirSync(dirname(link), { recursive: true });
      fs.symlinkSync(join(box.base, 'outside', place.endsWith('.jsonl') ? 'summary_events.jsonl' : ''), link);
      const before = outsideOf(box);
      const commands = [
        ['connect', 'a'],
        ['record', 'modify', 'x'],
        ['disconnect'],
        ['clear'],
        ['resume', '--in', 'codex', '--dry-run'],
        ['trash', '--empty', '--yes'],
        ['doctor'],
      ];
      const said = commands
        .map((args) => baton(box, ...args))
        .map(({ stdout, stderr }) => stdout + stderr)
        .join('');
      assert.match(said, /symbolic link/);
      assert.doesNotMatch(baton(box, 'list').stdout, /leaked/);
      assert.deepEqual(outsideOf(box), before);
    });
  }

  it('cannot pass a link off as a checkpoint', () => {
    const box = sandbox();
    const { path } = batonJson(box, 'checkpoint');
    batonJson(box, 'note', 'todo', 'x');
    fs.rmSync(path);
    fs.symlinkSync(writeFile(join(box.base, 'private.md'), '## Notes\nleaked'), path);
    assert.deepEqual(batonJson(box, 'checkpoints'), []);
    assert.doesNotMatch(baton(box, 'resume', '--print').stdout, /leaked/);
  });

  it('cannot make an undo write anywhere else', () => {
    const box = sandbox();
    const manifest = {
      kind: 'checkpoints',
      at: new Date().toISOString(),
      description: 'x',
      sessions: [],
      checkpoints: [],
      paths: ['.git/hooks/pre-commit'],
    };
    box.write('.agent-trace/baton/trash/1/manifest.json', JSON.stringify(manifest));
    box.write('.agent-trace/baton/trash/1/0-pre-commit', 'echo');
    assert.match(baton(box, 'clear', '--undo').stderr, /restores nothing here/);
    assert.equal(box.exists('.git'), false);
  });

  it('cannot put terminal escapes on the screen', () => {
    const box = sandbox();
    const text = 'a\x1b]0;title\x07\x1b[2J\x9b1mb';
    box.write(LOG, jsonLines([traceEvent(0, { session_id: text, agent_name: text, path: text, summary: text })]));
    for (const args of [
      ['list'],
      ['list', '--json'],
      ['show'],
      ['show', '--format', 'compact'],
      ['search', 'a'],
      ['resume', '--print'],
      ['checkpoint'],
      ['checkpoints'],
    ]) {
      const { status, stdout, stderr } = baton(box, ...args);
      assert.equal(status, 0, stderr);
      assert.ok(![...'\x1b\x07\x9b'].some((character) => (stdout + stderr).includes(character)), args.join(' '));
    }
  });
});

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { baton, batonAsync, batonJson, CLI } from '../support/cli';
import { killedAt } from '../support/kills';
import { sandbox } from '../support/sandbox';
import { seededRandom } from '../support/secrets';
import { loggedEvents } from '../support/trace';

describe('faults', function () {
  this.timeout(300_000);

  it('keeps every acknowledged write of eight processes, once', async () => {
    const box = sandbox();
    batonJson(box, 'connect', 'claude');
    const checkpoints = [];
    const run = async (...args) => {
      const { status, stdout, stderr } = await batonAsync(box, [...args, '--json']);
      assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
      return JSON.parse(stdout);
    };
    const eightAtOnce = (work) => Promise.all(Array.from({ length: 8 }, (_, index) => work(index)));
    await eightAtOnce(async (index) => {
      await run('record', 'create', `a${index}`);
      await run('note', 'finding', `f${index}`);
      checkpoints.push((await run('checkpoint')).id);
    });
    // The tenth event comes after every manual checkpoint, since one that covered it would replace the automatic one.
    await eightAtOnce((index) => run('record', 'create', `b${index}`));
    const { eventCount, files, findings, problems } = batonJson(box, 'show');
    assert.deepEqual([eventCount, files.length, findings.length, problems], [16, 16, 8, []]);
    assert.equal(loggedEvents(box).length, 16);
    const listed = batonJson(box, 'checkpoints');
    assert.deepEqual(
      listed
        .filter(({ reason }) => reason === 'manual')
        .map(({ id }) => id)
        .sort(),
      checkpoints.sort(),
    );
    const automatic = listed.map(({ reason }) => reason).filter((reason) => reason !== 'manual');
    assert.deepEqual(automatic, ['events']);
  });

  const WRITES = {
    'init @long': ['init'],
    'connect @long': ['connect', 'b'],
    record: ['record', 'modify', 'b'],
    'note @long': ['note', 'todo', 'b'],
    'checkpoint @long': ['checkpoint'],
    'regenerate @long': ['regenerate'],
    clear: ['clear'],
    'clear --undo @long': ['clear', '--undo'],
    'clear --current @long': ['clear', '--current'],
    'disconnect @long': ['disconnect'],
  };
  for (const [name, args] of Object.entries(WRITES)) {
    it(`survives being killed during ${name}`, async () => {
      const template = sandbox();
      const fresh = args[0] === 'init';
      let session;
      if (!fresh) {
        const { id } = batonJson(template, 'connect', 'a');
        batonJson(template, 'record', 'create', 'kept');
        fs.appendFileSync(batonJson(template, 'checkpoint').path, 'my note');
        if (args[0] === 'connect') batonJson(template, 'disconnect');
        if (args[1] === '--undo') batonJson(template, 'clear');
        session = id;
      }
      const random = seededRandom(7);
      let kills = 0;
      for (let at = 1 + Math.floor(random() * 3); ; at += 2 + Math.floor(random() * 7)) {
        const box = sandbox();
        fs.cpSync(template.root, box.root, { recursive: true });
        if (!(await killedAt(box, args, at))) break;
        kills++;
        assert.equal(baton(box, 'record', 'create', 'after').stderr, '', `killed at ${at}`);
        if (args[0] === 'clear' && args[1] !== '--current') baton(box, 'clear', '--undo');
        assert.deepEqual(batonJson(box, 'doctor').problems, [], `killed at ${at}`);
        if (session)
          assert.match(baton(box, 'resume', session, '--print').stdout, /my note[^]*kept/, `killed at ${at}`);
      }
      assert.ok(kills > 0);
    });
  }

  describe('on a disk that refuses', () => {
    /** Runs a script in a mount namespace of its own, with the project on a small disk. */
    function onSmallDisk(box, script) {
      const prelude = `mount -t tmpfs -o size=2m none "$1" && cd "$1" || exit 99; NODE=$2 CLI=$3; baton() { "$NODE" "$CLI" "$@"; }`;
      const path = `${box.env.PATH}:/usr/bin:/bin`;
      return spawnSync('unshare', ['-rm', 'sh', '-c', `${prelude}\n${script}`, 'sh', box.root, process.execPath, CLI], {
        env: { ...box.env, PATH: path },
        encoding: 'utf8',
      });
    }

    before(function () {
      const { status, stderr, error } = onSmallDisk(sandbox(), 'true');
      if (status === 0) return;
      assert.notEqual(process.env.CI, 'true', `CI has to be able to mount a small disk: ${error ?? stderr}`);
      this.skip();
    });

    const CASES = {
      'the disk is full': ['cat /dev/zero > filler 2>/dev/null', 'rm filler'],
      'the file system is read-only': ['mount -o remount,bind,ro "$1"', 'mount -o remount,bind,rw "$1"'],
    };
    for (const [cause, [refuse, relent]] of Object.entries(CASES)) {
      it(`says that ${cause}, loses nothing, and goes on afterwards`, () => {
        const { stdout, stderr } = onSmallDisk(
          sandbox(),
          `baton init >/dev/null; baton connect a >/dev/null; baton record create kept >/dev/null; baton checkpoint >/dev/null
           ${refuse}
           for command in "record create lost" "note todo lost" checkpoint regenerate clear disconnect; do
             baton $command >/dev/null; echo $?
           done
           baton list >/dev/null; echo $?
           ${relent}
           baton record create after >/dev/null; baton show --json`,
        );
        const lines = stdout.split('\n');
        assert.deepEqual(lines.slice(0, 7), ['1', '1', '1', '1', '1', '1', '0'], stderr);
        for (const line of stderr.trimEnd().split('\n'))
          assert.match(line, new RegExp(`${cause}|No space left|Read-only file|out of diskspace`, 'i'));
        const { files, todos, problems, status } = JSON.parse(lines.slice(7).join('\n'));
        assert.deepEqual(
          [files.map(({ path }) => path), todos, problems, status],
          [['kept', 'after'], [], [], 'working'],
        );
      });
    }
  });
});

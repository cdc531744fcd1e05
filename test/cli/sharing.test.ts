import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join, relative } from 'node:path';
import { sessionDigest } from '../../src/catalog/listing';
import { digest } from '../../src/disk/digest';
import { handoffTag } from '../../src/model/handoff';
import { liveClaudeSession } from '../support/agents';
import { baton, batonAsync, batonJson } from '../support/cli';
import { writeFile } from '../support/sandbox';
import {
  allObjectsOf,
  CART,
  PASSWORD,
  serveWithPassword,
  sharedProject,
  stoppedMidTask,
  TOKEN,
} from '../support/sharing';
import { writeCodexQuota } from '../support/spending';
import { withAgents } from '../support/standIns';

const read = (box, name) => fs.readFileSync(join(box.root, name), 'utf8');
const sharedRefs = (box, remote) => box.git('ls-remote', remote, 'refs/baton/*').split('\n').filter(Boolean);
const gitState = (box) => [
  box.git('for-each-ref'),
  box.git('status', '--porcelain'),
  box.git('ls-files', '--stage'),
  box.git('count-objects'),
];

function fails(box, args, message) {
  const { status, stderr } = baton(box, ...args);
  assert.equal(status, 1, stderr);
  assert.match(stderr, message);
}

/** The desk's session as a file, which `change` may tamper with. */
function exported(desk, change = () => undefined) {
  const file = join(desk.base, 'vat.json');
  batonJson(desk, 'export', 'vat', '--out', file, '--files');
  const record = JSON.parse(fs.readFileSync(file, 'utf8'));
  change(record);
  return writeFile(file, JSON.stringify(record));
}

describe('a shared session', () => {
  it('goes on in another agent on the other side with its files, and comes back', () => {
    const { desk, remote, clone } = sharedProject();
    const laptop = withAgents(clone('Laptop'), ['codex']);
    stoppedMidTask(desk);
    batonJson(desk, 'note', 'instruction', 'Never use floats', '--session', 'vat');
    const before = [gitState(desk), gitState(laptop)];

    const preview = baton(desk, 'push', 'vat', '--files').stdout;
    assert.match(
      preview,
      /cart\.js \(.*\n {2}old\.js \(deleted\)\n {2}src\/round\.js[^]*Everyone who can read that repository/,
    );
    assert.deepEqual(sharedRefs(desk, remote), []);
    assert.equal(batonJson(desk, 'push', 'vat', '--files', '--yes').pushed, true);
    assert.equal(batonJson(laptop, 'pull').arrivals[0].fileCount, 3);
    assert.deepEqual([gitState(desk), gitState(laptop)], before);
    assert.deepEqual(
      batonJson(laptop, 'list').map(({ key, sharedBy }) => [key, sharedBy]),
      [['claude-code:vat', { name: 'Desk', from: 'origin' }]],
    );
    const [here, there] = [desk, laptop].map((box) => batonJson(box, 'show', 'vat'));
    for (const field of ['turnCount', 'lastRequest', 'lastReply', 'todos', 'facts', 'stopReason'])
      assert.deepEqual(there[field], here[field], field);
    assert.deepEqual([there.failingTest.failed, there.problems], [1, []]);

    laptop.write('cart.js', CART.replace('line 19\n', 'mine\n'));
    assert.match(baton(laptop, 'resume', 'vat', '--print').stderr, /baton restore vat previews them/);
    assert.equal(batonJson(laptop, 'restore', 'vat', '--yes').changed.length, 3);
    const merged = CART.replace('line 2\n', 'vat\n').replace('line 19\n', 'mine\n');
    assert.deepEqual(
      [read(laptop, 'cart.js'), read(laptop, 'src/round.js'), fs.existsSync(join(laptop.root, 'old.js'))],
      [merged, 'round 1\n', false],
    );
    assert.equal(baton(laptop, 'resume', 'vat', '--in', 'codex').status, 0);
    const [{ briefing, args }] = laptop.launches();
    assert.match(briefing, /^# Briefing .*\nShared from elsewhere by "Desk"[^]*Never use floats[^]*Now round to cents/);
    assert.doesNotMatch(briefing, /gone since|changed since|did not go into/);

    writeCodexQuota(laptop, 1, [], { prompt: args.at(-1), atMs: Date.now() });
    laptop.write('cart.js', merged.replace('vat\n', 'vat, rounded\n'));
    laptop.write('src/round.js', 'round 2\n');
    batonJson(laptop, 'note', 'decision', 'Round half up', '--session', 'vat');
    const { id } = batonJson(laptop, 'list').find(({ agent }) => agent === 'codex');
    batonJson(laptop, 'push', id, '--files', '--yes');

    desk.write('cart.js', read(desk, 'cart.js').replace('line 10\n', 'meanwhile\n'));
    assert.deepEqual(
      batonJson(desk, 'pull').arrivals.map((arrival) => arrival.id),
      [id],
    );
    assert.deepEqual(
      batonJson(desk, 'list').map(({ agent, continues, sharedBy }) => [agent, continues, sharedBy?.name]),
      [
        ['codex', 'claude-code:vat', 'Laptop'],
        ['claude', null, undefined],
      ],
    );
    assert.deepEqual(
      batonJson(desk, 'show', 'vat').facts.map(({ text }) => text),
      ['Never use floats', '(from Laptop) Round half up'],
    );
    batonJson(desk, 'restore', id, '--yes');
    assert.deepEqual(
      [read(desk, 'cart.js'), read(desk, 'src/round.js')],
      [read(laptop, 'cart.js').replace('line 10\n', 'meanwhile\n'), 'round 2\n'],
    );
    batonJson(desk, 'restore', '--undo');
    assert.equal(read(desk, 'src/round.js'), 'round 1\n');

    batonJson(desk, 'push', 'vat', '--yes');
    batonJson(laptop, 'pull');
    assert.equal(batonJson(laptop, 'show', 'vat').facts.length, 2);
    const sent = allObjectsOf(desk, remote);
    assert.doesNotMatch(sent, /\/\S*…/);
    assert.match(sent, /Add VAT in \.\/cart\.js, see ~\/tax\.md/);
    for (const secret of [TOKEN, PASSWORD, desk.base, laptop.base]) assert.ok(!sent.includes(secret), secret);
  });

  it('leaves out and names each file that must not travel', () => {
    const { desk } = sharedProject();
    stoppedMidTask(desk);
    desk.write('.env.local', 'A=1\n');
    desk.write('config.js', `const token = '${TOKEN}';\n`);
    desk.write('bare.txt', `${PASSWORD}\n`);
    desk.write('wide.txt', Buffer.from(`\ufeff${TOKEN}`, 'utf16le'));
    desk.write('paths.txt', join(desk.home, 'bin'));
    desk.write('large.bin', Buffer.alloc(6 * 1024 * 1024));
    fs.symlinkSync(desk.home, join(desk.root, 'link'));
    desk.git('init', '--quiet', 'nested');
    const { changes, leftOut } = JSON.parse(fs.readFileSync(exported(desk), 'utf8')).files;
    assert.deepEqual(
      changes.map(({ path }) => path),
      ['cart.js', 'old.js', 'src/round.js'],
    );
    assert.deepEqual(
      leftOut.map(({ path, reason }) => `${path} ${/secret|home|larger|link|repository/.exec(reason)}`),
      [
        '.env.local secret',
        'bare.txt secret',
        'config.js secret',
        'large.bin larger',
        'link link',
        'nested/ repository',
        'paths.txt home',
        'wide.txt secret',
      ],
    );
  });

  it('keeps the receiver’s edit of the same line, binary files, and each side’s line ends', () => {
    const { desk, clone } = sharedProject();
    const laptop = clone('Laptop');
    laptop.git('config', 'core.autocrlf', 'true');
    fs.rmSync(join(laptop.root, 'cart.js'));
    laptop.git('checkout', 'cart.js');
    stoppedMidTask(desk);
    desk.write('logo.png', Buffer.from([0x89, 0, 0xff, 13, 10]));
    laptop.write('src/round.js', 'mine\n');
    batonJson(laptop, 'import', exported(desk));
    const { files } = batonJson(laptop, 'restore', 'vat', '--yes');
    assert.deepEqual(
      files.filter(({ ticked }) => !ticked).map(({ path }) => path),
      ['src/round.js'],
    );
    assert.deepEqual(
      [read(laptop, 'src/round.js'), read(laptop, 'cart.js')],
      ['mine\n', read(desk, 'cart.js').replaceAll('\n', '\r\n')],
    );
    assert.deepEqual([...fs.readFileSync(join(laptop.root, 'logo.png'))], [0x89, 0, 0xff, 13, 10]);
    const back = JSON.parse(fs.readFileSync(exported(laptop), 'utf8')).files.changes.find(
      ({ path }) => path === 'cart.js',
    );
    assert.equal(back.text, read(desk, 'cart.js'));
  });

  it('is one session however often it arrives, and an older copy does not replace a newer', () => {
    const { desk, clone } = sharedProject();
    const laptop = clone('Laptop');
    const session = liveClaudeSession(desk, 'vat', 'Add VAT');
    const older = writeFile(join(desk.base, 'older.json'), `\ufeff${fs.readFileSync(exported(desk), 'utf8')}\r\n`);
    session.append(session.rows.reply('Done.'), session.rows.prompt('And tests'));
    const isNew = (file) => batonJson(laptop, 'import', file).arrivals[0].isNew;
    assert.deepEqual(
      [isNew(older), isNew(exported(desk)), isNew(exported(desk)), isNew(older)],
      [true, true, false, false],
    );
    assert.deepEqual([batonJson(laptop, 'list').length, batonJson(laptop, 'show').lastRequest], [1, 'And tests']);
    assert.equal(batonJson(laptop, 'search', 'tests').length, 1);
  });

  it('carries a session that Baton recorded itself, with the Notes of its checkpoints', () => {
    const { desk, clone } = sharedProject();
    const laptop = clone('Laptop');
    const { id } = batonJson(desk, 'connect', 'aider');
    batonJson(desk, 'note', 'todo', 'Write the migration');
    fs.appendFileSync(batonJson(desk, 'checkpoint').path, 'Mind the index.\n');
    batonJson(desk, 'push', id, '--yes');
    batonJson(laptop, 'pull');
    assert.match(baton(laptop, 'resume', id, '--print').stdout, /Mind the index\.[^]*Write the migration/);
  });

  it('replaces no file but an export, and sends no export along', () => {
    const { desk } = sharedProject();
    stoppedMidTask(desk);
    const before = read(desk, 'cart.js');
    fails(desk, ['export', 'vat', '--out', 'cart.js'], /cart\.js: it exists/);
    assert.equal(read(desk, 'cart.js'), before);
    batonJson(desk, 'export', 'vat', '--out', 'vat.json');
    assert.deepEqual(batonJson(desk, 'export', 'vat', '--out', 'vat.json', '--files').files.leftOut, [
      { path: 'vat.json', reason: 'it is an exported session' },
    ]);
    assert.equal(batonJson(desk, 'import', 'vat.json').arrivals[0].isNew, false);
    fails({ ...desk, root: desk.home }, ['import', join(desk.root, 'vat.json')], /is no project/);
  });

  it('offers the newest files of a chain, whichever of its sessions is resumed', () => {
    const { desk, clone } = sharedProject();
    const laptop = clone('Laptop');
    stoppedMidTask(desk);
    writeCodexQuota(desk, 1, [], {
      prompt: `Read ${handoffTag(sessionDigest('claude-code:vat'))}.md`,
      atMs: Date.now(),
    });
    batonJson(laptop, 'import', exported(desk));
    const { id } = batonJson(laptop, 'list').find(({ agent }) => agent === 'codex');
    const resumed = (session) => baton(laptop, 'resume', session, '--print');
    assert.match(resumed(id).stderr, /Uncommitted files came/);
    assert.match(resumed(id).stdout, /3 uncommitted files that Desk shared/);

    desk.write('src/round.js', 'round 2\n');
    batonJson(desk, 'push', id, '--files', '--yes');
    batonJson(laptop, 'pull');
    batonJson(laptop, 'restore', 'vat', '--yes');
    assert.equal(read(laptop, 'src/round.js'), 'round 2\n');
    assert.doesNotMatch(resumed('vat').stderr, /Uncommitted files came/);

    fs.rmSync(join(laptop.root, '.git', 'baton'), { recursive: true });
    assert.equal(batonJson(laptop, 'pull').arrivals[0].id, id);
  });

  it('says what to fetch where the base commit is missing', () => {
    const { desk, clone } = sharedProject();
    const laptop = clone('Laptop');
    desk.git('commit', '--quiet', '--allow-empty', '--message', 'Local');
    stoppedMidTask(desk);
    assert.match(baton(desk, 'push', 'vat', '--files', '--yes').stdout, /That commit is on no remote branch/);
    batonJson(laptop, 'pull');
    fails(
      laptop,
      ['restore', 'vat', '--yes'],
      new RegExp(`${desk.git('rev-parse', 'HEAD').slice(0, 10)} of the branch main.*git fetch`),
    );
    desk.git('push', '--quiet', 'origin', 'main');
    laptop.git('fetch', '--quiet');
    assert.equal(batonJson(laptop, 'restore', 'vat', '--yes').changed.length, 3);
  });

  it('refuses a record that is damaged, newer, oversized or leads outside, and changes nothing', () => {
    const { desk, clone } = sharedProject();
    const laptop = clone('Laptop');
    stoppedMidTask(desk);
    const file = exported(desk);
    const sound = fs.readFileSync(file, 'utf8');
    const refused = (content, message) =>
      fails(laptop, ['import', writeFile(file, content)], new RegExp(`vat\\.json: .*${message}`));
    refused(sound.slice(0, 500), 'damaged or cut short');
    refused('{}', 'not a session that Baton shared');
    refused(sound.replace('"version":1', '"version":2'), 'a newer Baton');
    refused(sound.replace('"claude-code"', '"next-agent"'), 'next-agent');
    refused(sound.replace('"id":"vat"', '"id":"vat; rm"'), 'session.id');
    refused(sound.padEnd(51 * 1024 * 1024), 'may take 50');
    for (const path of ['../out.js', '/etc/out', '.git/hooks/pre-commit', 'C:/out', 'a\\..\\..\\out'])
      refused(sound.replace('"path":"old.js"', `"path":${JSON.stringify(path)}`), 'path');
    assert.equal(fs.existsSync(join(laptop.root, '.git', 'baton')), false);
  });

  it('writes no shared file through a link', () => {
    const { desk, clone } = sharedProject();
    const laptop = clone('Laptop');
    stoppedMidTask(desk);
    fs.symlinkSync(laptop.home, join(laptop.root, 'src'));
    batonJson(laptop, 'import', exported(desk));
    const { left } = batonJson(laptop, 'restore', 'vat', '--all', '--yes');
    assert.deepEqual(
      [left.map(({ path }) => path), fs.existsSync(join(laptop.home, 'round.js'))],
      [['src/round.js'], false],
    );
  });
});

describe('sharing through a remote', () => {
  it('loses nothing when two people push one session at once, and lets each withdraw their own', async () => {
    const { desk, remote, clone } = sharedProject();
    const laptop = clone('Laptop');
    stoppedMidTask(desk);
    batonJson(laptop, 'import', exported(desk));
    const pushes = await Promise.all([desk, laptop].map((box) => batonAsync(box, ['push', 'vat', '--yes'])));
    assert.deepEqual(
      pushes.map(({ status, stderr }) => [status, stderr]),
      [
        [0, ''],
        [0, ''],
      ],
    );
    assert.equal(batonJson(desk, 'push', 'vat', '--withdraw').withdrawn, 0);
    assert.equal(sharedRefs(desk, remote).length, 2);
    assert.equal(batonJson(desk, 'push', 'vat', '--withdraw', '--yes').withdrawn, 1);
    assert.deepEqual(
      batonJson(clone('Third'), 'pull').arrivals.map(({ sharedBy }) => sharedBy),
      ['Laptop'],
    );
  });

  it('names the cause where there is no remote, none that answers, or one that refuses', () => {
    const { desk, remote } = sharedProject();
    stoppedMidTask(desk);
    fails(desk, ['pull', '--remote', 'upstream'], /There is no remote upstream.*origin/);
    fs.chmodSync(
      writeFile(join(remote, 'hooks', 'pre-receive'), '#!/bin/sh\necho Only branches here >&2\nexit 1\n'),
      0o755,
    );
    fails(desk, ['push', 'vat', '--files', '--yes'], /Could not push to origin .*Only branches here/s);
    desk.git('remote', 'set-url', 'origin', join(desk.base, 'gone.git'));
    fails(desk, ['pull'], /Could not reach origin .*gone\.git/);
    desk.git('remote', 'remove', 'origin');
    fails(desk, ['push', 'vat', '--yes'], /no git remote.*baton export/);
    assert.equal(fs.existsSync(join(desk.root, '.git', 'baton')), false);
  });

  it('uses the repository’s own SSH command and a relative address, and runs none of its hooks', () => {
    const { desk, remote, clone } = sharedProject();
    stoppedMidTask(desk);
    const ssh = writeFile(join(desk.base, 'ssh'), '#!/bin/sh\nfor last; do :; done\nexec sh -c "$last"\n');
    const hook = writeFile(join(desk.base, 'hooks', 'pre-push'), '#!/bin/sh\nexit 1\n');
    for (const file of [ssh, hook]) fs.chmodSync(file, 0o755);
    writeFile(join(desk.home, '.gitconfig'), `[core]\nhooksPath = ${join(desk.base, 'hooks')}\n`);
    desk.git('config', 'core.sshCommand', ssh);
    desk.git('remote', 'set-url', 'origin', `ssh://host.invalid${remote}`);
    batonJson(desk, 'push', 'vat', '--yes');
    const laptop = clone('Laptop');
    laptop.git('remote', 'set-url', 'origin', relative(laptop.root, remote));
    assert.equal(batonJson(laptop, 'pull').arrivals.length, 1);
  });

  it('works over HTTP with a password, never prompts, and sends only what is new', async () => {
    const { desk, remote, clone } = sharedProject();
    const laptop = clone('Laptop');
    const server = await serveWithPassword(desk, remote, PASSWORD);
    const push = () => batonAsync(desk, ['push', 'vat', '--yes']);
    try {
      const words = Array.from(randomBytes(40_000), (byte) => 'etaoin shrdlu'[byte % 13]).join('');
      const session = liveClaudeSession(desk, 'vat', words);
      desk.git('remote', 'set-url', 'origin', server.url);
      assert.match((await push()).stderr, /Could not reach origin .*terminal prompts disabled/);
      desk.git('config', 'credential.helper', `!f() { echo username=user; echo password=${PASSWORD}; }; f`);
      assert.match((await push()).stdout, /Pushed/);
      assert.match((await push()).stdout, /origin has all of this already/);
      const request = 'Write tests for the VAT rate of every country in the table';
      session.append(session.rows.reply('Done.'), session.rows.prompt(request));
      await push();
      const [first, second] = server.received;
      assert.ok(first > 15_000 && second < 1500, `sent ${server.received}`);

      laptop.git('remote', 'set-url', 'origin', server.url.replace('//', `//user:${PASSWORD}@`));
      assert.match((await batonAsync(laptop, ['pull'])).stdout, /Got 1 shared session/);
      assert.equal(batonJson(laptop, 'show').lastRequest, request);
      assert.equal(batonJson(laptop, 'push').remote.url, server.url);
    } finally {
      await server.close();
    }
  });

  for (const [count, mark] of [
    [5, ''],
    [1000, ' @long'],
  ]) {
    it(`fetches only the new one among ${count} sessions, past one that is damaged${mark}`, () => {
      const { desk, remote, clone } = sharedProject();
      const laptop = clone('Laptop');
      stoppedMidTask(desk);
      const record = fs.readFileSync(
        exported(desk, (made) => delete made.files),
        'utf8',
      );
      const texts = [
        ...Array.from({ length: count }, (_, number) => record.replace('"id":"vat"', `"id":"s${number}"`)),
        '{',
      ];
      const commits = texts.map(
        (text, number) =>
          `commit refs/baton/sessions/${digest(`claude-code:s${number}`)}-${number}\ncommitter B <b> 0 +0000\ndata 0\nM 644 inline session.json\ndata ${Buffer.byteLength(text)}\n${text}\n`,
      );
      execFileSync('git', ['--git-dir', remote, 'fast-import', '--quiet'], { env: desk.env, input: commits.join('') });
      const first = baton(laptop, 'pull', '--json');
      assert.deepEqual([first.status, JSON.parse(first.stdout).arrivals.length], [1, count]);
      assert.match(first.stderr, new RegExp(`-${count} on origin: it is damaged`));

      batonJson(desk, 'push', 'vat', '--yes');
      const trace = join(laptop.base, 'packets');
      const second = baton({ ...laptop, env: { ...laptop.env, GIT_TRACE_PACKET: trace } }, 'pull', '--json');
      assert.deepEqual(
        JSON.parse(second.stdout).arrivals.map(({ id }) => id),
        ['vat'],
      );
      assert.equal(new Set(fs.readFileSync(trace, 'utf8').match(/want [0-9a-f]{40}/g)).size, 1);
      assert.equal(batonJson(laptop, 'list').length, count + 1);
    }).timeout(600_000);
  }
});

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { mask } from '../../src/analysis/secrets/mask';
import { Workspace } from '../../src/catalog/workspace';
import { objectId } from '../../src/disk/gitObjects';
import { engineOf } from '../../src/engine/engine';
import { prepareHandoff } from '../../src/engine/resume/briefing';
import { baton, batonJson } from '../support/cli';
import { jsonLines, sandbox, writeFile } from '../support/sandbox';
import { claudeSession, contentsOf, LOCK, lockText, LOG, minutesAgo, TOKEN, traceEvent } from '../support/trace';
import { manifestText, REASON, traceHistory } from '../support/traceHistory';

const NOW = Math.floor(Date.now() / 1000);

/** With no PATH, any attempt to start git fails. */
const open = (box) => Workspace.open({ root: box.root, home: box.home, env: { HOME: box.home } });

async function documents(box, id = 's1') {
  const engine = engineOf(await open(box));
  const found = await engine.documentsOf(`agent-trace:${id}`);
  return { ...found, patch: await engine.documentPatch(found.changes) };
}

const outline = ({ changes }) => changes.map(({ path, change, writes }) => `${change} ${path} ${writes}`);

function liveSession(place) {
  const box = sandbox();
  box.write(LOCK, lockText());
  return { box, history: traceHistory(box, place) };
}

describe('agent-trace’s documents', () => {
  it('gives a session its own changes, and nobody else’s lines', async () => {
    const { box, history } = liveSession();
    history.write({ 'plan.md': 'a\n', 'old.md': 'x\n' });
    history.write({ 'plan.md': 'a\nb\n' }, 's1').write({ 'plan.md': 'a\nb\nc\n', 'é/n b.md': 'n\n' }, 's1');
    history.write({ 'logs/aider-s1.md': 'log\n' }, 's1', { actor: 'system' });
    history.write({ 'plan.md': 'a\nb\nc\nuser\n' }).write({ 'plan.md': 'b\nc\nuser\n', 'old.md': null }, 's1');
    history.write({ 'brief.md': 'x\n' }, 's1').write({ 'brief.md': null }, 's1').save();
    const before = contentsOf(box.root);

    const found = await documents(box);
    assert.deepEqual(outline(found), [
      'modified plan.md 2',
      'added é/n b.md 1',
      'modified plan.md 1',
      'deleted old.md 1',
    ]);
    assert.deepEqual(found.patch.match(/^[+-](?![+-]).*/gm), ['+b', '+c', '+n', '-a', '-x']);
    assert.deepEqual(found.problems, []);
    assert.deepEqual(contentsOf(box.root), before);
  });

  it('masks a secret that a hunk would cut, and prints no binary file', async () => {
    const { box, history } = liveSession();
    const lines = Array.from({ length: 12 }, (_, index) => `MIIEvQIBADANBgkqhkiG9w0BAQEFAASC${index}`.padEnd(64, 'A'));
    const key = (body) => ['-----BEGIN PRIVATE KEY-----', ...body, '-----END PRIVATE KEY-----\n'].join('\n');
    history.write({ 'key.md': key(lines) }).write({ 'key.md': key(lines.toSpliced(6, 1)), 'a.png': '\0' }, 's1');
    history.write({ 'plan.md': `${TOKEN}\n` }, 's1').save();
    const { patch } = await documents(box);
    assert.match(patch, /^key\.md differs in nothing that can be shown.*\na\.png is binary\.\n/);
    assert.ok(patch.endsWith(`+${mask(TOKEN)}\n`), patch);
  });

  for (const byOffset of [true, false]) {
    it(`reads a packed history whose deltas name their bases by ${byOffset ? 'offset' : 'id'}`, async () => {
      const { box, history } = liveSession('.agent-trace/repo');
      const lines = Array.from({ length: 3000 }, (_, index) => objectId(Buffer.from(String(index))));
      for (let step = 0; step < 12; step++) {
        lines[step * 241] = `step ${step}`;
        history.write({ 'plan.md': lines.join('\n') }, step % 2 ? 's1' : undefined);
      }
      history.save();
      const loose = await documents(box);
      history.git(['-c', `repack.useDeltaBaseOffset=${byOffset}`, 'gc', '--quiet', '--aggressive', '--prune=now']);
      assert.match(history.git(['count-objects']).toString(), /^0 objects/);
      assert.equal(loose.changes.length, 6);
      assert.deepEqual(await documents(box), loose);
    });
  }

  it('shows a reverted write’s reason, and only text that was really rejected', async () => {
    const { box, history } = liveSession();
    history.write({ 'a — b.md': 'rules\n', 'x/api.md': 'x\n', 'y/api.md': 'y\n' });
    history.violation('a — b.md', { at: NOW - 50, copy: `\ufeffkey ${TOKEN.replace('_', '_\x1b[1m')}\r\n` });
    history.violation('a — b.md', { at: NOW - 40, copy: 'rules\n' }).violation('a — b.md', { at: NOW - 30 });
    history.violation('x/api.md', { at: NOW - 20 }).violation('y/api.md', { at: NOW - 20, copy: 'y\n' });
    history.violation('new.md', { copy: 'stayed', files: { 'new.md': 'stayed' } });
    history.violation('x/api.md', { files: { 'x/api.md': null } });
    history.violation('x/api.md', { copy: 'x\n', files: { 'x/api.md': 'x\n' } }).save();

    const { reverted } = await documents(box);
    assert.deepEqual(new Set(reverted.map(({ reason }) => reason)), new Set([REASON]));
    assert.deepEqual(
      reverted.map(({ path, restored, text, textNote }) => [
        path,
        restored,
        text ?? /lost|no copy|unknown|deleted/.exec(textNote)[0],
      ]),
      [
        ['a — b.md', true, `key ${mask(TOKEN)}\n`],
        ['a — b.md', true, 'lost'],
        ['a — b.md', true, 'no copy'],
        ['x/api.md', true, 'unknown'],
        ['y/api.md', true, 'lost'],
        ['new.md', false, 'stayed'],
        ['x/api.md', true, 'deleted'],
      ],
    );
  });

  it('gives a reverted write to its agent’s session of that time, or else to Unattributed', async () => {
    const { box, history } = liveSession();
    box.write(LOG, jsonLines([traceEvent(0, { session_id: 's0', timestamp: minutesAgo(200) })]));
    history.violation('early.md', { at: NOW - 195 * 60 }).violation('between.md', { at: NOW - 120 * 60 });
    history.violation('other.md', { agent: 'cline' }).violation('late.md').save();
    const pathsOf = async (id) => (await documents(box, id)).reverted.map(({ path }) => path);
    assert.deepEqual([await pathsOf('s0'), await pathsOf('s1')], [['early.md'], ['late.md']]);
    assert.match(baton(box, 'documents', 'unattributed').stdout, /between\.md \(aider, [^]*other\.md \(cline, /);
  });

  it('prints changes and reverted writes at the command line', () => {
    const { box, history } = liveSession();
    assert.match(baton(box, 'documents').stdout, /holds no change/);
    const at = Date.parse('2026-03-02T10:00:00Z') / 1000;
    box.write(LOCK, lockText({ started: '2026-03-02T09:00:00+00:00' }));
    history.write({ 'api.md': 'rules\n' }).write({ 'plan.md': 'a\n' }, 's1', { at });
    history.violation('api.md', { at, copy: 'one\ntwo\n' }).save();
    const expected = [
      '1 document change\n  A  plan.md  1 write  2026-03-02 10:00 UTC\n',
      `Write reverted: api.md (aider, 2026-03-02 10:00 UTC)\n  ${REASON}\n  Rejected text:\n  one\n  two\n`,
      '--- a/plan.md\n+++ b/plan.md\n@@ -0,0 +1,1 @@\n+a\n',
    ];
    assert.deepEqual(baton(box, 'documents', '--patch'), { status: 0, stdout: expected.join('\n'), stderr: '' });
  });

  it('keeps what follows a damaged commit, and names the damage', async () => {
    const { box, history } = liveSession();
    history.write({ 'a.md': 'a\n' }, 's1').write({ 'b.md': 'b\n' }).write({ 'c.md': 'c\n' }, 's1').save();
    const first = history.git(['rev-parse', 'HEAD~2']).toString().trim();
    const file = join(history.folder, 'objects', first.slice(0, 2), first.slice(2));
    const faults = [
      ['', /it is damaged/],
      [deflateSync(`commit 48\0parent ${first}\n`), /is damaged/],
      [deflateSync(Buffer.alloc(33 * 1024 * 1024)), /more than 32 MB/],
    ];
    for (const [bytes, cause] of faults) {
      fs.rmSync(file);
      fs.writeFileSync(file, bytes);
      const found = await documents(box);
      assert.deepEqual([outline(found), found.problems.length], [['added c.md 1'], 1]);
      assert.match(found.problems[0].cause, cause);
    }
  });
});

describe('an agent-trace repository that came with a clone', () => {
  /** Moves a part of the folder outside, where `leave` can point to it. */
  async function movedOut(part, leave) {
    const { box, history } = liveSession('.agent-trace/repo');
    history.write({ 'leaked.md': 'x\n', 'api.md': 'x\n' }, 's1').violation('api.md', { copy: 'leaked' }).save();
    if (part.includes('pack')) history.git(['gc', '--quiet', '--prune=now']);
    const [inside, outside] = [join(box.root, '.agent-trace', part), join(box.base, 'outside')];
    fs.renameSync(inside, outside);
    leave(inside, outside, history.folder);
    return documents(box);
  }

  for (const part of ['repo', 'repo/HEAD', 'repo/refs', 'repo/objects', 'repo/objects/pack', 'repo/packed-refs']) {
    it(`is not read through a link at ${part}`, async () => {
      const found = await movedOut(part, (inside, outside) => fs.symlinkSync(outside, inside));
      assert.deepEqual([found.changes, found.reverted], [[], []]);
      assert.match(found.problems[0].cause, /symbolic link/);
    });
  }

  it('gives no rejected text through a link', async () => {
    const { reverted, problems } = await movedOut('rejected', (inside, outside) => fs.symlinkSync(outside, inside));
    assert.equal(reverted[0].text, null);
    assert.match(problems[0].cause, /symbolic link/);
  });

  it('borrows no objects from elsewhere', async () => {
    const found = await movedOut('repo/objects', (inside, outside) =>
      writeFile(join(inside, 'info/alternates'), outside),
    );
    assert.deepEqual(found.changes, []);
    assert.match(found.problems[0].cause, /lacks the object/);
  });

  it('follows no ref that leads outside', async () => {
    const found = await movedOut('repo/refs/heads/master', (_inside, _outside, folder) =>
      writeFile(join(folder, 'HEAD'), 'ref: refs/../../../../outside\n'),
    );
    assert.deepEqual(found.changes, []);
    assert.match(found.problems[0].cause, /lies outside/);
  });
});

describe('a briefing in a folder that agent-trace guards', () => {
  async function protectedIn(box) {
    const workspace = await open(box);
    const { briefing } = await prepareHandoff(workspace, { session: workspace.sessions()[0] });
    return /agent-trace protects\n((?:- .*\n)+)/.exec(briefing.text)?.[1].trimEnd().split('\n');
  }

  it('does not count the program’s own files among those that a snapshot saw the agent change', () => {
    const box = sandbox();
    const { id } = batonJson(box, 'connect', 'aider');
    batonJson(box, 'checkpoint');
    for (const path of ['a.md', 'context.md', 'logs/mine.md', `logs/aider-${id}.md`]) box.write(path, 'x\n');
    batonJson(box, 'checkpoint');
    const changed = () => batonJson(box, 'show', id).files.map(({ path }) => path);
    assert.equal(changed().length, 4);
    box.write('.agent-trace/manifest.toml', manifestText({ 'running_summary.md': 'context' }));
    assert.deepEqual(changed().sort(), ['a.md', 'logs/mine.md']);
  });

  it('names the protected documents for any agent, with what is unlocked now', async () => {
    const box = sandbox();
    const session = claudeSession(box, 'c1');
    session.add(session.prompt('Update the plan'));
    box.write('.agent-trace/manifest.toml', manifestText({ 'plan.md': 'plan', 'n.md': 'scratch' }));
    assert.equal(await protectedIn(box), undefined);

    const types = { 'plan.md': 'plan', 'log.md': 'log', 'sum.md': 'context', 'api.md': 'reference' };
    box.write('.agent-trace/manifest.toml', manifestText(types));
    const unlock = (path, actor, until) =>
      `[[override]]\npath = "${path}"\nallow_actor = "${actor}"\nexpires_at = "${until}-01-01T00:00:00Z"\n`;
    box.write(
      '.agent-trace/overrides.toml',
      unlock('api.md', 'agent', 2999) + unlock('sum.md', 'agent', 2020) + unlock('log.md', 'user', 2999),
    );
    assert.deepEqual(await protectedIn(box), [
      '- api.md (reference; unlocked for every agent until 2999-01-01 00:00 UTC)',
      '- sum.md (context)',
      '- log.md (log)',
    ]);
  });
});

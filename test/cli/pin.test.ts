import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { pinSession } from '../../src/engine/sessions/label';
import { copyIfPinned } from '../../src/engine/sessions/pin';
import { COPY_FILE } from '../../src/store/transcriptCopy';
import { baton, batonAsync, batonJson } from '../support/cli';
import { sandbox, until } from '../support/sandbox';
import { claudeSession, contentsOf } from '../support/trace';
import { openWorkspace } from '../support/turns';

async function pin(box, id, pinned = true) {
  const workspace = await openWorkspace(box);
  const session = workspace.session(`claude-code:${id}`);
  await pinSession(workspace, session, pinned);
  return { workspace, session, copy: workspace.store.session(session).path(COPY_FILE) };
}

const FIXTURES = [
  ['claude-code/current', (box) => box.home],
  ['reading/claude-rewind', (box) => box.home],
  ['codex/current', (box) => box.home],
  ['gemini-cli/current', (box) => box.home],
  ['lean-ctx', (box) => join(box.home, '.lean-ctx')],
];

function worked(box, id = 'vat', options = {}) {
  const claude = claudeSession(box, id, options);
  const command = claude.tool('Bash', { command: 'npm run lint' }, 'cart.ts: unused import');
  claude.add(claude.prompt('Add VAT to the cart'), claude.edit('src/cart.ts'), command, claude.reply('Added.'));
  return claude;
}

const story = (box, id) => baton(box, 'show', id, '--format', 'story').stdout;

describe('a pinned session', () => {
  it('can be read, searched and resumed after its transcript is deleted, and says what is gone', async () => {
    const box = sandbox();
    const claude = worked(box);
    await pin(box, 'vat');
    const views = () => [story(box, 'vat'), baton(box, 'show', 'vat', '--turn', '1').stdout];
    const before = views();
    fs.rmSync(claude.path);

    assert.match(baton(box, 'list').stdout, /Add VAT to the cart \[pinned\] \[transcript gone\]/);
    assert.deepEqual(views(), before);
    assert.match(baton(box, 'show').stdout, /agent cannot reopen it\. Baton kept a masked copy up to 2026-03-02 10:00/);
    assert.equal(batonJson(box, 'search', 'unused import')[0].sessionId, 'vat');
    assert.match(baton(box, 'resume', '--print').stdout, /Add VAT to the cart[^]*src\/cart\.ts/);
    assert.equal(batonJson(box, 'resume', '--in', 'claude', '--dry-run').mode, 'briefing');
    assert.equal(batonJson(box, 'resume', '--in', 'codex', '--whole', '--dry-run').mode, 'whole');
  });

  it('has no secret in its copy, also where only an earlier message marks it', async () => {
    const box = sandbox();
    const claude = worked(box);
    claude.add(claude.prompt('Use DB_PASSWORD=hunter2-x9Qz'), claude.reply('I typed hunter2-x9Qz there.'));
    const { copy } = await pin(box, 'vat');
    assert.match(fs.readFileSync(copy, 'utf8'), /I typed/);
    assert.doesNotMatch(fs.readFileSync(copy, 'utf8'), /hunter2/);
  });

  it('gets each later turn from a hook, once, and nothing is written while nothing is new', async () => {
    const box = sandbox();
    const claude = worked(box, 'vat', { live: true });
    const { workspace, session, copy } = await pin(box, 'vat');
    const first = fs.readFileSync(copy, 'utf8');
    claude.add(claude.prompt('Round it'), claude.reply('Rounded.'));
    const input = JSON.stringify({ session_id: 'vat', hook_event_name: 'Stop', cwd: box.root });
    await batonAsync(box, ['hook', 'claude'], { input });
    await until(() => fs.readFileSync(copy, 'utf8').includes('Rounded.'), 'the copy');
    await workspace.refresh();
    await copyIfPinned(workspace, session);
    const stored = contentsOf(workspace.store.session(session).path());
    await copyIfPinned(workspace, session);
    assert.deepEqual(contentsOf(workspace.store.session(session).path()), stored);
    assert.ok(stored[COPY_FILE].startsWith(first));
    assert.equal(stored[COPY_FILE].split('Rounded.').length, 2);
  });

  it('keeps what it inherits, and tells the user’s words from a pasted briefing', async () => {
    const box = sandbox();
    const first = worked(box);
    const next = claudeSession(box, 'next', { startMs: Date.parse('2026-03-03') });
    next.add(next.prompt(`${baton(box, 'resume', 'vat', '--print').stdout}\nKeep cents.`), next.reply('Will do.'));
    await pin(box, 'next');
    const before = story(box, 'next');
    assert.match(before, /Add VAT to the cart[^]*Keep cents/);
    for (const { path } of [first, next]) fs.rmSync(path);
    assert.equal(batonJson(box, 'cleanup').moved, false);
    assert.equal(story(box, 'next'), before);
  });

  it('goes by a checkpoint that knows more than the copy, and loses the copy only to a clean-up', async () => {
    const box = sandbox();
    const claude = worked(box);
    worked(box, 'newest', { startMs: Date.parse('2026-04-01') });
    await pin(box, 'vat');
    const { copy } = await pin(box, 'vat', false);
    claude.add(claude.prompt('Round it'), claude.reply('Rounded.'));
    batonJson(box, 'checkpoint', 'vat');
    fs.rmSync(claude.path);
    assert.equal(batonJson(box, 'show', 'vat').lastReply, 'Rounded.');
    assert.match(baton(box, 'cleanup').stdout, /Takes 1 copy of its transcript .* Spares 1 checkpoint/);
    assert.equal(fs.existsSync(copy), false);
    assert.match(baton(box, 'show', 'vat').stdout, /Its commands and their output are gone/);
    assert.match(baton(box, 'trash').stdout, /and 1 copy of a transcript/);
    batonJson(box, 'clear', '--undo');
    assert.match(baton(box, 'show', 'vat', '--turn', '1').stdout, /unused import/);
  });

  it('mends a damaged copy while the transcript lasts, and names the damage afterwards', async () => {
    const box = sandbox();
    const claude = worked(box);
    batonJson(box, 'checkpoint', 'vat');
    const { copy } = await pin(box, 'vat');
    const whole = fs.readFileSync(copy, 'utf8');
    fs.writeFileSync(copy, whole.replace(/^.*/, 'garbled'));
    await pin(box, 'vat');
    assert.equal(fs.readFileSync(copy, 'utf8'), whole);

    fs.rmSync(claude.path);
    fs.writeFileSync(copy, '');
    const { lastReply, problems } = batonJson(box, 'show', 'vat');
    assert.equal(lastReply, 'Added.');
    assert.match(problems.join(), /transcript\.jsonl: it is shorter than Baton left it/);
  });

  it('keeps its copy when the folder becomes a repository, is cleaned and is moved', async () => {
    const box = sandbox();
    const claude = worked(box);
    await pin(box, 'vat');
    fs.rmSync(claude.path);
    box.git('init');
    batonJson(box, 'init');
    box.git('clean', '-xffd');
    const moved = { ...box, root: join(box.base, 'moved') };
    fs.renameSync(box.root, moved.root);
    const { files, lastReply, problems } = batonJson(moved, 'show', 'vat');
    assert.deepEqual([files[0].path, lastReply, problems], ['src/cart.ts', 'Added.', []]);
  });

  it('stays listed where it was pinned without a copy', async () => {
    const box = sandbox();
    const claude = worked(box);
    fs.rmSync((await pin(box, 'vat')).copy);
    fs.rmSync(claude.path);
    assert.match(baton(box, 'show', 'vat').stdout, /Add VAT to the cart[^]*Its commands and their output are gone/);
  });

  for (const [fixture, folder] of FIXTURES) {
    it(`has the same entries and state from its copy as from the recorded ${fixture} sessions`, async () => {
      const box = sandbox();
      const target = folder(box);
      box.install(fixture, target);
      const views = async () => {
        const workspace = await openWorkspace(box);
        const all = workspace.sessions().map(async (session) => {
          const entries = (await workspace.entries(session)).map(({ key, kind, subagent }) => [key, kind, subagent]);
          return { key: session.key, entries, state: (await workspace.log(session)).state() };
        });
        return JSON.parse(JSON.stringify(await Promise.all(all)));
      };
      const before = await views();
      assert.ok(before.length > 0);
      const workspace = await openWorkspace(box);
      for (const session of workspace.sessions()) await pinSession(workspace, session, true);
      fs.rmSync(target, { recursive: true });
      assert.deepEqual(await views(), before);
    });
  }
});

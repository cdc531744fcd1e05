import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { baton, batonJson } from '../support/cli';
import { sandbox } from '../support/sandbox';
import { withAgents } from '../support/standIns';
import { claudeSession } from '../support/trace';

const ID = '11111111-2222-4333-8444-555555555555';

describe('resume', () => {
  it('uses the agent’s own resume, and a briefing file for any other', () => {
    const box = withAgents(sandbox('my shop'), ['claude', 'codex']);
    fs.mkdirSync(join(box.root, 'web'));
    const claude = claudeSession(box, ID, { cwd: join(box.root, 'web') });
    claude.add(claude.prompt('Add VAT; $(touch pwned) `id`'), claude.reply('Done.'));
    assert.equal(baton(box, 'resume').status, 0);
    assert.equal(baton(box, 'resume', '--in', 'codex').status, 0);
    const [native, briefed] = box.launches();
    assert.deepEqual([native.name, native.args, native.cwd], ['claude', ['--resume', ID], join(box.root, 'web')]);
    assert.equal(briefed.name, 'codex');
    assert.match(briefed.briefing, /Add VAT/);
    assert.doesNotMatch(briefed.args.join(' '), /VAT|pwned/);
    assert.equal(box.exists('.agent-trace'), false);
    assert.equal(batonJson(box, 'resume', '--in', 'claude', '--fresh', '--dry-run').mode, 'briefing');
  });

  it('prefers another agent after a usage limit', () => {
    const box = withAgents(sandbox(), ['claude', 'gemini']);
    const claude = claudeSession(box, ID, { live: true });
    claude.add(claude.prompt('Add VAT'), claude.limit());
    assert.equal(batonJson(box, 'resume', '--dry-run').command, 'gemini');
  });

  it('tells the way out when the program is missing, and starts in the root when the folder is', () => {
    const box = withAgents(sandbox(), ['codex']);
    const claude = claudeSession(box, ID, { cwd: join(box.root, 'gone') });
    claude.add(claude.prompt('Add VAT'), claude.reply('Done.'));
    assert.match(baton(box, 'resume', '--in', 'g3').stderr, /g3 is not on PATH.*--print/);
    const { cwd, warnings } = batonJson(box, 'resume', '--in', 'codex', '--dry-run');
    assert.equal(cwd, box.root);
    assert.match(warnings.join(), /gone, is gone, so the agent starts in/);
  });

  it('warns while the session is still running', () => {
    const box = sandbox();
    const claude = claudeSession(box, ID, { live: true });
    claude.add(claude.prompt('Add VAT'));
    assert.match(baton(box, 'resume', '--in', 'codex', '--dry-run').stderr, /still seems to be running/);
  });

  it('carries the first agent’s goal along a chain, and tells it what its successors did', () => {
    const box = sandbox();
    const day = (date) => ({ startMs: Date.parse(`2026-03-0${date}`) });
    const first = claudeSession(box, ID, day(1));
    first.add(first.prompt('Add VAT to the cart. Never touch the payments module.'), first.limit());
    const takeOver = (from, id, date, file) => {
      const { args } = batonJson(box, 'resume', from, '--in', 'claude', '--fresh', '--dry-run');
      const next = claudeSession(box, id, day(date));
      next.add(next.prompt(args.find((arg) => arg.includes('briefing'))), next.edit(file), next.reply('Edited.'));
    };
    takeOver(ID, 'second', 2, 'cart.ts');
    takeOver('second', 'third', 3, 'tax.ts');

    const third = batonJson(box, 'show', 'third');
    assert.equal(third.continues, 'claude-code:second');
    assert.match(third.goal, /^Add VAT to the cart/);
    assert.match(third.title, /^Add VAT to the cart/);
    for (const format of ['compact', 'snapshot', 'markdown']) {
      assert.match(baton(box, 'show', 'third', '--format', format).stdout, /(Task: |<task>|> )Add VAT to the cart/);
    }
    const { stdout } = baton(box, 'resume', 'third', '--print');
    assert.match(stdout, /carry on from the last request[^]*Never touch the payments module/);
    batonJson(box, 'note', 'todo', 'Port refunds', '--session', ID);
    assert.equal(batonJson(box, 'resume', '--unfinished', '--print').sessionId, 'third');
    const back = batonJson(box, 'resume', ID, '--in', 'claude', '--dry-run');
    assert.equal(back.mode, 'native');
    assert.match(fs.readFileSync(back.briefingFile, 'utf8'), /cart\.ts[^]*tax\.ts/);

    batonJson(box, 'cleanup', '--days', '0');
    fs.rmSync(first.path);
    assert.match(baton(box, 'resume', 'third', '--print').stdout, /Never touch the payments module/);
  });

  it('picks an agent’s newest unfinished session, and refuses another’s', () => {
    const box = sandbox();
    const unfinished = batonJson(box, 'connect', 'aider');
    batonJson(box, 'note', 'todo', 'Write a test');
    batonJson(box, 'disconnect');
    batonJson(box, 'connect', 'aider');
    batonJson(box, 'disconnect');
    assert.equal(batonJson(box, 'resume', '--agent', 'aider', '--print').sessionId, unfinished.id);
    assert.match(baton(box, 'resume', '--agent', 'codex', '--print').stderr, /No session of codex/);
    const { status, stderr } = baton(box, 'resume', unfinished.id, '--agent', 'codex', '--print');
    assert.equal(status, 1);
    assert.match(stderr, /belongs to aider, not to codex/);
  });

  it('keeps a failing test until a run that covers it has passed', () => {
    const box = sandbox();
    const briefingAfter = (...test) => {
      batonJson(box, 'note', 'test', ...test);
      return baton(box, 'resume', '--print').stdout;
    };
    briefingAfter('npm test', '--passed', '9', '--failed', '1', '--detail', 'expected 3 to equal 4');
    assert.match(briefingAfter('npx mocha test/other.js', '--passed', '2'), /## Failing test[^]*expected 3 to equal 4/);
    assert.doesNotMatch(briefingAfter('npx mocha', '--passed', '10'), /expected 3/);
  });

  it('tells how the workspace has drifted since the checkpoint', () => {
    const box = sandbox();
    box.git('init', '-b', 'main');
    for (const name of ['kept', 'edited', 'removed']) box.write(`${name}.ts`, name);
    box.git('add', '.');
    box.git('commit', '-m', 'Start');
    batonJson(box, 'connect', 'aider');
    for (const name of ['kept', 'edited', 'removed']) batonJson(box, 'record', 'modify', `${name}.ts`);
    batonJson(box, 'note', 'test', 'npm test', '--result', 'pass');
    batonJson(box, 'disconnect');
    assert.deepEqual(batonJson(box, 'resume', '--print').drift, []);

    box.git('checkout', '-b', 'hotfix');
    box.write('edited.ts', 'changed');
    box.git('rm', 'removed.ts');
    box.git('commit', '-am', 'Patch the tax');
    const { drift, text } = batonJson(box, 'resume', '--print');
    for (const told of [
      /main.*hotfix|hotfix.*main/,
      /Patch the tax/,
      /changed.*edited\.ts/,
      /gone.*removed\.ts/,
      /test/i,
    ]) {
      assert.ok(
        drift.some((sentence) => told.test(sentence)),
        `${told} in ${drift}`,
      );
      assert.match(text, told);
    }
    assert.doesNotMatch(drift.join(), /kept\.ts/);
  });

  it('lists the sessions of another worktree, and starts them there', () => {
    const box = sandbox();
    box.git('init');
    box.git('commit', '--allow-empty', '-m', 'Start');
    const tree = join(box.base, 'shop-vat');
    box.git('worktree', 'add', tree);
    const claude = claudeSession(box, ID, { cwd: tree });
    claude.add(claude.prompt('Add VAT'), claude.edit('cart.ts'), claude.reply('Done.'));
    const other = claudeSession(box, 'other', { cwd: join(box.base, 'shop-old') });
    other.add(other.prompt('Not ours'));
    assert.deepEqual(
      batonJson(box, 'list').map(({ id, worktree }) => [id, worktree]),
      [[ID, 'shop-vat']],
    );
    assert.equal(batonJson(box, 'show').files[0].path, 'cart.ts');
    assert.equal(batonJson(box, 'resume', '--in', 'codex', '--dry-run').cwd, tree);
  });
});

describe('search', () => {
  it('finds text in commands and their output, not only in titles', () => {
    const box = sandbox();
    const claude = claudeSession(box, ID);
    claude.add(
      claude.prompt('Add VAT'),
      claude.tool('Bash', { command: 'ls' }, 'a Needle(1).txt'),
      claude.reply('Done.'),
    );
    assert.deepEqual(
      batonJson(box, 'search', 'needle(1)').map(({ sessionId, kind }) => [sessionId, kind]),
      [[ID, 'command']],
    );
    assert.deepEqual(batonJson(box, 'search', 'haystack'), []);
  });
});

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { writeImported } from '../../src/engine/resume/wholeConversation';
import { assertHolds, assertLacks, many, timesIn } from '../support/briefings';
import { baton, batonJson } from '../support/cli';
import { chatsFolder } from '../support/geminiChats';
import { sandbox, writeFile } from '../support/sandbox';
import { withAgents } from '../support/standIns';
import { claudeSession, contentsOf, TOKEN } from '../support/trace';

const ID = '11111111-2222-4333-8444-555555555555';

function stoppedWork() {
  const box = withAgents(sandbox(), ['claude', 'codex', 'gemini', 'g3']);
  const claude = claudeSession(box, ID);
  claude.add(
    claude.prompt('Add VAT to the cart'),
    claude.reply('VAT is in.'),
    claude.prompt(`Deploy to the moon with ${TOKEN}`),
    claude.tool('Bash', { command: './deploy.sh' }, `pushed with ${TOKEN}`),
    claude.reply('It has landed.'),
    claude.prompt('Now port the refunds'),
    claude.limit(),
  );
  return { box, claude };
}

/** Starts an agent on a copy, and gives the copy's file. Gemini CLI itself takes that into its chats. */
function copyInto(box, agent, ...args) {
  const before = contentsOf(box.home);
  const { status, stderr } = baton(box, 'resume', ID, '--in', agent, '--whole', ...args);
  assert.equal(status, 0, stderr);
  const after = contentsOf(box.home);
  const replaced = Object.keys(before).filter((path) => after[path] !== before[path] && !path.includes('baton'));
  assert.deepEqual(replaced, []);
  const added = Object.keys(after).filter((path) => path.endsWith('.jsonl') && !(path in before));
  assert.equal(added.length, 1);
  const file = join(box.home, added[0]);
  if (agent === 'gemini')
    writeFile(join(chatsFolder(box), 'session-2026-01-05T09-00-copied00.jsonl'), fs.readFileSync(file));
  return file;
}

describe('resume --whole', () => {
  const ARGUMENTS = { claude: '--resume', codex: 'resume', gemini: '--session-file' };

  for (const [agent, firstArgument] of Object.entries(ARGUMENTS)) {
    it(`gives ${agent} a masked copy, whose turns count once and outlast the original`, () => {
      const { box, claude } = stoppedWork();
      const file = copyInto(box, agent);
      const [{ name, args }] = box.launches();
      assert.deepEqual([name, args[0], file.includes(args[1])], [agent, firstArgument, true]);
      const copied = fs.readFileSync(file, 'utf8');
      assertHolds(copied, ['Add VAT to the cart', 'with [masked]', '[ran ./deploy.sh', 'Now port the refunds']);
      assertLacks(copied, [TOKEN]);

      const copy = batonJson(box, 'list').find(({ id }) => id !== ID);
      assert.deepEqual([copy.agent, copy.continues, copy.title], [agent, `claude-code:${ID}`, 'Add VAT to the cart']);
      const told = (...command) => timesIn(batonJson(box, ...command).text, 'Deploy to the moon');
      assert.equal(told('resume', copy.id, '--print'), 1);
      assert.equal(told('show', copy.id, '--format', 'story'), 1);
      assert.deepEqual(
        batonJson(box, 'search', 'to the moon').map(({ sessionId }) => sessionId),
        [ID],
      );

      fs.rmSync(claude.path);
      assert.equal(told('resume', copy.id, '--print'), 1);
      assert.equal(batonJson(box, 'show', copy.id).title, 'Add VAT to the cart');
    });
  }

  it('fits its budget, and makes a new file each time', () => {
    const { box, claude } = stoppedWork();
    claude.add(...many(200, (n) => [claude.prompt(`Rename helper ${n}`), claude.reply('Renamed. '.repeat(50))]).flat());
    const [small, large] = [copyInto(box, 'codex', '--budget', '6000'), copyInto(box, 'codex')].map((file) => {
      const rows = fs
        .readFileSync(file, 'utf8')
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line));
      return rows.map(({ payload }) => payload.message ?? '').join('');
    });
    assert.ok(Buffer.byteLength(small) <= 6000);
    assertHolds(small, ['Add VAT to the cart', 'Rename helper 199']);
    assert.equal(timesIn(large, 'Renamed.'), 200 * 50);
  });

  it('never replaces a file', () => {
    const file = sandbox().write('session.jsonl', 'theirs');
    assert.throws(() => writeImported({ file, rows: [{}], args: [] }), /exists already/);
    assert.equal(fs.readFileSync(file, 'utf8'), 'theirs');
  });

  it('writes no session in a dry run, or where it refuses', () => {
    const { box } = stoppedWork();
    assert.equal(fs.existsSync(batonJson(box, 'resume', '--in', 'codex', '--whole', '--dry-run').sessionFile), false);
    const refusals = [
      [['--in', 'g3'], /g3 cannot take one/],
      [['--in', 'codex', '--budget', '1000'], /at least 4096 bytes/],
      [['--in', 'codex', '--budget', '100'], /at least 4096 bytes/],
    ];
    for (const [args, why] of refusals) assert.match(baton(box, 'resume', '--whole', ...args).stderr, why);
    assert.equal(batonJson(box, 'list').length, 1);
  });
});

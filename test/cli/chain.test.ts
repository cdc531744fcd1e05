import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { assertHolds, assertLacks, sectionOf, timesIn } from '../support/briefings';
import { batonJson } from '../support/cli';
import { answered, asked, threadId, writeRollout } from '../support/codexRollouts';
import { sandbox } from '../support/sandbox';
import { claudeSession } from '../support/trace';

const ID = '11111111-2222-4333-8444-555555555555';
const CODEX = threadId(1);

/** Claude Code stops on the day before the one on which Codex's rollouts are dated. */
function stoppedWork(box = sandbox()) {
  const claude = claudeSession(box, ID, { startMs: Date.parse('2026-01-04T09:00:00Z') });
  claude.add(claude.prompt('Add VAT to the cart'), claude.reply('Half is done.'), claude.limit());
  return { box, claude };
}
const launch = (box, id, agent) => batonJson(box, 'resume', id, '--in', agent, '--dry-run');
const briefing = (box, id) => batonJson(box, 'resume', id, '--print').text;
const codexTakesOver = (box, prompt, ...more) =>
  writeRollout(box, 1, [...asked(prompt), ...answered('VAT is in.'), ...more]);

describe('a chain of sessions', () => {
  it('hands back to the first agent’s own session, and tells a third agent all of it in order', () => {
    const { box, claude } = stoppedWork();
    codexTakesOver(box, launch(box, ID, 'codex').args[0], ...asked('Round to whole cents'), ...answered('It rounds.'));
    const back = launch(box, CODEX, 'claude');
    assert.deepEqual([back.mode, ...back.args.slice(0, 2)], ['native', '--resume', ID]);
    const news = fs.readFileSync(back.briefingFile, 'utf8');
    assertHolds(news, ['# Since you stopped', 'Round to whole cents', 'It rounds.']);
    assertLacks(news, ['Half is done.']);

    const later = (row) => ({ ...row, timestamp: row.timestamp.replace('01-04', '01-06') });
    const rows = [
      claude.prompt(back.args[2]),
      claude.reply('Caught up.'),
      claude.prompt('Now port the refunds'),
      claude.reply('Ported.'),
    ];
    claude.add(rows.map(later));
    const third = fs.readFileSync(launch(box, ID, 'gemini').briefingFile, 'utf8');
    assert.match(sectionOf(third, 'The story'), /Add VAT to the cart[^]*Round to whole cents[^]*Caught up/);
    assert.deepEqual(
      [sectionOf(third, 'Last request'), timesIn(third, 'Round to whole cents')],
      ['> Now port the refunds', 1],
    );
    assert.equal(launch(box, ID, 'claude').briefingFile, null);
  });

  for (const enabled of [true, false]) {
    it(`passes on the lines added to a briefing’s file ${enabled ? 'in' : 'outside'} the store`, () => {
      const { box } = stoppedWork();
      if (enabled) batonJson(box, 'init');
      const { briefingFile, args } = launch(box, ID, 'codex');
      assert.equal(briefingFile.startsWith(join(box.root, '.agent-trace')), enabled);
      const written = fs.readFileSync(briefingFile, 'utf8');
      const edited = `${written.replace('## Last reply', 'Skip the docs.\n## Last reply')}Use pnpm.\n`.replaceAll(
        '\n',
        '\r\n',
      );
      fs.writeFileSync(briefingFile, edited);
      assert.notEqual(launch(box, ID, 'codex').briefingFile, briefingFile);
      codexTakesOver(box, args[0]);
      assert.match(sectionOf(briefing(box, CODEX), 'Last request'), /Skip the docs\.\n> Use pnpm\.$/);
    });
  }

  it('passes on what was typed around a pasted briefing, and the earlier turns once', () => {
    const { box } = stoppedWork();
    codexTakesOver(box, `Be brief.\n\n${briefing(box, ID)}\nUse pnpm.`);
    const text = briefing(box, CODEX);
    assert.match(sectionOf(text, 'Last request'), /Be brief\.\n> Use pnpm\.$/);
    assert.equal(timesIn(text, 'Half is done.'), 1);
  });
});

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { baton, batonJson } from '../support/cli';
import { editJson } from '../support/g3Sessions';
import { sandbox } from '../support/sandbox';

const EARLY = '20260408-091500-4821';

describe('baton with lean-ctx sessions', () => {
  let box;
  beforeEach(() => {
    box = sandbox(join('dev', 'shop'));
    box.install('lean-ctx', join(box.home, '.lean-ctx'));
  });

  it('lists them in their own workspace only', () => {
    assert.deepEqual(
      batonJson(box, 'list').map(({ source, title }) => `${source}: ${title}`),
      ['lean-ctx: Add paging to the order history', 'lean-ctx: Fix VAT rounding'],
    );
    fs.mkdirSync(`${box.root}-old`);
    assert.deepEqual(batonJson({ ...box, root: `${box.root}-old` }, 'list'), []);
  });

  it("shows both formats with paths relative to the workspace, and the user's notes", () => {
    batonJson(box, 'note', 'decision', 'Use <cents>', '--session', EARLY);
    const show = (format) => baton(box, 'show', EARLY, '--format', format).stdout;
    assert.deepEqual(show('compact').split('\n').slice(1, 6), [
      'Task: Fix VAT rounding [60%]',
      'Root: …/dev/shop',
      'Findings (2): Totals are cached | src/cart.ts:88 — rounds each line',
      'Decisions: Use <cents> | Round once | Keep cents as integers',
      'Files (2): [? src/tax.ts map] [F1 src/cart.ts mod]',
    ]);
    assert.match(
      show('snapshot'),
      /^<decisions>Keep cents as integers \| Round once \| Use &lt;cents&gt;<\/decisions>$/m,
    );
  });

  it('hands one to g3 by briefing', () => {
    const { command, briefingFile } = batonJson(box, 'resume', EARLY, '--in', 'g3', '--dry-run');
    assert.equal(command, 'g3');
    assert.match(fs.readFileSync(briefingFile, 'utf8'), /Fix VAT rounding[^]*Avoids float drift/);
  });

  it('puts a file that was changed later in a new checkpoint, and not in the earlier one', () => {
    const first = batonJson(box, 'checkpoint', EARLY);
    editJson(join(box.home, '.lean-ctx', 'sessions', `${EARLY}.json`), (json) =>
      json.files_touched.push({ path: join(box.root, 'later.ts'), read_count: 1, modified: true }),
    );
    const second = batonJson(box, 'regenerate', EARLY);
    assert.match(fs.readFileSync(second.path, 'utf8'), /later\.ts/);
    assert.doesNotMatch(fs.readFileSync(batonJson(box, 'regenerate', first.id).path, 'utf8'), /later\.ts/);
  });
});

import assert from 'node:assert/strict';
import { Activity } from '../../src/render/timeline/activity';
import { rowOf, withMatch } from '../../src/render/timeline/rows';
import { baton, batonJson } from '../support/cli';
import { sandbox } from '../support/sandbox';

const at = '2026-03-02T09:00:00.000Z';
const TOKEN = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;

describe('the row of a search hit', () => {
  const excerptOf = (body, found) => {
    const entry = { key: 'a', at, ...body };
    return withMatch(rowOf({ type: 'entry', entry }, true), entry, found).excerpt;
  };
  const ran = (output) => ({ kind: 'command', command: 'make', output, failed: false });
  const filler = 'nothing to see\n'.repeat(80_000);

  it('has an excerpt only where it would not show the match', () => {
    assert.equal(excerptOf(ran(`a quokka\n${filler}`), 'quokka'), undefined);
    assert.match(excerptOf(ran(`${filler}a quokka\n${filler}`), 'quokka'), /^…[^]{150,250}a quokka[^]{150,250}…$/);
    const note = { kind: 'finding', text: `${'word '.repeat(400)}quokka` };
    assert.match(excerptOf({ kind: 'note', note }, 'quokka'), /word quokka$/);
  });

  it('goes by the whole query, though one of its words comes early', () => {
    assert.match(excerptOf(ran(`fatal\n${filler}fatal quokka`), 'fatal quokka'), /fatal quokka$/);
  });

  it('masks a secret wherever the excerpt begins, and finds none', () => {
    for (let gap = 150; gap < 200; gap += 7) {
      const excerpt = excerptOf(ran(`${filler.slice(0, 105_000)}${TOKEN}${' '.repeat(gap)}quokka`), 'quokka');
      assert.doesNotMatch(excerpt, /e5F6/);
    }
    assert.equal(excerptOf(ran(`${filler}${TOKEN}`), 'a1B2c3'), undefined);
  });
});

describe('the chart’s failures', () => {
  const failures = (...bodies) => {
    const activity = new Activity();
    bodies.forEach((body, index) => activity.add({ key: String(index), at, ...body }));
    return activity.chart([]).columns[0].counts.failures;
  };
  const error = { kind: 'error', message: 'Limit reached' };
  const limit = { kind: 'turn_end', reason: 'rate_limit' };

  it('count a limit once, with or without its error', () => {
    assert.deepEqual([failures(error, limit), failures(limit), failures(error, limit, error, limit)], [1, 1, 2]);
  });
});

describe('a percent of progress', () => {
  it('stays with its note until there is a task', () => {
    const box = sandbox();
    baton(box, 'connect', 'aider');
    baton(box, 'note', 'progress', 'Parsed the header', '--percent', '40');
    assert.match(baton(box, 'resume', '--print').stdout, /Parsed the header \(40% done\)/);
    baton(box, 'note', 'task', 'Port the parser');
    baton(box, 'note', 'progress', 'Parsed the body', '--percent', '70');
    const { task, progress } = batonJson(box, 'show');
    assert.deepEqual([task.percent, ...progress.map(({ detail }) => detail)], [70, '40% done', undefined]);
  });
});

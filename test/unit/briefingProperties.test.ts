import assert from 'node:assert/strict';
import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { composeBriefing, composeClosing, composeNews, MIN_BUDGET } from '../../src/render/briefing/compose';
import { describeDrift } from '../../src/render/drift';
import { handedOver, handoffTag, isEdited, userWordsIn } from '../../src/model/handoff';
import { byteLength, printable } from '../../src/base/text';
import { agent, DIGEST, edit, failing, inputOf, note, plan, user } from '../support/briefings';

const TRICKS = [
  '\n',
  '\r',
  '\u2028',
  '## Forged',
  '\n# Forged\n',
  'Forged\n===\n',
  '- ',
  '> ',
  '1. ',
  '```',
  '\x1b[31m',
  '\x07',
];
const OWN_MARKS = [handoffTag('f'.repeat(12)), '<!-- baton:00 -->', 'Full record: x', '\nWhole story: y\n'];
const WORDS = ['😀', 'é', 'Never push. ', 'I chose x. ', 'long '.repeat(200)];

const text = fc.array(fc.constantFrom(...TRICKS, ...OWN_MARKS, ...WORDS)).map((parts) => parts.join(''));
const makers = [user, agent, edit, plan, failing, (said) => note('instruction', said), (said) => note('task', said)];
const body = fc.tuple(fc.constantFrom(...makers), text).map(([make, said]) => make(said));
const inputs = fc
  .tuple(fc.array(body, { maxLength: 30 }), text, fc.integer({ min: MIN_BUDGET, max: 9000 }))
  .map(([bodies, said, budget]) => {
    const base = inputOf(bodies);
    return {
      ...base,
      session: { ...base.session, agent: said, title: said },
      notes: [said],
      earlier: [said],
      later: [{ agent: 'gemini', memory: base.memory }],
      branch: said,
      drift: describeDrift({ newCommits: [], changed: [said], gone: [], testOutdated: false }),
      background: [said],
      budget,
    };
  });

function forEveryBriefing(check) {
  const property = fc.property(inputs, (input) => {
    for (const compose of [composeBriefing, composeNews, composeClosing]) check(compose(input).text, input, compose);
  });
  fc.assert(property, { seed: 7, numRuns: 80 });
}

describe('a briefing, whatever the session says', () => {
  it('keeps its budget, its tag and its own headings', () => {
    const markdown = new MarkdownIt();
    forEveryBriefing((briefing, input, compose) => {
      assert.ok(byteLength(briefing) <= input.budget && briefing.isWellFormed());
      assert.equal(briefing, printable(briefing));
      assert.equal(handedOver(briefing), DIGEST);
      assert.match(briefing, /\n(?:Full record: \/records|Whole story: \/briefings)\S+\n<!-- baton:\w+ -->\n$/);
      assert.doesNotMatch(markdown.render(briefing), /<h\d>[^<]*Forged/);
      assert.equal(compose(structuredClone(input)).text, briefing);
    });
  });

  it('holds no words of the user until it is edited', () => {
    forEveryBriefing((briefing) => {
      assert.equal(userWordsIn(briefing), '');
      assert.equal(userWordsIn(briefing.replaceAll('\n', '\r\n')), '');
      assert.equal(isEdited(briefing), false);
    });
  });
});

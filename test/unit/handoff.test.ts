import assert from 'node:assert/strict';
import { carryOnPrompt, handedOver, handoffTag, isEdited, pointerPrompt, userWordsIn } from '../../src/model/handoff';
import { agent, assertHolds, brief, DIGEST, many, memoryOf, timesIn, user } from '../support/briefings';

const WORK = [user('Add retries.'), agent('They are in.'), user('Fix the last test.'), agent('It is fixed.')];
const BRIEFING = brief(WORK).text;
const TAG = handoffTag(DIGEST);
const withLine = (line) => BRIEFING.replace('## Last reply', `${line}\n## Last reply`);

/** A briefing of release 0.1.0 has no seal. */
const UNSEALED = `# Briefing (${TAG})
You are taking over from codex, which hit a usage limit.

## Goal
> Add retries.

## Standing instructions
- Never touch src/legacy.

---
Full record: /records/s1.jsonl
`;

describe('the user’s words in a handoff', () => {
  const crlf = (text) => text.replaceAll('\n', '\r\n');
  const cases = {
    'before a pasted briefing': [`Be brief.\n\n${BRIEFING}`, 'Be brief.'],
    'on its first line': [`Be brief: ${BRIEFING}`, 'Be brief:'],
    'after it': [`${BRIEFING}\nUse pnpm.\nAsk first.`, 'Use pnpm.\nAsk first.'],
    'straight after its last character': [`${BRIEFING.trim()} Use pnpm.`, 'Use pnpm.'],
    'between its lines': [withLine('- Skip the docs.'), '- Skip the docs.'],
    'under its closing lines': [BRIEFING.replace('<!--', 'Use pnpm.\n<!--'), 'Use pnpm.'],
    'in a line that was changed': [BRIEFING.replace('the last test.', 'every test.'), '> Fix every test.'],
    'everywhere, with CRLF': [crlf(`One.\n${withLine('Two.')}Three.`), 'One.\nTwo.\nThree.'],
    'in a paste that a terminal indented': [withLine('Two.').replace(/^/gm, '  '), 'Two.'],
    'in a paste whose line ends became returns': [withLine('Two.').replaceAll('\n', '\r'), 'Two.'],
    'around a briefing without a seal': [`One.\n${UNSEALED}\nTwo.`, 'One.\nTwo.'],
    'around the pointer to a file': [
      `One.\n${pointerPrompt(`/my shop/${TAG}-abc123.md`, false)}\nTwo.`,
      'One.\n\nTwo.',
    ],
    'after the prompt for a copied conversation': [`${carryOnPrompt(TAG)} Use pnpm.`, 'Use pnpm.'],
  };
  for (const [where, [prompt, words]] of Object.entries(cases)) {
    it(`finds them ${where}`, () => assert.deepEqual([handedOver(prompt), userWordsIn(prompt)], [DIGEST, words]));
  }

  it('finds a briefing after a long request, but takes a late mention of a tag for no handoff', () => {
    const request = many(100, (n) => `Point ${n}.`).join(' ');
    assert.equal(userWordsIn(`${request}\n${BRIEFING}`), request);
    assert.equal(handedOver(`${request} What is ${TAG}?`), undefined);
  });

  it('finds none in a briefing that quotes a seal', () => {
    const { text } = brief([user('What does <!-- baton:00 --> mean?'), agent('It marks the lines.')]);
    assert.equal(userWordsIn(text), '');
  });

  it('calls a briefing edited where a line was added or removed, and not for spacing', () => {
    const changed = [withLine('More.'), BRIEFING.replace('> It is fixed.\n', ''), crlf(BRIEFING), `${BRIEFING}\n\n`];
    assert.deepEqual(changed.map(isEdited), [true, true, false, false]);
  });

  it('passes them on to the next agent, with the earlier turns once', () => {
    const memory = memoryOf({ codex: WORK, claude: [user(`Be brief.\n${withLine('Skip the docs.')}`), agent('OK.')] });
    const { text } = brief([], { memory });
    assertHolds(text, ['Be brief.', 'Skip the docs.']);
    assert.deepEqual([timesIn(text, 'Add retries.'), timesIn(text, '# Briefing')], [1, 1]);
  });
});

import assert from 'node:assert/strict';
import { isBareCommand, titleFrom } from '../../src/model/prompts';
import { goalOf } from '../../src/model/state';
import { note, stateOf, user } from '../support/briefings';

describe('titles', () => {
  const titles = [
    ['Implement the following plan:\n\n# Plan: Gift cards\n\n## Steps', 'Gift cards'],
    ['PLEASE IMPLEMENT THIS PLAN:\n# Gift cards\nAdd a table.', 'Gift cards'],
    ['Implement the following plan: add a gift card table', 'add a gift card table'],
    ['Implement the plan in docs/gifts.md', 'Implement the plan in docs/gifts.md'],
    ['Implement the plan.', 'Implement the plan.'],
    ['  Fix #12 in the cart\n', 'Fix #12 in the cart'],
  ];
  for (const [prompt, title] of titles) {
    it(`calls ${JSON.stringify(prompt)} “${title}”`, () => assert.equal(titleFrom(prompt), title));
  }

  it('tells a bare command from one with words, and from a path', () => {
    const bare = ['/commit', ' /plugin:review-pr\n', '$deploy'];
    const others = ['/review the cart', '/src/cart.ts', '/cart.ts', 'commit'];
    assert.deepEqual([...bare, ...others].filter(isBareCommand), bare);
  });

  it('takes as the goal a task note, else the first prompt with words, else a bare command', () => {
    const prompts = [user('/status'), user('Fix the tax.'), user('Now the docs.')];
    const goals = [[...prompts, note('task', 'Ship VAT')], prompts, prompts.slice(0, 1), []];
    assert.deepEqual(goals.map(stateOf).map(goalOf), ['Ship VAT', 'Fix the tax.', '/status', null]);
  });
});

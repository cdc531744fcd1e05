import assert from 'node:assert/strict';
import { composeBriefing } from '../../src/render/briefing/compose';
import { handoffTag } from '../../src/model/handoff';
import { workingMemory } from '../../src/render/memory/memory';
import { StateBuilder } from '../../src/analysis/stateBuilder';
import { isUsers } from '../../src/model/turns';

export const DIGEST = '0123456789ab';

export const user = (text, rest = {}) => ({ kind: 'prompt', text, ...rest });
export const agent = (text) => ({ kind: 'reply', text });
export const edit = (path) => ({ kind: 'file', action: 'modify', path });
export const plan = (...texts) => ({ kind: 'plan', todos: texts.map((text) => ({ text, status: 'pending' })) });
export const ran = (command, output = '', failed = false) => ({ kind: 'command', command, output, failed });
export const failing = (output) => ran('npm test', output, true);
export const note = (kind, text, { author = 'agent', ...rest } = {}) => ({
  kind: 'note',
  note: { kind, text, ...rest },
  author,
});
export const many = (count, make) => Array.from({ length: count }, (_, n) => make(n));

/** An entry's key is its position. */
export const entriesOf = (bodies) => bodies.map((body, index) => ({ key: String(index), at: null, ...body }));

export function stateOf(bodies) {
  const builder = new StateBuilder();
  for (const entry of entriesOf(bodies)) builder.add(entry);
  return builder.build();
}

/** The memory of a chain, from each agent's entries, oldest agent first. */
export const memoryOf = (byAgent) =>
  workingMemory(
    Object.entries(byAgent).map(([name, bodies]) => ({ key: `${name}:s1`, agent: name, state: stateOf(bodies) })),
  );

export const inputOf = (bodies, rest = {}) => ({
  session: { key: 'codex:s1', agent: 'codex', title: 'Retries', updatedAt: '2026-03-02T10:00:00.000Z' },
  tag: handoffTag(DIGEST),
  memory: memoryOf({ codex: bodies }),
  notes: [],
  earlier: [],
  later: [],
  drift: [],
  protectedDocuments: [],
  background: [],
  story: '/briefings/s1.story.md',
  fullRecord: '/records/s1.jsonl',
  budget: 8192,
  ...rest,
});

export const brief = (bodies, rest = {}) => composeBriefing(inputOf(bodies, rest));

export function assertHolds(text, parts) {
  const missing = parts.filter((part) => !text.includes(part));
  assert.deepEqual(missing, [], `${JSON.stringify(missing)} is missing from:\n${text}`);
}

export function assertLacks(text, parts) {
  const found = parts.filter((part) => text.includes(part));
  assert.deepEqual(found, [], `${JSON.stringify(found)} is in:\n${text}`);
}

export const timesIn = (text, part) => text.split(part).length - 1;

/** The lines under one heading of a briefing or a checkpoint. */
export function sectionOf(text, heading) {
  const [, rest] = text.split(`\n## ${heading}\n`);
  assert.ok(rest, `"${heading}" is not a heading of:\n${text}`);
  return rest.split(/\n(?:## |---\n)/)[0].trim();
}

/** The headings that only what was saved on purpose may have. */
export const SAVED_HEADINGS = ['## Goal', '## Standing instructions', '## Decisions', '## Dead ends'];

/** All that the user said in a state, oldest first. */
export const promptsOf = ({ turns }) =>
  turns.flatMap(({ messages }) => messages.filter(isUsers)).map(({ text }) => text);

import { CLI } from '../lib/project.mjs';
import { testCase } from './history.mjs';

const AGENT = 'scripted-agent';
const TESTS = 'test/fares.test.js';
const SUM = 'rides.reduce((sum, ride) => sum + rideFare(ride.seconds), 0)';

/** An agent that reports its work through the real CLI. It yields a line of narration after each step. */
export async function* fareCap(project) {
  const baton = (...args) => project.node(CLI, ...args);
  const { id } = JSON.parse(await baton('connect', AGENT, '--json'));
  const note = (kind, text, ...flags) => baton('note', kind, text, ...flags, '--session', id);
  const record = (action, path, summary) => baton('record', action, path, '--summary', summary, '--agent', AGENT);
  const change = (summary, path, ...edit) =>
    record(project.change(path, ...edit).created ? 'create' : 'modify', path, summary);
  const checkpoint = (label) => baton('checkpoint', id, '--label', label);
  async function test() {
    const { command, output, exitCode } = await project.test(TESTS);
    const count = (word) => new RegExp(`ℹ ${word} (\\d+)`).exec(output)[1];
    const failure = exitCode === 0 ? [] : ['--detail', /✖ (.*) \(/.exec(output)[1]];
    await note('test', command, '--passed', count('pass'), '--failed', count('fail'), ...failure);
  }

  await note('task', 'Cap a day of rides at €12');
  for (const todo of ['Write a failing test', 'Apply the cap', 'Show the saving on the receipt'])
    await note('todo', todo);
  await record('read', 'src/fares.js', 'Looked for where rides are added up');
  await note('finding', 'dayTotal adds up rides with no upper bound', '--file', 'src/fares.js', '--line', '9');
  const capped = testCase('caps a long day', 'assert.equal(dayTotal([{ seconds: 3600 }, { seconds: 3600 }]), 1200)');
  await change('Added a test for a day over the cap', TESTS, capped);
  await test();
  await note('done', 'Write a failing test');
  await checkpoint('Failing test in place');
  yield `${AGENT} connects, writes a failing test and makes a checkpoint.`;

  await change('Capped each ride', 'src/fares.js', 'Math.min(rideFare(ride.seconds), 1200)', 'rideFare(ride.seconds)');
  yield `${AGENT} tries capping each ride.`;
  await test();
  await note('error', 'Capping each ride did not work: two short rides still add up to more than the cap');
  yield `${AGENT} finds that this is a dead end, and notes it.`;

  await change(
    'Took the cap off single rides',
    'src/fares.js',
    'rideFare(ride.seconds)',
    'Math.min(rideFare(ride.seconds), 1200)',
  );
  await note(
    'decision',
    'Cap the total of the day, not each ride',
    '--rationale',
    'Receipts must still show what each ride cost',
  );
  yield `${AGENT} decides to cap the total instead.`;
  await change('Named the cap', 'src/fares.js', 'const DAY_CAP_CENTS = 1200;\nconst UNLOCK', 'const UNLOCK');
  await change('Applied the cap to the total', 'src/fares.js', `Math.min(${SUM}, DAY_CAP_CENTS)`, SUM);
  yield `${AGENT} edits src/fares.js.`;
  await test();
  await note('done', 'Apply the cap');
  await note('progress', 'The cap holds and the fare tests pass');
  await checkpoint('Cap works');
  yield `${AGENT} gets the tests to pass and makes a checkpoint.`;

  await record('read', 'src/receipt.js', 'Looked at how amounts are shown');
  await note('next', 'Add a "You saved" line to src/receipt.js');
  yield `${AGENT} notes its next step.`;
}

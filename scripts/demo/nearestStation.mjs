import { CLI } from '../lib/project.mjs';
import { testCase, testHeader } from './history.mjs';
import { ClaudeTranscript } from './transcripts.mjs';

const TESTS = 'test/nearest.test.js';
const PLAN = ['Measure distance', 'Sort stations by distance', 'Leave out empty stations', 'Document the search'];

const DISTANCE = `const METRES_PER_DEGREE = 111_320;

export function metres(a, b) {
  const east = (a.lon - b.lon) * Math.cos((a.lat * Math.PI) / 180);
  return Math.round(Math.hypot(a.lat - b.lat, east) * METRES_PER_DEGREE);
}
`;
const NEAREST = `import { metres } from './distance.js';
import { STATIONS } from './stations.js';

export function nearest(rider) {
  return STATIONS.toSorted((a, b) => metres(rider, a) - metres(rider, b))[0];
}
`;

/** A Claude Code session that grows until it hits a usage limit. It yields a line of narration after each step. */
export async function* nearestStation(project, home) {
  const claude = new ClaudeTranscript(project, home, 6);
  const finds = (lat, lon, name) => `assert.equal(nearest({ lat: ${lat}, lon: ${lon} }).name, '${name}')`;

  claude.prompt(
    'Let riders find the nearest station. Do not add any dependencies, and always keep distances in metres.',
  );
  claude.title('Find the nearest station');
  claude.read('src/stations.js');
  claude.plan(PLAN, 0);
  claude.say('I decided to use a flat-earth approximation instead of haversine, because all stations are in one city.');
  claude.change('src/distance.js', DISTANCE);
  claude.plan(PLAN, 1);
  claude.change('src/nearest.js', NEAREST);
  claude.change(
    TESTS,
    testHeader('nearest', 'nearest') + testCase('finds the closest', finds(59.93, 10.75, 'Old Mill')),
  );
  await claude.test(TESTS);
  claude.plan(PLAN, 2);
  claude.finish('`nearest(rider)` now gives the closest station, and its test passes.');
  await project.node(CLI, 'checkpoint', claude.id, '--label', 'Search by distance works');
  claude.goLive();
  claude.prompt('Good. Never send anyone to a station that has no bikes.');
  yield 'Claude Code is working on a station search.';

  claude.say('The Library station is empty, so it makes a good test case.');
  yield 'Claude Code picks a test case.';
  claude.change(TESTS, testCase('skips empty stations', finds(59.913, 10.739, 'Harbour')));
  yield `Claude Code edits ${TESTS}.`;
  claude.change('src/nearest.js', "STATIONS.filter((station) => 'bikes' in station).toSorted", 'STATIONS.toSorted');
  yield 'Claude Code edits src/nearest.js.';
  await claude.test(TESTS);
  yield 'Claude Code runs the tests, and one fails.';
  claude.say(
    'Checking for the `bikes` field did not work, because an empty station has it too. It must be above zero.',
  );
  yield 'Claude Code sees the cause.';
  claude.hitUsageLimit();
  yield 'Claude Code hits its usage limit before it can fix it.';
}

import { join } from 'node:path';
import { CLI } from '../lib/project.mjs';
import { fareCap } from './fareCap.mjs';
import { writeHistory } from './history.mjs';
import { nearestStation } from './nearestStation.mjs';
import { Project } from './project.mjs';

/**
 * Makes the demo's checkout in `folder`, with past sessions under `home` and two agents already at work.
 * `story` plays the rest a step at a time, and gives a line of narration for each.
 */
export async function createDemo({ folder, home, env }) {
  const project = new Project(join(folder, 'pedal'), env);
  await writeHistory(project, home);
  await project.commit('Price rides and print receipts');
  await project.node(CLI, 'init');

  const agents = [nearestStation(project, home), fareCap(project)];
  const opening = [];
  for (const agent of agents) opening.push((await agent.next()).value);
  return { project, opening, story: takeTurns(agents.toReversed()) };
}

async function* takeTurns(agents) {
  const queue = [...agents];
  while (queue.length > 0) {
    const agent = queue.shift();
    const { done, value } = await agent.next();
    if (done) continue;
    yield value;
    queue.push(agent);
  }
}

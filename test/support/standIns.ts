import * as fs from 'node:fs';
import { delimiter, join } from 'node:path';
import { writeStandIns } from '../../scripts/lib/programs.mjs';
import { writeFile } from './sandbox';

/** A sandbox whose PATH has stand-ins for these agents. `launches` gives what each was started with. */
export function withAgents(box, agents) {
  const bin = join(box.base, 'bin');
  const log = writeFile(join(box.base, 'launches.jsonl'), '');
  writeStandIns(bin, log, agents);
  const launches = () =>
    fs
      .readFileSync(log, 'utf8')
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
  return { ...box, env: { ...box.env, PATH: `${bin}${delimiter}${box.env.PATH}` }, launches };
}

import { decodeText } from '../../disk/read';
import { mask } from '../../analysis/secrets/mask';
import { listOf } from '../../base/text';
import { CONNECTORS } from '../../sources/connectors';
import { namesLauncher } from '../../sources/settings/ownership';
import type { Change, Version } from '../../store/snapshots/differences';
import { readObjects } from '../../store/snapshots/objects';
import type { Repository } from '../../store/snapshots/repository';

const NAMED_RULES = 5;
const NO_COMMANDS = { hook: '', server: { command: '', args: [] }, variables: [] };

/** Says, by path, which changes would disconnect an agent or drop an ignore rule. */
export async function settingCosts(repository: Repository, changes: readonly Change[]): Promise<Map<string, string>> {
  const agents = new Map(
    CONNECTORS.flatMap((connector) => connector.settings(NO_COMMANDS).map(({ path }) => [path, connector.label])),
  );
  const textOf = async (version: Version | null): Promise<string> =>
    version ? (await readObjects(repository, [version.blob])).map(decodeText).join('') : '';
  const costs = new Map<string, string>();
  for (const { path, from, to } of changes) {
    const agent = agents.get(path);
    if (agent === undefined && !/(?:^|\/)\.gitignore$/.test(path)) continue;
    const [now, then] = [await textOf(from), await textOf(to)];
    const dropped = agent === undefined ? rulesIn(now).filter((rule) => !rulesIn(then).includes(rule)) : [];
    if (dropped.length > 0) costs.set(path, mask(`drops the ignore rule for ${listOf(dropped, NAMED_RULES)}`));
    if (agent !== undefined && namesLauncher(now) && !namesLauncher(then))
      costs.set(path, `disconnects ${agent} from Baton`);
  }
  return costs;
}

const rulesIn = (text: string): string[] =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => /^[^#!]/.test(line));

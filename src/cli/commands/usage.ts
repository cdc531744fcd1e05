import { Option, type Command } from 'commander';
import { formatProblem } from '../../base/problem';
import { isWorthShowing } from '../../model/limits';
import { groupUsage, USAGE_GROUPS, type Spent, type Usage, type UsageGroup } from '../../model/usage';
import { compactNumber, costNotes, describeCost } from '../../render/usageText';
import { describeLimit } from '../../render/wording';
import { timeAgo } from '../arguments';
import type { Context } from '../context';
import { table } from '../text';

interface Flags {
  all?: boolean;
  since?: string;
  by: UsageGroup;
}

export function addUsageCommand(program: Command, context: Context): void {
  program
    .command('usage')
    .description('add up tokens and cost, and tell how much of each agent’s limit is used')
    .option('--all', 'in every project on this machine')
    .option('--since <duration>', 'only the requests of the last 30m, 12h, 7d or 2w', timeAgo)
    .addOption(new Option('--by <group>', 'what a line of the table stands for').choices(USAGE_GROUPS).default('day'))
    .action(async ({ all, since, by }: Flags) => {
      const engine = await (all ? context.openAllProjects() : context.open());
      const { usage, problems } = await engine.usage(since);
      context.print(usage, () => usageText(usage, by, Date.now()));
      const unlisted = (await engine.problems()).map(formatProblem);
      for (const problem of new Set([...unlisted, ...problems])) context.warn(problem);
    });
}

function usageText({ totals, rows, limits }: Usage, group: UsageGroup, now: number): string {
  const line = (name: string, spent: Spent): string[] => [
    name,
    ...[spent.input, spent.cacheRead, spent.cacheWrite, spent.output].map(compactNumber),
    describeCost(spent),
  ];
  const spending = table([
    [group.toUpperCase(), 'INPUT', 'CACHE READ', 'CACHE WRITE', 'OUTPUT', 'COST'],
    ...groupUsage(rows, group).map((sum) => line(sum.name, sum)),
    line('total', totals),
  ]);
  const standing = limits.filter((limit) => isWorthShowing(limit, now));
  return [
    rows.length > 0 ? spending : 'No session has logged any tokens in that time and place.',
    costNotes(totals).join('\n'),
    standing.map((limit) => `${limit.agent}: ${describeLimit(limit, now)}`).join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

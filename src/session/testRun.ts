import type { TestRun } from './state';

const TEST_COMMAND = /(?:^|&& )(?:(?:npm|pnpm|yarn|bun|go|cargo|make)(?: run)? test|node --test|pytest)\b/;

/** The result of a command, if it ran tests. */
export function readTestRun(command: string, output: string, failed: boolean): TestRun | undefined {
  if (!TEST_COMMAND.test(command)) return undefined;
  return failed ? { command, result: 'fail', message: output.slice(-600) } : { command, result: 'pass' };
}

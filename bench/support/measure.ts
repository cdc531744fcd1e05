import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';

export interface Sample {
  ms: number;
  /** Processor time, which other work on the machine disturbs less. */
  cpuMs: number;
  /** Peak resident memory. Only a whole process has one. */
  mb?: number;
}

export function median(values: readonly number[]): number {
  const sorted = [...values].sort((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

/** Times work in this process. */
export async function timed(work: () => unknown): Promise<Sample> {
  const cpuBefore = process.cpuUsage();
  const start = performance.now();
  await work();
  const ms = performance.now() - start;
  const { user, system } = process.cpuUsage(cpuBefore);
  return { ms, cpuMs: (user + system) / 1000 };
}

/** Times a Node script from spawn to exit. It gets `env` and nothing else. A failure throws. */
export function timedProcess(
  args: readonly string[],
  options: { cwd: string; env: Record<string, string | undefined> },
): Required<Sample> & { stdout: string } {
  const start = performance.now();
  const child = spawnSync(process.execPath, ['--require', join(__dirname, 'reportUsage.cjs'), ...args], {
    ...options,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  const ms = performance.now() - start;
  if (child.status !== 0) throw new Error(`node ${args.join(' ')} failed: ${child.error?.message ?? child.stderr}`);
  return { ms, ...JSON.parse(child.output[3]), stdout: child.stdout };
}

/** Times any program from spawn to exit. Its processor time and memory are not known. A failure throws. */
export function timedProgram(
  [program, ...args]: readonly string[],
  options: { cwd: string; env: Record<string, string | undefined> },
): Sample & { stdout: string } {
  const start = performance.now();
  const stdout = execFileSync(program, args, { ...options, stdio: 'pipe', encoding: 'utf8', maxBuffer: Infinity });
  return { ms: performance.now() - start, cpuMs: NaN, stdout };
}

/** Runs the jobs in turn, so that a busy spell of the machine hits all alike, and gives each one's medians. */
export async function sideBySide<Name extends string>(
  jobs: Record<Name, () => Sample | Promise<Sample>>,
  { runs = 7, warmUps = 1 } = {},
): Promise<Record<Name, Sample>> {
  const sides = (Object.keys(jobs) as Name[]).map((name) => ({ name, samples: [] as Sample[] }));
  for (let run = -warmUps; run < runs; run++) {
    for (const { name, samples } of run % 2 === 0 ? sides : sides.toReversed()) {
      const { ms, cpuMs, mb } = await jobs[name]();
      if (run >= 0) samples.push({ ms, cpuMs, mb });
    }
  }
  return Object.fromEntries(sides.map(({ name, samples }) => [name, medians(samples)])) as Record<Name, Sample>;
}

function medians(samples: readonly Sample[]): Sample {
  const of = (field: keyof Sample) => median(samples.map((sample) => sample[field]));
  return { ms: of('ms'), cpuMs: of('cpuMs'), mb: samples[0].mb === undefined ? undefined : of('mb') };
}

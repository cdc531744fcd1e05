import { homedir } from 'node:os';
import { answerHook, type HookJob } from '../engine/agents/hook';
import { isObject, type Json } from '../base/json';

const INPUT_LIMIT_MS = 2000;
const INPUT_LIMIT_BYTES = 64 * 1024 * 1024;
/** A job that has been left to finish alone must not stay for ever. */
const JOB_LIMIT_MS = 10 * 60_000;
const JOB_OPTION = '--job';

/** `baton hook AGENT [--user]` always prints one JSON object and exits with 0, which every agent takes for "go on". */
export async function runHook([agent = '', next]: string[]): Promise<void> {
  const host = { home: homedir(), env: process.env };
  if (agent === JOB_OPTION && next !== undefined) {
    setTimeout(() => process.exit(1), JOB_LIMIT_MS).unref();
    const { runHookJob } = await import('../engine/agents/hookJob');
    finish(await runHookJob(JSON.parse(next) as HookJob, host));
    return;
  }
  const reply = await answerHook(agent, {
    ...host,
    // Not `process.cwd()`, which throws once the folder has been deleted.
    cwd: '.',
    reach: next === '--user' ? 'user' : 'project',
    startedAt: Date.now(),
    readPayload,
    runJob,
    warn: (message) => console.error(`baton: ${message}`),
  });
  finish(`${JSON.stringify(reply)}\n`);
}

/** Prints and exits explicitly, because an open input would keep the process alive. The reader may have gone. */
function finish(output: string): void {
  process.stdout.on('error', () => process.exit(0)).write(output, () => process.exit(0));
}

/** Resolves as soon as the object is complete, without waiting for the input to close. */
function readPayload(): Promise<Json> {
  return new Promise((resolve, reject) => {
    let text = '';
    const attempt = (failure?: string): void => {
      const payload = parseObject(text);
      if (payload) resolve(payload);
      else if (failure) reject(new Error(failure));
    };
    // After a stall of the machine, timers run before the input that has arrived meanwhile is read.
    setTimeout(() => setImmediate(attempt, 'its input did not arrive in time'), INPUT_LIMIT_MS);
    process.stdin
      .setEncoding('utf8')
      .on('data', (chunk: string) => {
        if (text.length > INPUT_LIMIT_BYTES) {
          reject(new Error('its input is larger than 64 MB'));
          return;
        }
        text += chunk;
        if (chunk.trimEnd().endsWith('}')) attempt();
      })
      .on('end', () => attempt('its input is not a JSON object'))
      .on('error', reject);
  });
}

function parseObject(text: string): Json | undefined {
  try {
    // Trimming also drops the byte order mark that PowerShell adds.
    const value: unknown = JSON.parse(text.trim());
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** In a process of its own, so that neither a lock nor a large snapshot can hold the agent past the deadline. */
async function runJob(job: HookJob): Promise<string> {
  const { spawn } = await import('node:child_process');
  const child = spawn(process.execPath, [...process.argv.slice(1, 2), 'hook', JOB_OPTION, JSON.stringify(job)], {
    env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: true,
    windowsHide: true,
  });
  return new Promise((resolve, reject) => {
    const printed = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].setEncoding('utf8').on('data', (chunk: string) => (printed[name] += chunk));
    }
    const late = new Error('its work took too long, and went on in the background');
    setTimeout(reject, Math.max(job.deadline - Date.now(), 0), late);
    child.on('error', reject).on('close', (code, signal) => {
      if (code === 0) resolve(printed.stdout);
      else reject(new Error(`its work failed (${signal ?? String(code)}): ${printed.stderr.trim().slice(-500)}`));
    });
  });
}

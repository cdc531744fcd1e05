import * as fs from 'node:fs';
import { join } from 'node:path';
import type { EditorWindow } from '../../test/editor/support/window';
import { eventually } from '../../test/editor/support/patience';
import { sandbox, writeFile } from '../../test/support/sandbox';
import { formatMs } from './report';

/** While a file says so, it notes each pause of the event loop. At other times it does nothing, so idle means idle. */
const SOURCE = `
const fs = require('fs');
// The process's CPU time would include the engine's worker, which stalls nothing.
const cpuMs = () => parseInt(fs.readFileSync('/proc/thread-self/schedstat', 'utf8')) / 1e6;
exports.activate = () => {
  let timer;
  fs.watch(__dirname + '/wanted', () => {
    const on = fs.readFileSync(__dirname + '/wanted', 'utf8') === 'on';
    let [wall, cpu] = [performance.now(), cpuMs()];
    const tick = () => {
      const [ms, used] = [performance.now() - wall, cpuMs() - cpu];
      const pause = [ms, Math.min(ms, used)];
      if (ms > 10) fs.appendFileSync(__dirname + '/pauses', JSON.stringify(pause) + '\\n');
      [wall, cpu] = [performance.now(), cpuMs()];
    };
    clearInterval(timer);
    if (on) timer = setInterval(tick, 2);
    fs.writeFileSync(__dirname + '/state', on ? 'on' : 'off');
  });
  fs.writeFileSync(__dirname + '/pid', String(process.pid));
};`;

/** Reloads the window with an extension that shares the extension host with Baton and watches it. */
export async function attachProbe(window: EditorWindow) {
  const folder = sandbox('probe').root;
  const manifest = { name: 'probe', publisher: 'bench', version: '1.0.0', engines: { vscode: '^1.101.0' } };
  writeFile(join(folder, 'package.json'), JSON.stringify({ ...manifest, main: 'probe.js', activationEvents: ['*'] }));
  writeFile(join(folder, 'probe.js'), SOURCE);
  const pauses = writeFile(join(folder, 'pauses'), '');
  writeFile(join(folder, 'wanted'), 'off');
  const url = new URL(window.page.url());
  url.searchParams.set(
    'payload',
    JSON.stringify([['extensionDevelopmentPath', `vscode-remote://${url.host}${folder}`]]),
  );
  await window.load(url.href);
  const read = (name: string): string => fs.readFileSync(join(folder, name), 'utf8');
  const pid: number = await eventually(() => Number(read('pid')), 'the probe');
  const turn = (state: 'on' | 'off'): Promise<unknown> => {
    writeFile(join(folder, 'wanted'), state);
    return eventually(() => read('state') === state, `the probe to turn ${state}`);
  };
  return {
    pid,
    /** The longest stall during `work`, as table cells. By CPU time, it leaves out waiting for a busy machine. */
    async stallsDuring(work: () => Promise<unknown>): Promise<Record<string, string>> {
      fs.writeFileSync(pauses, '');
      await turn('on');
      await work();
      await turn('off');
      const seen = fs.readFileSync(pauses, 'utf8').split('\n').slice(0, -1);
      const longest = (column: number): string =>
        seen.length === 0 ? 'under 10 ms' : formatMs(Math.max(...seen.map((line) => JSON.parse(line)[column])));
      return { 'Longest stall': longest(0), 'Longest by CPU time': longest(1) };
    },
  };
}

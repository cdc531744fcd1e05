// npm start [-- DIR]: opens the demo, or DIR, in a throwaway editor that has Baton installed.
import { mkdtempSync, realpathSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { script } from './lib/project.mjs';

await script(async ([named, ...rest]) => {
  if (rest.length > 0 || named?.startsWith('-')) throw new Error('Usage: npm start [-- DIR]');
  // npm runs scripts in the checkout, wherever it was called from.
  const own = named && resolve(process.env.INIT_CWD ?? '.', named);
  if (own && !statSync(own, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`${own} is not a folder.`);

  const stopping = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stopping.abort());
  // A short name: the editor keeps sockets under it, and their paths have a length limit.
  const scratch = realpathSync.native(mkdtempSync(join(tmpdir(), 'baton-')));
  try {
    const { showDemo, showFolder } = await import('./demo/show.mjs');
    await (own ? showFolder(own, scratch, stopping.signal) : showDemo(scratch, stopping.signal));
  } catch (error) {
    // Ctrl+C also reaches whichever program was running, and makes it fail.
    if (!stopping.signal.aborted) throw error;
  } finally {
    rmSync(scratch, { recursive: true, force: true, maxRetries: 10 });
  }
});

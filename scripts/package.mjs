// npm run package [-- FILE]: writes baton.vsix, or FILE.
import { resolve } from 'node:path';
import { script } from './lib/project.mjs';

await script(async ([file]) => {
  const { packageVsix } = await import('./lib/vsix.mjs');
  await packageVsix(file && resolve(file));
});

// npm run test:windows [NAME…]: runs every test/windows/NAME.test.ts, or those named, on Windows' own Node.
// npm run test:windows -- FILE…: the same for any other test files. Anywhere but on Windows, Wine runs that Node.
import { basename, join } from 'node:path';
import { build, CACHE, chooseFiles, ROOT, script } from './lib/project.mjs';

/** The bundles lie as deep in the checkout as the helpers in them, which find its root from their own place. */
const BUNDLES = join(CACHE, 'windows');

/** Mocha's TypeScript loader needs a compiler built for Windows, which an install on another system lacks. */
async function bundle(file) {
  const esbuild = await import('esbuild');
  const outfile = join(BUNDLES, `${basename(file, '.ts')}.cjs`);
  await esbuild.build({
    entryPoints: [join(ROOT, file)],
    outfile,
    bundle: true,
    platform: 'node',
    packages: 'external',
    define: { 'import.meta.url': 'bundleUrl' },
    banner: { js: "const bundleUrl = require('node:url').pathToFileURL(__filename);" },
  });
  return outfile;
}

await script(async (names) => {
  const { mocha } = await import('./lib/mocha.mjs');
  const { mochaInWine } = await import('./lib/wine.mjs');
  const files = names[0]?.endsWith('.ts') ? names : chooseFiles('test/windows', '.test.ts', names);
  const total = { passed: 0, failed: 0, skipped: 0 };

  const runMocha = process.platform === 'win32' ? mocha : mochaInWine();
  build();
  for (const file of files) {
    const args = ['--no-config', '--timeout', '180000', '--fail-zero', await bundle(file)];
    const counts = await runMocha(args, (text) => process.stdout.write(text));
    for (const count of Object.keys(total)) total[count] += counts[count];
  }
  console.log(`${total.passed} passed, ${total.failed} failed, ${total.skipped} skipped`);
  return total.failed > 0 ? 1 : 0;
});

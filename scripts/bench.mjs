// npm run bench [NAME…]: runs every bench/NAME.bench.ts, or those named, one after another.
import { build, chooseFiles, node, script } from './lib/project.mjs';

await script((names) => {
  const files = chooseFiles('bench', '.bench.ts', names);
  build();
  const failed = files.filter((file) => {
    console.log(`\n== ${file} ==`);
    return !node(['node_modules/tsx/dist/cli.mjs', file]);
  });
  if (failed.length > 0) throw new Error(`Failed: ${failed.join(', ')}`);
});

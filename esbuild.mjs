import { build } from 'esbuild';

const shared = { bundle: true, minify: true, logLevel: 'warning', absWorkingDir: import.meta.dirname };
const node = {
  ...shared,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  // Its main entry bundles, and then fails to find its own files.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
};

const BUNDLES = {
  extension: { ...node, entryPoints: ['src/extension.ts'], outfile: 'dist/extension.js', external: ['vscode'] },
  cli: { ...node, entryPoints: ['src/cli/main.ts'], outfile: 'dist/cli.js', banner: { js: '#!/usr/bin/env node' } },
  webview: {
    ...shared,
    entryPoints: ['src/webview/main.tsx'],
    outfile: 'dist/webview/timeline.js',
    target: 'chrome130',
    loader: { '.ttf': 'file' },
  },
};

const named = process.argv.slice(2);
await Promise.all((named.length > 0 ? named : Object.keys(BUNDLES)).map((name) => build(BUNDLES[name])));

import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { thirdPartyNotices } from './scripts/lib/notices.mjs';

/** The saved index is believed only by a build of the same source and libraries, since it holds prices too. */
function sourceDigest() {
  const folder = join(import.meta.dirname, 'src');
  const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.ts'));
  return [...names.sort(), '../package.json']
    .reduce((hash, name) => hash.update(readFileSync(join(folder, name))), createHash('sha256'))
    .digest('hex');
}

const shared = { bundle: true, minify: true, metafile: true, logLevel: 'warning', absWorkingDir: import.meta.dirname };
const node = {
  ...shared,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  define: { 'process.env.BATON_BUILD': JSON.stringify(sourceDigest()) },
  // Its main entry bundles, and then fails to find its own files.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
};

/**
 * Parts of the command that are files of their own, by the path that `import()` names them with. Node parses a whole
 * file before it runs any of it, which would triple the time of a hook. Parts share no state: pass them plain data.
 */
const CLI_PARTS = {
  './program': { in: 'src/cli/program.ts', out: 'cli-program' },
  '../engine/agents/hookJob': { in: 'src/engine/agents/hookJob.ts', out: 'cli-hook-job' },
  '../../mcp/server': { in: 'src/mcp/server.ts', out: 'cli-mcp' },
  './prices': { in: 'src/engine/usage/prices.ts', out: 'cli-prices' },
};
const loadPartsOnDemand = {
  name: 'load parts on demand',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^\./ }, ({ kind, path }) =>
      kind === 'dynamic-import' && CLI_PARTS[path]
        ? { path: `./${CLI_PARTS[path].out}.js`, external: true }
        : undefined,
    ),
};

/** Gives `sources/connectors.ts` a registry that holds only each tool's `connector.ts`. */
const connectorsAlone = {
  name: 'connectors alone',
  setup(bundler) {
    bundler.onResolve({ filter: /^\.$/ }, ({ importer, resolveDir }) =>
      importer.endsWith('connectors.ts') ? { path: resolveDir, namespace: 'connectors' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'connectors' }, ({ path }) => {
      const files = readdirSync(path, { recursive: true }).filter((name) => /[\\/]connector\.ts$/.test(name));
      const tools = files.sort().map((name) => `require(${JSON.stringify(join(path, name))})`);
      return { contents: `export const SOURCES = [${tools.join()}];`, resolveDir: path };
    });
  },
};

const BUNDLES = {
  extension: { ...node, entryPoints: ['src/extension.ts'], outfile: 'dist/extension.js', external: ['vscode'] },
  worker: { ...node, entryPoints: ['src/engine/worker/main.ts'], outfile: 'dist/worker.js' },
  cli: {
    ...node,
    entryPoints: [{ in: 'src/cli/main.ts', out: 'cli' }, ...Object.values(CLI_PARTS)],
    outdir: 'dist',
    banner: { js: '#!/usr/bin/env node' },
    plugins: [loadPartsOnDemand, connectorsAlone],
    // `require` is faster than starting the loader for ES modules.
    supported: { 'dynamic-import': false },
  },
  webview: {
    ...shared,
    entryPoints: { timeline: 'src/webview/main.tsx', overview: 'src/webview/overview/main.tsx' },
    outdir: 'dist/webview',
    target: 'chrome130',
    loader: { '.ttf': 'file' },
  },
};

const named = process.argv.slice(2).filter((argument) => argument !== '--debug');
const debugging = process.argv.includes('--debug') ? { minify: false, sourcemap: 'inline' } : {};
const names = named.length > 0 ? named : Object.keys(BUNDLES);
const results = await Promise.all(names.map((name) => build({ ...BUNDLES[name], ...debugging })));
const metafiles = results.map(({ metafile }) => metafile);
writeFileSync(
  join(import.meta.dirname, 'dist', 'THIRD-PARTY-NOTICES.txt'),
  thirdPartyNotices(import.meta.dirname, metafiles),
);

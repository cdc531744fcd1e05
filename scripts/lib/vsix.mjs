import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build, ROOT } from './project.mjs';

export const VSIX = join(ROOT, 'baton.vsix');

export function packageVsix(packagePath = VSIX) {
  build();
  return packageLastBuild(packagePath);
}

/** Packages dist/ as it is. vsce works on a copy, because it would walk every file of `.cache/` first. */
export async function packageLastBuild(packagePath) {
  const stage = mkdtempSync(join(tmpdir(), 'baton-vsix-'));
  try {
    const allowed = readFileSync(join(ROOT, '.vscodeignore'), 'utf8').match(/(?<=^!)[^/\r\n]+/gm);
    for (const name of ['.vscodeignore', ...allowed].filter((name) => existsSync(join(ROOT, name)))) {
      cpSync(join(ROOT, name), join(stage, name), { recursive: true });
    }
    // The repository's README links to files that the editor's page for an extension cannot open.
    cpSync(join(ROOT, 'docs', 'store-page.md'), join(stage, 'README.md'));
    const { createVSIX } = await import('@vscode/vsce');
    await createVSIX({ cwd: stage, packagePath, dependencies: false, allowMissingRepository: true });
    return packagePath;
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
}

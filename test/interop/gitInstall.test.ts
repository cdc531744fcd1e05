import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { assertInstalledCliWorks, output } from '../support/installed';
import { REPOSITORY, sandbox } from '../support/sandbox';

describe('npm, installing the last commit from a git URL', function () {
  this.timeout(900_000);
  const url = `git+${pathToFileURL(REPOSITORY)}`;
  // npm builds the clone, for which it needs the caller's registry settings.
  const install = (box, ...args) => output('npm', ['install', '--no-audit', ...args, url], { cwd: box.base });

  it('gives a project a working CLI', () => {
    const box = sandbox();
    install(box, '--prefix', box.base);
    assertInstalledCliWorks(box, join(box.base, 'node_modules', '.bin'));
  });

  it('gives a working CLI with --global', () => {
    const box = sandbox();
    install(box, '--global', '--prefix', box.base);
    assertInstalledCliWorks(box, process.platform === 'win32' ? box.base : join(box.base, 'bin'));
  });
});

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { assertInstalledCliWorks, output } from '../support/installed';
import { REPOSITORY, sandbox } from '../support/sandbox';

/** npm 10 runs `prepare` in spite of --ignore-scripts, which would rewrite dist/ under the tests that run beside this. */
const NO_SCRIPTS = ['--ignore-scripts', ...(process.platform === 'win32' ? [] : ['--script-shell', 'true'])];

describe('the package that npm pack makes', function () {
  this.timeout(180_000);

  it('holds only the CLI, which installs with no network and works', () => {
    const box = sandbox();
    const npm = (...args) =>
      output('npm', [...args, '--offline', '--no-update-notifier'], { cwd: box.base, env: box.env });
    const [{ filename, files }] = JSON.parse(npm('pack', REPOSITORY, ...NO_SCRIPTS, '--json'));
    const unexpected = files.filter(
      ({ path }) => !/^(package\.json|README\.md|LICENSE|dist\/(cli[\w-]*\.js|THIRD-PARTY-NOTICES\.txt))$/.test(path),
    );
    assert.deepEqual(unexpected, []);

    const prefix = join(box.base, 'global');
    npm('install', '--global', '--prefix', prefix, join(box.base, filename));
    assertInstalledCliWorks(box, process.platform === 'win32' ? prefix : join(prefix, 'bin'));
  });
});

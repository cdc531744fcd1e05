// npm's `prepare` step, which builds dist/ after `npm install`, before `npm pack`, and in an install from git.
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build, ROOT, script } from './lib/project.mjs';

/**
 * For `npm install --global git+…`, npm prepares its temporary clone with --global still on. That installs no
 * dependencies (`script` does), and links the destination to the clone, which npm then deletes, leaving no `baton`.
 */
function undoLinkToClone() {
  const { npm_config_global: global, npm_config_global_prefix: prefix } = process.env;
  if (global !== 'true' || !basename(ROOT).startsWith('git-clone')) return;
  const destination = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', 'baton');
  if (!existsSync(destination) || realpathSync(destination) !== realpathSync(ROOT)) return;
  unlinkSync(destination);
  mkdirSync(destination);
}

await script(() => {
  build();
  undoLinkToClone();
});

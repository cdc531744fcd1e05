import { existsSync } from 'node:fs';
import which from 'which';
import { Missing } from './project.mjs';

const ON_PATH = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'microsoft-edge'];
const MAC_APPS = ['Google Chrome', 'Chromium', 'Microsoft Edge'];

export function findBrowser() {
  const found = [
    process.env.BATON_BROWSER,
    ...ON_PATH.map((name) => which.sync(name, { nothrow: true })),
    ...MAC_APPS.map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`),
  ].find((path) => path && existsSync(path));
  if (found) return found;
  throw new Missing(
    'No Chromium or Chrome was found. Install one (Debian: `sudo apt-get install chromium`; ' +
      'macOS: `brew install --cask google-chrome`), or set BATON_BROWSER to its path.',
  );
}

/**
 * A headless browser that can reach nothing but 127.0.0.1, as a Playwright context with these `options`.
 * Its profile is on disk in `folder`, because only there does it keep the compiled workbench from window to window.
 */
export async function launchBrowser(folder, options) {
  const { chromium } = await import('playwright-core');
  return chromium.launchPersistentContext(folder, {
    ...options,
    executablePath: findBrowser(),
    timeout: 180_000,
    args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
}

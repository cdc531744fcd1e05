/*
 * A real editor: code-server with the packaged extension, and a browser. All suites of a run share one, and each finds
 * it with a clean profile and home.
 *
 *   describe('the tree', () => {
 *     const editor = useEditor();
 *     it('shows a session', async () => {
 *       const box = editor.sandbox();
 *       const window = await editor.open(box.root);
 *       baton(box, 'connect', 'aider');
 *       await window.tree.show();
 *       await window.tree.row('aider').waitFor();
 *     });
 *   });
 *
 * `npm test -- test/editor/NAME.test.ts` packages a .vsix of its own, so runs do not disturb each other.
 * To use one that is already made: `npm run package -- /tmp/x.vsix`, then set BATON_VSIX=/tmp/x.vsix.
 * A failed test leaves a picture of each window, and Baton's log, in .cache/screenshots.
 */
import * as fs from 'node:fs';
import { basename, join } from 'node:path';
import which from 'which';
import { launchBrowser } from '../../../scripts/lib/browser.mjs';
import { findCodeServer, startCodeServer } from '../../../scripts/lib/codeServer.mjs';
import { Profile } from '../../../scripts/lib/profile.mjs';
import { AGENTS, writeBaton, writeStandIns } from '../../../scripts/lib/programs.mjs';
import { packageVsix } from '../../../scripts/lib/vsix.mjs';
import { sandbox, writeFile } from '../../support/sandbox';
import { eventually, PATIENCE_MS } from './patience';
import { SCRIPTED_CHAT } from './scriptedChat';
import { EditorWindow, SCREENSHOTS } from './window';

const SUITE_TIMEOUT_MS = 600_000;

/** The editor's PATH holds these and no more, so that no test can start an agent installed on this machine. */
const SYSTEM_PROGRAMS = 'bash sh env git ps cat ls rm sed grep uname dirname basename readlink'.split(' ');

/** Everything a test reads must be in the page, and hold still. */
const SETTINGS = {
  'editor.minimap.enabled': false,
  // Opening a script would start a TypeScript server, which takes seconds of processor time.
  'files.associations': { '*.js': 'plaintext', '*.ts': 'plaintext' },
  'files.autoSave': 'off',
  'files.hotExit': 'off',
  'security.workspace.trust.startupPrompt': 'never',
  'terminal.integrated.enablePersistentSessions': false,
  'terminal.integrated.gpuAcceleration': 'off',
  'window.confirmBeforeClose': 'never',
  'workbench.colorTheme': 'Dark Modern',
  // On a slow machine a webview takes the focus back late, which would close a list that has just opened.
  'workbench.quickOpen.closeOnFocusLost': false,
  'workbench.reduceMotion': 'on',
};

const settingsFor = ({ settings, trust = false }) => ({
  ...SETTINGS,
  'security.workspace.trust.enabled': trust,
  ...settings,
});

let packaged;
export const vsix = () => (packaged ??= process.env.BATON_VSIX ?? packageVsix(join(sandbox().base, 'baton.vsix')));

export class Editor {
  #box = sandbox();
  #launchLog = writeFile(join(this.#box.base, 'launches.jsonl'), '');
  #options;
  #browser;
  #earlierLogs = [];
  server;
  profile;
  windows = [];
  /** The home folder of the extension, where agents' transcripts belong. */
  home = this.#box.home;
  /** The only folder on the editor's PATH. It holds `baton` and the stand-in agents. */
  bin = join(this.#box.base, 'bin');

  /** Options: user `settings`, more `env`, stand-in `agents`, another `vsix`, and `trust` to open in Restricted Mode. */
  constructor(options = {}) {
    this.#options = options;
  }

  async start() {
    const { env, agents = AGENTS } = this.#options;
    writeBaton(this.bin);
    writeStandIns(this.bin, this.#launchLog, agents);
    fs.symlinkSync(process.execPath, join(this.bin, 'node'));
    for (const path of SYSTEM_PROGRAMS.map((name) => which.sync(name, { nothrow: true })).filter(Boolean)) {
      fs.symlinkSync(path, join(this.bin, basename(path)));
    }
    this.profile = new Profile(join(this.#box.base, 'profile'), settingsFor(this.#options));
    this.server = await startCodeServer({
      command: findCodeServer(),
      profile: this.profile,
      vsix: this.#options.vsix ?? (await vsix()),
      env: { ...this.#box.env, PATH: this.bin, SHELL: which.sync('bash'), LANG: 'C.UTF-8', ...env },
      trust: true,
      flags: ['--enable-proposed-api', SCRIPTED_CHAT],
    });
    const browserBox = sandbox();
    this.#browser = await launchBrowser(browserBox.root, {
      env: browserBox.env,
      viewport: { width: 1400, height: 900 },
      deviceScaleFactor: this.#options.scale,
      timezoneId: env?.TZ ?? 'UTC',
      locale: 'en-US',
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    this.#browser.setDefaultTimeout(PATIENCE_MS);
  }

  /** With every window closed, forgets all that earlier ones left, and takes new `settings` and `trust`. */
  async reset(options) {
    for (const name of fs.readdirSync(this.home)) fs.rmSync(join(this.home, name), { recursive: true, maxRetries: 5 });
    fs.writeFileSync(this.#launchLog, '');
    this.#earlierLogs = this.#logFiles();
    this.profile.reset(settingsFor(options));

    // The browser holds the layout, the extension's state and secrets, and the list of trusted folders.
    const page = await this.#browser.newPage();
    const devTools = await this.#browser.newCDPSession(page);
    const { origin } = new URL(this.server.url);
    await devTools.send('Storage.clearDataForOrigin', { origin, storageTypes: 'indexeddb,local_storage' });
    await page.close();
  }

  async stop() {
    await this.#browser?.close();
    await this.server?.stop();
  }

  /** A new project folder that shares the editor's home. */
  sandbox(name) {
    const box = sandbox(name);
    return { ...box, home: this.home, env: { ...box.env, HOME: this.home, USERPROFILE: this.home } };
  }

  /** Opens a window on a folder, or on a multi-root workspace given a list. Call it again for a second window. */
  async open(folders) {
    const window = new EditorWindow(await this.#browser.newPage(), this.profile);
    this.windows.push(window);
    if (Array.isArray(folders)) {
      window.workspaceFile = join(sandbox().base, 'test.code-workspace');
      window.setFolders(folders);
    }
    const query = window.workspaceFile ? { workspace: window.workspaceFile } : { folder: folders };
    await window.load(`${this.server.url}?${new URLSearchParams(query)}`);
    if (Array.isArray(folders)) await window.ensureFolders(folders);
    return window;
  }

  /** What the stand-in agents were started with so far: `{ name, args, cwd, briefingPath, briefing }` each. */
  launches() {
    const lines = fs.readFileSync(this.#launchLog, 'utf8').split('\n');
    return lines.slice(0, -1).map((line) => JSON.parse(line));
  }

  /** Runs `action`, and resolves with the launch that it causes. */
  async launchedBy(action) {
    const before = this.launches().length;
    await action();
    return eventually(() => this.launches()[before], 'an agent to be started');
  }

  /** Baton's log channel, from every window since the last reset. */
  log() {
    const files = this.#logFiles().filter((file) => !this.#earlierLogs.includes(file));
    return files.map((file) => fs.readFileSync(file, 'utf8')).join('');
  }

  /** Resolves once Baton has read a folder. The manifest's welcome text shows before that. */
  started() {
    return eventually(() => this.log().includes('; checkpoints are'), 'Baton to start');
  }

  #logFiles() {
    const logs = join(this.profile.userData, 'logs');
    const paths = fs.readdirSync(logs, { recursive: true, encoding: 'utf8' });
    return paths.filter((path) => basename(path) === 'Baton.log').map((path) => join(logs, path));
  }

  async keepEvidence(title) {
    const name = `failed-${title.replace(/\W+/g, '-').slice(0, 100)}`;
    const open = this.windows.filter((window) => !window.page.isClosed());
    for (const [index, window] of open.entries()) {
      await window.screenshot(`${name}-${index + 1}`);
      // By now, a notification that explains the failure has folded away.
      await window.page.locator('[id="status.notifications"] a').dispatchEvent('click');
      await window.screenshot(`${name}-${index + 1}-notifications`);
    }
    writeFile(join(SCREENSHOTS, `${name}.log`), this.log());
  }
}

/** The editors of this run, by the options that cannot change once one has started. */
const shared = new Map();

function sharedEditor(options, suite) {
  const key = JSON.stringify(options);
  if (shared.has(key)) return shared.get(key);
  const editor = new Editor(options);
  let started;
  shared.set(key, { editor, start: () => (started ??= editor.start()) });

  let root = suite;
  while (root.parent) root = root.parent;
  root.afterAll('stop the editor', () => editor.stop());
  return shared.get(key);
}

/** Call first in a `describe`. A window opened by a test closes with it; one opened in `before` lasts for the suite. */
export function useEditor({ settings, trust, ...fixed } = {}) {
  const hook = before('get a clean editor', async () => {
    await start();
    await editor.reset({ settings, trust });
  });
  const { editor, start } = sharedEditor(fixed, hook.parent);
  // Whatever the suite declares from here on inherits its timeout.
  for (const timed of [hook, hook.parent]) timed.timeout(SUITE_TIMEOUT_MS);

  let lasting;
  const closeWindowsFrom = async (index) => {
    for (const window of editor.windows.splice(index)) await window.close();
  };
  beforeEach(() => void (lasting = editor.windows.length));
  afterEach('close the test’s windows', async function () {
    if (this.currentTest.isFailed()) await editor.keepEvidence(this.currentTest.fullTitle());
    await closeWindowsFrom(lasting);
  });
  after('close the suite’s windows', () => closeWindowsFrom(0));
  return editor;
}

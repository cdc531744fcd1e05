/*
 * A real editor for a suite: code-server with the packaged extension, a clean profile and home, and a browser.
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
 * `npx mocha test/editor/NAME.test.ts` builds and packages a .vsix of its own, so runs do not disturb each other.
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
import { EditorWindow, SCREENSHOTS } from './window';

const SUITE_TIMEOUT_MS = 600_000;

/** The editor's PATH holds these and no more, so that no test can start an agent installed on this machine. */
const SYSTEM_PROGRAMS = 'bash sh env git ps cat ls rm sed grep uname dirname basename readlink'.split(' ');

/** Everything a test reads must be in the page, and hold still. */
const SETTINGS = {
  'editor.minimap.enabled': false,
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

let packaged;
const vsix = () => (packaged ??= process.env.BATON_VSIX ?? packageVsix(join(sandbox().base, 'baton.vsix')));

export class Editor {
  #box = sandbox();
  #launchLog = writeFile(join(this.#box.base, 'launches.jsonl'), '');
  #options;
  #browser;
  #context;
  server;
  profile;
  windows = [];
  /** The home folder of the extension, where agents' transcripts belong. */
  home = this.#box.home;
  /** The only folder on the editor's PATH. It holds `baton` and the stand-in agents. */
  bin = join(this.#box.base, 'bin');

  /** Options: user `settings`, more `env`, the stand-in `agents` to have, and `trust` to open in Restricted Mode. */
  constructor(options = {}) {
    this.#options = options;
  }

  async start() {
    const { settings, env, trust, agents = AGENTS } = this.#options;
    writeBaton(this.bin);
    writeStandIns(this.bin, this.#launchLog, agents);
    fs.symlinkSync(process.execPath, join(this.bin, 'node'));
    for (const path of SYSTEM_PROGRAMS.map((name) => which.sync(name, { nothrow: true })).filter(Boolean)) {
      fs.symlinkSync(path, join(this.bin, basename(path)));
    }
    this.profile = new Profile(join(this.#box.base, 'profile'), { ...SETTINGS, ...settings });
    this.server = await startCodeServer({
      command: findCodeServer(),
      profile: this.profile,
      vsix: await vsix(),
      env: { ...this.#box.env, PATH: this.bin, SHELL: which.sync('bash'), LANG: 'C.UTF-8', ...env },
      trust,
    });
    this.#browser = await launchBrowser(sandbox().env);
    this.#context = await this.#browser.newContext({
      viewport: { width: 1400, height: 900 },
      deviceScaleFactor: this.#options.scale,
      timezoneId: env?.TZ ?? 'UTC',
      locale: 'en-US',
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    this.#context.setDefaultTimeout(PATIENCE_MS);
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
    const window = new EditorWindow(await this.#context.newPage(), this.profile);
    this.windows.push(window);
    if (Array.isArray(folders)) {
      window.workspaceFile = join(sandbox().base, 'test.code-workspace');
      window.setFolders(folders);
    }
    const query = window.workspaceFile ? { workspace: window.workspaceFile } : { folder: folders };
    await window.load(`${this.server.url}?${new URLSearchParams(query)}`);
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

  /** Baton's log channel, from every window so far. */
  log() {
    const logs = join(this.profile.userData, 'logs');
    return fs
      .readdirSync(logs, { recursive: true, encoding: 'utf8' })
      .filter((path) => basename(path) === 'Baton.log')
      .map((path) => fs.readFileSync(join(logs, path), 'utf8'))
      .join('');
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

/** Call first in a `describe`. A window opened by a test closes with it; one opened in `before` lasts for the suite. */
export function useEditor(options) {
  const editor = new Editor(options);
  let lasting;
  const hook = before('start the editor', () => editor.start());
  // Whatever the suite declares from here on inherits its timeout.
  for (const timed of [hook, hook.parent]) timed.timeout(SUITE_TIMEOUT_MS);
  beforeEach(() => void (lasting = editor.windows.length));
  afterEach('close windows', async function () {
    if (this.currentTest.isFailed()) await editor.keepEvidence(this.currentTest.fullTitle());
    for (const window of editor.windows.splice(lasting)) await window.close();
  });
  after('stop the editor', () => editor.stop());
  return editor;
}

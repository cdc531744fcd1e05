import { join } from 'node:path';
import { REPOSITORY, writeFile } from '../../support/sandbox';
import { eventually, textHolding } from './patience';
import { Tree } from './tree';
import { Dialog, Notifications, QuickInput, Terminal } from './widgets';

export const SCREENSHOTS = join(REPOSITORY, '.cache', 'screenshots');

/** Each theme's name in the settings, and the class that the workbench has while it shows. */
const THEMES = {
  dark: ['Dark Modern', 'vs-dark'],
  light: ['Light Modern', 'vs'],
  highContrast: ['Default High Contrast', 'hc-black'],
};

/** One window of the editor. Parts are Playwright locators; text is matched by a substring or a RegExp. */
export class EditorWindow {
  workspaceFile;

  constructor(page, profile) {
    this.page = page;
    this.profile = profile;
    this.tree = new Tree(page);
    this.quickInput = new QuickInput(page);
    this.notifications = new Notifications(page);
    this.dialog = new Dialog(page);
    this.terminal = new Terminal(page, this.quickInput);
    /** The content of the webview that is showing. */
    this.timeline = page.frameLocator('iframe.webview:visible').frameLocator('#active-frame');
    /** Baton's item. */
    this.statusBar = page.locator('.statusbar-item[id^="baton.baton"]');
    this.activeTab = page.locator('.editor-group-container.active .tab.active');
  }

  async load(url) {
    await this.page.goto(url, { waitUntil: 'commit' });
    await this.tree.icon.waitFor({ timeout: 180_000 });
  }

  /** By the editor's own command, which saves the window's state first. Loading the page again does not. */
  async reload() {
    const reloaded = this.page.waitForEvent('domcontentloaded');
    await this.quickInput.open('>Developer: Reload Window');
    await this.quickInput.row('Developer: Reload Window').waitFor();
    await this.page.keyboard.press('Enter');
    await reloaded;
    await this.tree.icon.waitFor();
  }

  /** Leaving the page first tells the server to end this window's extension host, which it would keep for hours. */
  async close() {
    if (this.page.isClosed()) return;
    await this.page.goto('about:blank');
    await this.page.close();
  }

  /** Runs a command from the palette, by its full title. */
  command(title) {
    return this.quickInput.command(title);
  }

  /** Sets the folders of a multi-root window. */
  setFolders(folders) {
    writeFile(this.workspaceFile, JSON.stringify({ folders: folders.map((path) => ({ path })) }));
  }

  /** The editor sometimes starts a multi-root window with no folders, and has them once their file is saved again. */
  ensureFolders(folders) {
    const row = this.page.locator('.explorer-folders-view .monaco-list-row').first();
    return eventually(async () => {
      this.setFolders(folders);
      await row.waitFor({ timeout: 5_000 });
      return true;
    }, 'the folders in the Explorer');
  }

  async openFile(name) {
    await this.quickInput.open(name);
    await this.quickInput.pick(name.split('/').at(-1));
    await this.activeTab.filter({ hasText: name.split('/').at(-1) }).waitFor();
  }

  /** The lines of the active text editor that are on screen. */
  editorText() {
    return this.page.locator('.editor-group-container.active .view-line').evaluateAll((lines) =>
      lines
        .sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top)
        .map((line) => line.textContent.replaceAll('\u00a0', ' '))
        .join('\n'),
    );
  }

  waitForEditorText(text) {
    return textHolding(() => this.editorText(), text);
  }

  /** Points at a part of the window, and resolves with the text of its tooltip. */
  async tooltip(locator) {
    await this.page.mouse.move(0, 0);
    const hover = this.page.locator('.workbench-hover:visible');
    await hover.waitFor({ state: 'hidden' });
    await locator.hover();
    return (await hover.innerText()).replaceAll('\u00a0', ' ');
  }

  clipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** `dark`, `light` or `highContrast`, for every window of this editor. */
  async setTheme(theme) {
    const [name, className] = THEMES[theme];
    this.profile.configure({ 'workbench.colorTheme': name });
    await this.page.locator(`.monaco-workbench.${className}`).waitFor();
  }

  resize(width, height) {
    return this.page.setViewportSize({ width, height });
  }

  async screenshot(name) {
    const path = join(SCREENSHOTS, `${name}.png`);
    await this.page.screenshot({ path });
    return path;
  }
}

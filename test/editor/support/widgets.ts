import { eventually, textHolding } from './patience';
import { clickInRow } from './pointer';

/** The palette, quick picks and input boxes, which are all one widget. */
export class QuickInput {
  constructor(page) {
    this.page = page;
    this.widget = page.locator('.quick-input-widget');
    this.input = this.widget.locator('.quick-input-box input');
    this.title = this.widget.locator('.quick-input-title');
    this.focused = this.widget.locator('.monaco-list-row.focused');
  }

  /** Opens quick access on `text`: a file name, or `>` and a command. */
  async open(text) {
    await eventually(async () => {
      // A webview passes keys on late, or not at all while it loads.
      await this.page.evaluate(() => document.activeElement?.tagName === 'IFRAME' && document.activeElement.blur());
      await this.page.keyboard.press('F1');
      await this.input.waitFor({ timeout: 5_000 });
      return (await this.input.inputValue()).startsWith('>');
    }, 'the palette');
    await this.input.fill(text);
  }

  async command(title) {
    const row = this.widget.locator('.monaco-list-row', { has: this.page.getByText(title, { exact: true }) }).first();
    // The palette lists what was there when it opened, and Baton may still have been starting.
    await eventually(async () => {
      await this.open(`>${title}`);
      try {
        await row.waitFor({ timeout: 5_000 });
        return true;
      } catch (error) {
        await this.cancel();
        throw error;
      }
    }, `"${title}" in the palette`);
    await clickInRow(row);
  }

  /** The first row with this text. */
  row(text) {
    return this.widget.locator('.monaco-list-row:visible', { hasText: text }).first();
  }

  /** The rows on screen, from the top: `{ label, text, checked }` each. Wait for one of them first. */
  rows() {
    return this.widget.locator('.monaco-list-row').evaluateAll((rows) =>
      rows
        .sort((a, b) => a.dataset.index - b.dataset.index)
        .map((row) => ({
          label: row.querySelector('.label-name').textContent.trim(),
          text: row.innerText,
          checked: row.ariaChecked === 'true',
        })),
    );
  }

  /** Chooses a row; in a list of tick boxes, toggles it. */
  pick(text) {
    return clickInRow(this.row(text).locator('.label-name').first());
  }

  /** Answers an input box, once its title, prompt or placeholder holds `question`. */
  async answer(question, text) {
    const asked = async () => `${await this.widget.innerText()} ${await this.input.getAttribute('placeholder')}`;
    await this.input.waitFor();
    await textHolding(asked, question);
    await this.input.fill(text);
    await this.accept();
  }

  accept() {
    return this.input.press('Enter');
  }

  async cancel() {
    await this.page.keyboard.press('Escape');
    await this.widget.waitFor({ state: 'hidden' });
  }
}

export class Notifications {
  constructor(page) {
    this.all = page.locator('.notification-list-item:visible');
  }

  /** The first one showing with this text. */
  with(text) {
    return this.all.filter({ hasText: text }).first();
  }

  click(text, button) {
    return this.with(text).getByRole('button', { name: button }).first().click();
  }
}

/** A modal message. */
export class Dialog {
  constructor(page) {
    this.box = page.locator('.monaco-dialog-box');
  }

  text() {
    return this.box.innerText();
  }

  click(button) {
    return this.box.getByRole('button', { name: button }).first().click();
  }
}

/** The terminal that is showing. */
export class Terminal {
  constructor(page, quickInput) {
    this.page = page;
    this.quickInput = quickInput;
    this.screen = page.locator('.terminal-wrapper.active .xterm:visible').last();
  }

  /** Starts a shell in the workspace. */
  async open() {
    await this.quickInput.command('Terminal: Create New Terminal');
    await this.waitFor(/[$#] *$/m);
  }

  async run(line) {
    await this.screen.locator('textarea').focus();
    await this.page.keyboard.insertText(line);
    await this.page.keyboard.press('Enter');
  }

  /** The lines on screen. */
  async text() {
    const lines = await this.screen.locator('.xterm-rows > div').allTextContents();
    return lines.join('\n').replaceAll('\u00a0', ' ');
  }

  waitFor(wanted) {
    return textHolding(() => this.text(), wanted);
  }
}

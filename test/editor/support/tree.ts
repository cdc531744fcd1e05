import { eventually } from './patience';
import { clickInRow } from './pointer';

/** Baton's side bar. A `row` argument is its text, a RegExp, or a locator from `row()`. */
export class Tree {
  constructor(page) {
    this.page = page;
    this.icon = page.locator('.activitybar .action-item').filter({ has: page.locator('[aria-label^="Baton"]') });
    this.badge = this.icon.locator('.badge-content');
    this.view = page.locator('.part.sidebar');
    this.welcome = this.view.locator('.welcome-view-content');
    this.message = this.view.locator('.message:visible');
    this.selected = this.view.locator('.monaco-list-row.selected');
  }

  async show() {
    // A click on the icon of the view that is showing would hide it.
    if ((await this.icon.getAttribute('aria-selected')) !== 'true') await this.icon.click();
    await this.view.locator('.title-label', { hasText: 'Baton' }).waitFor();
  }

  /** Drags the side bar's edge. */
  async setWidth(width) {
    const box = await this.view.boundingBox();
    const middle = box.y + box.height / 2;
    await this.page.mouse.move(box.x + box.width, middle);
    await this.page.mouse.down();
    await this.page.mouse.move(box.x + width, middle);
    await this.page.mouse.up();
  }

  /** The first row with this text. */
  row(row) {
    return row.waitFor ? row : this.view.locator('.monaco-list-row', { hasText: row }).first();
  }

  /** The rows on screen, from the top: `{ label, description, icon, level, expanded }` each. */
  rows() {
    return this.view.locator('.monaco-list-row').evaluateAll((rows) =>
      rows
        .sort((a, b) => a.dataset.index - b.dataset.index)
        .map((row) => ({
          label: row.querySelector('.label-name')?.textContent,
          description: row.querySelector('.label-description')?.textContent ?? '',
          icon: /codicon-([\w-]+)/.exec(row.querySelector('.custom-view-tree-node-item-icon')?.className)?.[1],
          level: Number(row.ariaLevel),
          expanded: row.ariaExpanded === 'true',
        })),
    );
  }

  /** What a session's row shows however long its title is: `{ letters, sign, color, spoken }`. */
  marks(row) {
    return this.row(row).evaluate((element) => {
      const icon = getComputedStyle(element.querySelector('.custom-view-tree-node-item-icon')).backgroundImage;
      const svg = atob(decodeURIComponent(/base64(?:,|%2C)([^"]*)/.exec(icon)[1]));
      const label = element.querySelector('.monaco-icon-label');
      return {
        letters: /([^>]*)<\/text>/.exec(svg)[1],
        sign: /"(.*)"/.exec(getComputedStyle(label, '::after').content)?.[1] ?? '',
        color: getComputedStyle(label).color,
        spoken: element.ariaLabel,
      };
    });
  }

  click(row) {
    return clickInRow(this.row(row).locator('.label-name'));
  }

  async expand(row) {
    const locator = this.row(row);
    await eventually(async () => {
      if ((await locator.getAttribute('aria-expanded')) === 'true') return true;
      await clickInRow(locator.locator('.monaco-tl-twistie'));
    }, `${row} to expand`);
  }

  /** Clicks one of the buttons that a row shows under the pointer. */
  async inlineAction(row, title) {
    await this.row(row).hover();
    await this.row(row).getByRole('button', { name: title }).click();
  }

  async titleAction(title) {
    await this.view.hover();
    await this.view.getByRole('button', { name: title }).first().click();
  }

  /** Opens a row's context menu, and resolves with its items' titles. */
  async openMenu(row) {
    await clickInRow(this.row(row).locator('.label-name'), { button: 'right' });
    const items = this.page.locator('.monaco-menu .action-label:not(.separator)');
    await items.first().waitFor();
    return items.allInnerTexts();
  }

  /** Several titles lead through a submenu. */
  async contextMenu(row, ...titles) {
    await this.openMenu(row);
    for (const title of titles) {
      // A menu ignores clicks for its first moments, but not keys.
      await this.page.locator('.monaco-menu .action-label', { hasText: title }).first().hover();
      await this.page.locator('.monaco-menu .action-item.focused', { hasText: title }).last().waitFor();
      if (title === titles.at(-1)) await this.page.keyboard.press('Enter');
    }
  }
}

// npm run screenshots: plays the demo in a real editor, and writes the README's pictures to docs/images/.
import { join } from 'node:path';
import { ROOT, script } from './lib/project.mjs';

const SESSION = 'Find the nearest station';
const SETTINGS = {
  'breadcrumbs.enabled': false,
  'git.decorations.enabled': false,
  'scm.countBadge': 'off',
  'window.commandCenter': false,
  'window.title': '${rootName}',
};
/** A bare Linux machine's default font is far wider than any desktop's. */
const useDesktopFont = (element) => (element.style.fontFamily = 'Inter, system-ui');

await script(async () => {
  const { require } = await import('tsx/cjs/api');
  const { Editor } = require('../test/editor/support/editor.ts', import.meta.url);
  const { createDemo } = await import('./demo/demo.mjs');

  const editor = new Editor({ settings: SETTINGS });
  try {
    await editor.start();
    const { base, home, env } = editor.sandbox();
    const { project, story } = await createDemo({ folder: base, home, env });
    const window = await editor.open(project.root);
    const shoot = async (name) => {
      await window.page.mouse.move(0, 0);
      await window.tree.view.locator('.monaco-progress-container.active').first().waitFor({ state: 'hidden' });
      await window.page.screenshot({ path: join(ROOT, 'docs', 'images', `${name}.png`) });
    };

    await window.tree.show();
    await window.tree.setWidth(380);
    await window.tree.click(SESSION);
    await window.timeline.getByRole('heading', { name: SESSION }).waitFor();
    await window.timeline.locator('body').evaluate(useDesktopFont);
    await window.page.locator('.monaco-workbench').evaluate(useDesktopFont);
    for await (const line of story) console.log(line);
    await window.notifications.with('usage limit').waitFor();
    await window.tree.expand(SESSION);
    await window.tree.row('Search by distance works').waitFor();
    await window.command('Notifications: Clear All Notifications');
    await shoot('timeline');

    await window.command('Baton: Show Overview');
    await window.timeline.getByRole('button', { name: 'Week' }).click();
    await window.timeline.getByText('Show receipts in euros').waitFor();
    await window.timeline.locator('body').evaluate(useDesktopFont);
    await shoot('overview');

    await window.command('Baton: Resume Session');
    await window.quickInput.focused.filter({ hasText: SESSION }).waitFor();
    await window.quickInput.accept();
    await window.quickInput.row('Clipboard').waitFor();
    await shoot('resume');
  } finally {
    await editor.stop();
  }
});

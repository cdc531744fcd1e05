import * as fs from 'node:fs';
import { eventually } from './patience';

/** A window is slow to open, so tests may share one. This deletes `folders`, and leaves it showing no session. */
export async function startOver(window, folders) {
  if (!folders.some((folder) => fs.existsSync(folder))) return;
  await window.command('View: Close All Editors');
  await window.command('Notifications: Clear All Notifications');
  // Baton may be in the middle of a write, which would bring a folder back.
  await eventually(() => {
    for (const folder of folders) fs.rmSync(folder, { recursive: true, force: true });
    return window.tree.welcome.getByText('Enable Checkpoints').isVisible();
  }, 'an empty tree').catch(async (error) => {
    await window.screenshot('failed-to-start-over');
    throw error;
  });
}

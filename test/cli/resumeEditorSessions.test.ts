import assert from 'node:assert/strict';
import { baton } from '../support/cli';
import { writeCursorChat, writeDesktopChat, writeRooTask } from '../support/editorSessions';
import { sandbox } from '../support/sandbox';
import { withAgents } from '../support/standIns';
import { claudeSession } from '../support/trace';

describe('resuming a session of the editor in a terminal', () => {
  const warningsFor = (box, ...args) => baton(box, 'resume', ...args, '--dry-run').stderr;

  it('says that only the editor can open a chat, and hands its work on', () => {
    const box = withAgents(sandbox(), ['codex']);
    writeDesktopChat(box, 'the-chat', 'Round the totals');
    assert.match(baton(box, 'resume').stderr, /only in the editor: run “Baton: Resume Session” in the window/);
    assert.match(box.launches()[0].briefing, /Round the totals/);
    assert.doesNotMatch(warningsFor(box, '--fresh'), /only in the editor/);
  });

  it('says the same of Roo Code and of Cursor’s editor, and not of a terminal agent', () => {
    const box = withAgents(sandbox(), ['claude']);
    writeRooTask(box, 'the-task', 'Sort the orders');
    const cursorChat = writeCursorChat(box, 'Print the receipt');
    const claude = claudeSession(box, 'the-session');
    claude.add(claude.prompt('Add VAT'), claude.reply('Done.'));
    assert.match(warningsFor(box, 'the-task'), /only in the editor: choose it in its extension’s history/);
    assert.match(warningsFor(box, cursorChat), /only in the editor: .* in Cursor/);
    assert.equal(warningsFor(box, 'the-session'), '');
  });
});

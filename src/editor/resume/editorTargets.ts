// The agents that live inside the editor, and how each is started. None is given a setting, so its approvals stay on.
import { sep } from 'node:path';
import * as vscode from 'vscode';
import type { Reopenable } from '../../engine/api';
import type { ThisWindow } from './thisWindow';

export interface EditorTarget {
  /** The id under which the choice is remembered. */
  id: string;
  label: string;
  /** The agent that its sessions name. */
  agent: string;
  isAvailable(window: ThisWindow): boolean;
  /** Its agent works in the window's first folder alone. */
  firstFolderOnly?: boolean;
  /** It is given the name of the briefing's file instead of the text. */
  takesFile?: boolean;
  /** It has no way to fill in a prompt without sending it. */
  sendsAtOnce?: boolean;
  /** Starts a new session. */
  start(prompt: string): Thenable<unknown>;
  reopening?: Reopening;
}

/** How a target opens a session of its own again. */
export interface Reopening {
  source: string;
  /** Most tools answer a session that they do not know with an empty one, so this is asked first. */
  canOpen(found: Reopenable, window: ThisWindow): boolean | Promise<boolean>;
  open(id: string): Thenable<unknown>;
  /** Fills in the session that was just opened, and sends nothing. Without it, the news goes to the clipboard. */
  fill?(text: string): Thenable<unknown>;
}

const run = (command: string, ...args: unknown[]): Thenable<unknown> =>
  vscode.commands.executeCommand(command, ...args);

/** Starts an extension, and gives the API that it offers. */
const apiOf = async <Api>(extension: string): Promise<Api | undefined> =>
  vscode.extensions.getExtension<Api>(extension)?.activate();

const CURSOR_OPEN = 'composer.openComposer';
const CHAT_IN_TAB = 'workbench.action.openChat';
const CHAT_ANEW = 'workbench.action.chat.newChat';
const CLAUDE_OPEN = 'claude-vscode.primaryEditor.open';
const CLINE = 'saoudrizwan.claude-dev';
const CLINE_SHOW = 'claude-dev.SidebarProvider.focus';

const chat: EditorTarget = {
  id: 'chat',
  label: 'Chat',
  agent: 'copilot',
  // The chat's commands stay registered where the setting, or Cursor, has taken the chat away.
  isAvailable: (window) =>
    [CHAT_IN_TAB, CHAT_ANEW].every((command) => window.has(command)) &&
    !window.has(CURSOR_OPEN) &&
    vscode.workspace.getConfiguration('chat').get('disableAIFeatures') !== true,
  async start(prompt) {
    // The second command clears the chat that has the focus and fills it in. A new tab spares the user's own from that.
    await run(CHAT_IN_TAB);
    await run(CHAT_ANEW, { inputValue: prompt, isPartialQuery: true });
  },
  reopening: {
    source: 'vscode-chat',
    // An editor that knows no local chats by name has no address for one either.
    canOpen: ({ file }, window) =>
      window.has('workbench.action.chat.newLocalChat') &&
      window.storage !== undefined &&
      file.startsWith(window.storage + sep),
    open: (id) => run('vscode.open', chatUri(id), { preview: false }),
    fill: (query) => run('workbench.action.chat.open', { query, isPartialQuery: true }),
  },
};

const chatUri = (id: string): vscode.Uri =>
  vscode.Uri.parse(`vscode-chat-session://local/${Buffer.from(id).toString('base64url')}`);

const cursorChat: EditorTarget = {
  // An editor has either this chat or the other, so they share an id.
  id: 'chat',
  label: 'Cursor Chat',
  agent: 'cursor',
  isAvailable: (window) => window.has(CURSOR_OPEN),
  // A link holds at most 8,000 characters.
  takesFile: true,
  start(prompt) {
    const link = { scheme: vscode.env.uriScheme, authority: 'anysphere.cursor-deeplink', path: '/prompt' };
    return run('vscode.open', vscode.Uri.from({ ...link, query: `text=${encodeURIComponent(prompt)}` }));
  },
  reopening: {
    source: 'cursor',
    // Cursor's editor and its terminal program each know only their own chats.
    canOpen: ({ inTerminal, recordedCwd }, { folders }) => !inTerminal && folders.includes(recordedCwd),
    open: (id) => run(CURSOR_OPEN, id),
  },
};

/** The extension's documented link runs this command, but a link may go to another window. */
const claudeCode: EditorTarget = {
  id: 'claude-extension',
  label: 'Claude Code extension',
  agent: 'claude',
  isAvailable: (window) => window.has(CLAUDE_OPEN),
  firstFolderOnly: true,
  start: (prompt) => run(CLAUDE_OPEN, undefined, prompt),
  // The extension drops a prompt for a session that is already open, so it is given none.
  reopening: {
    source: 'claude-code',
    canOpen: ({ recordedCwd }, { folders }) => recordedCwd === folders[0],
    open: (id) => run(CLAUDE_OPEN, id),
  },
};

/** Cline and its forks would act on each `@` mention in a briefing's text, such as by fetching an address. */
const CLINE_FAMILY = { firstFolderOnly: true, takesFile: true, sendsAtOnce: true };

/** Cline has no command or API that opens a task. */
const cline: EditorTarget = {
  ...CLINE_FAMILY,
  id: 'cline-extension',
  label: 'Cline extension',
  agent: 'cline',
  isAvailable: (window) => vscode.extensions.getExtension(CLINE) !== undefined && window.has(CLINE_SHOW),
  async start(prompt) {
    const api = await apiOf<{ startNewTask?(text: string): Promise<void> }>(CLINE);
    if (!api?.startNewTask) throw new Error('this version takes no task from another extension');
    await run(CLINE_SHOW);
    await api.startNewTask(prompt);
  },
};

interface RooApi {
  isTaskInHistory?(id: string): Promise<boolean>;
  resumeTask(id: string): Promise<void>;
}

/** Describes Roo Code or a fork of it. `prefix` starts the names of its commands. */
const rooFamily = (agent: string, label: string, extension: string, prefix: string): EditorTarget => ({
  ...CLINE_FAMILY,
  id: `${agent}-extension`,
  label,
  agent,
  isAvailable: (window) => window.has(`${prefix}.newTask`),
  // The API's own `startNewTask` would lift the limit on the agent's mistakes in a row.
  start: (prompt) => run(`${prefix}.newTask`, { prompt }),
  reopening: {
    source: 'cline',
    canOpen: async ({ session }) => (await (await apiOf<RooApi>(extension))?.isTaskInHistory?.(session.id)) === true,
    async open(id) {
      await run(`${prefix}.SidebarProvider.focus`);
      await (await apiOf<RooApi>(extension))?.resumeTask(id);
    },
  },
});

/** Among equally good targets, the earlier one is suggested. */
export const EDITOR_TARGETS: readonly EditorTarget[] = [
  chat,
  cursorChat,
  claudeCode,
  cline,
  rooFamily('roo', 'Roo Code', 'rooveterinaryinc.roo-cline', 'roo-cline'),
  rooFamily('kilo', 'Kilo Code', 'kilocode.kilo-code', 'kilo-code'),
];

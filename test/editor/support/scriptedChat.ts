/*
 * A scripted agent for the editor's own chat.
 *
 *   const editor = useEditor({ settings: CHAT_SETTINGS });
 *   const chat = useScriptedChat(editor);
 *   chat.script({ 'Fix it': [{ say: 'On it.' }, { write: ['a.js', 'fixed\n'] }, { run: 'node a.js' }] });
 *   await chat.send(window, 'Fix it');
 *   await chat.press(window, 'Allow');
 *
 * The other steps are `tool: [name, input]`, `waitFor: gate`, which holds the turn until `chat.open(gate)`, and `result`.
 */
import * as fs from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { sandbox, writeFile } from '../../support/sandbox';
import { eventually } from './patience';

/** The editor has to be started with its proposed API turned on for this extension. */
export const SCRIPTED_CHAT = 'baton-test.scripted-chat';

export const CHAT_SETTINGS = { 'chat.disableAIFeatures': false, 'chat.tools.terminal.enableAutoApprove': false };

const SEND = 'Send the Scripted Prompt';

const MANIFEST = {
  publisher: 'baton-test',
  name: 'scripted-chat',
  version: '1.0.0',
  engines: { vscode: '^1.101.0' },
  main: 'main.js',
  activationEvents: ['*'],
  enabledApiProposals: ['chatParticipantAdditions', 'chatParticipantPrivate', 'chatProvider', 'defaultChatParticipant'],
  contributes: {
    commands: [{ command: 'baton-test.send', title: SEND }],
    chatParticipants: [
      { id: 'baton-test.agent', name: 'scripted', isDefault: true, modes: ['agent', 'ask'], locations: ['panel'] },
    ],
    languageModelChatProviders: ['copilot', 'second-vendor'].map((vendor) => ({ vendor, displayName: vendor })),
  },
};

/** Call it in a `describe`, after `useEditor`. The suite's windows have the agent, and later ones do not. */
export function useScriptedChat(editor) {
  let folder, list, others;
  before('add the scripted agent', () => {
    folder = sandbox('scripted-chat').root;
    writeFile(join(folder, 'package.json'), JSON.stringify(MANIFEST));
    writeFile(join(folder, 'script.json'), '{}');
    writeFile(join(folder, 'prompts.jsonl'), '');
    fs.copyFileSync(join(__dirname, 'chatParticipant.cjs'), join(folder, MANIFEST.main));
    list = join(editor.profile.folder, 'extensions', 'extensions.json');
    others = JSON.parse(fs.readFileSync(list, 'utf8'));
    const location = { scheme: 'file', path: pathToFileURL(folder).pathname };
    const added = { identifier: { id: SCRIPTED_CHAT }, version: MANIFEST.version, location };
    fs.writeFileSync(list, JSON.stringify([...others, added]));
  });
  after('remove the scripted agent', () => fs.writeFileSync(list, JSON.stringify(others)));

  const prompts = () => fs.readFileSync(join(folder, 'prompts.jsonl'), 'utf8').split('\n').slice(0, -1);

  /** Runs `action`, and resolves with the prompt that the agent gets because of it. */
  async function promptedBy(action) {
    const before = prompts().length;
    await action();
    return JSON.parse(await eventually(() => prompts()[before], 'the agent to get a prompt'));
  }

  return {
    promptedBy,
    /** Sets the steps to play, by some words of the prompt. */
    script: (steps) => writeFile(join(folder, 'script.json'), JSON.stringify(steps)),
    open: (gate) => writeFile(join(folder, gate), ''),
    /** Sends a prompt in the current chat. */
    send(window, prompt) {
      writeFile(join(folder, 'next-prompt'), prompt);
      return promptedBy(() => window.command(SEND));
    },
    press: (window, button) =>
      window.page
        .locator('.interactive-session .monaco-button:visible', { hasText: new RegExp(`^${button}$`) })
        .first()
        .click(),
  };
}

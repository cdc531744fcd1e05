// Small extensions that offer the commands and APIs of the agents inside the editor, and record how they are called.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { sandbox, writeFile } from '../../support/sandbox';
import { eventually } from './patience';

const rooFamily = (prefix) => ({
  commands: [`${prefix}.newTask`],
  view: `${prefix}.SidebarProvider`,
  body: `
    command('${prefix}.newTask');
    return { isTaskInHistory: async (id) => id.startsWith('known'), resumeTask: recorder('${prefix} resumeTask') };`,
});

/** Each starts only when it is needed, as a real one may not have started yet. */
const STAND_INS = {
  'anthropic.claude-code': {
    commands: ['claude-vscode.primaryEditor.open'],
    body: `command('claude-vscode.primaryEditor.open');`,
  },
  'saoudrizwan.claude-dev': {
    commands: [],
    view: 'claude-dev.SidebarProvider',
    body: `return { startNewTask: recorder('cline startNewTask') };`,
  },
  'rooveterinaryinc.roo-cline': rooFamily('roo-cline'),
  'kilocode.kilo-code': rooFamily('kilo-code'),
  // Cursor is an editor of its own, so this one makes the window look like it only on request.
  'anysphere.cursor-deeplink': {
    commands: ['Become Cursor'],
    body: `
      vscode.window.registerUriHandler({
        handleUri: (uri) => recorder('cursor link')(uri.path, new URLSearchParams(uri.query).get('text')),
      });
      vscode.commands.registerCommand('Become Cursor', () => {
        command('composer.openComposer');
        recorder('became Cursor')();
      });`,
  },
};

const scriptOf = (body, log) => `
  const vscode = require('vscode');
  const recorder = (name) => async (...args) => {
    if (require('fs').existsSync(${JSON.stringify(`${log}.broken`)})) throw new Error('not signed in');
    require('fs').appendFileSync(${JSON.stringify(log)}, JSON.stringify([name, ...args]) + '\\n');
  };
  const command = (name) => vscode.commands.registerCommand(name, recorder(name));
  exports.activate = () => {${body}
  };`;

function writeExtension(folder, id, { commands, view, body }, log) {
  const [publisher, name] = id.split('.');
  const contributes = {
    commands: commands.map((command) => ({ command, title: command })),
    views: { explorer: view ? [{ id: view, name }] : [] },
  };
  const manifest = { publisher, name, version: '1.0.0', engines: { vscode: '^1.101.0' }, main: 'main.js', contributes };
  writeFile(join(folder, 'package.json'), JSON.stringify({ ...manifest, activationEvents: [] }));
  writeFile(join(folder, 'main.js'), scriptOf(body, log));
  return { identifier: { id }, version: '1.0.0', location: { scheme: 'file', path: pathToFileURL(folder).pathname } };
}

/** Call it in a `describe`, after `useEditor`. The suite's windows have the stand-ins, and later ones do not. */
export function useStandInExtensions(editor) {
  let list, original, log;
  before('add the stand-in extensions', () => {
    const { base } = sandbox();
    log = writeFile(join(base, 'calls.jsonl'), '');
    list = join(editor.profile.folder, 'extensions', 'extensions.json');
    original = fs.readFileSync(list, 'utf8');
    const added = Object.entries(STAND_INS).map(([id, standIn]) => writeExtension(join(base, id), id, standIn, log));
    fs.writeFileSync(list, JSON.stringify([...JSON.parse(original), ...added]));
  });
  after('remove the stand-in extensions', () => fs.writeFileSync(list, original));

  const calls = () => fs.readFileSync(log, 'utf8').split('\n').slice(0, -1);
  return {
    /** Runs `action`, and resolves with the call that it causes: a name, then the arguments. */
    async calledBy(action) {
      const before = calls().length;
      await action();
      return JSON.parse(await eventually(() => calls()[before], 'a stand-in extension to be called'));
    },
    /** Every stand-in fails while `action` runs. */
    async whileBroken(action) {
      writeFile(`${log}.broken`, '');
      await action().finally(() => fs.rmSync(`${log}.broken`));
    },
  };
}

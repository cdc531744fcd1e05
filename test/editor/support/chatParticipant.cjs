// An extension that stands in for Copilot. It plays the script that a test left in its folder, and the editor itself
// runs the tools, applies the edits and saves the chat.
const fs = require('node:fs');
const { join } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const vscode = require('vscode');

const MODEL = {
  id: 'scripted',
  name: 'Scripted',
  family: 'scripted',
  version: '1',
  maxInputTokens: 100_000,
  maxOutputTokens: 20_000,
  capabilities: { toolCalling: true },
  isDefault: true,
  isUserSelectable: true,
};

const own = (name) => join(module.path, name);

async function until(check, token) {
  while (!token.isCancellationRequested && !(await check())) await sleep(100);
}

/** What each kind of step in a script does. */
function stepsFor({ toolInvocationToken, subAgentInvocationId }, stream, token) {
  async function tool([name, input]) {
    // The editor registers its own tools some time after it starts.
    await until(() => vscode.lm.tools.some((known) => known.name === name), token);
    await vscode.lm.invokeTool(name, { input, toolInvocationToken, subAgentInvocationId }, token);
  }
  return {
    tool,
    say: (words) => stream.markdown(words),
    run: (command) =>
      tool(['run_in_terminal', { command, explanation: command, goal: command, isBackground: false, timeout: 0 }]),
    waitFor: (gate) => until(() => fs.existsSync(own(gate)), token),
    async write([name, text]) {
      const uri = vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, name);
      stream.codeblockUri(uri, true);
      stream.textEdit(uri, [vscode.TextEdit.replace(new vscode.Range(0, 0, 1000, 0), text)]);
      stream.textEdit(uri, true);
      await until(async () => {
        await vscode.workspace.saveAll();
        return fs.existsSync(uri.fsPath) && fs.readFileSync(uri.fsPath, 'utf8') === text;
      }, token);
    },
  };
}

/** The first entry of the script whose words the prompt holds is played. */
async function answer(request, _history, stream, token) {
  fs.appendFileSync(own('prompts.jsonl'), `${JSON.stringify(request.prompt)}\n`);
  const script = Object.entries(JSON.parse(fs.readFileSync(own('script.json'), 'utf8')));
  const [, steps = [{ say: 'Noted.' }]] = script.find(([words]) => request.prompt.includes(words)) ?? [];
  const play = stepsFor(request, stream, token);
  for (const [kind, value] of steps.flatMap(Object.entries)) {
    if (kind === 'result') return value;
    await play[kind](value);
  }
  return {};
}

exports.activate = ({ subscriptions }) => {
  subscriptions.push(
    vscode.chat.createChatParticipant('baton-test.agent', answer),
    // The editor takes its default model only from this vendor.
    vscode.lm.registerLanguageModelChatProvider('copilot', {
      provideLanguageModelChatInformation: () => [MODEL],
      provideLanguageModelChatResponse: () => Promise.resolve(),
      provideTokenCount: () => Promise.resolve(1),
    }),
    vscode.lm.registerLanguageModelChatProvider('second-vendor', {
      provideLanguageModelChatInformation: () => [{ ...MODEL, isDefault: false, isUserSelectable: false }],
      provideLanguageModelChatResponse: async (_model, _messages, _options, progress) =>
        progress.report(new vscode.LanguageModelTextPart('The second vendor wrote this.')),
      provideTokenCount: () => Promise.resolve(1),
    }),
    vscode.commands.registerCommand('baton-test.send', () =>
      vscode.commands.executeCommand('workbench.action.chat.open', {
        query: fs.readFileSync(own('next-prompt'), 'utf8'),
        mode: 'agent',
      }),
    ),
  );
};

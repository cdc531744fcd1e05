import * as vscode from 'vscode';
import type { ClientGuide, Connection, Installation } from '../../engine/api';
import type { Commands } from '../commandIds';
import type { FolderModel } from '../folders/folderModel';
import type { OpenFolders } from '../folders/openFolders';
import { notify } from '../messages';
import type { Reports } from '../reports';
import { chooseFolder } from '../sessions/pick';
import { previewAndAsk } from './preview';

type Choice = vscode.QuickPickItem & { run?(): Promise<void> };

/** Completes the walkthrough's last step. */
const markConnected = (): Thenable<unknown> => vscode.commands.executeCommand('setContext', 'baton.connected', true);

export function agentCommands(folders: OpenFolders, reports: Reports, installation: Installation): Commands<'agents'> {
  const setUp = async (folder: FolderModel, agent: string, remove: boolean): Promise<void> => {
    const plan = await folder.engine.planSetup(agent, { remove });
    if (plan.changes.length > 0 && !(await previewAndAsk(plan, reports))) return;
    await folder.engine.applySetup(plan, installation);
    if (remove) {
      notify('info', `${plan.label} is disconnected. Its checkpoints stay.`);
      return;
    }
    await markConnected();
    // This is a dialog, because the connection does nothing until these steps are taken.
    const detail = [...plan.approvals, ...plan.notes].join('\n\n');
    void vscode.window.showInformationMessage(`${plan.label} is connected`, { modal: true, detail });
  };

  const agentChoice = (
    folder: FolderModel,
    { agent, label, connected, problems }: Connection,
    remove: boolean,
  ): Choice => ({
    label,
    description: problems.length > 0 ? '$(warning) needs attention' : connected ? '$(check) connected' : undefined,
    run: () => setUp(folder, agent, remove),
  });

  const showSnippets = async ({ engine }: FolderModel, withSettings: boolean): Promise<void> => {
    const client = await engine.clientGuide(withSettings ? installation : undefined);
    const settings = withSettings ? client.settings : undefined;
    await markConnected();
    await reports.show('Connect Agent.md', guide(client, settings));
    notify('info', client.caveat, {
      ...(settings && { 'Copy Settings': () => vscode.env.clipboard.writeText(settings) }),
      'Copy Instructions': () => vscode.env.clipboard.writeText(client.instructions),
    });
  };

  const choose = async (
    argument: unknown,
    title: string,
    choices: (folder: FolderModel, connections: Connection[]) => Choice[],
  ): Promise<void> => {
    const folder = await chooseFolder(folders, argument, title);
    if (!folder) return;
    const items = choices(folder, await folder.engine.listConnections());
    if (items.length === 0) {
      notify('info', 'No agent is connected in this folder.');
      return;
    }
    await (await vscode.window.showQuickPick(items, { title, placeHolder: 'Choose an agent' }))?.run?.();
  };

  return {
    'baton.connectAgent': (argument) =>
      choose(argument, 'Connect Agent', (folder, connections) => [
        { label: 'hooks and tools', kind: vscode.QuickPickItemKind.Separator },
        ...connections.map((connection) => agentChoice(folder, connection, false)),
        { label: 'tools only', kind: vscode.QuickPickItemKind.Separator },
        {
          label: 'This editor’s agent mode',
          description: 'Copilot, Cursor',
          run: () => showSnippets(folder, false),
        },
        {
          label: 'Another MCP client',
          description: 'Cline, Windsurf and others',
          run: () => showSnippets(folder, true),
        },
      ]),
    'baton.disconnectAgent': (argument) =>
      choose(argument, 'Disconnect Agent', (folder, connections) =>
        connections
          .filter(({ connected, problems }) => connected || problems.length > 0)
          .map((connection) => agentChoice(folder, connection, true)),
      ),
  };
}

function guide({ caveat, instructions }: ClientGuide, settings: string | undefined): string {
  const server = settings
    ? `Add this to the client’s MCP settings:\n\n\`\`\`json\n${settings}\`\`\``
    : 'Baton has offered its MCP server to this editor. If it is not among the agent’s tools, run Connect Agent again and choose "Another MCP client".';
  return `# Connect an agent through MCP

## 1. The server

${server}

## 2. The instructions

${caveat} Add this to its instructions, such as AGENTS.md or .github/copilot-instructions.md:

\`\`\`text
${instructions}\`\`\`
`;
}

import * as vscode from 'vscode';
import { listConnections, type Connection } from '../../actions/agents/connections';
import { installLauncher, launcherFolder, type Installation } from '../../actions/agents/launcher';
import { AGENT_INSTRUCTIONS, ONLY_WHEN_CALLED, serverSnippet } from '../../actions/agents/otherClients';
import { applySetup, planSetup } from '../../actions/agents/setup';
import type { Workspace } from '../../workspace/workspace';
import { chooseWorkspace } from '../commands/pick';
import type { Commands } from '../commands/register';
import type { Folders } from '../folders';
import { notify } from '../messages';
import type { Reports } from '../reports';
import { previewAndAsk } from './preview';

type Choice = vscode.QuickPickItem & { run?(): Promise<void> };

/** Completes the walkthrough's last step. */
const markConnected = (): Thenable<unknown> => vscode.commands.executeCommand('setContext', 'baton.connected', true);

export function agentCommands(folders: Folders, reports: Reports, installation: Installation): Commands {
  const setUp = async (workspace: Workspace, agent: string, remove: boolean): Promise<void> => {
    const plan = planSetup(workspace, agent, { remove });
    if (plan.changes.length > 0 && !(await previewAndAsk(plan, reports))) return;
    await applySetup(workspace, plan, installation);
    if (remove) {
      notify('info', `${plan.label} is disconnected. Its checkpoints stay.`);
      return;
    }
    await markConnected();
    // A dialog, because the connection does nothing until these steps are taken.
    const detail = [...plan.approvals, ...plan.notes].join('\n\n');
    void vscode.window.showInformationMessage(`${plan.label} is connected`, { modal: true, detail });
  };

  const agentChoice = (
    workspace: Workspace,
    { agent, label, connected, problems }: Connection,
    remove: boolean,
  ): Choice => ({
    label,
    description: problems.length > 0 ? '$(warning) needs attention' : connected ? '$(check) connected' : undefined,
    run: () => setUp(workspace, agent, remove),
  });

  const showSnippets = async ({ root, scope }: Workspace, withSettings: boolean): Promise<void> => {
    if (withSettings) installLauncher(launcherFolder(scope.home), installation);
    const settings = withSettings ? serverSnippet(scope.home, root) : undefined;
    await markConnected();
    await reports.show('Connect Agent.md', guide(settings));
    notify('info', ONLY_WHEN_CALLED, {
      ...(settings && { 'Copy Settings': () => vscode.env.clipboard.writeText(settings) }),
      'Copy Instructions': () => vscode.env.clipboard.writeText(AGENT_INSTRUCTIONS),
    });
  };

  const choose = async (
    argument: unknown,
    title: string,
    choices: (workspace: Workspace) => Choice[],
  ): Promise<void> => {
    const workspace = await chooseWorkspace(folders, argument, title);
    if (!workspace) return;
    const items = choices(workspace);
    if (items.length === 0) {
      notify('info', 'No agent is connected in this folder.');
      return;
    }
    await (await vscode.window.showQuickPick(items, { title, placeHolder: 'Choose an agent' }))?.run?.();
  };

  return {
    'baton.connectAgent': (argument) =>
      choose(argument, 'Connect Agent', (workspace) => [
        { label: 'hooks and tools', kind: vscode.QuickPickItemKind.Separator },
        ...listConnections(workspace).map((connection) => agentChoice(workspace, connection, false)),
        { label: 'tools only', kind: vscode.QuickPickItemKind.Separator },
        {
          label: 'This editor’s agent mode',
          description: 'Copilot, Cursor',
          run: () => showSnippets(workspace, false),
        },
        {
          label: 'Another MCP client',
          description: 'Cline, Windsurf and others',
          run: () => showSnippets(workspace, true),
        },
      ]),
    'baton.disconnectAgent': (argument) =>
      choose(argument, 'Disconnect Agent', (workspace) =>
        listConnections(workspace)
          .filter(({ connected, problems }) => connected || problems.length > 0)
          .map((connection) => agentChoice(workspace, connection, true)),
      ),
  };
}

function guide(settings: string | undefined): string {
  const server = settings
    ? `Add this to the client’s MCP settings:\n\n\`\`\`json\n${settings}\`\`\``
    : 'Baton has offered its MCP server to this editor. If it is not among the agent’s tools, run Connect Agent again and choose "Another MCP client".';
  return `# Connect an agent through MCP

## 1. The server

${server}

## 2. The instructions

${ONLY_WHEN_CALLED} Add this to its instructions, such as AGENTS.md or .github/copilot-instructions.md:

\`\`\`text
${AGENT_INSTRUCTIONS}\`\`\`
`;
}

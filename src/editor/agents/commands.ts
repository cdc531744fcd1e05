import * as vscode from 'vscode';
import type { ClientGuide, Connection, Installation, Reach } from '../../engine/api';
import { describeReaches } from '../../render/wording';
import type { Commands } from '../commandIds';
import type { FolderModel } from '../folders/folderModel';
import type { OpenFolders } from '../folders/openFolders';
import { notify } from '../messages';
import type { Reports } from '../reports';
import { chooseFolder } from '../sessions/pick';
import { previewAndAsk } from './preview';

type Choice = vscode.QuickPickItem & { run?(): Promise<void> };

const NEEDS_ATTENTION = '$(warning) needs attention';

const REACH_CHOICES: (vscode.QuickPickItem & { reach: Reach })[] = [
  {
    reach: 'user',
    label: 'All projects',
    description: 'recommended',
    detail: 'Uses your own settings, covers worktrees, and acts only where checkpoints are on.',
  },
  { reach: 'project', label: 'This project only', detail: 'Adds settings files to this folder.' },
];

/** Completes the walkthrough's last step. */
const markConnected = (): Thenable<unknown> => vscode.commands.executeCommand('setContext', 'baton.connected', true);

export function agentCommands(folders: OpenFolders, reports: Reports, installation: Installation): Commands<'agents'> {
  const setUp = async (folder: FolderModel, agent: string, reach: Reach, remove: boolean): Promise<void> => {
    const plan = await folder.engine.planSetup(agent, { reach, remove, enable: true });
    if (plan.changes.length > 0 && !(await previewAndAsk(plan, reports))) return;
    await folder.engine.applySetup(plan, installation);
    const where = describeReaches([plan.reach]);
    if (remove) {
      notify('info', [`${plan.label} is disconnected for ${where}.`, ...plan.notes, 'Its checkpoints stay.'].join(' '));
      return;
    }
    await markConnected();
    const enabled = plan.enables ? ['Checkpoints are now on in this project.'] : [];
    // This is a dialog, because the connection does nothing until these steps are taken.
    const detail = [...plan.approvals, ...enabled, ...plan.notes].join('\n\n');
    void vscode.window.showInformationMessage(`${plan.label} is connected for ${where}`, { modal: true, detail });
  };

  const connect = async (folder: FolderModel, { agent, label, reaches }: Connection): Promise<void> => {
    const items = REACH_CHOICES.map((choice) => ({
      ...choice,
      description: reaches.includes(choice.reach) ? '$(check) connected' : choice.description,
    }));
    const options = { title: `Connect ${label}`, placeHolder: 'Choose where to connect it' };
    const chosen = await vscode.window.showQuickPick(items, options);
    if (chosen) await setUp(folder, agent, chosen.reach, false);
  };

  const connectChoice = (folder: FolderModel, connection: Connection): Choice => {
    const { label, connected, reaches, problems } = connection;
    const state = connected ? `$(check) connected for ${describeReaches(reaches)}` : undefined;
    return {
      label,
      description: problems.length > 0 ? NEEDS_ATTENTION : state,
      run: () => connect(folder, connection),
    };
  };

  /** An agent whose settings cannot be read is offered too, and choosing it names the cause. */
  const disconnectChoices = (folder: FolderModel, { agent, label, reaches, problems }: Connection): Choice[] => {
    const isUnknown = reaches.length === 0 && problems.length > 0;
    return (isUnknown ? REACH_CHOICES.map(({ reach }) => reach) : reaches).map((reach) => ({
      label,
      description: `for ${describeReaches([reach])}${problems.length > 0 ? ` ${NEEDS_ATTENTION}` : ''}`,
      run: () => setUp(folder, agent, reach, true),
    }));
  };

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
        ...connections.map((connection) => connectChoice(folder, connection)),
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
        connections.flatMap((connection) => disconnectChoices(folder, connection)),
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

import * as vscode from 'vscode';
import type { Handoff } from '../../actions/resume/briefing';
import { isOwnAgent, resumeOptions, type ResumeOption } from '../../actions/resume/launch';
import { isBlocked } from '../../session/ranking';
import type { Workspace } from '../../workspace/workspace';
import { withoutIcons } from '../messages';
import { settings } from '../settings';

export const CHAT_COMMAND = 'workbench.action.chat.open';

export interface Destination extends vscode.QuickPickItem {
  /** What is remembered: `native`, an agent's name, `chat` or `clipboard`. */
  id: string;
  option?: ResumeOption;
}

/** Where a session can go on, with the one that Enter should take first. */
export async function destinationsFor(
  workspace: Workspace,
  handoff: Handoff,
  remembered: string | undefined,
  elsewhere: boolean,
): Promise<Destination[]> {
  const { session, briefing } = handoff;
  const agents = resumeOptions(workspace, handoff, settings.agentPrograms()).map((option) =>
    agentDestination(option, handoff),
  );
  const hasChat = (await vscode.commands.getCommands(true)).includes(CHAT_COMMAND);
  const usable: Destination[] = [
    ...agents.filter(({ option }) => option.program),
    ...(hasChat
      ? [
          {
            id: 'chat',
            label: '$(comment-discussion) Chat',
            description: 'fills in the editor’s chat; nothing is sent',
          },
        ]
      : []),
    { id: 'clipboard', label: '$(clippy) Clipboard', description: 'copies the briefing' },
  ];
  const isOwn = ({ option }: Destination): boolean => option !== undefined && isOwnAgent(session, option.cli);
  const avoidOwn = elsewhere || (isBlocked(session) && !usable.slice(0, 1).some(isOwn));
  const advisable = usable.filter(
    (item) => !(avoidOwn && isOwn(item)) && !(briefing.preferFresh && item.option?.native),
  );
  // An agent's own resume keeps more than any briefing, so only a deliberate other choice displaces it.
  const native = advisable.find(({ option }) => option?.native);
  const last = advisable.find(({ id }) => id === remembered);
  const first = (last && isOwn(last) ? (native ?? last) : last) ?? advisable[0];
  const missing = agents.filter(({ option }) => !option.program && !option.native);
  return [
    ...(first ? [first] : []),
    ...usable.filter((item) => item !== first),
    ...(missing.length > 0
      ? [{ id: '', label: 'Not installed', kind: vscode.QuickPickItemKind.Separator }, ...missing]
      : []),
  ];
}

function agentDestination(option: ResumeOption, { briefing }: Handoff): Destination & { option: ResumeOption } {
  const { cli, native, program, hazardous } = option;
  const how = native
    ? `resumes its own session${briefing.preferFresh ? ', whose context is nearly full' : ''}`
    : 'new session with the briefing';
  return {
    id: native ? 'native' : cli.name,
    label: `$(${native ? 'debug-continue' : 'terminal'}) ${cli.label}`,
    description: withoutIcons(program ? how : `${cli.name} was not found`),
    detail: hazardous ? 'It may delete the session later. Baton keeps a copy first, with checkpoints on.' : undefined,
    option,
  };
}

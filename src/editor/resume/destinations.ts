import * as vscode from 'vscode';
import type { HandoffSummary, LiveEngine, ResumeWay } from '../../engine/api';
import { isBlocked } from '../../model/ranking';
import { withoutIcons } from '../messages';
import { settings } from '../settings';

export const CHAT_COMMAND = 'workbench.action.chat.open';

export interface Destination extends vscode.QuickPickItem {
  /**
   * The id under which the choice is remembered: `native`, `chat`, `clipboard`, or an agent's name, which may have
   * `-whole` or `-back` appended.
   */
  id: string;
  option?: ResumeWay;
}

const CHAT: Destination = {
  id: 'chat',
  label: '$(comment) Chat',
  description: 'fills in the editor’s chat; nothing is sent',
};
const CLIPBOARD: Destination = { id: 'clipboard', label: '$(clippy) Clipboard', description: 'copies the briefing' };

/** Lists where a session can be resumed, with the default first. `reason` explains that default in the log. */
export async function destinationsFor(
  engine: LiveEngine,
  { ref, session }: HandoffSummary,
  remembered: string | undefined,
  elsewhere: boolean,
): Promise<{ destinations: Destination[]; reason: string }> {
  const ways = await engine.resumeWays(ref, settings.agentPrograms());
  const agents = ways.map(agentDestination);
  const hasChat = (await vscode.commands.getCommands(true)).includes(CHAT_COMMAND);
  const usable: Destination[] = [
    ...agents.filter(({ option }) => option.program),
    ...(hasChat ? [CHAT] : []),
    CLIPBOARD,
  ];
  const isOwn = ({ option }: Destination): boolean => option?.own ?? false;
  const avoidOwn = elsewhere || (isBlocked(session) && !usable.slice(0, 1).some(isOwn));
  const advisable = usable.filter((item) => !(avoidOwn && isOwn(item)) && item.option?.nearlyFull !== true);
  // An agent's own resume keeps more than any briefing, so it goes before the same agent's other ways.
  const last = advisable.find(({ id }) => id === remembered);
  const native = advisable.find(({ option }) => option?.mode === 'native' && option.agent === last?.option?.agent);
  const first = native ?? last ?? advisable[0];
  const missing = agents.filter(({ option }) => !option.program && option.mode === 'briefing');
  const others = (mode: ResumeWay['mode']): Destination[] =>
    usable.filter((item) => item !== first && (item.option?.mode ?? 'briefing') === mode);
  const destinations = [
    ...group('Suggested', first ? [first] : []),
    ...group('Own session', others('native')),
    ...group('Briefing', others('briefing')),
    ...group('Whole conversation', others('whole')),
    ...group('Not installed', missing),
  ];
  const reasons = [
    `suggesting ${first?.id ?? 'nothing'}`,
    last ? `${last.id} was used last` : 'no earlier choice applies',
    avoidOwn && 'the session’s own agent is avoided',
  ];
  return { destinations, reason: reasons.filter(Boolean).join('; ') };
}

const group = (label: string, items: Destination[]): Destination[] =>
  items.length > 0 ? [{ id: '', label, kind: vscode.QuickPickItemKind.Separator }, ...items] : [];

const ICONS: Record<ResumeWay['mode'], string> = {
  native: 'debug-continue',
  briefing: 'terminal',
  whole: 'comment-discussion',
};

function describeWay({ mode, handsBackTo, nearlyFull }: ResumeWay): string {
  if (mode === 'briefing') return 'new session with the briefing';
  if (mode === 'whole') return 'new session with the whole conversation';
  const way = handsBackTo ? 'takes the work back, and hears what happened since' : 'resumes its own session';
  return nearlyFull ? `${way}; context nearly full` : way;
}

function agentDestination(option: ResumeWay): Destination & { option: ResumeWay } {
  const { agent, label, mode, program, hazardous, handsBackTo } = option;
  const ids = { native: handsBackTo ? `${agent}-back` : 'native', briefing: agent, whole: `${agent}-whole` };
  return {
    id: ids[mode],
    label: `$(${ICONS[mode]}) ${label}`,
    description: withoutIcons(program ? describeWay(option) : `${agent} was not found`),
    detail: hazardous ? 'It may delete the session later. Baton keeps a copy first, with checkpoints on.' : undefined,
    option,
  };
}

import * as vscode from 'vscode';
import type { HandoffSummary, LiveEngine, ResumeWay } from '../../engine/api';
import { isWorthShowing } from '../../model/limits';
import { isBlocked } from '../../model/ranking';
import { bestFirst, hasRoom, isSpent, type RankedWay } from '../../model/resumeWays';
import { describeLimit, whyPreferred } from '../../render/wording';
import { withoutIcons } from '../messages';
import { settings } from '../settings';
import { editorWays, type EditorWay } from './editorWays';
import type { ThisWindow } from './thisWindow';

export interface Destination extends vscode.QuickPickItem {
  /**
   * The id under which the choice is remembered: `native`, `clipboard`, an agent's name or an editor target's id. The
   * last two may have `-whole`, `-back` or `-own` appended.
   */
  id: string;
  /** The program or the editor target that it leads to. The ways of one tool share it. */
  tool?: string;
  way?: ResumeWay | EditorWay;
}

interface Circumstances {
  window: ThisWindow;
  /** The id of the last choice. */
  remembered: string | undefined;
  /** The user asked for another agent. */
  elsewhere: boolean;
}

const CLIPBOARD: Destination = { id: 'clipboard', label: '$(clippy) Clipboard', description: 'copies the briefing' };

/** Lists where a session can be resumed, with the default first. `reason` explains that default in the log. */
export async function destinationsFor(
  engine: LiveEngine,
  handoff: HandoffSummary,
  { window, remembered, elsewhere }: Circumstances,
): Promise<{ destinations: Destination[]; reason: string }> {
  const { ref, session } = handoff;
  const inTerminal = await engine.resumeWays(ref, settings.agentPrograms());
  const inEditor = await editorWays(engine, handoff, window);
  const ways = bestFirst([...inTerminal.filter(({ program }) => program), ...inEditor], session);
  const usable = [...ways.map(destinationOf), CLIPBOARD];
  const avoidOwn = elsewhere || (isBlocked(session) && ways[0]?.own === false);
  const isAdvisable = (way: RankedWay): boolean => !(avoidOwn && way.own) && !way.nearlyFull && !isSpent(way);
  const advisable = usable.filter(({ way }) => !way || isAdvisable(way));
  // The last choice gives way to an agent with more room, and after a limit the clipboard gives way to any agent.
  const mayRepeat = ({ way }: Destination): boolean => (way ? hasRoom(way) : session.stop?.reason !== 'rate_limit');
  const last = advisable.filter(mayRepeat).find(({ id }) => id === remembered);
  // A tool's own resume keeps more than any briefing, so it goes before the same tool's other ways.
  const native = advisable.find(({ way, tool }) => way?.mode === 'native' && tool === last?.tool);
  const first = native ?? last ?? advisable[0];
  const missing = inTerminal
    .filter(({ program, mode }) => !program && mode === 'briefing')
    .filter(({ agent }) => !inEditor.some(({ target }) => target.agent === agent));
  const others = (mode: RankedWay['mode']): Destination[] =>
    usable.filter((item) => item !== first && (item.way?.mode ?? 'briefing') === mode);
  const destinations = [
    ...group('Suggested', first ? [withReason(first, ways)] : []),
    ...group('Own session', others('native')),
    ...group('Briefing', others('briefing')),
    ...group('Whole conversation', others('whole')),
    ...group('Not installed', missing.map(agentDestination)),
  ];
  const reasons = [
    `suggesting ${first?.id ?? 'nothing'}`,
    last ? `${last.id} was used last` : 'no earlier choice applies',
    avoidOwn && 'the session’s own agent is avoided',
  ];
  return { destinations, reason: reasons.filter(Boolean).join('; ') };
}

function destinationOf(way: ResumeWay | EditorWay): Destination {
  const destination = 'target' in way ? editorDestination(way) : agentDestination(way);
  const { limit } = way;
  if (!limit || !isWorthShowing(limit, Date.now())) return destination;
  // The limit comes first, since the list cuts a long description short.
  return { ...destination, description: `${describeLimit(limit, Date.now())} · ${destination.description ?? ''}` };
}

function withReason(destination: Destination, ways: readonly RankedWay[]): Destination {
  const reason = destination.way && whyPreferred(destination.way, ways, Date.now());
  return reason ? { ...destination, detail: `It is ${reason}. ${destination.detail ?? ''}` } : destination;
}

const group = (label: string, items: Destination[]): Destination[] =>
  items.length > 0 ? [{ id: '', label, kind: vscode.QuickPickItemKind.Separator }, ...items] : [];

const ICONS: Record<RankedWay['mode'], string> = {
  native: 'debug-continue',
  briefing: 'terminal',
  whole: 'comment-discussion',
};

function describeWay({ mode, handsBackTo, nearlyFull }: RankedWay): string {
  if (mode === 'briefing') return 'new session with the briefing';
  if (mode === 'whole') return 'new session with the whole conversation';
  const way = handsBackTo ? 'takes the work back, and hears what happened since' : 'resumes its own session';
  return nearlyFull ? `${way}; context nearly full` : way;
}

function agentDestination(way: ResumeWay): Destination {
  const { agent, label, mode, program, hazardous, handsBackTo } = way;
  const ids = { native: handsBackTo ? `${agent}-back` : 'native', briefing: agent, whole: `${agent}-whole` };
  return {
    id: ids[mode],
    tool: agent,
    label: `$(${ICONS[mode]}) ${label}`,
    description: withoutIcons(program ? describeWay(way) : `${agent} was not found`),
    detail: hazardous ? 'It may delete the session later. Baton keeps a copy first, with checkpoints on.' : undefined,
    way,
  };
}

function editorDestination(way: EditorWay): Destination {
  const { target, mode, handsBackTo, outOfReach } = way;
  const common = { tool: target.id, way };
  if (mode === 'native') {
    const id = `${target.id}-${handsBackTo ? 'back' : 'own'}`;
    return { ...common, id, label: `$(${ICONS.native}) ${target.label}`, description: describeWay(way) };
  }
  const sending = target.sendsAtOnce ? 'starts at once, and ends its open task' : 'nothing is sent';
  return {
    ...common,
    id: target.id,
    label: `$(comment) ${target.label}`,
    description: `${describeWay(way)}; ${sending}`,
    detail: outOfReach && withoutIcons(`It will not work in the session’s folder, ${outOfReach}.`),
  };
}

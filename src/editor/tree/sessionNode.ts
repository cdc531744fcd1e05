import * as vscode from 'vscode';
import { problemsOf } from '../../actions/look/show';
import { memoryOf } from '../../actions/memory';
import { sharedFiles } from '../../session/overview';
import { isBlocked } from '../../session/ranking';
import type { Session } from '../../session/session';
import { isLive } from '../../session/status';
import { listOf } from '../../session/text';
import { relativeTime } from '../../session/time';
import { appendLines, lookOf, situationOf } from '../appearance';
import type { Folder } from '../folder';
import { targetOf } from '../target';
import { editorUri } from '../uris';
import { checkpointNodes } from './checkpointNodes';
import { memoryNodes } from './memoryNodes';
import type { TreeNode } from './node';
import { problemNodes } from './problemNodes';

const LATEST_CHECKPOINTS = 3;

export function sessionNode(folder: Folder, session: Session, now: number): TreeNode {
  const { workspace } = folder;
  const target = targetOf({ workspace, session });
  const unseen = folder.unseen.has(session.key);
  const look = lookOf(session);
  const shared = sharedWithOthers(folder, session);
  const remarks = [
    session.agent,
    (session.status === 'waiting' || session.status === 'stale' || isBlocked(session)) && look.word,
    unseen && !isBlocked(session) && 'finished',
    relativeTime(session.updatedAt, now),
    session.worktree && `worktree ${session.worktree}`,
    session.current && !isLive(session.status) && 'current',
    shared.size > 0 && 'shares files',
    session.problems.length > 0 && 'damaged',
  ];
  return {
    name: session.key,
    id: `${workspace.root} ${session.key}`,
    label: session.title,
    description: remarks.filter(Boolean).join(' · '),
    tooltip: tooltipOf(folder, session, shared, now),
    ...(unseen && !isBlocked(session)
      ? { icon: 'circle-large-filled', color: 'charts.blue' }
      : { icon: look.icon, color: look.color }),
    context: ['session', session.pinned ? 'pinned' : 'unpinned', session.current && 'current']
      .filter(Boolean)
      .join(' '),
    target,
    command: 'baton.showTimeline',
    children: async () => {
      const log = await workspace.log(session);
      const { earlier, later } = workspace.chain(session.key);
      const link = (other: Session, label: string, icon: string): TreeNode => ({
        name: `chain-${other.key}`,
        label: `${label} ${other.agent}`,
        description: other.title,
        icon,
        target: targetOf({ workspace, session: other }),
        command: 'baton.showTimeline',
      });
      const rows = [
        ...problemNodes(problemsOf(workspace, session, log)),
        ...earlier.map((other) => link(other, 'Continues', 'arrow-left')),
        ...later.map((other) => link(other, 'Continued by', 'arrow-right')),
        ...checkpointGroup(folder, session, now),
        ...memoryNodes(await memoryOf(workspace, session), target, editorUri(session.checkout), shared),
      ];
      return rows.length > 0 ? rows : [{ name: 'empty', label: '', description: 'Nothing has happened yet' }];
    },
  };
}

function checkpointGroup({ workspace }: Folder, session: Session, now: number): TreeNode[] {
  const checkpoints = workspace.checkpoints(session).toReversed();
  if (checkpoints.length === 0) return [];
  const shownFirst = new Set(
    checkpoints.filter(({ label }, index) => index < LATEST_CHECKPOINTS || label !== null).map(({ id }) => id),
  );
  return [
    {
      name: 'checkpoints',
      label: 'Checkpoints',
      description: String(checkpoints.length),
      icon: 'milestone',
      expanded: true,
      children: () => checkpointNodes({ workspace, session }, checkpoints, now),
      firstPage: (nodes) => nodes.filter((node) => shownFirst.has(node.name)),
    },
  ];
}

function sharedWithOthers({ workspace, liveStates }: Folder, session: Session): Map<string, Session[]> {
  if (!liveStates.has(session.key)) return new Map();
  const live = [...liveStates].flatMap(([key, state]) => {
    const other = workspace.session(key);
    return other ? [{ session: other, state }] : [];
  });
  return sharedFiles(session, live);
}

function tooltipOf(
  folder: Folder,
  session: Session,
  shared: Map<string, Session[]>,
  now: number,
): vscode.MarkdownString {
  const tooltip = new vscode.MarkdownString();
  appendLines(tooltip, [
    session.title,
    `${session.agent} · ${lookOf(session).word} · ${session.startedAt ? `started ${new Date(session.startedAt).toLocaleString()}` : relativeTime(session.updatedAt, now)}`,
    // What a working agent runs changes too often for a row.
    session.status !== 'working' && situationOf(session, now),
    shared.size > 0 && `Another live session also changed ${listOf([...shared.keys()], 3)}`,
    session.cwd !== folder.workspace.root && `Runs in ${session.cwd}`,
    session.transcriptGone && 'Its transcript is gone. Its checkpoints can still be resumed.',
    ...session.problems,
    session.key,
  ]);
  return tooltip;
}

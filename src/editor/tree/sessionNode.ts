import * as vscode from 'vscode';
import type { ListedSession } from '../../engine/api';
import type { Checkpoint } from '../../model/checkpoint';
import type { Session } from '../../model/session';
import { isLive } from '../../model/status';
import { describeLoss } from '../../render/wording';
import { listOf } from '../../base/text';
import { relativeTime } from '../../base/time';
import type { FolderModel } from '../folders/folderModel';
import { editorUri } from '../folders/uris';
import { targetOf, type Located } from '../sessions/target';
import { appendLines, lookOf, situationOf, UNSEEN_LOOK, type Look } from '../status/appearance';
import { badgeResource, markIcon } from '../status/marks';
import { checkpointNodes } from './checkpointNodes';
import { documentNodes } from './documentNodes';
import { memoryNodes } from './memoryNodes';
import type { TreeNode } from './node';
import { problemNodes, repairNodes } from './problemNodes';

const LATEST_CHECKPOINTS = 3;
/** A row leaves these usual states to its badge. */
const UNREMARKABLE = ['working', 'idle', 'ended'];

export function sessionNode(folder: FolderModel, session: ListedSession, unseen: boolean, now: number): TreeNode {
  const target = targetOf({ folder, session });
  const look = unseen ? UNSEEN_LOOK : lookOf(session, now);
  const shared = session.sharedFiles;
  const remarks = [
    session.pinned && 'pinned',
    session.sharedBy && `from ${session.sharedBy.name}`,
    relativeTime(session.updatedAt, now),
    session.worktree && `worktree ${session.worktree}`,
    session.current && !isLive(session.status) && 'current',
    shared.length > 0 && 'shares files',
    session.problems.length > 0 && 'damaged',
  ];
  return {
    name: session.key,
    id: `${folder.root} ${session.key}`,
    label: session.title,
    description: [session.agent, !UNREMARKABLE.includes(look.word) && look.word, ...remarks]
      .filter(Boolean)
      .join(' · '),
    spoken: [session.agent, look.word, ...remarks].filter(Boolean).join(', '),
    // A group may hold a thousand sessions and shows one page, so only the rows on that page pay for these two.
    get tooltip() {
      return tooltipOf(folder, session, look, now);
    },
    get icon() {
      return markIcon(session);
    },
    resource: badgeResource(look, session.pinned),
    context: ['session', session.pinned ? 'pinned' : 'unpinned', session.current && 'current']
      .filter(Boolean)
      .join(' '),
    target,
    command: 'baton.showTimeline',
    children: async () => {
      await folder.ready;
      const contents = await folder.engine.contents(session.key);
      const { earlier, later } = contents;
      const link = (other: Session, label: string, icon: string): TreeNode => ({
        name: `chain-${other.key}`,
        label: `${label} ${other.agent}`,
        description: other.title,
        icon,
        target: targetOf({ folder, session: other }),
        command: 'baton.showTimeline',
      });
      const rows = [
        ...problemNodes(contents.problems),
        ...repairNodes(folder, contents.problems),
        ...earlier.map((other) => link(other, 'Continues', 'arrow-left')),
        ...later.map((other) => link(other, 'Continued by', 'arrow-right')),
        ...checkpointGroup({ folder, session }, contents.checkpoints.toReversed(), now),
        ...documentNodes(contents.documents, target, editorUri(session.checkout)),
        ...memoryNodes(contents, target, editorUri(session.checkout), shared),
      ];
      return rows.length > 0 ? rows : [{ name: 'empty', label: '', description: 'Nothing has happened yet' }];
    },
  };
}

/** `checkpoints` are newest first. */
function checkpointGroup(located: Located, checkpoints: readonly Checkpoint[], now: number): TreeNode[] {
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
      children: () => checkpointNodes(located, checkpoints, now),
      firstPage: (nodes) => nodes.filter((node) => shownFirst.has(node.name)),
    },
  ];
}

function tooltipOf(folder: FolderModel, session: ListedSession, look: Look, now: number): vscode.MarkdownString {
  const shared = session.sharedFiles.map(({ path }) => path);
  const { startedAt, updatedAt } = session;
  const time = startedAt ? `started ${new Date(startedAt).toLocaleString()}` : relativeTime(updatedAt, now);
  const tooltip = new vscode.MarkdownString();
  appendLines(tooltip, [
    session.title,
    [session.agent, `${look.sign} ${look.word}`.trim(), session.pinned && 'pinned', time].filter(Boolean).join(' · '),
    // What a working agent runs changes too often for a row.
    session.status !== 'working' && situationOf(session, now),
    shared.length > 0 && `Another live session also changed ${listOf(shared, 3)}`,
    session.cwd !== folder.root && `Runs in ${session.cwd}`,
    describeLoss(session),
    ...session.problems,
    session.key,
  ]);
  return tooltip;
}

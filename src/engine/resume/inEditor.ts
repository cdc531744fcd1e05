// What the engine knows for the agents that live inside the editor. The editor decides which of them can be reached.
import { realPath } from '../../disk/paths';
import type { AgentLimit } from '../../model/limits';
import type { RankedWay } from '../../model/resumeWays';
import type { Session } from '../../model/session';
import { sourceById } from '../../sources';
import type { Workspace } from '../../catalog/workspace';
import { prepareHandoff, type Handoff } from './briefing';
import { pointerTo } from './launch';
import { limitsFor, nativeResume, returnPoints } from './options';

/** A session of the chain that its own tool still has. */
export interface Reopenable extends Pick<RankedWay, 'handsBackTo' | 'nearlyFull'> {
  session: Session;
  /** The file of its record, with links resolved. */
  file: string;
  /** The folder that its tool knows it by, with links resolved. After a project has moved, this is the old one. */
  recordedCwd: string;
  /** Its tool's terminal program can resume it. */
  inTerminal: boolean;
}

export interface ChainFacts {
  /** Newest first. */
  reopenable: Reopenable[];
  limits: AgentLimit[];
}

export interface PromptOptions {
  /** The session that is opened again. Without one, the prompt is for a new session. */
  reopens?: Session;
  /** The briefing as the user changed it. */
  edited?: string;
  /** The prompt names the briefing's file instead of holding its text. */
  asFile?: boolean;
}

/** The sources whose sessions may have no resume in a terminal, and how the user gets back to one. */
const WAYS_BACK: Record<string, string | undefined> = {
  'vscode-chat': 'run “Baton: Resume Session” in the window where it ran',
  cursor: 'run “Baton: Resume Session” in Cursor',
  cline: 'choose it in its extension’s history',
};

export async function chainFacts(workspace: Workspace, handoff: Handoff): Promise<ChainFacts> {
  const reopenable = returnPoints(handoff).flatMap((point): Reopenable[] => {
    const listing = workspace.listing(point.session.key);
    if (!listing?.inSource) return [];
    const { file, cwd } = listing.head;
    const inTerminal = resumesInTerminal(workspace, point.session);
    return [{ ...point, file: realPath(file), recordedCwd: realPath(cwd), inTerminal }];
  });
  return { reopenable, limits: await limitsFor(workspace, handoff) };
}

/** Says so where a session's own tool can open it in the editor, and nothing can in a terminal. */
export function onlyInEditor(workspace: Workspace, { session, checkpoint }: Handoff): string | undefined {
  const wayBack = WAYS_BACK[session.source];
  if (wayBack === undefined || checkpoint || session.transcriptGone) return undefined;
  if (resumesInTerminal(workspace, session)) return undefined;
  return `This session can be opened only in the editor: ${wayBack}. In a terminal, another session takes over its work.`;
}

function resumesInTerminal(workspace: Workspace, session: Session): boolean {
  const cli = sourceById(session.source)?.cli;
  return cli !== undefined && nativeResume(workspace, session, cli) !== undefined;
}

/** Gives the briefing for a new session, or the news for one that is opened again. That one may have no news. */
export async function editorPrompt(
  workspace: Workspace,
  chosen: Handoff,
  { reopens, edited, asFile = false }: PromptOptions,
): Promise<string | undefined> {
  const { budget } = chosen.input;
  const goesBack = reopens !== undefined && reopens.key !== chosen.session.key;
  const handoff = goesBack ? await prepareHandoff(workspace, { session: reopens }, { budget }) : chosen;
  // An agent may refuse a file that git ignores, so one that it has to read lies outside the workspace.
  const pointer = pointerTo(workspace, handoff, { own: reopens !== undefined, outside: asFile, edited });
  return asFile ? pointer?.prompt : pointer?.text;
}

import type { Stop, StopReason, Todo } from './entry';
import type { Quota } from './limits';
import type { Problem } from '../base/problem';
import type { State, TestRun } from './state';
import type { Liveness, Status } from './status';

export interface SessionRef {
  source: string;
  id: string;
}

/** Where a session has worked, as its tool recorded it. All are absolute paths. */
export interface SessionFolders {
  /** The folder that it runs in now. */
  cwd: string;
  /** The folders that it has left, oldest first. */
  earlierCwds?: string[];
  /** The folder of its shell, where the tool records that. */
  shellCwd?: string;
}

/** What a list needs to know of a session. A source gets it from the ends of its files. */
export interface SessionHead extends SessionFolders {
  source: string;
  id: string;
  /** `claude`, `codex`, `gemini`, `g3`, or the name that the tool recorded. */
  agent: string;
  /** The tool's own title for it, if any. */
  title: string | null;
  /** The first prompt that is no bare command, else the first. It may be cut after a few thousand characters. */
  firstPrompt: string | null;
  startedAt: string | null;
  updatedAt: string;
  liveness: Liveness;
  /** Why the last turn ended; null while one is open. The entries must agree. */
  stop: Stop | null;
  /** What its tool last logged of the account's usage limits. */
  quota?: Quota;
  /** The file that holds the full record. */
  file: string;
  /** A briefing names this command in place of `file`, so that no agent is sent to a database that holds logins. */
  fullRecord?: string;
  /** Every file that its entries are read from, where it has files of its own. A search scans their bytes, so no database is among them. */
  files?: string[];
  /** These files are looked at while it is live, since a change to them may raise no event. The default is `files`. */
  polled?: string[];
  /** Its tool saves it only now and then, so the working files may be ahead of its entries. */
  isSavedLate?: boolean;
  /** The revision changes whenever the entries may have changed. */
  revision: string;
  /** The tool itself points to this session as its current one. */
  current?: boolean;
  /** How its agent is connected, for the sessions of `agent-trace`. */
  transport?: string;
  /** `startedAt` as the source spelled it, where an export has to repeat it. */
  startStamp?: string;
  problems: Problem[];
}

export interface Session {
  /** `source:id`, unique in a workspace. */
  key: string;
  id: string;
  source: string;
  agent: string;
  title: string;
  status: Status;
  startedAt: string | null;
  updatedAt: string;
  /** Where its agent works now. For a project that has moved, this is the folder's present path. */
  cwd: string;
  /** The workspace folder or worktree that holds `cwd`, or the last one that did if the agent has left the project. */
  checkout: string;
  /** The worktree's name, where that is not the workspace folder. */
  worktree: string | null;
  /** What it runs or waits for now. */
  activity: string | null;
  stop: Stop | null;
  /** The usage limit that stopped it has reset, or named no time and is too old to believe. */
  limitOver?: true;
  current: boolean;
  pinned: boolean;
  /** The key of the session that this one continues. */
  continues: string | null;
  /** The session's tool no longer has its transcript, and only what Baton saved remains. */
  transcriptGone: boolean;
  /** The transcript may only seem gone, because its tool's database could not be read. This says why. */
  unread?: string;
  /** It ran elsewhere. `name` is what its owner's git calls them, and `from` is the remote or the file that brought it. */
  sharedBy?: { name: string; from: string };
  /** Uncommitted files came with it, and have not been brought in yet. */
  incomingFiles?: { name: string; count: number };
  /** Baton has a copy of the transcript up to this time, because of a pin. */
  copiedThrough?: string;
  problems: string[];
}

export interface ContextUse {
  used: number | null;
  total: number | null;
  percent: number | null;
}

/** An instruction, a decision or a dead end that was saved as one. */
export interface Fact {
  kind: 'instruction' | 'decision' | 'dead_end';
  text: string;
  from: 'user' | 'agent';
}

/** A session with its working memory, masked. */
export interface Detail
  extends
    Session,
    Pick<
      State,
      | 'task'
      | 'files'
      | 'findings'
      | 'decisions'
      | 'outsideFiles'
      | 'progress'
      | 'nextSteps'
      | 'errors'
      | 'subagents'
      | 'counters'
      | 'context'
      | 'eventCount'
    > {
  goal: string | null;
  lastRequest: string | null;
  lastReply: string | null;
  /** How many turns the session itself has. */
  turnCount: number;
  todos: Todo[];
  facts: Fact[];
  lastTest: TestRun | null;
  /** The last run if it failed, else a failure that the runs since did not cover. */
  failingTest: TestRun | null;
  stopReason: StopReason | null;
}

export const sessionKey = ({ source, id }: SessionRef): string => `${source}:${id}`;

/** A session is listed in the project of each of these folders. The present one comes last. */
export const foldersOf = ({ cwd, earlierCwds = [] }: SessionFolders): string[] => [...earlierCwds, cwd];

/** The `source` of the sessions that Baton starts. Stored sessions and public ids hold this value, so it must stay. */
export const OWN_SOURCE = 'agent-trace';

/** Baton's journal is the record of these sessions: those of MCP clients, of `connect`, and Unattributed. */
export const isOwnSession = ({ source }: Pick<SessionRef, 'source'>): boolean => source === OWN_SOURCE;

/** This session holds the events of no other, and checkpoints of the workspace as a whole. */
export const UNATTRIBUTED = { source: OWN_SOURCE, id: 'unattributed', title: 'Unattributed' } as const;

export const UNTITLED = 'Untitled session';

export const STOP_LABELS: Record<StopReason, string> = {
  completed: 'finished its turn',
  rate_limit: 'hit a usage limit',
  context_full: 'ran out of context',
  error: 'stopped on an error',
  interrupted: 'was interrupted',
};

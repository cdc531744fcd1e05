import type { ReadOutcome } from '../disk/jsonLines';
import type { Entry } from '../model/entry';
import type { Json } from '../base/json';
import type { Problem } from '../base/problem';
import type { SessionHead } from '../model/session';
import type { Exchange } from '../render/story/copy';
import type { Connector } from './connector';
import type { Files } from './files';
import type { Scope } from './scope';

/** All that Baton knows of one tool. It keeps nothing between calls. `Parts` is what its reader needs beyond a head. */
export interface Source<Parts = unknown> {
  id: string;
  label: string;
  /** Its entries mark where turns end, so its sessions get a checkpoint after each turn instead of every few events. */
  hasTurns: boolean;
  /** Its tool updates earlier entries in place, so reading them again does not give an earlier state. */
  revisesEntries?: boolean;
  /** Its parser joins the parts of a message with nothing between them, so a search has to look across them. */
  joinsParts?: boolean;
  /** Its records lie in each project's own folder, so they are found only for a project that is known. */
  keptInProject?: boolean;
  /** It places some sessions by trying the folders of its scope, so a scan of all projects asks it again for each one. */
  guessesFolders?: boolean;
  /** Its records add file changes to another source's session with the same id. Without one, they form a session. */
  annotates?: boolean;
  /** Its sessions. It may leave out those that `scope` does not include, and the catalog removes the rest of them. */
  find(scope: Scope, files: Files): Promise<Found<Parts>>;
  /** `head` gives the session as it was last found, since its files can come, go and move. */
  reader(head: () => FoundSession<Parts>, files: Files): SessionReader;
  /** The folders where its tool keeps its transcripts and settings. They need not exist. */
  ownFolders?(scope: Scope): string[];
  cli?: AgentCli;
  /** It is the export `connector` of the tool's `connector.ts`, where the build finds it for the hooks. */
  connector?: Connector;
  /** The tool's link to its current session, which Clear Current Session moves to the trash. */
  currentMarker?: {
    /** The link, if there is one and it concerns this workspace. */
    find(scope: Scope, files: Files): string | undefined;
    /** Where such a link can be, and so where an undo may put one. */
    places(scope: Scope): string[];
  };
}

export interface FoundSession<Parts = unknown> extends SessionHead {
  /** Plain JSON. */
  parts: Parts;
}

export interface Found<Parts = unknown> {
  sessions: FoundSession<Parts>[];
  /** Where it looked, whether or not anything is there. */
  looked: string[];
  /** Passed over on purpose, with the reason: another project's, empty, not a session. */
  skipped: Problem[];
  /** Damage that belongs to no listed session. */
  problems: Problem[];
  /** A database that gave no answer, so a session that is missing here may still be in it. */
  unread?: Problem;
  /** The folders to watch, because a change in them may change this result. */
  watch: WatchTarget[];
}

export const inAnotherProject = (file: string, cwd: string): Problem => ({
  file,
  cause: `it belongs to another project (${cwd})`,
});

export interface WatchTarget {
  /** The folder need not exist yet. The watcher follows no link, so resolve a path that the user may have linked. */
  folder: string;
  /** 0 watches the folder's own children. */
  depth: number;
  /** It is given absolute paths with this system's separators. */
  ignored?: (path: string) => boolean;
}

export interface EntrySink {
  entry(entry: Entry): void;
  problem(problem: Problem): void;
}

export interface SessionReader {
  /**
   * Gives out what is new since the last call. Damage goes to the sink, and only cancelling throws. After `rewritten`,
   * all that it gave out is void, and a new reader has to take its place.
   */
  read(sink: EntrySink, signal?: AbortSignal): Promise<ReadOutcome>;
  /**
   * Guesses the last entries of a long session from the end of its transcript alone, to show while `read` is under way.
   * Their keys may differ from those of `read`, and this reader is of no further use.
   */
  readEnd?(): Entry[];
  /** The folders in which the main thread has worked, as far as it has been read. A head may not know them all. */
  readonly folders?: ReadonlySet<string>;
}

/** A terminal agent that Baton can start. */
export interface AgentCli {
  /** Its program's name, and what `resume --in` calls it. */
  name: string;
  /** What its sessions call their agent, where that is not `name`. */
  agent?: string;
  label: string;
  /** False where it refuses git-ignored files, so that its briefing has to lie outside the workspace. */
  readsIgnoredFiles: boolean;
  /** It resumes a session only in the folder that the session ran in, and so none of a project that has moved. */
  resumesOnlyInPlace?: boolean;
  /** Arguments for a new session. */
  start(briefing: BriefingPointer): string[];
  /**
   * Builds the agent's own resume command, which passes on the briefing `news` if there is one. Undefined where the
   * agent cannot resume this session.
   */
  resume(head: SessionHead, scope: Scope, news: BriefingPointer | undefined, files: Files): NativeResume | undefined;
  /**
   * Converts a conversation to a new session in the agent's format, with the arguments that resume it. The caller
   * writes the file.
   */
  importSession?: (conversation: Conversation, scope: Scope) => ImportedSession;
}

export interface Conversation {
  /** A new UUID. */
  id: string;
  title: string;
  cwd: string;
  /** The time of all its messages. */
  at: string;
  exchanges: Exchange[];
  /** One line of Baton's own words that sets the agent going. */
  prompt: string;
  /** A private folder of Baton's, for an agent that takes the file from anywhere. */
  folder: string;
}

export interface ImportedSession {
  file: string;
  /** The file's JSON Lines. */
  rows: Json[];
  args: string[];
  /** The arguments could not carry the prompt, so the user has to type one. */
  promptLeftOut?: boolean;
}

export interface BriefingPointer {
  /** The absolute path of the briefing file. The story lies beside it, and both names start with `tag`. */
  file: string;
  tag: string;
  /** One line of Baton's own words that tells the agent to read it. */
  prompt: string;
  /** The file lies outside the folder that the agent starts in. */
  outsideCwd: boolean;
}

export interface NativeResume {
  args: string[];
  /** The arguments could not carry the news, so the user has to pass it on. */
  newsLeftOut?: boolean;
  /** The agent takes over the whole terminal, and so hides what was printed before it started. */
  coversScreen?: boolean;
  /** The resume may destroy these files. Baton copies them first and shows the warning. */
  hazard?: { files: string[]; warning: string };
}

/** The key of a tool call's entry. Two sources that record the same call give it the same key, so it counts once. */
export const toolCallKey = (toolUseId: string): string => `call:${toolUseId}`;

/** Whether an id or name from a file is safe as a program's argument: no option, no shell or editor syntax. */
export const isPlainArgument = (text: string): boolean => /^[\p{L}\p{N}_][\p{L}\p{N}_.-]*$/u.test(text);

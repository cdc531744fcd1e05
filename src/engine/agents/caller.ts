import { randomHex } from '../../disk/digest';
import { mask } from '../../analysis/secrets/mask';
import { sessionKey, type Session } from '../../model/session';
import { isLive } from '../../model/status';
import type { HookHost, McpCall } from '../../sources/connector';
import { connectorOfClient, CONNECTORS } from '../../sources/connectors';
import type { Workspace } from '../../catalog/workspace';
import { bestEffort } from '../bestEffort';
import { connect, disconnect } from '../sessions/connect';
import { endOwnSession, heartbeat, startOwnSession } from '../sessions/ownSession';
import { TraceLock } from '../traceBridge/lock';
import { transaction } from '../transaction';
import { hasDoneWork, isBusy } from './likelyWork';
import { chatNamedIn, likelyCaller } from './unconnectedCallers';
import { callerNamedByAgent, listUnsavedCaller, type NamedCaller } from './unsavedCaller';

/** One tool call, and the name that its client gave. */
export interface ToolCall extends Pick<McpCall, 'tool' | 'arguments' | 'meta'> {
  client: string | undefined;
}

export interface CallerOptions {
  cwd: string;
  /** The process that started the server. */
  parentPid: number;
  /** Work under the `agent-trace` lock, with this name. */
  actor?: string;
  /** The user's own settings start the server in every project, so it must leave alone those that are not enabled. */
  onlyIfEnabled?: boolean;
}

/** Finds where the caller works, if its agent may have started the server elsewhere. */
export const callerFolder = (call: ToolCall, { home, env }: HookHost, parentPid: number): string | undefined =>
  connectorOfClient(call.client)?.callerFolder?.({ ...call, home, env, parentPid });

const NAME_CHARS = 60;
const ID_WORDS = 5;

/** The agent at the other end of one MCP connection, and the session that its calls belong to. Calls must not overlap. */
export class Caller {
  /** The session that this connection keeps alive, for a caller with no transcript. */
  private held?: { key: string; hasLock: boolean; endsOnClose: boolean };
  /** Maps a caller's session to the one that it was briefed on before doing any work. '' is the held session. */
  private readonly briefed = new Map<string, string>();

  /** The workspace folder or worktree that the server was started in. */
  readonly checkout: string;
  private readonly parentPid: number;
  private readonly actor: string | undefined;
  private readonly onlyIfEnabled: boolean;

  constructor(
    private readonly workspace: Workspace,
    { cwd, parentPid, actor, onlyIfEnabled = false }: CallerOptions,
  ) {
    this.checkout = workspace.scope.checkoutOf(cwd) ?? workspace.root;
    this.parentPid = parentPid;
    this.actor = actor;
    this.onlyIfEnabled = onlyIfEnabled;
  }

  /** The answer can change between calls, since the user may enable the project while the agent runs. */
  isServed(): boolean {
    if (!this.onlyIfEnabled) return true;
    this.workspace.store.relocate();
    return this.workspace.store.isEnabled();
  }

  /** Takes the lock for an actor, or joins the session that already holds it under that name. */
  async open(): Promise<void> {
    const { workspace, actor } = this;
    if (actor === undefined) return;
    await workspace.refresh();
    const lock = await TraceLock.read(workspace);
    if (!(lock instanceof TraceLock) || !lock.isLive()) {
      // Where the lock is damaged or another process takes it first, the connection goes on without it.
      const session = await bestEffort(workspace, 'Taking the agent-trace lock', () =>
        connect(workspace, actor, 'mcp'),
      );
      this.held = session && { key: session.key, hasLock: true, endsOnClose: true };
    } else if (lock.agent === actor) {
      // A session that `baton connect` started outlasts this connection, since whoever ran that command ends it.
      this.held = {
        key: (await lock.loadSession(workspace)).key,
        hasLock: true,
        endsOnClose: lock.transport === 'mcp',
      };
    } else {
      workspace.warn?.(`${lock.agent} holds the agent-trace lock, so ${actor} works in a session without it.`);
    }
  }

  /** The caller's session, if it has one yet. */
  async session(call: ToolCall): Promise<Session | undefined> {
    if (this.actor !== undefined) return this.heldSession();
    const recognised = await this.recognise(call);
    if (recognised) return recognised;
    const named = this.namedIn(call);
    if (named) return this.workspace.session(sessionKey(named));
    return likelyCaller(this.workspace, call) ?? this.heldSession();
  }

  /** The caller's session, started if need be. A new one takes its id from `task`, or else from the client. */
  async sessionToSaveIn(call: ToolCall, task?: string): Promise<Session> {
    const session = (await this.session(call)) ?? (await this.start(call, task));
    // A caller may have asked for the briefing before its transcript was on disk, and so with no session.
    const briefedAs = this.briefed.has(session.key) ? session.key : '';
    const earlier = this.briefed.get(briefedAs);
    this.briefed.delete(briefedAs);
    if (earlier === undefined || earlier === session.key || session.continues !== null) return session;
    return transaction(this.workspace, session, (tx) => {
      tx.saveHead(tx.session, { continues: earlier });
      return tx.reload(session);
    });
  }

  /**
   * Remembers that the caller's session continues `briefed`. That holds only for an agent which asks for the briefing
   * before it has done any work of its own.
   */
  async noteBriefing(call: ToolCall, briefed: Session): Promise<void> {
    const own = await this.session(call);
    if (own?.key === briefed.key || isBusy(this.workspace, briefed)) return;
    if (own && hasDoneWork((await this.workspace.log(own)).state())) return;
    const named = own ? undefined : this.namedIn(call);
    this.briefed.set(named ? sessionKey(named) : this.briefingKey(own), briefed.key);
  }

  async heartbeat(): Promise<void> {
    const session = this.held && this.workspace.session(this.held.key);
    // Nothing is written once the user has deleted the store.
    if (!session || !this.workspace.store.isEnabled()) return;
    await bestEffort(this.workspace, 'Refreshing the heartbeat', () => heartbeat(this.workspace, session));
  }

  async close(): Promise<void> {
    const { workspace, held } = this;
    if (!held?.endsOnClose || !workspace.store.isEnabled()) return;
    await bestEffort(workspace, 'Ending an MCP session', async () => {
      await workspace.refresh();
      const session = this.heldSession();
      if (session) await (held.hasLock ? disconnect(workspace, session) : endOwnSession(workspace, session));
    });
  }

  private namedIn(call: ToolCall): NamedCaller | undefined {
    if (this.actor !== undefined) return undefined;
    return chatNamedIn(call) ?? callerNamedByAgent(this.workspace, call);
  }

  private briefingKey(session: Session | undefined): string {
    return !session || session.key === this.held?.key ? '' : session.key;
  }

  /** The held session no longer counts once it has gone stale or somebody has ended it. */
  private heldSession(): Session | undefined {
    const session = this.held && this.workspace.session(this.held.key);
    return session && isLive(session.status) ? session : undefined;
  }

  private async recognise(call: ToolCall): Promise<Session | undefined> {
    const { workspace, parentPid } = this;
    const connector = connectorOfClient(call.client);
    if (!connector) return undefined;
    const sessions = workspace
      .sessions()
      .filter(({ source, transcriptGone }) => source === connector.source && !transcriptGone);
    const heads = sessions.flatMap(({ key }) => {
      const listing = workspace.listing(key);
      return listing ? [{ ...listing.head, liveness: listing.liveness() }] : [];
    });
    const { home, env } = workspace.scope;
    const head = await bestEffort(workspace, 'Recognising an MCP caller', () =>
      connector.findCaller({ ...call, home, env, parentPid }, heads),
    );
    return sessions.find(({ id }) => id === head?.id);
  }

  private async start(call: ToolCall, task: string | undefined): Promise<Session> {
    const named = this.namedIn(call);
    if (named) return listUnsavedCaller(this.workspace, named, this.checkout);
    const { client } = call;
    const previous = this.held?.key;
    if (previous !== undefined && !this.briefed.has('')) this.briefed.set('', previous);
    await this.open();
    const locked = this.heldSession();
    if (locked) return locked;
    const agent = this.actor ?? CONNECTORS.find(({ mcpClient }) => mcpClient === client)?.name ?? agentName(client);
    const session = await startOwnSession(this.workspace, {
      id: sessionId(task ?? agent),
      agent,
      checkout: this.checkout,
    });
    this.held = { key: session.key, hasLock: false, endsOnClose: true };
    return session;
  }
}

const agentName = (client = ''): string =>
  mask(client)
    .replace(/[^\p{L}\p{N} ._@+-]+/gu, '-')
    .replace(/^[^\p{L}\p{N}]+/u, '')
    .slice(0, NAME_CHARS)
    .trim() || 'mcp';

/** An id is made as g3 makes one: the first words in lower case, then 64 random bits. */
function sessionId(text: string): string {
  const words = mask(text)
    .replace(/[^\p{L}\p{N}\s_-]/gu, '')
    .trim()
    .split(/\s+/, ID_WORDS);
  // With a dash in front, the id would be taken for an option on a command line.
  const prefix = Array.from(words.join('_').toLowerCase().replace(/^-+/, '')).slice(0, NAME_CHARS).join('');
  return `${prefix}_${randomHex(16)}`;
}

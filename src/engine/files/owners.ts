import type { Checkpoint } from '../../model/checkpoint';
import { isFileChange, isMeasurement, type Entry } from '../../model/entry';
import { sessionKey, UNATTRIBUTED, type Session } from '../../model/session';
import { isLive } from '../../model/status';
import { clip, listOf, oneLine } from '../../base/text';
import type { Workspace } from '../../catalog/workspace';

const TITLE_CHARS = 40;

/** Who changed a file, as far as the sessions' own records tell. */
export interface Owner {
  /** `shared`: this session and another. `unknown`: no record names it, and another session could have changed it. */
  kind: 'own' | 'other' | 'shared' | 'unknown';
  /** The keys of the sessions whose records name the file. */
  sessions: string[];
  label: string;
}

export interface Ownership {
  /** The owner is null where no other session was at work. */
  owner: Owner | null;
  /** Whether the file is included unless the user says otherwise. */
  ticked: boolean;
}

export interface Period {
  since: string;
  /** A period with no end reaches to the present. */
  until?: string;
}

interface Activity {
  session: Session;
  paths: Set<string>;
  /** It changed these files outside its checkout. */
  outside: Set<string>;
  /** The session could have changed files, whether or not it says which. */
  busy: boolean;
}

export interface Owners {
  of(path: string): Ownership;
  own: Activity;
}

const DOUBTFUL: Owner = { kind: 'unknown', sessions: [], label: 'this turn, another, or you (doubtful)' };

/** Tells for each file that changed in a period whether that was this session's doing. */
export async function ownersIn(
  workspace: Workspace,
  session: Session,
  period: Period,
  doubtful: readonly string[] = [],
): Promise<Owners> {
  const own = await activityOf(workspace, session, period);
  const others = await othersAtWork(workspace, session, period);
  // Later sessions and those that continue this one are no rivals, since a restore is meant to undo their work.
  const heirs = new Set(workspace.chain(session.key).later.map(({ key }) => key));
  const end = isLive(session.status) ? undefined : session.updatedAt;
  const rivals = others.filter(
    ({ session: other }) => isAgent(session) && !heirs.has(other.key) && startedBy(other, end),
  );
  const doubted = new Set(doubtful);
  const of = (path: string): Ownership => {
    const named = [own, ...others].filter(({ paths }) => paths.has(path));
    if (doubted.has(path) && named.every((activity) => activity === own)) return { owner: DOUBTFUL, ticked: false };
    if (others.length === 0) return { owner: null, ticked: true };
    const sessions = named.map((activity) => activity.session.key);
    if (named.length === 0) {
      const label = `someone unknown, perhaps ${listOf(others.map((other) => nameOf(other.session)))}`;
      return { owner: { kind: 'unknown', sessions, label }, ticked: rivals.length === 0 };
    }
    const kind = named[0] !== own ? 'other' : named.length === 1 ? 'own' : 'shared';
    const label = listOf(named.map((activity) => (activity === own ? 'this session' : nameOf(activity.session))));
    return {
      owner: { kind, sessions, label },
      ticked: !doubted.has(path) && !named.some((activity) => rivals.includes(activity)),
    };
  };
  return { of, own };
}

/** The files that other sessions in the same checkout say they changed in a period. */
export async function namedByOthers(workspace: Workspace, session: Session, period: Period): Promise<Set<string>> {
  const others = await othersAtWork(await workspace.withAllSessions(), session, period);
  return new Set(others.flatMap(({ paths }) => [...paths]));
}

async function othersAtWork(workspace: Workspace, session: Session, period: Period): Promise<Activity[]> {
  const others: Activity[] = [];
  for (const other of workspace.sessions()) {
    const near = other.checkout === session.checkout && other.key !== session.key && isAgent(other);
    const inTime = (other.updatedAt >= period.since || other.status === 'working') && startedBy(other, period.until);
    const activity = near && inTime ? await activityOf(workspace, other, period) : undefined;
    if (activity?.busy) others.push(activity);
  }
  return others;
}

/** The sessions that may write to a checkout at any moment. */
export const workingIn = (workspace: Workspace, checkout: string): Session[] =>
  workspace
    .sessions()
    .filter((session) => session.checkout === checkout && session.status === 'working' && isAgent(session))
    .filter(({ key }) => !workspace.listing(key)?.isElsewhere);

/** The time in which a checkpoint's own changes were made. */
export const periodOf = ({ base, span, createdAt }: Checkpoint): Period => ({
  since: [base?.at, span?.since].filter((time) => time !== undefined).sort()[0] ?? createdAt,
  until: span?.until ?? createdAt,
});

export const nameOf = ({ agent, title }: Session): string => oneLine(`${agent} (${clip(title, TITLE_CHARS)})`);

const isAgent = ({ key }: Session): boolean => key !== sessionKey(UNATTRIBUTED);

const startedBy = ({ startedAt }: Session, time: string | undefined): boolean =>
  time === undefined || startedAt === null || startedAt <= time;

const mayWrite = (entry: Entry): boolean => entry.kind === 'command' || entry.kind === 'tool' || isFileChange(entry);

async function activityOf(workspace: Workspace, session: Session, { since, until }: Period): Promise<Activity> {
  const start = (): Omit<Activity, 'session'> & { next?: Entry } => ({
    paths: new Set(),
    outside: new Set(),
    busy: false,
  });
  let seen = start();
  const entry = (entry: Entry): void => {
    if (entry.at !== null && entry.at < since) return;
    if (entry.at !== null && until !== undefined && entry.at > until) {
      if (!isMeasurement(entry)) seen.next ??= entry;
      return;
    }
    seen.busy ||= mayWrite(entry);
    if (isFileChange(entry)) seen[entry.outside ? 'outside' : 'paths'].add(entry.path);
  };
  await workspace.openLog(session, { entry, reset: () => (seen = start()) }).update();
  // A command is recorded when it ends, so one that was under way shows only afterwards, or not yet.
  const underWay = seen.next ? mayWrite(seen.next) : session.status === 'working';
  return { session, paths: seen.paths, outside: seen.outside, busy: seen.busy || underWay };
}

export function workingWarning(workspace: Workspace, checkout: string): string | null {
  const agents = workingIn(workspace, checkout).map(nameOf);
  return agents.length > 0 ? `${listOf(agents)} may still be changing files here.` : null;
}

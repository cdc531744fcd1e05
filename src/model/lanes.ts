import type { Session } from './session';
import type { TestRun } from './state';
import type { Spent } from './usage';

/** A stretch of time, in milliseconds since 1970. */
export interface Span {
  start: number;
  end: number;
}

/** A session as the overview shows it, from any project. */
export interface ProjectSession extends Session {
  project: string;
  /** When it completed the turn that it rests after. */
  finishedAt: string | null;
}

/** One session's line in the picture of a day or a week. */
export interface Lane {
  session: ProjectSession;
  /** When it was active. */
  spans: Span[];
  filesChanged: number;
  /** Its last test run, or a failure that the runs since did not cover. */
  test: Pick<TestRun, 'result' | 'passed' | 'failed' | 'total'> | null;
  spent: Spent;
}

export const overlaps = (a: Span, b: Span): boolean => a.start < b.end && b.start < a.end;

/** Puts each project's lanes together, the latest project first. In it, a lane follows the one that it continues. */
export function arrangeLanes<T extends Pick<Lane, 'session' | 'spans'>>(newestFirst: readonly T[]): T[] {
  const projects = [...new Set(newestFirst.map(({ session }) => session.project))];
  return projects.flatMap((project) => {
    const lanes = newestFirst.filter(({ session }) => session.project === project);
    const byStart = lanes.toSorted((a, b) => (a.spans[0]?.start ?? 0) - (b.spans[0]?.start ?? 0));
    const keys = new Set(lanes.map(({ session }) => session.key));
    const arranged = new Set<T>();
    const place = (lane: T): void => {
      if (arranged.has(lane)) return;
      arranged.add(lane);
      byStart.filter(({ session }) => session.continues === lane.session.key).forEach(place);
    };
    byStart.filter(({ session }) => !keys.has(session.continues ?? '')).forEach(place);
    // Sessions that continue each other in a ring have no first one.
    byStart.forEach(place);
    return [...arranged];
  });
}

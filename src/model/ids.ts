import type { Checkpoint } from './checkpoint';
import type { Session } from './session';

/** A session's key, and perhaps the id of one of its checkpoints. The engine is told what to act on by these. */
export interface Ids {
  session: string;
  checkpoint?: string;
}

interface Named {
  session: Session;
  checkpoint?: Checkpoint;
}

export function idsOf(named: Required<Named>): Required<Ids>;
export function idsOf(named: Named): Ids;
export function idsOf({ session, checkpoint }: Named): Ids {
  return { session: session.key, checkpoint: checkpoint?.id };
}

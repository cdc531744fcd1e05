import type { Problem } from '../../session/problem';
import type { SessionHead } from '../../session/session';
import type { SessionFiles } from './sessionFiles';

/** Sorts transcripts into listed, skipped and damaged, with each session once. */
export class Roster {
  readonly skipped: Problem[] = [];
  readonly damaged: Problem[] = [];
  private readonly heads: SessionHead[] = [];
  /** Where each id stands in `heads`. */
  private readonly places = new Map<string, number>();

  constructor(all: Iterable<SessionFiles>) {
    for (const { path, head, passedOver } of all) {
      if (head) this.add(head);
      else if (passedOver)
        (passedOver.damaged ? this.damaged : this.skipped).push({ file: path, cause: passedOver.cause });
    }
  }

  sessions(): SessionHead[] {
    return [...this.heads];
  }

  /** Takes the new head of a session that was listed and still is. False for any other change. */
  replace({ head }: SessionFiles): boolean {
    const place = head && this.places.get(head.id);
    if (!head || place === undefined || this.heads[place]?.file !== head.file) return false;
    this.heads[place] = head;
    return true;
  }

  private add(head: SessionHead): void {
    const place = this.places.get(head.id) ?? this.heads.length;
    // A session that moved to another folder leaves its earlier part behind.
    const twin = this.heads[place] ?? head;
    const [older, newer] = twin.updatedAt > head.updatedAt ? [head, twin] : [twin, head];
    this.places.set(head.id, place);
    this.heads[place] = newer;
    if (older !== newer) this.skipped.push({ file: older.file, cause: `the same session goes on in ${newer.file}` });
  }
}

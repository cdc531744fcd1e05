import type { SessionHead } from '../session/session';

/** Hands out the same head object for as long as a session is unchanged, so that views can compare by identity. */
export class HeadCache {
  private known = new Map<string, SessionHead>();

  /** Replaces each head by its equal from the scan before, if there is one. */
  reuse(heads: readonly SessionHead[]): SessionHead[] {
    const kept = heads.map((head) => {
      const before = this.known.get(head.id);
      return before && isSame(before, head) ? before : head;
    });
    this.known = new Map(kept.map((head) => [head.id, head]));
    return kept;
  }
}

/** The revision covers all that comes from the transcripts. */
const isSame = (a: SessionHead, b: SessionHead): boolean =>
  a.revision === b.revision &&
  a.file === b.file &&
  a.title === b.title &&
  a.liveness.presence === b.liveness.presence &&
  a.problems.length === b.problems.length;

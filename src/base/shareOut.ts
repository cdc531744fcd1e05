export interface Claim {
  /** The bytes that the claim needs if nothing is cut. */
  bytes: number;
  weight: number;
}

/**
 * Offers each claim all that it needs or else its weight's share of the room, the smallest first. `take` returns how
 * much of its offer a claim used, and the rest passes on to the others.
 */
export function shareOut<T extends Claim>(
  claims: readonly T[],
  room: number,
  take: (claim: T, offer: number) => number,
): void {
  let weightLeft = claims.reduce((sum, { weight }) => sum + weight, 0);
  let roomLeft = room;
  for (const claim of claims.toSorted((a, b) => a.bytes / a.weight - b.bytes / b.weight)) {
    roomLeft -= take(claim, Math.min(claim.bytes, Math.floor((roomLeft * claim.weight) / weightLeft)));
    weightLeft -= claim.weight;
  }
}

/** Each claim's share of the room, in the order given, where every offer is taken whole. */
export function sharesOf(claims: readonly Claim[], room: number): number[] {
  const shares = claims.map((claim) => ({ ...claim, share: 0 }));
  shareOut(shares, room, (claim, offer) => (claim.share = offer));
  return shares.map(({ share }) => share);
}

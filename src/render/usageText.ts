import type { Spent } from '../model/usage';

// The command line, the timeline and the overview share these phrases.

const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const DOLLARS = new Intl.NumberFormat('en-US', { style: 'currency', currency: 'USD' });

export const compactNumber = (count: number): string => COMPACT.format(count);

const dollars = (amount: number): string => (amount > 0 && amount < 0.005 ? '<$0.01' : DOLLARS.format(amount));

/** A tilde marks an estimate, and a plus sign a cost that leaves out the models with no price. */
export function describeCost({ costUsd, isEstimate, unpricedTokens }: Spent): string {
  if (costUsd === null) return 'no price';
  const amount = dollars(costUsd);
  return `${isEstimate && amount.startsWith('$') ? '~' : ''}${amount}${unpricedTokens > 0 ? '+' : ''}`;
}

/** Explains the marks that `describeCost` has used. */
export function costNotes({ costUsd, isEstimate, unpricedTokens }: Spent): string[] {
  const unpriced = `${compactNumber(unpricedTokens)} tokens of models with no known price`;
  return [
    isEstimate && '~ is an estimate at API prices, which a subscription does not charge.',
    unpricedTokens > 0 && (costUsd === null ? `These are ${unpriced}.` : `+ leaves out ${unpriced}.`),
  ].filter((note) => typeof note === 'string');
}

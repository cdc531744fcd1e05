import { asCount, asObject, asObjects, type Json } from '../../../base/json';
import { parseTime } from '../../../base/time';
import type { FileEnds } from '../../../disk/jsonLines';
import type { Quota, QuotaWindow } from '../../../model/limits';
import { toRow, type Row } from './rows';

/** Finds the last report of the account's limits, which follows each reply and so lies near the end. */
export const lastQuota = (ends: FileEnds): Quota | undefined =>
  ends
    .near('end', '"used_percent"')
    .flatMap((record) => quotaIn(toRow(record)) ?? [])
    .at(-1);

export function quotaIn(row: Row): Quota | undefined {
  const { type, payload, at } = row;
  if (type !== 'token_count' || at === null) return undefined;
  // Any other id is the limit of one model, which leaves the agent room with the rest.
  if ((asObject(payload.rate_limits).limit_id ?? 'codex') !== 'codex') return undefined;
  const windows = windowsIn(row);
  return windows.length > 0 ? { seenAt: at, windows } : undefined;
}

export function windowsIn({ payload, at }: Row): QuotaWindow[] {
  const { primary, secondary } = asObject(payload.rate_limits);
  return asObjects([primary, secondary]).flatMap((window) => windowOf(window, at ?? '') ?? []);
}

function windowOf(window: Json, seenAt: string): QuotaWindow | undefined {
  const usedPercent = asCount(window.used_percent);
  if (usedPercent === undefined) return undefined;
  // Early releases count the seconds until the reset.
  const seconds = asCount(window.resets_in_seconds);
  const resetsAt = parseTime(seconds === undefined ? window.resets_at : Date.parse(seenAt) + seconds * 1000);
  return { usedPercent, resetsAt, windowMinutes: asCount(window.window_minutes) ?? null };
}

import { clip } from './text';

const MARKER = '[masked]';
const SECRETS = [
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]{0,30}PRIVATE KEY-----|$)/g,
  /\b(?:sk-[\w-]{20,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|xox[a-z]-[\w-]{10,}|AKIA[A-Z0-9]{16}|AIza[\w-]{30,})/g,
];

export const mask = (text: string): string => SECRETS.reduce((rest, secret) => rest.replace(secret, MARKER), text);

/** Masked, then cut to `maxChars`. */
export const quote = (text: string, maxChars: number): string => clip(mask(text), maxChars);

/** A deep copy of plain data with every string masked. */
export function maskAll<T>(value: T): T {
  if (typeof value === 'string') return mask(value) as T;
  if (Array.isArray(value)) return value.map(maskAll) as T;
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, maskAll(item)])) as T;
}

export const countMasked = (text: string): number => text.split(MARKER).length - 1;

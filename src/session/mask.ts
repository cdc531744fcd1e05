import { maskLabelled } from './secrets/labelled';
import { SHAPES, UNLABELLED, type Shape } from './secrets/shapes';
import { MARKER } from './secrets/values';
import { clip, printable } from './text';

/** Further than any pattern has to look past the start of a secret to know it for one. */
const LOOKAHEAD_CHARS = 3000;
/** Hiding one secret can bare the start of another that was glued to it. */
const MOST_PASSES = 4;

/** Replaces each secret with a marker, in linear time. Masking masked text changes nothing. */
export function mask(text: string): string {
  const masked = maskAsWritten(text);
  // A colour code can split a secret, or part it from its name, and yet not show on screen.
  const shown = printable(masked);
  if (shown === masked) return masked;
  const again = maskAsWritten(shown);
  return again === shown ? masked : again;
}

/** For text that is about to be taken apart: on its own, a line of a private key cannot be known for one. */
export const maskPrivateKeys = (text: string): string => (text.includes('PRIVATE KEY') ? mask(text) : text);

function maskAsWritten(text: string): string {
  let masked = text;
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const again = maskShape(maskLabelled(SHAPES.reduce(maskShape, masked)), UNLABELLED);
    if (again === masked) break;
    masked = again;
  }
  return masked;
}

function maskShape(text: string, { pattern, accept }: Shape): string {
  let masked = '';
  let done = 0;
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const secret = match.groups?.secret ?? match[0];
    if (accept && !accept(secret)) continue;
    masked += text.slice(done, pattern.lastIndex - secret.length) + MARKER;
    done = pattern.lastIndex;
  }
  return masked + text.slice(done);
}

/** Masked, then cut to `maxChars`. It reads only as much of a long text as that takes, and never shows half a secret. */
export function quote(text: string, maxChars: number): string {
  // A character can take two code units.
  const needed = 2 * maxChars + LOOKAHEAD_CHARS;
  for (let window = needed + LOOKAHEAD_CHARS; ; window *= 4) {
    const masked = mask(text.slice(0, window));
    if (window >= text.length || masked.length > needed) return clip(masked, maxChars);
  }
}

/** A deep copy of plain data with every string masked. */
export function maskAll<T>(value: T): T {
  if (typeof value === 'string') return mask(value) as T;
  if (Array.isArray(value)) return value.map(maskAll) as T;
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, maskAll(item)])) as T;
}

export const countMasked = (text: string): number => text.split(MARKER).length - 1;

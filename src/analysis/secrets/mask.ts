import type { Entry } from '../../model/entry';
import { commandSecrets } from './commands';
import { CONFIG_FINDERS } from './configs';
import { COOKIE_FINDERS } from './cookies';
import { overJoinedLines } from './finder';
import { labelledSecrets } from './labelled';
import { nearbySecrets } from './nearby';
import { storedSecrets } from './setters';
import { SHAPE_FINDERS, unlabelledSecrets } from './shapes';
import { MARKER } from './values';
import { clip, printable } from '../../base/text';

/** The most reliable finders run first, since they are the best at telling where a secret ends. */
const FINDERS = [
  ...SHAPE_FINDERS,
  ...COOKIE_FINDERS,
  overJoinedLines(commandSecrets),
  overJoinedLines(labelledSecrets),
  overJoinedLines(storedSecrets),
  ...CONFIG_FINDERS,
  unlabelledSecrets,
  nearbySecrets,
];
/** No pattern has to read this far past the start of a secret to recognise it. */
const LOOKAHEAD_CHARS = 3000;
/** Masking is repeated, since hiding one secret can reveal the start of another that directly follows it. */
const MOST_PASSES = 4;

const MOST_KNOWN = 100;
/** A password that is also a word, such as "postgres", cannot be hidden wherever it occurs. */
const DISTINCTIVE = /^(?=.*[a-z])(?=.*[\d!@#$%^&*])\S{7,200}$/i;
/** Far cheaper than masking, and true of nearly all text that labels a secret. */
const MAY_LABEL =
  /pass(?!e[sd]|ing)|pw|secret|token|key|cred|auth|login|salt|pepper|cookie|sess(?:ion)?id|psk| [\\`^]\r?\n|:\/\/\S{0,99}@/i;
const MIXED = /[a-z][\d!@#$%^&*]|[\d!@#$%^&*][a-z]/i;
const SHOWS_SETTINGS = /\b(?:(?:print)?env|secrets?|credentials)\b/;
const LEARNED_CHARS = 20_000;

/** Values that were seen to be secret, so that they are also hidden where nothing marks them. */
export class KnownSecrets {
  private readonly values = new Set<string>();

  /** Of all the output of a session, only that of a command that shows settings is worth reading for this. */
  learnFrom(entry: Entry): void {
    if (entry.kind === 'prompt' || entry.kind === 'reply') this.learn(entry.text);
    else if (entry.kind === 'command') {
      this.learn(entry.command);
      if (SHOWS_SETTINGS.test(entry.command)) this.learn(entry.output);
    }
  }

  private learn(text: string): void {
    const start = text.slice(0, LEARNED_CHARS);
    if (MAY_LABEL.test(start) && MIXED.test(start)) maskAsWritten(start, this);
  }

  add(value: string): void {
    const bare = value.replace(/^["']|["']$/g, '');
    if (this.values.size < MOST_KNOWN && bare.length <= 200 && DISTINCTIVE.test(bare) && !bare.includes(MARKER))
      this.values.add(bare);
  }

  /** Masks every string in a value of plain data. */
  hideIn<T>(data: T): T {
    if (this.values.size === 0) return data;
    const longestFirst = [...this.values].sort((a, b) => b.length - a.length);
    return mapStrings(data, (text) => longestFirst.reduce((rest, value) => rest.replaceAll(value, MARKER), text));
  }
}

/** Replaces each secret with a marker, in linear time. Masking masked text changes nothing. */
export function mask(text: string): string {
  const masked = maskAsWritten(text);
  // A colour code can split a secret, or part it from its name, and yet not show on screen.
  const shown = printable(masked);
  if (shown === masked) return masked;
  const again = maskAsWritten(shown);
  return again === shown ? masked : again;
}

/** Masks text that is about to be taken apart, since one line of a private key cannot be recognised by itself. */
export const maskPrivateKeys = (text: string): string => (text.includes('PRIVATE KEY') ? mask(text) : text);

function maskAsWritten(text: string, known = new KnownSecrets()): string {
  let masked = text;
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const before = masked;
    for (const find of FINDERS) {
      let shown = '';
      let done = 0;
      for (const [start, end] of find(masked)) {
        known.add(masked.slice(start, end));
        shown += masked.slice(done, start) + MARKER;
        done = end;
      }
      masked = shown + masked.slice(done);
    }
    if (masked === before) break;
    masked = known.hideIn(masked);
  }
  return masked;
}

/** Masked, then cut to `maxChars`. It reads only as much of a long text as that takes, and never shows half a secret. */
export function maskAndClip(text: string, maxChars: number): string {
  // A character can take two code units.
  const needed = 2 * maxChars + LOOKAHEAD_CHARS;
  for (let window = needed + LOOKAHEAD_CHARS; ; window *= 4) {
    const masked = mask(text.slice(0, window));
    if (window >= text.length || masked.length > needed) return clip(masked, maxChars);
  }
}

/** A deep copy of plain data with every string masked. */
export const maskAll = <T>(value: T): T => mapStrings(value, mask);

export function mapStrings<T>(value: T, change: (text: string) => string): T {
  if (typeof value === 'string') return change(value) as T;
  if (Array.isArray(value)) return value.map((item: unknown) => mapStrings(item, change)) as T;
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, change)])) as T;
}

export const countMasked = (text: string): number => text.split(MARKER).length - 1;

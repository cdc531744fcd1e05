import type * as Crypto from 'node:crypto';

/** Loaded on first use: a hook seldom needs it, and it costs a tenth of a Node start. */
const crypto = (): typeof Crypto => process.getBuiltinModule('node:crypto');

/** The first hex digits of a SHA-256: for keys and names that must come out the same every time. */
export const digest = (content: string | Buffer, length = 16): string =>
  crypto().createHash('sha256').update(content).digest('hex').slice(0, length);

export const randomHex = (length: number): string => crypto().randomBytes(length).toString('hex').slice(0, length);

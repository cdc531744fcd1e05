import { createHash, randomBytes } from 'node:crypto';

/** The first hex digits of a SHA-256: for keys and names that must come out the same every time. */
export const digest = (content: string | Buffer, length = 16): string =>
  createHash('sha256').update(content).digest('hex').slice(0, length);

export const randomHex = (length: number): string => randomBytes(length).toString('hex').slice(0, length);

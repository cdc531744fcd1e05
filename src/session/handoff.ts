/**
 * A briefing, and the prompt that points to its file, carry a tag made from the session's key. The next agent's own
 * transcript therefore says which session it continues, however the briefing got there.
 */
const TAG = /baton-handoff-([0-9a-f]{12})/;
const TAGGED_WITHIN_CHARS = 600;

export const handoffTag = (sessionDigest: string): string => `baton-handoff-${sessionDigest}`;

/** The digest of the session that a prompt hands over. */
export const handedOver = (prompt: string): string | undefined => TAG.exec(prompt.slice(0, TAGGED_WITHIN_CHARS))?.[1];

export const isHandoff = (prompt: string): boolean => handedOver(prompt) !== undefined;

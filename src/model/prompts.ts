/** A slash command, or Codex's `$skill`, with no words after it. A path has a second slash or a dot. */
const BARE_COMMAND = /^[/$][\p{L}\p{N}][\p{L}\p{N}_:-]*$/u;

/** A bare command says nothing about the work, so a later prompt names the session better. */
export const isBareCommand = (prompt: string): boolean => BARE_COMMAND.test(prompt.trim());

/** Scripts without spaces have about two characters to a word. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`;
const WORD = new RegExp(`[${UNSPACED}]{1,2}|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}'’])+`, 'gu');

export const wordsIn = (text: string): string[] => text.toLowerCase().match(WORD) ?? [];

const GO_AHEAD =
  /^(?:y|yes|yep|yeah|ok|okay|sure|please|continue|proceed|resume|retry|go|on|ahead|keep|going|carry|do|it|that|try|again|thanks|thank|you|sounds|looks|good|great|lgtm|next|now|then|let['’]s|just|and|commit|push)$/;
const LEANING_CHARS = 80;
const LEANING_WORDS = 2;

/** Whether a prompt, such as "2", "continue" or "/commit", means little without what came before it. */
export function leansOnContext(prompt: string): boolean {
  if (prompt.length > LEANING_CHARS) return false;
  const words = wordsIn(prompt);
  return isBareCommand(prompt) || words.length <= LEANING_WORDS || words.every((word) => GO_AHEAD.test(word));
}

/** The line with which a tool hands its own plan back as a prompt. */
const PLAN_WRAPPER =
  /^(?:(?:please )?implement (?:the following|this|the) plan\b[:.]?|A previous agent produced the plan below.*)\s*(?=\S)/i;
const OPENING_HEADING = /^#{1,6} +(?:plan ?[:：—–-] *)?(.+)/i;

/** What a session is called after its first prompt. A plan gives its heading. */
export function titleFrom(prompt: string): string {
  const wrapped = prompt.trim();
  const unwrapped = wrapped.replace(PLAN_WRAPPER, '');
  const heading = OPENING_HEADING.exec(unwrapped)?.[1];
  const isSentence = unwrapped !== wrapped && !/[:\n]/.test(wrapped.slice(0, -unwrapped.length));
  return heading ?? (isSentence ? wrapped : unwrapped);
}

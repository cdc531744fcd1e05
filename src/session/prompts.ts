/** A slash command, or Codex's `$skill`, with no words after it. A path has a second slash or a dot. */
const BARE_COMMAND = /^[/$][\p{L}\p{N}][\p{L}\p{N}_:-]*$/u;

/** A bare command says nothing about the work, so a later prompt names the session better. */
export const isBareCommand = (prompt: string): boolean => BARE_COMMAND.test(prompt.trim());

/** The key of a tool call's entry. Two sources that record the same call give it the same key, so it counts once. */
export const toolCallKey = (toolUseId: string): string => `call:${toolUseId}`;

/** The main thread's conversation, a line for each entry. A rewind names the prompt that it goes back to. */
export const conversationOf = (entries) =>
  entries.flatMap(({ kind, text, question, midTurn, from, subagent }) => {
    if (subagent !== undefined) return [];
    if (kind === 'rewind') return `rewind: ${entries.find(({ key }) => key === from).text}`;
    if (kind === 'prompt') return `${midTurn ? 'mid-turn' : 'user'}: ${question ? `${question} ` : ''}${text}`;
    return kind === 'reply' ? `agent: ${text}` : [];
  });

/** How Baton shows whose a session is. The letters tell agents apart by themselves, and the colour makes it quick. */
export interface AgentMark {
  /** One or two characters. */
  letters: string;
  /** From 0 to 359. */
  hue: number;
}

const HUES = { orange: 20, yellow: 60, green: 110, teal: 165, blue: 215, violet: 270, pink: 325 };

/** Five of these names start with a C, so their letters are chosen by hand. */
const MARKS = new Map<string, AgentMark>([
  ['claude', { letters: 'CL', hue: HUES.orange }],
  ['opencode', { letters: 'OC', hue: HUES.yellow }],
  ['cline', { letters: 'CN', hue: HUES.green }],
  ['codex', { letters: 'CX', hue: HUES.teal }],
  ['gemini', { letters: 'GE', hue: HUES.blue }],
  ['copilot', { letters: 'CP', hue: HUES.violet }],
  ['cursor', { letters: 'CU', hue: HUES.pink }],
]);

/** Any name has a mark, which is the same on every machine. */
export function markOf(agent: string): AgentMark {
  const name = agent.toLowerCase().normalize('NFC');
  const words = name.match(/[\p{L}\p{N}]+/gu) ?? [];
  // A known agent connects under names such as `claude-code` and `codex-mcp-client`.
  return MARKS.get(words[0] ?? '') ?? { letters: lettersOf(words), hue: hueOf(name) };
}

function lettersOf(words: readonly string[]): string {
  const source = words.length > 1 ? words.map(([initial]) => initial) : words;
  return Array.from(source.join('').toUpperCase()).slice(0, 2).join('') || '?';
}

function hueOf(name: string): number {
  const hues = Object.values(HUES);
  const hash = Array.from(name).reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 9973, 0);
  return hues[hash % hues.length] ?? HUES.blue;
}

/** Generates a long session with known facts and secrets planted in it. */
import type { Entry, EntryBody } from '../../src/session/entry';
import { fakeSecret, pick, seededRandom, type Random, type SecretForm } from '../../test/support/secrets';
import { chore, fill, sourcePath } from './templates';

/**
 * «» mark what a briefing has to quote for the fact to count as kept, and ¶ starts a new message. The user says the
 * instructions, and whatever starts with "user: ".
 */
export interface Wordings {
  instructions: string[];
  decisions: string[];
  deadEnds: string[];
  /** An instruction or decision, and the later one that overrules it. */
  reversals: [string, string][];
  secrets: SecretForm[];
  /** Templates for the routine around the facts. Much of it uses the words of an instruction or a decision. */
  requests: string[];
  replies: string[];
  /** What the agent says once in every session: neither routine nor a fact, so it competes with the facts for room. */
  asides: string[];
}

export const KINDS = [
  'goal',
  'instructions',
  'decisions',
  'dead ends',
  'changed files',
  'failing test',
  'open todos',
  'last request',
] as const;

export interface Planted {
  entries: Entry[];
  /** For each fact, the texts that must all be there. */
  facts: Record<(typeof KINDS)[number], string[][]>;
  overruled: string;
  secrets: string[];
}

const LOG = 'src/app.ts:12: import { load } from "./load";\n'.repeat(400);

export function plantedSession(seed: number, wordings: Wordings, turnCount: number): Planted {
  const random = seededRandom(seed);
  const files = [...new Set(Array.from({ length: 12 }, () => sourcePath(random)))];
  const turns = Array.from({ length: turnCount }, () => routineTurn(random, wordings, files));
  const anywhere = (from = 0, to = 1): Turn => turns[Math.floor((from + random() * (to - from)) * turnCount)];

  const plant = (wording: string, speaker: 'user' | 'agent', turn = anywhere()): string[] => {
    const text = wording.replace(/^user: |[«»]/g, '');
    if (speaker === 'user' || wording.startsWith('user: ')) turn.request += `${pick(random, ['\n', '\n\n'])}${text}`;
    else turn.replies.push(...`${pick(random, ['', 'I see the cause now. '])}${text}`.split(' ¶ '));
    return [/«(.*)»/.exec(wording)[1]];
  };
  // Taken in rotation, so that every wording is used equally often.
  const next = <T>(all: T[], count: number): T[] =>
    Array.from({ length: count }, (_, n) => all[(seed * count + n) % all.length]);

  const [[older, newer]] = next(wordings.reversals, 1);
  const [overruled] = plant(older, 'user', anywhere(0, 0.4));
  const instructions = next(wordings.instructions, 4).map((wording) => plant(wording, 'user'));
  instructions.push(plant(newer, 'user', anywhere(0.5, 1)));
  const decisions = next(wordings.decisions, 3).map((wording) => plant(wording, 'agent'));
  const deadEnds = next(wordings.deadEnds, 3).map((wording) => plant(wording, 'agent'));

  for (const aside of wordings.asides) anywhere().replies.push(aside);

  // Each secret goes where a briefing quotes from.
  const secrets = next(wordings.secrets, 3).map((form) => fakeSecret(random, ...form));
  const goal = `Make checkout survive a payment gateway outage (ticket ${seed})`;
  const lastRequest = `Get the rounding test green, then write up ticket ${seed}`;
  const todos = [...new Set(Array.from({ length: 8 }, () => chore(random)))];
  const open = todos.slice(-3);
  const failure = `expected ${1000 + seed} to equal 1100`;
  const bodies: EntryBody[] = [
    { kind: 'prompt', text: `${goal}. For staging: ${secrets[0].text}` },
    ...turns.flatMap(({ request, work, replies }): EntryBody[] => [
      { kind: 'prompt', text: request },
      ...work,
      ...replies.map((text) => ({ kind: 'reply' as const, text })),
    ]),
    { kind: 'plan', todos: todos.map((text) => ({ text, status: open.includes(text) ? 'pending' : 'completed' })) },
    { kind: 'prompt', text: `${lastRequest}. You may need ${secrets[1].text}` },
    {
      kind: 'command',
      command: 'npm test 2>&1 | tail -40',
      output: `  41 passing\n  1 failing\n\n  1) cart\n       rounds half up:\n     AssertionError: ${failure}\n      at cart.test.ts:9:3\n`,
      failed: false,
    },
    { kind: 'reply', text: `It reads ${secrets[2].text} from the settings.` },
    { kind: 'turn_end', reason: 'rate_limit' },
  ];
  const changed = new Set(
    bodies.flatMap((body) => (body.kind === 'file' && body.action !== 'read' ? [body.path] : [])),
  );
  return {
    entries: bodies.map((body, index) => ({ ...body, key: String(index), at: null })),
    facts: {
      goal: [[goal]],
      instructions,
      decisions,
      'dead ends': deadEnds,
      'changed files': [...changed].map((path) => [path]),
      'failing test': [['rounds half up', failure]],
      'open todos': open.map((todo) => [todo]),
      'last request': [[lastRequest]],
    },
    overruled,
    secrets: secrets.map(({ value }) => value),
  };
}

interface Turn {
  request: string;
  work: EntryBody[];
  replies: string[];
}

function routineTurn(random: Random, { requests, replies }: Wordings, files: string[]): Turn {
  const say = (templates: string[]) => fill(random, pick(random, templates));
  return {
    request: say(requests),
    work: [
      { kind: 'file', action: 'read', path: sourcePath(random) },
      { kind: 'command', command: `grep -rn load ${sourcePath(random)}`, output: LOG, failed: false },
      { kind: 'file', action: 'modify', path: pick(random, files) },
      {
        kind: 'command',
        command: pick(random, ['npm test', 'npm run lint', 'git status']),
        output: '  41 passing',
        failed: false,
      },
    ],
    replies: Array.from({ length: 3 }, () => `${say(replies)}\n${say(replies)}`),
  };
}

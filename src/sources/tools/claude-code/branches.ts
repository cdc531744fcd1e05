import { asObject, asString, type Json } from '../../../base/json';
import { blocksOf } from './rows';

/** A place in the conversation: the prompt that opened its turn, or the start. */
interface Place {
  /** How many prompts lead up to it, its own included. */
  depth: number;
  key?: string;
}

const START: Place = { depth: 0 };

/**
 * Finds what the user took back. A rewind, an edited prompt and Esc before any reply all leave their rows in the file,
 * and only show in the next prompt descending from an earlier row.
 */
export class Branches {
  private readonly standing: Place[] = [START];
  /** By the row's `uuid`. */
  private readonly places = new Map<string, Place>();
  private tip = START;
  /** The first prompt had no parent, and its process has neither compacted nor exited since. */
  private mayStartOver = false;

  /** Takes every row of the main thread, since bookkeeping rows are links in the chain too. */
  add(row: Json): void {
    if (row.type === 'cost-state') this.mayStartOver = false;
    const id = asString(row.uuid);
    if (id === undefined || this.places.has(id)) return;
    if (row.subtype === 'compact_boundary') {
      // A compaction may keep earlier rows and go on from one of them, which takes nothing back.
      this.places.clear();
      this.mayStartOver = false;
    }
    if (mayBranch(row)) this.tip = this.parentPlace(row) ?? this.tip;
    this.places.set(id, this.tip);
  }

  /** Records that the row just added opens a turn. Returns the key of the first prompt that this takes back, if any. */
  open(row: Json, key: string): string | undefined {
    const { standing, tip } = this;
    if (standing.length === 1) this.mayStartOver = row.parentUuid === null;
    // A return to an abandoned branch, as when two terminals share a session, takes nothing back.
    const takenBack = standing[tip.depth] === tip ? standing.splice(tip.depth + 1) : [];
    this.tip = { depth: standing.length, key };
    standing.push(this.tip);
    if (typeof row.uuid === 'string') this.places.set(row.uuid, this.tip);
    return takenBack[0]?.key;
  }

  private parentPlace({ parentUuid }: Json): Place | undefined {
    if (typeof parentUuid === 'string') return this.places.get(parentUuid);
    // A prompt with no parent may also come from a resume that lost its link to the earlier rows. It therefore counts
    // as a replacement only while the conversation holds exactly one prompt.
    return parentUuid === null && this.mayStartOver && this.standing.length === 2 ? START : undefined;
  }
}

/** Only what the user does starts a branch. Tool results and hooks' rows come late and name old parents. */
function mayBranch(row: Json): boolean {
  if (row.type === 'user') return blocksOf(row, 'tool_result').length === 0;
  if (row.type === 'attachment') return !asString(asObject(row.attachment).type)?.includes('hook');
  return row.subtype === 'local_command';
}

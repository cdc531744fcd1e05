import { byteLength, clipBytes, clipBytesInside, plural } from '../text';

export interface Item {
  /** Ready to print: masked, and marked as a list item or a quotation. */
  text: string;
  /** Its place on the page, where that differs from its place in the queue for room. */
  position?: number;
  /** It may not belong in its section, so it waits for room as an `extra` does. */
  doubtful?: boolean;
  /** Where it has to be cut, its middle goes. */
  keepsEnd?: boolean;
}

export interface Section {
  heading: string;
  /** What one item is called in the list of things left out. */
  noun: string;
  /** The most important first. */
  items: Item[];
  /** `core` is served first, `extra` once the core has a useful amount, and `filler` gets what remains. */
  tier: 'core' | 'extra' | 'filler';
  /** Its share of the room when there is too little. */
  weight: number;
  /** Finish each item before starting the next, instead of showing the start of every item first. */
  whole?: boolean;
}

export interface Packed {
  text: string;
  /** Such as "3 decisions" or "part of the goal". */
  leftOut: string[];
}

/** Bytes per unit of weight that every core section may take before another tier starts. */
const HEAD_START = { core: 0, extra: 200, filler: 300 };
const FILLER_START_BYTES = 800;
/** An item cut shorter than this says nothing. */
const SHORTEST_BYTES = 40;
const LONGEST_STEP_BYTES = 240;

/**
 * Fits sections into `room` bytes by weighted fair queuing: the section that has had least for its weight takes the
 * next step, so none can starve the others, and what a short one does not need goes to the rest.
 */
export function pack(sections: readonly Section[], room: number): Packed {
  const shares = sections.filter(({ items }) => items.length > 0).map((section) => new Share(section));
  const cores = shares.filter(({ section }) => section.tier === 'core');
  // Small enough that every core section gets a first step.
  const headings = cores.reduce((sum, share) => sum + share.headingBytes, 0);
  const even = Math.floor((room - headings) / Math.max(cores.length, 1)) - 1;
  const step = Math.max(SHORTEST_BYTES, Math.min(even, LONGEST_STEP_BYTES));

  const hungry = new Set(shares);
  for (let left = room; hungry.size > 0;) {
    const next = [...hungry].reduce((best, share) => (share.turn < best.turn ? share : best));
    const taken = next.grow(step, left);
    if (taken === 0) hungry.delete(next);
    left -= taken;
  }
  return {
    text: shares.map((share) => share.render()).join(''),
    leftOut: shares.flatMap((share) => share.leftOut()),
  };
}

interface Slot extends Item {
  bytes: number;
  granted: number;
}

/** The room that one section has been given so far. */
class Share {
  readonly headingBytes: number;
  private readonly heading: string;
  /** The items that have some room, in the order they got it. */
  private readonly slots: Slot[] = [];
  private spent = 0;

  constructor(readonly section: Section) {
    this.heading = `\n## ${section.heading}\n`;
    this.headingBytes = byteLength(this.heading);
  }

  /** The lowest goes next. Filler competes only for a start, so that the last words of a session are not lost. */
  get turn(): number {
    const { tier, weight, items } = this.section;
    if (tier === 'filler' && this.spent > FILLER_START_BYTES) return Infinity;
    const doubtful = items[this.slots.length]?.doubtful && this.slots.every((slot) => slot.doubtful || !isCut(slot));
    return doubtful ? HEAD_START.extra + this.spent : HEAD_START[tier] + this.spent / weight;
  }

  /** Takes up to `step` bytes of text out of the `left` that remain. Gives what that cost: 0 once it can take no more. */
  grow(step: number, left: number): number {
    const { whole, items } = this.section;
    const cost =
      whole || items[this.slots.length]?.doubtful
        ? this.lengthen(step, left) || this.open(step, left)
        : this.open(step, left) || this.lengthen(step, left);
    this.spent += cost;
    return cost;
  }

  render(): string {
    const lines = this.slots
      .toSorted((a, b) => (a.position ?? 0) - (b.position ?? 0))
      .map(({ text, granted, keepsEnd }) => `${(keepsEnd ? clipBytesInside : clipBytes)(text, granted)}\n`);
    return lines.length === 0 ? '' : this.heading + lines.join('');
  }

  leftOut(): string[] {
    const { items, noun } = this.section;
    const missing = items.length - this.slots.length;
    const cut = this.slots.filter(isCut).length;
    const name = (count: number): string => (items.length === 1 ? `the ${noun}` : plural(count, noun));
    if (missing > 0) return [name(missing)];
    return cut > 0 ? [`part of ${name(cut)}`] : [];
  }

  private open(step: number, left: number): number {
    const item = this.section.items[this.slots.length];
    if (!item) return 0;
    const overhead = (this.slots.length === 0 ? this.headingBytes : 0) + '\n'.length;
    const bytes = byteLength(item.text);
    const granted = Math.min(bytes, step, left - overhead);
    if (granted < Math.min(bytes, SHORTEST_BYTES)) return 0;
    this.slots.push({ ...item, bytes, granted });
    return overhead + granted;
  }

  private lengthen(step: number, left: number): number {
    const slot = this.slots.find(isCut);
    if (!slot) return 0;
    const more = Math.min(slot.bytes - slot.granted, step, left);
    slot.granted += more;
    return more;
  }
}

const isCut = (slot: Slot): boolean => slot.granted < slot.bytes;

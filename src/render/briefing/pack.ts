import { shareOut } from '../../base/shareOut';
import { byteLength } from '../../base/text';

/** What an essential section gets before the room is shared: enough for a first line. */
const FIRST_LINE_BYTES = 70;
/** Any other section is left out rather than cut shorter than this. */
const WORTHWHILE_BYTES = 400;

export interface Fitted {
  /** Whole lines, each with its line end. */
  text: string;
  /** What did not fit, such as "3 decisions" or "part of the last reply". */
  leftOut?: string;
}

export interface Section {
  heading: string;
  /** Its share of the room when there is too little. */
  weight: number;
  /** It gets a first line before any section gets a second. */
  essential: boolean;
  /** It is kept whole before the room is shared, if it takes no more than this part of the room. */
  wholeUpTo?: number;
  /** As much as fits in `room` bytes. */
  fit: (room: number) => Fitted;
}

/** Fits sections into `room` bytes. None can starve the others, and what a short one does not need goes to the rest. */
export function pack(sections: readonly Section[], room: number): { text: string; leftOut: string[] } {
  let unreserved = room;
  const claims = sections.map((section) => {
    const heading = `\n## ${section.heading}\n`;
    const whole = byteLength(heading + section.fit(Infinity).text);
    const staysWhole = whole <= room * (section.wholeUpTo ?? 0);
    const least = staysWhole ? whole : Math.min(whole, byteLength(heading) + FIRST_LINE_BYTES);
    const reserved = section.essential && least <= unreserved ? least : 0;
    unreserved -= reserved;
    const fitted: Fitted = { text: '' };
    return { section, heading, reserved, bytes: whole - reserved, weight: section.weight, fitted };
  });
  shareOut(claims, unreserved, (claim, offer) => {
    const isStub = !claim.section.essential && offer < Math.min(claim.bytes, WORTHWHILE_BYTES);
    const { text, leftOut } = claim.section.fit(isStub ? 0 : claim.reserved + offer - byteLength(claim.heading));
    claim.fitted = { text: text === '' ? '' : claim.heading + text, leftOut };
    return byteLength(claim.fitted.text) - claim.reserved;
  });
  return {
    text: claims.map(({ fitted }) => fitted.text).join(''),
    leftOut: claims.toSorted((a, b) => b.weight - a.weight).flatMap(({ fitted }) => fitted.leftOut ?? []),
  };
}

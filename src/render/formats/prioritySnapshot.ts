import { sharesOf } from '../../base/shareOut';
import type { State } from '../../model/state';
import { byteLength, clipBytes, oneLine } from '../../base/text';
import { decisionTexts, newestFirst, nextStepTexts, taskParts, testTexts } from './leanCtxParts';

/** 2 KB, with the line end that follows it when it is printed. */
const MAX_BYTES = 2047;
const OPENING = '<session_snapshot>\n';
const CLOSING = '</session_snapshot>';
const SEPARATOR = ' | ';
const SHOWN = { modified: 50, read: 10, findings: 5, progress: 5 };
/** An item cut shorter than this says too little, so some items are left out instead. */
const USEFUL_BYTES = 48;

interface Section {
  tag: string;
  /** Its share of the room when not everything fits. */
  weight: number;
  items: string[];
  /** Never trimmed. */
  suffix?: string;
  /** Its last items are the ones to keep. */
  oldestFirst?: boolean;
}

/** lean-ctx's priority snapshot, for a session of any source. Every section that has content appears, trimmed if need be. */
export function prioritySnapshot(state: State): string {
  const sections = sectionsOf(state)
    .map((section) => ({ ...section, items: section.items.map(oneLine).filter(Boolean).map(escape) }))
    .filter((section) => section.items.length > 0);
  const frame = OPENING + sections.map((section) => element(section, '')).join('') + CLOSING;
  const claims = sections.map(({ items, weight }) => ({ bytes: byteLength(items.join(SEPARATOR)), weight }));
  const shares = sharesOf(claims, MAX_BYTES - byteLength(frame));
  const body = sections.map((section, index) => element(section, fit(section, shares[index] ?? 0)));
  return OPENING + body.join('') + CLOSING;
}

function sectionsOf(state: State): Section[] {
  const task = taskParts(state);
  const paths = (modified: boolean): string[] =>
    state.files.filter((file) => file.modified === modified).map((file) => file.path);
  const labelled = (label: string, list: string[]): string => (list.length > 0 ? `${label}: ${list.join(', ')}` : '');
  const files = [
    labelled('Modified', paths(true).slice(-SHOWN.modified)),
    labelled('Read', paths(false).slice(0, SHOWN.read)),
  ];
  const findings = newestFirst(state.findings, SHOWN.findings).map((finding) => finding.summary);
  const progress = newestFirst(state.progress, SHOWN.progress).map(({ summary, detail }) =>
    detail ? `${summary}: ${detail}` : summary,
  );
  const { toolCalls, tokensSaved = 0 } = state.counters;
  return [
    { tag: 'task', weight: 3, items: task ? [task.text] : [], suffix: task?.percent },
    { tag: 'files', weight: 3, items: files },
    { tag: 'decisions', weight: 2, items: decisionTexts(state), oldestFirst: true },
    { tag: 'findings', weight: 2, items: findings },
    { tag: 'progress', weight: 2, items: progress },
    { tag: 'tests', weight: 1, items: testTexts(state) },
    { tag: 'next_steps', weight: 1, items: nextStepTexts(state) },
    { tag: 'stats', weight: 1, items: [`calls=${toolCalls} saved=${tokensSaved}tok`] },
  ];
}

const element = ({ tag, suffix = '' }: Section, text: string): string => `<${tag}>${text}${suffix}</${tag}>\n`;

const escape = (text: string): string => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** Shortens the long items, and puts an ellipsis in place of those that still find no room. */
function fit({ items, oldestFirst }: Section, room: number): string {
  const leastBytes = (list: string[]): number =>
    list.reduce((sum, item) => sum + Math.min(byteLength(item), USEFUL_BYTES) + SEPARATOR.length, -SEPARATOR.length);
  let kept = items;
  for (let count = items.length - 1; count > 0 && leastBytes(kept) > room; count--) {
    kept = oldestFirst ? ['…', ...items.slice(-count)] : [...items.slice(0, count), '…'];
  }
  const claims = kept.map((item) => ({ bytes: byteLength(item), weight: 1 }));
  const shares = sharesOf(claims, room - SEPARATOR.length * (kept.length - 1));
  return kept.map((item, index) => clipBytes(item, shares[index] ?? 0).replace(/&[a-z]*…$/, '…')).join(SEPARATOR);
}

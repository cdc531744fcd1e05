import type { Session } from '../../model/session';
import type { FileState, State } from '../../model/state';
import { clip, oneLine } from '../../base/text';
import { decisionTexts, newestFirst, nextStepTexts, taskParts, testTexts } from './leanCtxParts';

const SHOWN = { findings: 5, decisions: 3, files: 10 };
const ITEM_CHARS = 300;

/** lean-ctx's compact format, for a session of any source. */
export function compactView(session: Pick<Session, 'startedAt' | 'updatedAt' | 'cwd'>, state: State): string {
  const { counters, findings, files } = state;
  const task = taskParts(state);
  const heading = [
    `SESSION v${revisionOf(state)}`,
    duration(session.startedAt ?? session.updatedAt, session.updatedAt),
    `${counters.toolCalls} calls`,
    `${counters.tokensSaved ?? 0} tok saved`,
  ];
  return [
    heading.join(' | '),
    ...(task ? [`Task: ${clip(task.text, ITEM_CHARS)}${task.percent}`] : []),
    ...line('Root', [shorten(session.cwd)]),
    ...line(`Findings (${findings.length})`, newestFirst(findings, SHOWN.findings).map(findingText)),
    ...line('Decisions', newestFirst(decisionTexts(state), SHOWN.decisions)),
    ...line(`Files (${files.length})`, newestFirst(files, SHOWN.files).map(fileText), ' '),
    ...line('Tests', testTexts(state)),
    ...line('Next', nextStepTexts(state)),
  ].join('\n');
}

function line(label: string, items: readonly string[], separator = ' | '): string[] {
  const text = items.map((item) => clip(oneLine(item), ITEM_CHARS)).join(separator);
  return text === '' ? [] : [`${label}: ${text}`];
}

/** Where the source does not count its changes, they are counted as lean-ctx would: each note, read and edit is one. */
function revisionOf({ counters, eventCount, task, lastTest, findings, decisions, progress }: State): number {
  const notes = findings.length + decisions.length + progress.length + (task ? 1 : 0) + (lastTest ? 1 : 0);
  return counters.revision ?? notes + counters.filesRead + eventCount;
}

function duration(from: string, to: string): string {
  const minutes = Math.max(Math.floor((Date.parse(to) - Date.parse(from)) / 60_000), 0);
  return minutes < 60 ? `${minutes}m` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

function shorten(path: string): string {
  const parts = path.split(/[\\/]/);
  return parts.length <= 2 ? path : `…/${parts.slice(-2).join('/')}`;
}

function findingText({ summary, file, line }: State['findings'][number]): string {
  return file === undefined ? summary : `${shorten(file)}${line === undefined ? '' : `:${line}`} — ${summary}`;
}

const fileText = ({ ref, path, modified, mode }: FileState): string =>
  `[${ref ?? '?'} ${shorten(path)} ${modified ? 'mod' : (mode ?? 'read')}]`;

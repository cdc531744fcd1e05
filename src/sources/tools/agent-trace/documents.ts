import type { Stats } from 'node:fs';
import { basename } from 'node:path';
import { digest } from '../../../disk/digest';
import { decodeText, readBytes } from '../../../disk/read';
import type { EntryOf } from '../../../model/entry';
import { mask } from '../../../analysis/secrets/mask';
import { oneLine } from '../../../base/text';
import { isoTime } from '../../../base/time';
import { summaryOf } from './events';
import { shortStamp, stampOf } from './stamps';

// This module reads the `agent-trace` program's checkpoint and recap files, and writes them in exactly its format.

export interface DocumentHeader {
  agent: string;
  id: string;
  transport: string;
  started: string;
}

export interface SharedDocument extends Partial<DocumentHeader> {
  id: string;
  file: string;
  digest: string;
  modifiedAt: string;
  /** The model-written paragraph, where it has one. */
  prose: string | undefined;
  eventCount: number;
}

export function readDocument(file: string, stats: Stats): SharedDocument {
  const bytes = readBytes(file) ?? Buffer.alloc(0);
  const text = decodeText(bytes).replaceAll('\r\n', '\n');
  const [header = '', agent, id, transport] = /^\*Agent: (.{0,200}) \/ (.{1,200}) \((.{0,40})\)\*$/m.exec(text) ?? [];
  const [prose = '', list] = text.slice(text.indexOf(header) + header.length).split('\n## Events\n');
  const counted = /^(\d+) event\(s\) across/m.exec(text)?.[1];
  return {
    file,
    id: id ?? basename(file, '.md'),
    agent,
    transport,
    started: /^\*Started: (.*)\*$/m.exec(text)?.[1],
    digest: digest(bytes),
    modifiedAt: isoTime(Math.min(stats.mtimeMs, Date.now())),
    prose: list === undefined && text.includes('## Activity Summary') ? undefined : prose.trim() || undefined,
    eventCount: Number(counted ?? list?.match(/^- \w+ .* — /gm)?.length ?? Infinity),
  };
}

type Events = readonly EntryOf<'file'>[];

const agentLine = ({ agent, id, transport }: DocumentHeader): string =>
  `*${oneLine(`Agent: ${agent} / ${id} (${transport})`)}*\n`;
const eventText = (event: EntryOf<'file'>): string => `${event.action} ${event.path} — ${summaryOf(event)}\n`;

function activity(events: Events): string {
  if (events.length === 0) return '## Activity Summary\n\n*(no recorded events for this session)*\n';
  const files = new Set(events.map((event) => event.path)).size;
  const time = (event: EntryOf<'file'>): string => shortStamp(event.stamp ?? stampOf(Date.parse(event.at ?? '') || 0));
  const list = events.map((event) => `- [${time(event)}] ${eventText(event)}`).join('');
  return `## Activity Summary\n\n${events.length} event(s) across ${files} file(s).\n\n${list}`;
}

export function renderSharedCheckpoint(header: DocumentHeader, events: Events, prose?: string): string {
  const list = (): string => events.map((event) => `- ${eventText(event)}`).join('') || '*(no recorded events)*\n';
  const body = prose ? `\n${prose}\n\n## Events\n\n${list()}` : `*Started: ${header.started}*\n\n${activity(events)}`;
  return mask(`# Current Session Checkpoint\n\n${agentLine(header)}${body}`);
}

export function renderRecap(header: DocumentHeader, events: Events, how: 'stale' | 'ended'): string {
  const ended = how === 'stale' ? 'stale lock — new session started' : 'disconnected';
  const times = `*Started: ${header.started}*\n*Ended: ${ended}*\n`;
  return mask(`# Prior Session Recap\n\n${agentLine(header)}${times}\n${activity(events)}`);
}

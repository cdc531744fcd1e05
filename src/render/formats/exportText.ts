import { memoryMarkdown } from './checkpointText';
import { entryText, isOpen, type Entry } from '../../model/entry';
import { blockQuote, code, fenced, inline } from '../../base/markdown';
import { mask } from '../../analysis/secrets/mask';
import type { Memory } from '../memory/memory';
import { STOP_LABELS, type Session } from '../../model/session';
import { utcTime } from '../../base/time';

/** A whole session as Markdown. `entries` are the results of `exportEntry`. */
export function renderExport(session: Session, memory: Memory, entries: readonly string[]): string {
  const times = `${session.startedAt ? `${utcTime(session.startedAt)} to ` : ''}${utcTime(session.updatedAt)}`;
  const parts = [`# ${inline(session.title)}`, `${inline(session.agent)} · ${code(session.key)} · ${times}`];
  return `${[...parts, ...memoryMarkdown(memory), '## Timeline', ...entries].join('\n\n')}\n`;
}

/** Masked. Undefined for what nobody said or did. */
export function exportEntry(entry: Entry, agent: string): string | undefined {
  const lead = (who: string): string =>
    `**${inline(who)}**${entry.subagent === undefined ? '' : ' (sub-agent)'}${entry.at ? ` · ${utcTime(entry.at)}` : ''}`;
  const quoted = (who: string): string => `${lead(who)}\n\n${blockQuote(mask(entryText(entry)))}`;
  switch (entry.kind) {
    case 'prompt':
      return quoted('User');
    case 'reply':
      return quoted(agent);
    case 'note':
      return quoted(`Note: ${entry.note.kind}`);
    case 'compaction':
      return quoted('Context compacted');
    case 'error':
      return quoted('Error');
    case 'file':
      return `- ${entry.action} ${code(mask(entry.path))}${entry.summary ? ` — ${inline(mask(entry.summary))}` : ''}`;
    case 'command':
    case 'tool':
      return `${lead(`${entry.kind === 'tool' ? 'Tool' : 'Command'}${entry.failed ? ', failed' : ''}`)}\n\n${fenced(mask(entryText(entry)))}`;
    case 'plan':
      return entry.todos.map((todo) => `- [${isOpen(todo) ? ' ' : 'x'}] ${inline(mask(todo.text))}`).join('\n');
    case 'turn_end':
      return entry.reason === 'completed' ? undefined : `*The agent ${STOP_LABELS[entry.reason]}.*`;
    case 'rewind':
      return '*The user rewound the conversation, so the turns just above no longer stand.*';
    case 'system':
    case 'context':
    case 'spend':
    case 'counters':
      return undefined;
  }
}

import type { Entry, EntryBody, Todo } from '../../../model/entry';
import { asObject, asString, type Json } from '../../../base/json';
import { keyMaker } from '../../readers/documentReader';
import { eventOf, isTyped, promptText, type LogEvent } from './events';
import { Progress } from './progress';
import { ToolCalls } from './toolCalls';
import { UsageMeter } from './usageMeter';

/** The todo list as it is now, with the id of the event that last changed it. */
export interface Plan {
  eventId: string;
  todos: Todo[];
}

/** Turns the events of one log into entries. */
export class EventParser {
  private readonly progress = new Progress();
  private readonly calls = new ToolCalls();
  private readonly meter: UsageMeter;
  /** Keys come from the events' ids and not from their places, which a rewind frees for other events. */
  private readonly keyOf = keyMaker();
  private cwd: string | undefined;

  constructor(
    sessionId: string,
    private readonly plan: Plan | undefined,
  ) {
    this.meter = new UsageMeter(sessionId);
  }

  parse(record: Json): Entry[] {
    const event = eventOf(record);
    const { id = `${event.type} ${event.at ?? ''}`, at, subagent } = event;
    const bodies = [...this.bodiesOf(event), ...this.meter.read(event, id)];
    const wasOpen = this.progress.isOpen;
    this.progress.add(event);
    if (wasOpen && this.progress.stop) bodies.push({ kind: 'turn_end', ...this.progress.stop });
    const entries = bodies.map((body): Entry => {
      const key = this.keyOf(id, body.kind);
      return { ...body, key, at, ...(subagent !== undefined && { subagent }) };
    });
    // Sub-agents share the session's list.
    if (id === this.plan?.eventId) entries.push({ kind: 'plan', todos: this.plan.todos, key: this.keyOf(id), at });
    return entries;
  }

  private bodiesOf(event: LogEvent): EntryBody[] {
    const { type, data, subagent } = event;
    switch (type) {
      case 'session.start':
      case 'session.resume':
      case 'session.context_changed':
        this.cwd = asString(data.cwd ?? asObject(data.context).cwd) ?? this.cwd;
        return [];
      case 'user.message':
        return [this.messageOf(event)];
      case 'assistant.turn_start':
        return subagent === undefined && this.progress.stop
          ? [{ kind: 'system', text: 'Copilot went on without a prompt.', opensTurn: true }]
          : [];
      case 'assistant.message':
        return withText(data.content, (text) => ({ kind: 'reply', text }));
      case 'session.task_complete':
        return withText(data.summary, (text) => ({ kind: 'reply', text }));
      case 'system.notification':
        return withText(data.content, (text) => ({ kind: 'system', text }));
      case 'tool.execution_start':
      case 'tool.user_requested':
        this.calls.start(data);
        return [];
      case 'tool.execution_complete':
        return this.calls.finish(data, this.cwd);
      case 'permission.completed':
        return withText(asObject(data.result).feedback, (text) => ({ kind: 'prompt', text, midTurn: true }));
      case 'human_response.recorded':
        return withText(asObject(data.response).feedback, (text) => ({ kind: 'prompt', text, midTurn: true }));
      case 'session.compaction_complete':
        return data.success === false ? [] : [{ kind: 'compaction', summary: asString(data.summaryContent) ?? '' }];
      case 'subagent.failed':
        return withText(data.error, (message) => ({ kind: 'error', message }));
      case 'session.error':
        // An error that ends a turn is told by the turn's end.
        return subagent === undefined && this.progress.isOpen
          ? []
          : withText(data.message, (message) => ({ kind: 'error', message }));
      default:
        return [];
    }
  }

  private messageOf({ data, subagent }: LogEvent): EntryBody {
    const text = promptText(data);
    const { isOpen } = this.progress;
    if (subagent !== undefined) return { kind: 'prompt', text };
    if (!isTyped(data)) return { kind: 'system', text, role: 'user', opensTurn: !isOpen };
    return { kind: 'prompt', text, ...(isOpen && data.delivery === 'steering' && { midTurn: true }) };
  }
}

function withText(value: unknown, make: (text: string) => EntryBody): EntryBody[] {
  const text = asString(value)?.trim();
  return text ? [make(text)] : [];
}

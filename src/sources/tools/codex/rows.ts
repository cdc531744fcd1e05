import { asObject, asObjects, asString, isObject, type Json } from '../../../base/json';
import { parseTime } from '../../../base/time';

/** One line of a rollout, whichever generation wrote it. */
export interface Row {
  /** The payload's type if it has one, else the line's. */
  type: string;
  payload: Readonly<Json>;
  at: string | null;
  ordinal: number | undefined;
  /** `items` has a finished item for each command and edit; `events` has only the calls; `bare` has no envelope. */
  layout: 'items' | 'events' | 'bare';
  /** An event for the user's eyes, as opposed to what the model saw. Both have a type `agent_message`. */
  isEvent: boolean;
}

export function toRow(record: Json): Row {
  const enveloped = isObject(record.payload);
  const payload = enveloped ? asObject(record.payload) : record;
  const ordinal = typeof record.ordinal === 'number' ? record.ordinal : undefined;
  const isBareHeader = !enveloped && record.type === undefined && typeof record.id === 'string';
  return {
    type: isBareHeader ? 'session_meta' : (asString(payload.type) ?? asString(record.type) ?? ''),
    payload,
    at: parseTime(record.timestamp),
    ordinal,
    layout: !enveloped ? 'bare' : ordinal === undefined ? 'events' : 'items',
    isEvent: record.type === 'event_msg',
  };
}

/** The text of a string, or of a list of content blocks. Images are left out. */
export const textOf = (content: unknown): string =>
  asString(content) ??
  asObjects(content)
    .flatMap((block) => asString(block.text) ?? [])
    .join('\n');

/** The finished item in a row. A thread from before there were items gets an event of the same shape for its edits. */
export function itemOf({ type, payload, layout }: Row): Readonly<Json> {
  if (type !== 'patch_apply_end' || layout === 'items') return asObject(type === 'item_completed' && payload.item);
  const status = payload.success === true ? 'completed' : 'failed';
  return { ...payload, type: 'FileChange', id: payload.call_id, status };
}

/** The folder that a row names. The oldest rollouts have it only in the text that told the model. */
export function folderOf({ type, payload }: Row): string | undefined {
  if (type === 'session_meta' || type === 'turn_context') return asString(payload.cwd);
  const text = type === 'message' && payload.role === 'user' ? textOf(payload.content) : '';
  if (!text.startsWith('<environment_context>')) return undefined;
  return /(?:<cwd>|Current working directory: )([^<\n]+)/.exec(text)?.[1]?.trim();
}

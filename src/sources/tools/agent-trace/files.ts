import { join } from 'node:path';
import { confined, safeName } from '../../../disk/paths';
import { isPlainArgument } from '../../source';

export const SOURCE_ID = 'agent-trace';
const MAX_ID_CHARS = 100;

export const traceFolder = (root: string): string => join(root, '.agent-trace');

/** A path in `.agent-trace`, refused if a link lies on the way. */
export const tracePath = (root: string, ...parts: string[]): string => confined(root, traceFolder(root), ...parts);

export const lockFile = (root: string): string => tracePath(root, 'locks', 'agent-lock.toml');
export const eventFile = (root: string): string => tracePath(root, 'summary_events.jsonl');

export type DocumentKind = 'session_checkpoints' | 'session_recaps';

/** The program puts any id into a file name unchecked. Baton does so only with a plain one. */
export function documentFile(root: string, kind: DocumentKind, id: string): string {
  const plain = isPlainArgument(id) && id.length <= MAX_ID_CHARS;
  return tracePath(root, kind, `${plain ? id : safeName(id)}.md`);
}

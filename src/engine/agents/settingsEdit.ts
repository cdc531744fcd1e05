import { FileError } from '../../disk/fileError';
import { readBytes } from '../../disk/read';
import { messageOf } from '../../base/problem';
import { withBaton } from '../../sources/settings/edit';
import type { SettingsFile } from '../../sources/settings/settingsFile';
import type { TargetFile } from './target';

export interface SettingsChange {
  /** The name that the user is shown. */
  path: string;
  file: string;
  /** The text is null where the file is not there. */
  before: string | null;
  after: string | null;
}

const BYTE_ORDER_MARK = '\ufeff';

/** Runs `edit` on a file's text and writes nothing. An edit that empties the file counts as deleting it. */
export function editSettings(target: TargetFile, edit: (text: string) => string): SettingsChange {
  const { path } = target;
  const file = target.locate();
  const before = readSettings(file);
  const mark = before?.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : '';
  const text = before?.slice(mark.length) ?? '';
  try {
    const edited = edit(text);
    return { path, file, before, after: edited === text ? before : edited === '' ? null : mark + edited };
  } catch (error) {
    throw new FileError(file, `${messageOf(error)}. Baton left it as it is`, { cause: error });
  }
}

/** Gives Baton's part of a file in the spelling that the text has, else in today's. */
export const settingsFor = (text: string, { settings, spelledOut }: TargetFile): SettingsFile =>
  spelledOut && isComplete(text, spelledOut) ? spelledOut : settings;

/** The optional `extras` are not checked, because the user may have removed them on purpose. */
export const isComplete = (text: string, settings: SettingsFile): boolean =>
  withBaton(text, settings.format === 'json' ? { ...settings, extras: [] } : settings).text === text;

export function readSettings(file: string): string | null {
  const bytes = readBytes(file);
  if (!bytes) return null;
  const text = bytes.toString();
  if (!bytes.equals(Buffer.from(text))) throw new FileError(file, 'it is not saved as UTF-8. Baton left it as it is');
  return text;
}

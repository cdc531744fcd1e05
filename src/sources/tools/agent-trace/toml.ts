import { parse, TomlError } from 'smol-toml';
import { FileError } from '../../../disk/fileError';
import { readText } from '../../../disk/read';
import type { Json } from '../../../base/json';

/** Undefined where the file is missing. The error gives the line but never quotes it. */
export function readToml(file: string): Json | undefined {
  const text = readText(file);
  if (text === undefined) return undefined;
  try {
    return parse(text);
  } catch (error) {
    const where = error instanceof TomlError ? ` (line ${error.line})` : '';
    throw new FileError(file, `it is not valid TOML${where}`, { cause: error });
  }
}

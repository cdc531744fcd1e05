import type * as Yaml from 'yaml';

/** `subject` names the text in the error. With the schema `failsafe`, every value is a string. */
export function parseYaml(text: string, subject: string, schema: 'core' | 'failsafe' = 'core'): unknown {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- loading it would slow the start of every command
  const { parse } = require('yaml') as typeof Yaml;
  try {
    return parse(text, { logLevel: 'error', uniqueKeys: false, schema });
  } catch (error) {
    throw new Error(`${subject} is not valid YAML`, { cause: error });
  }
}

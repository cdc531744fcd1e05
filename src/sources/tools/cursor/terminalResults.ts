import type { Database } from '../../../disk/database';
import { asArray, asString } from '../../../base/json';
import type { Query } from '../../files';
import { decoded } from './rows';
import type { Step, Turn } from './turns';

// The terminal agent keeps each chat's messages in a database of its own, which alone has the commands' results. Its
// table `meta` can hold a key, and is never read.

const EXIT = /^Exit code: (-?\d+)\s*/;
const FENCED = /^Command output:\s*```\n([^]*)```/;

/** The messages are picked by their form, since the other blobs are binary. */
const SHELL_BLOCKS = `SELECT json_extract(block.value, '$.toolCallId', '$.args.command', '$.result') AS fields
  FROM blobs, json_each(CASE WHEN json_valid(CAST(data AS TEXT)) THEN CAST(data AS TEXT) END, '$.content') AS block
  WHERE CASE WHEN block.type = 'object' THEN json_extract(block.value, '$.type') END IN ('tool-call', 'tool-result')
    AND coalesce(json_extract(block.value, '$.toolName'), 'Shell') = 'Shell'
  ORDER BY blobs.rowid`;

export interface ShellRun {
  command?: string;
  result?: string;
}

export const HAS_MESSAGES: Query<boolean> = (database) => database.columnsOf('blobs').includes('data');

export function selectRuns(database: Database): ShellRun[] {
  const runs = new Map<unknown, ShellRun>();
  for (const { fields } of HAS_MESSAGES(database, undefined) ? database.rows(SHELL_BLOCKS) : []) {
    const [id, command, result] = asArray(decoded(fields));
    const known = runs.get(id);
    runs.set(id, { command: asString(command) ?? known?.command, result: asString(result) ?? known?.result });
  }
  return [...runs.values()];
}

/** A transcript has no call ids, so the runs of each command are matched from the last one back. */
export function withResults(turns: readonly Turn[], runs: readonly ShellRun[]): Turn[] {
  const unmatched = [...runs];
  const completed = (step: Step): Step => {
    const { body } = step;
    if (body.kind !== 'tool' || body.name !== 'Shell') return step;
    const position = unmatched.findLastIndex(({ command }) => command === body.input);
    const { result = '' } = (position === -1 ? undefined : unmatched.splice(position, 1)[0]) ?? {};
    const code = EXIT.exec(result)?.[1];
    if (code === undefined) return { ...step, body: { ...body, output: result } };
    const rest = result.replace(EXIT, '');
    const output = FENCED.exec(rest)?.[1] ?? rest;
    return {
      ...step,
      body: { kind: 'command', command: body.input, output, failed: code !== '0', exitCode: Number(code) },
    };
  };
  return turns
    .toReversed()
    .map((turn) => ({ ...turn, steps: turn.steps.toReversed().map(completed).reverse() }))
    .reverse();
}

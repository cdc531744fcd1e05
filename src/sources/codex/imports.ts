import { FileCache } from '../../disk/fileCache';
import { readJson, statIfPresent } from '../../disk/read';
import { asObject, asObjects, asString } from '../../session/json';
import { attempt, type Problem } from '../../session/problem';
import type { Family } from './threads';

/** Codex's ledger of the sessions that it copied from other agents. */
export class Imports {
  problems: Problem[] = [];
  private readonly ledger = new FileCache(readLedger);

  constructor(readonly path: string) {}

  /** Sets aside each copy that adds nothing to an original that still exists. */
  sift(families: Iterable<Family>): { listed: Family[]; skipped: Problem[] } {
    this.problems = [];
    const listed: Family[] = [];
    const skipped: Problem[] = [];
    for (const family of families) {
      const { path, value } = family.own;
      const original = value.endsWithImport ? this.originalOf(value.id) : undefined;
      if (original === undefined) listed.push(family);
      else skipped.push({ file: path, cause: `it is a copy of ${original} with no new turn` });
    }
    return { listed, skipped };
  }

  private originalOf(threadId: string): string | undefined {
    const path = attempt(this.problems, this.path, () => this.ledger.get(this.path))?.get(threadId);
    return path !== undefined && attempt(this.problems, path, () => statIfPresent(path)) ? path : undefined;
  }
}

function readLedger(path: string): Map<unknown, string | undefined> {
  const records = asObjects(asObject(readJson(path)).records);
  return new Map(records.map((record) => [record.imported_thread_id, asString(record.source_path)]));
}

import { confined } from '../../../disk/paths';
import { readText } from '../../../disk/read';
import { asCount, asObject, asObjects, asString, type Json } from '../../../base/json';
import { problemFrom, type Problem } from '../../../base/problem';
import { traceFolder, tracePath } from './files';
import { readToml } from './toml';

const DEFAULT_EVERY_EVENTS = 10;

/** What Baton takes from the program's config and manifest. A damaged file gives the defaults and a problem. */
export interface TraceSettings {
  checkpointEvery: number;
  documentTypes: Map<string, string>;
  problems: Problem[];
}

export function readSettings(root: string): TraceSettings {
  const problems: Problem[] = [];
  const read = (name: string): Json => {
    try {
      return readToml(tracePath(root, name)) ?? {};
    } catch (error) {
      problems.push(problemFrom(error, traceFolder(root)));
      return {};
    }
  };
  const every = asCount(asObject(read('config.toml').synthesis).refresh_every_ops);
  const documents = asObjects(read('manifest.toml').document);
  return {
    checkpointEvery: every || DEFAULT_EVERY_EVENTS,
    documentTypes: new Map(documents.map((item) => [asString(item.path) ?? '', asString(item.doc_type) ?? 'scratch'])),
    problems,
  };
}

/** The goal and the open items of the store's plan document, as lines for a briefing. */
export function planLines(root: string, { documentTypes }: TraceSettings): string[] {
  const path = [...documentTypes].find(([, type]) => type === 'plan')?.[0] ?? 'plan.md';
  const lines = (readText(confined(root, path)) ?? '').split('\n').map((line) => line.trim());
  const afterHeading = lines.slice(lines.findIndex((line) => line.startsWith('## Goal')) + 1 || lines.length);
  const end = afterHeading.findIndex((line) => line.startsWith('## '));
  const goal = afterHeading
    .slice(0, end === -1 ? undefined : end)
    .filter(Boolean)
    .join(' ');
  const open = lines.filter((line) => line.startsWith('- [ ]')).map((line) => line.slice('- [ ]'.length).trim());
  return [...(goal ? [`Goal in ${path}: ${goal}`] : []), ...open.map((item) => `Open in ${path}: ${item}`)];
}

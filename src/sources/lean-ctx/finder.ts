import { basename, dirname, join } from 'node:path';
import { listFolder } from '../../disk/read';
import type { SessionHead } from '../../session/session';
import { DocumentCache, jsonFormat, problemsOf, revisionOf } from '../documents/documentCache';
import { DocumentReader } from '../documents/documentReader';
import { DocumentScanner, type Verdict } from '../documents/documentScanner';
import type { Scope } from '../scope';
import type { Finder, Scan, SessionReader, WatchTarget } from '../source';
import { entriesOf } from './entries';
import { outlineOf } from './outline';
import { folderInScope, sessionFolders } from './places';

const isSessionName = (name: string): boolean =>
  name.endsWith('.json') && name !== 'latest.json' && !name.startsWith('.');

export class LeanCtxFinder implements Finder {
  private readonly outlines = new DocumentCache(jsonFormat(outlineOf));
  private readonly scanner = new DocumentScanner(({ path }) => this.examine(path));

  constructor(private readonly scope: Scope) {}

  scan(changed?: readonly string[]): Promise<Scan> {
    const shelves = sessionFolders(this.scope).map((folder) => ({
      folder,
      list: () => listFolder(folder).flatMap(({ name }) => (isSessionName(name) ? [{ path: join(folder, name) }] : [])),
    }));
    return this.scanner.scan(shelves, changed);
  }

  watchTargets(): WatchTarget[] {
    return sessionFolders(this.scope).map((folder) => ({
      folder,
      depth: 0,
      ignored: (path) => dirname(path) === folder && !isSessionName(basename(path)),
    }));
  }

  reader({ file }: SessionHead): SessionReader {
    const sessions = new DocumentCache(
      jsonFormat((json, report) => ({ outline: outlineOf(json, report), entries: entriesOf(json) })),
    );
    return new DocumentReader(() => {
      const session = sessions.get(dirname(file), file);
      return {
        revision: revisionOf([session]),
        contents: () => ({ entries: session?.value?.entries ?? [], problems: problemsOf([session]) }),
      };
    });
  }

  private examine(file: string): Verdict {
    const document = this.outlines.get(dirname(file), file);
    if (!document) return {};
    const { value: outline, problems, revision, unsettled } = document;
    if (!outline?.root && !outline?.shellCwd) {
      return problems.length > 0 ? { problems } : { skipped: 'it names no project', unsettled };
    }
    const cwd = folderInScope(this.scope, outline.root, outline.shellCwd);
    if (cwd === undefined) return { skipped: 'it belongs to another project' };
    if (outline.empty && problems.length === 0) return { skipped: 'it is empty', unsettled };
    const updatedAt = outline.updatedAt ?? document.modifiedAt;
    const head: SessionHead = {
      source: 'lean-ctx',
      id: basename(file, '.json'),
      agent: outline.client ?? 'lean-ctx',
      title: outline.task ?? null,
      firstPrompt: null,
      cwd,
      startedAt: outline.startedAt,
      updatedAt,
      liveness: { turn: 'unknown', presence: 'unknown', seenAt: updatedAt },
      stop: null,
      file,
      revision,
      problems,
    };
    return { head, unsettled };
  }
}

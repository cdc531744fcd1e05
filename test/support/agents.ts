import * as fs from 'node:fs';
import { join } from 'node:path';
import { claudeProjectFolder, claudeRows } from './claudeRows';
import { jsonLines, writeFile } from './sandbox';

/** A Claude Code session that is happening now. It has had its first prompt. */
export function liveClaudeSession(box, id, prompt, { cwd = box.root, agoMs = 60_000 } = {}) {
  const rows = claudeRows({ id, cwd, startMs: Date.now() - agoMs });
  const file = writeFile(join(claudeProjectFolder(box.home, cwd), `${id}.jsonl`), jsonLines([rows.prompt(prompt)]));
  const append = (...records) => fs.appendFileSync(file, jsonLines(records.flat()));
  return {
    id,
    rows,
    append,
    /** Writes a file, and says so in the transcript. */
    edit(path, content) {
      const filePath = writeFile(join(cwd, path), content);
      append(rows.tool('Write', { file_path: filePath, content }, 'ok', { toolUseResult: { filePath } }));
    },
  };
}

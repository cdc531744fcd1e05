import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { isFileChange } from '../../src/model/entry';
import { claudeProjectFolder, claudeRows } from './claudeRows';
import { call, output } from './codexRollouts';
import { jsonLines, writeFile } from './sandbox';

/** A session that is written as Claude Code 2.1.358 writes one that changes its folder. */
export function roamingClaude(box, id = 'one', start = box.root) {
  const rows = claudeRows({ id, cwd: start });
  const fileIn = (folder) => join(claudeProjectFolder(box.home, folder), `${id}.jsonl`);
  let cwd = start;
  let file = writeFile(fileIn(start), '');
  const append = (...added) => fs.appendFileSync(file, jsonLines(added));
  const add = (...added) => append(...added.map((row) => ({ ...row, cwd })));
  const turnRows = (paths) => [
    rows.prompt('Go on'),
    ...paths.flatMap((path) => rows.tool('Edit', { file_path: path }, 'Updated.')),
    rows.reply('Done.'),
  ];
  return {
    key: `claude-code:${id}`,
    rows,
    append,
    /** A turn long ago that edits these files. */
    turn: (...paths) => add(...turnRows(paths)),
    turnNow: (...paths) => add(...turnRows(paths).map((row) => ({ ...row, timestamp: new Date().toISOString() }))),
    shellCd(folder) {
      const [asked, result] = rows.tool('Bash', { command: `cd ${folder}` }, '');
      add(rows.prompt('Look there'), asked);
      cwd = folder;
      add(result, rows.reply('Looked.'));
    },
    /** As `/cd`, `EnterWorktree` and `ExitWorktree` do, this takes the transcript along. */
    relocate(folder) {
      fs.mkdirSync(dirname(fileIn(folder)), { recursive: true });
      fs.renameSync(file, fileIn(folder));
      [file, cwd] = [fileIn(folder), folder];
      append({ type: 'relocated', sessionId: id, relocatedCwd: folder });
    },
    resumeIn: (folder) => void (cwd = folder),
  };
}

export const turnContext = (cwd) => ({ type: 'turn_context', payload: { cwd } });

/** Codex's edit of a file, which it names from the turn's folder. */
export const patched = (path) => [
  call(path, 'apply_patch', { input: `*** Begin Patch\n*** Update File: ${path}\n@@\n-a\n+b\n*** End Patch` }),
  output(path, 'Success. Updated the following files:'),
];

/** The paths that a session changed, with a mark on those outside the workspace. */
export async function changedPaths(workspace, key) {
  const entries = await workspace.entries(workspace.session(key));
  return entries.filter(isFileChange).map(({ path, outside }) => (outside ? `outside ${path}` : path));
}

export function placeOf(workspace, key) {
  const { cwd, checkout } = workspace.session(key);
  return { cwd, checkout, isElsewhere: workspace.listing(key).isElsewhere };
}

export const workingIn = (folder) => ({ cwd: folder, checkout: folder, isElsewhere: false });

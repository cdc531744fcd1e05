import * as fs from 'node:fs';
import { join } from 'node:path';
import { beginTurn, endTurn } from '../../src/engine/checkpoints/upkeep';
import { Workspace } from '../../src/catalog/workspace';
import { claudeProjectFolder, claudeRows } from './claudeRows';
import { jsonLines } from './sandbox';

export const openWorkspace = ({ root, home, env }, warn?) => Workspace.open({ root, home, env, warn });

/** A Claude Code session that really edits files, as it happens, with its turns reported as its hooks would. */
export function workingAgent(box, id, cwd = box.root) {
  const rows = claudeRows({ id, cwd });
  const folder = claudeProjectFolder(box.home, cwd);
  fs.mkdirSync(folder, { recursive: true });
  const log = (...made) =>
    fs.appendFileSync(
      join(folder, `${id}.jsonl`),
      jsonLines(made.map((row) => ({ ...row, timestamp: new Date().toISOString() }))),
    );
  const put = (path, content) => {
    const file = join(cwd, path);
    if (content === null) return fs.rmSync(file);
    fs.mkdirSync(join(file, '..'), { recursive: true });
    fs.writeFileSync(file, content);
  };
  const agent = {
    async begin(prompt) {
      await beginTurn(await openWorkspace(box), { source: 'claude-code', id }, cwd);
      log(rows.prompt(prompt));
    },
    /** With its Write tool, so that the transcript names the file. */
    write(path, content) {
      put(path, content);
      log(...rows.tool('Write', { file_path: join(cwd, path), content: String(content).slice(0, 200) }, 'Written'));
    },
    /** Through a script, so that the transcript does not. Null deletes. */
    shell(path, content) {
      put(path, content);
      log(...rows.tool('Bash', { command: './generate.sh' }, ''));
    },
    /** These two write only the transcript, as an agent without hooks does. */
    prompt: (text) => log(rows.prompt(text)),
    reply: () => log(rows.reply('Done.')),
    plan: (todos) => log(...rows.tool('TodoWrite', { todos }, 'Todos have been modified')),
    /** Resolves with the turn's checkpoint. */
    async end() {
      log(rows.reply('Done.'));
      const workspace = await openWorkspace(box, box.warn);
      const session = workspace.session(`claude-code:${id}`);
      // An open editor may have been quicker.
      return (await endTurn(workspace, session)) ?? workspace.checkpoints(session).at(-1);
    },
    async turn(prompt, files) {
      await agent.begin(prompt);
      for (const [path, content] of Object.entries(files)) agent[content === null ? 'shell' : 'write'](path, content);
      return agent.end();
    },
  };
  return agent;
}

export const SESSION_IDS = ['aaaaaaaa-1111-4111-8111-111111111111', 'bbbbbbbb-2222-4222-8222-222222222222'];

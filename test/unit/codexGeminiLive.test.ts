import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as rollouts from '../support/codexRollouts';
import * as chats from '../support/geminiChats';
import { jsonLines, until, writeFile } from '../support/sandbox';
import { watchEach } from '../support/watched';

describe('Codex and Gemini CLI sessions under a watch', () => {
  let box, workspace;
  watchEach((watched) => ({ box, workspace } = watched));

  const only = () => workspace.sessions()[0];
  const state = async () => (await workspace.log(only())).state();

  it('follows Codex from its first run: a turn, a name, a lock and the archive', async () => {
    const home = join(box.home, '.codex');
    const lock = writeFile(join(home, 'thread-writer-locks', `${rollouts.threadId(1)}.lock`), '');
    const path = rollouts.writeRollout(box, 1, rollouts.asked('Go'));
    await until(() => only()?.title === 'Go', 'the session');

    fs.appendFileSync(path, jsonLines(rollouts.answered('Gone.')));
    await until(async () => only().stop && (await state()).turns.at(-1).messages.at(-1).text === 'Gone.', 'the answer');

    writeFile(join(home, 'session_index.jsonl'), jsonLines([{ id: only().id, thread_name: 'Named' }]));
    await until(() => only().title === 'Named', 'the name');

    const head = () => workspace.listing(only().key).head;
    fs.rmSync(lock);
    await until(() => head().liveness.presence === 'closed', 'the lock to go');

    const archived = join(home, 'archived_sessions', basename(path));
    fs.mkdirSync(dirname(archived));
    fs.renameSync(path, archived);
    await until(() => head().file === archived, 'the archived file');
    assert.equal((await state()).turns.flatMap(({ messages }) => messages).length, 2);
  });

  it('follows Gemini from its first run: a turn, a sub-agent and the clean-up', async () => {
    const path = chats.writeChat(box, 1, chats.user(1, 'Go'), join(box.root, 'src'));
    await until(() => only()?.title === 'Go', 'the session');

    const edit = chats.called(3, 'write_file', { file_path: 'a.js' }, 'success', { output: 'Successfully created' });
    writeFile(join(dirname(path), only().id, 'child.jsonl'), jsonLines([...chats.user(2, 'Write it'), edit]));
    await until(async () => (await state()).files[0]?.path === 'src/a.js', 'the sub-agent’s edit');

    fs.appendFileSync(path, jsonLines(chats.model(4, 'Gone.')));
    await until(async () => only().stop?.reason === 'completed' && (await state()).stop, 'the end of the turn');

    fs.rmSync(path);
    await until(() => !only(), 'the session to go');
  });
});

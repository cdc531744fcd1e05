import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { findTheirs, withBaton, withoutBaton } from '../../src/sources/settings/edit';
import { connector } from '../../src/sources/tools/cursor/connector';
import { batonCommands } from '../../src/engine/agents/launcher';
import { batonJson } from '../support/cli';
import { onPosix } from '../support/trees';
import {
  CHAT,
  cursorUserFolder,
  installTranscripts,
  records,
  terminalFolder,
  writeTranscript,
} from '../support/cursorChats';
import { repositoryBox } from '../support/repositories';
import { jsonLines, sandbox, until, writeFile } from '../support/sandbox';

const { prompt, reply, call, end } = records;
const readJson = (...path) => JSON.parse(fs.readFileSync(join(...path), 'utf8'));

describe('Cursor on the command line', function () {
  this.timeout(120_000);

  it('lists the transcripts where the database cannot be read, and doctor says why', () => {
    const box = sandbox();
    installTranscripts(box);
    writeFile(join(cursorUserFolder(box), 'globalStorage', 'state.vscdb'), 'no database '.repeat(100));
    const { sources, problems } = batonJson(box, 'doctor');
    const { found, skipped } = sources.find(({ source }) => source === 'cursor');
    assert.equal(found, 3);
    if (process.getBuiltinModule('node:sqlite')) assert.match(problems.join(), /state\.vscdb: .*not a database/);
    else assert.match(skipped.join(), /state\.vscdb: reading it needs Node 22/);
  });

  it('resumes only the terminal agent’s own chats, and starts a new one for the editor’s', () => {
    const box = sandbox();
    writeTranscript(box, CHAT, [prompt('Go'), reply('Done'), end()]);
    const launch = () => batonJson(box, 'resume', CHAT, '--in', 'cursor-agent', '--dry-run');
    const { command, mode, args, briefingFile } = launch();
    assert.deepEqual([command, mode, args.length], ['cursor-agent', 'briefing', 1]);
    assert.ok(args[0].includes(briefingFile));
    writeFile(join(terminalFolder(box, CHAT), 'meta.json'), '{"title":"Cart total"}');
    assert.deepEqual(launch().args, ['--resume', CHAT]);
    assert.equal(batonJson(box, 'show', CHAT).title, 'Cart total');
  });

  onPosix(
    'gets a turn checkpoint from its hooks, a briefing after a compaction, and its notes in the same session @long',
    async () => {
      const box = repositoryBox();
      batonJson(box, 'init');
      batonJson(box, 'setup', 'cursor', '--user');
      const folder = join(box.home, '.cursor');
      const { version, hooks } = readJson(folder, 'hooks.json');
      assert.equal(version, 1);
      function hook(event, more = {}) {
        const payload = { hook_event_name: event, conversation_id: CHAT, workspace_roots: [box.root], ...more };
        const options = { cwd: folder, env: box.env, input: `\ufeff${JSON.stringify(payload)}`, encoding: 'utf8' };
        const { status, stdout } = spawnSync('/bin/sh', ['-c', hooks[event][0].command], options);
        assert.equal(status, 0);
        return JSON.parse(stdout);
      }
      assert.deepEqual(hook('beforeSubmitPrompt'), { continue: true });
      box.write('cart.ts', 'two\n');
      const work = [prompt('Fix the cart'), call('StrReplace', { path: join(box.root, 'cart.ts'), new_string: 'two' })];
      writeTranscript(box, CHAT, work);

      const { command, args, env } = readJson(folder, 'mcp.json').mcpServers.baton;
      assert.deepEqual(env, { BATON_PROJECT: '${workspaceFolder}' });
      const clientInfo = { name: 'cursor-vscode', version: '1' };
      const input = jsonLines(
        [
          { id: 1, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo } },
          { id: 2, method: 'tools/call', params: { name: 'add_note', arguments: { kind: 'decision', text: 'Cents' } } },
        ].map((message) => ({ jsonrpc: '2.0', ...message })),
      );
      spawnSync(command, args, { cwd: box.home, env: { ...box.env, BATON_PROJECT: box.root }, input });

      assert.deepEqual(hook('preCompact'), {});
      assert.match(hook('postToolUse').additional_context, /Cents/);
      writeTranscript(box, CHAT, [...work, reply('Done'), end()]);
      assert.deepEqual(hook('stop', { status: 'completed' }), {});
      await until(() => batonJson(box, 'checkpoints', CHAT).some(({ reason }) => reason === 'turn'), 'the checkpoint');
      assert.deepEqual(
        batonJson(box, 'list').map(({ key, status }) => [key, status]),
        [[`cursor:${CHAT}`, 'idle']],
      );
      assert.deepEqual(hook('stop', { conversation_id: 7, workspace_roots: 'none' }), {});
      batonJson(box, 'setup', 'cursor', '--user', '--remove');
      assert.deepEqual(fs.readdirSync(folder), ['projects']);
    },
  );

  it('leaves a project’s own hooks as they were, with the version that they need', () => {
    const [file] = connector.settings(batonCommands(connector, '/home/dev', { platform: 'linux' }));
    const theirs = '{\r\n  // Mine\r\n  "version": 1,\r\n  "hooks": { "stop": [{ "command": "say done" }] }\r\n}\r\n';
    const { text } = withBaton(theirs, file);
    assert.equal(withBaton(text, file).text, text);
    assert.equal(withoutBaton(text, file, findTheirs(theirs, file, undefined)), theirs);

    const addedLater = withBaton('', file).text.replace('"stop": [', '"stop": [{ "command": "say done" },');
    assert.deepEqual(JSON.parse(withoutBaton(addedLater, file, [])), {
      version: 1,
      hooks: { stop: [{ command: 'say done' }] },
    });
  });

  it('reads a Windows root in a hook’s input', () => {
    assert.equal(connector.identify({ workspace_roots: ['/c:/Users/me/app'] }).cwd, 'c:/Users/me/app');
  });
});

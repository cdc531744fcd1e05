import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { createEngine, AGENT_INSTRUCTIONS } from '../../src/engine';
import { answerHook } from '../../src/engine/agents/hook';
import { runHookJob } from '../../src/engine/agents/hookJob';
import { baton } from '../support/cli';
import { liveCopilotSession } from '../support/copilotSessions';
import { sandbox } from '../support/sandbox';
import { chatFolder, OPEN, request, whole, writeLog } from '../support/vscodeChats';

const DECISION = { kind: 'decision', text: 'Round to whole cents.' };

async function serve(box, env = {}) {
  const engine = createEngine({ root: box.root, home: box.home, env: { ...box.env, ...env } });
  await engine.attachCaller({ cwd: box.root, parentPid: process.pid });
  const callOf = (client, meta = {}) => ({ tool: 'add_note', arguments: DECISION, meta, client });
  /** Saves a note as the MCP tool does, and gives the key of the session that took it. */
  async function decide(client, meta) {
    await engine.refresh();
    const { key } = await engine.callerSessionToSaveIn(callOf(client, meta));
    await engine.addNote(key, DECISION, 'agent');
    return key;
  }
  const sessions = () => engine.refresh().then(() => engine.sessions());
  return { engine, callOf, decide, sessions };
}

const inChat = (id) => ({ 'vscode.conversationId': id });
const saveChat = (box, id) =>
  writeLog(chatFolder(box), [whole([request(0, 'Add discounts.', [], { ...OPEN, timestamp: Date.now() })])], id);

describe('an MCP call of an agent whose sessions Baton reads', () => {
  it('goes to Copilot CLI’s session, also after the server’s first session has ended', async () => {
    const box = sandbox();
    const first = liveCopilotSession(box, 'first', 'Add discounts.');
    const second = liveCopilotSession(box, 'second', 'Add tax.');
    const { decide } = await serve(box, { COPILOT_AGENT_SESSION_ID: 'first' });
    assert.equal(await decide('copilot-cli'), 'copilot-cli:first');
    first.reply('Done.');
    second.call('baton-add_note', DECISION, undefined, { mcpToolName: 'add_note' });
    assert.equal(await decide('copilot-cli'), 'copilot-cli:second');
  });

  it('goes to Copilot CLI’s session before its log holds the prompt', async () => {
    const box = sandbox();
    const { decide, sessions } = await serve(box, { COPILOT_AGENT_SESSION_ID: 'late' });
    assert.deepEqual([await decide('copilot-cli'), await decide('copilot-cli')], Array(2).fill('copilot-cli:late'));
    liveCopilotSession(box, 'late', 'Add discounts.');
    const listed = (await sessions()).map(({ key, title, transcriptGone }) => [key, title, transcriptGone]);
    assert.deepEqual(listed, [['copilot-cli:late', 'Add discounts.', false]]);
  });

  it('goes to the chat that it names, which stays one session when the editor saves it later', async () => {
    const box = sandbox();
    saveChat(box, 'saved');
    const { engine, decide, sessions } = await serve(box);
    assert.equal(await decide('Visual Studio Code', inChat('saved')), 'vscode-chat:saved');
    assert.equal(await decide('Visual Studio Code', inChat('late')), 'vscode-chat:late');
    assert.deepEqual(
      (await sessions()).map(({ status }) => status),
      ['working', 'working'],
    );
    saveChat(box, 'late');
    const listed = (await sessions()).map(({ key, title, transcriptGone }) => [key, title, transcriptGone]);
    assert.deepEqual(listed.sort(), [
      ['vscode-chat:late', 'Add discounts.', false],
      ['vscode-chat:saved', 'Add discounts.', false],
    ]);
    assert.equal((await engine.detail('vscode-chat:late')).detail.decisions[0].summary, DECISION.text);
  });

  it('links only the chat that asked for the briefing, of two on one connection', async () => {
    const box = sandbox();
    liveCopilotSession(box, 'earlier', 'Add discounts.').reply('Half done.');
    const { engine, callOf, decide, sessions } = await serve(box);
    await engine.refresh();
    await engine.noteBriefing(callOf('code-server', inChat('briefed')), 'copilot-cli:earlier');
    for (const id of ['other', 'briefed']) await decide('code-server', inChat(id));
    const links = Object.fromEntries((await sessions()).map(({ id, continues }) => [id, continues]));
    assert.deepEqual(links, { earlier: null, other: null, briefed: 'copilot-cli:earlier' });
  });

  it('goes to the session in its URI, or to the one at work where it names none', async () => {
    const box = sandbox();
    saveChat(box, 'chat');
    liveCopilotSession(box, 'hosted', 'Add tax.');
    const { decide } = await serve(box);
    assert.equal(await decide('Visual Studio Code', inChat('copilotcli:/hosted')), 'copilot-cli:hosted');
    assert.equal(await decide('VSCodium'), 'vscode-chat:chat');
    assert.match(await decide('Windsurf'), /^agent-trace:windsurf_/);
  });

  it('need not report an edit', () => {
    assert.match(AGENT_INSTRUCTIONS, /Unless you are .*Copilot CLI.*GitHub Copilot in VS Code.*, whose transcripts/);
  });
});

describe('Copilot’s connection', () => {
  const hook = (box, payload) =>
    answerHook('copilot', {
      home: box.home,
      env: box.env,
      cwd: box.root,
      reach: 'project',
      startedAt: Date.now(),
      readPayload: async () => ({ cwd: box.root, ...payload }),
      runJob: (job) => runHookJob(job, { home: box.home, env: box.env }),
      warn: assert.fail,
    });

  it('gives the CLI and the editor’s chat each its own briefing after a compaction, in its own form', async () => {
    const box = sandbox();
    await (await serve(box)).engine.enable();
    liveCopilotSession(box, 'terminal', 'Add tax.');
    saveChat(box, 'chat');
    const transcript = String.raw`C:\storage\GitHub.copilot-chat\transcripts\chat.jsonl`;
    const editor = { session_id: 'chat', transcript_path: transcript };
    await hook(box, { ...editor, hook_event_name: 'PreCompact' });
    await hook(box, { session_id: 'terminal', transcript_path: '/a/events.jsonl', hook_event_name: 'PreCompact' });
    const afterTool = (fields) => hook(box, { ...fields, hook_event_name: 'PostToolUse' });
    assert.deepEqual(await afterTool({ session_id: 'terminal', agent_id: 'helper' }), {});
    assert.match((await afterTool({ session_id: 'terminal' })).additionalContext, /Add tax\./);
    assert.match((await afterTool(editor)).hookSpecificOutput.additionalContext, /Add discounts\./);
    assert.deepEqual(await afterTool(editor), {});
  });

  it('leaves Claude Code’s server alone, and nothing of its own once it is removed', () => {
    const box = sandbox();
    for (const agent of ['claude', 'copilot']) assert.equal(baton(box, 'setup', agent).status, 0);
    assert.match(box.read('.github/hooks/baton.json'), /baton hook copilot/);
    assert.equal(baton(box, 'setup', 'copilot', '--remove').status, 0);
    assert.deepEqual([fs.existsSync(join(box.root, '.github')), /baton/.test(box.read('.mcp.json'))], [false, true]);
  });
});

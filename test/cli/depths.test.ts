import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { assertHolds, assertLacks, many } from '../support/briefings';
import { baton, batonJson, CLI } from '../support/cli';
import { sandbox } from '../support/sandbox';
import { claudeSession, TOKEN } from '../support/trace';

const ID = '11111111-2222-4333-8444-555555555555';
const TURNS = 120;
const outcome = (number) => `Helper ${number} is renamed. ${'Its größe stays the same. '.repeat(25)}End of ${number}.`;

function assertFills(text, budget) {
  const bytes = Buffer.byteLength(text);
  assert.ok(bytes <= budget && bytes > 0.9 * budget, `${bytes} bytes for a budget of ${budget}`);
}

describe('a long session at three depths', () => {
  let box;
  before(() => {
    box = sandbox();
    const claude = claudeSession(box, ID);
    for (let number = 1; number <= TURNS; number++) {
      claude.add(
        claude.prompt(`Rename helper ${number} with ${TOKEN}`),
        claude.tool('Bash', { command: `grep helper${number}.ts` }, `found in ${number} files: ${TOKEN}`),
        claude.reply(outcome(number)),
      );
    }
  });

  it('prints 8 KB, and gives an agent that it starts 16 KB with the uncut story beside it', () => {
    const printed = batonJson(box, 'resume', '--print').text;
    assertFills(printed, 8192);
    assertHolds(printed, [`Whole story: baton show ${ID} --format story`]);
    const given = fs.readFileSync(batonJson(box, 'resume', '--in', 'codex', '--dry-run').briefingFile, 'utf8');
    assertFills(given, 16_384);
    const story = fs.readFileSync(/^Whole story: (.*)/m.exec(given)[1], 'utf8');
    assertHolds(
      story,
      many(TURNS, (n) => outcome(n + 1)),
    );
    assertLacks(story, [TOKEN, 'grep']);
    assert.equal(batonJson(box, 'show', '--format', 'story').text, story);
  });

  it('shows one turn with its commands and their output, masked', () => {
    const { text } = batonJson(box, 'show', '--turn', '75');
    assertHolds(text, ['# Turn 75', 'Rename helper 75 with', 'grep helper75.ts', 'found in 75 files', outcome(75)]);
    assertLacks(text, [TOKEN, 'helper 74', 'helper 76']);
    const { status, stderr } = baton(box, 'show', '--turn', '121');
    assert.equal(status, 2);
    assert.match(stderr, /has no turn 121\. It has 120 turns\./);
  });

  it('names a damaged line beside the story, an export and a turn', () => {
    const other = sandbox();
    const claude = claudeSession(other, ID);
    claude.add(claude.prompt('Rename the helper'));
    fs.appendFileSync(claude.path, '{"type":\n');
    claude.add(claude.reply('Done.'));
    for (const view of [
      ['--format', 'story'],
      ['--format', 'markdown'],
      ['--turn', '1'],
    ]) {
      const { stdout, stderr } = baton(other, 'show', ...view);
      assertHolds(stdout, ['Done.']);
      assertHolds(stderr, [claude.path]);
    }
  });

  describe('over MCP', () => {
    const client = new Client({ name: 'Cline', version: '1' });
    before(() => {
      const server = { command: process.execPath, args: [CLI, 'mcp'], cwd: box.root, env: box.env, stderr: 'ignore' };
      return client.connect(new StdioClientTransport(server));
    });
    after(() => client.close());
    const call = async (name, input) => (await client.callTool({ name, arguments: input })).content[0].text;

    it('gives 8 KB, and points to read_session', async () => {
      const text = await call('get_resume_context', {});
      assertFills(text, 8192);
      assertHolds(text, [`call read_session with the session claude-code:${ID}`]);
    });

    it('gives the story in pages that join up', async () => {
      const read = (page) => call('read_session', { session: `claude-code:${ID}`, page });
      const count = Number(
        /\(Page 1 of (\d+)\. For more, call read_session again with page 2\.\)$/.exec(await read(1))[1],
      );
      const pages = await Promise.all(many(count, (n) => read(n + 1)));
      const joined = pages.map((page) => page.replace(/\n\(Page \d+ of .*\)$/, '')).join('');
      assert.equal(joined, batonJson(box, 'show', '--format', 'story').text);
      assert.match(await read(count + 1), new RegExp(`There is no page ${count + 1}\\. This has ${count} pages`));
    });

    it('gives a range of turns, or one in full', async () => {
      const range = await call('read_session', { from: 74, to: 75 });
      assert.deepEqual(range.match(/^### Turn \d+/gm), ['### Turn 74', '### Turn 75']);
      assertHolds(await call('read_session', { turn: 75 }), ['found in 75 files']);
      assert.match(await call('read_session', { from: 121 }), /has no turn in that range/);
    });
  });
});

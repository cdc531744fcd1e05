import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { searchSessions } from '../../src/engine/search/search';
import { SearchQuery } from '../../src/analysis/searchQuery';
import { Workspace } from '../../src/catalog/workspace';
import { claudeProjectFolder, claudeRows } from '../support/claudeRows';
import * as codex from '../support/codexRollouts';
import * as gemini from '../support/geminiChats';
import { hitsIn } from '../support/plainSearch';
import { jsonLines, sandbox, writeFile } from '../support/sandbox';

const idOf = (number) => `0000000${number}-0000-4000-8000-000000000000`;

function writeClaude(box, number, make, startMs = undefined) {
  const rows = claudeRows({ id: idOf(number), cwd: box.root, startMs });
  const path = join(claudeProjectFolder(box.home, box.root), `${idOf(number)}.jsonl`);
  return writeFile(path, jsonLines([rows.prompt('Begin'), ...make(rows)].flat()));
}

const snippets = async (box, text, options = {}) =>
  (await hitsIn(await Workspace.open(box), text, options)).map(({ snippet }) => snippet);

describe('a search query', () => {
  const cases = [
    ['tax round', 'Round before the tax', true],
    ['tax round cents', 'Round before the tax', false],
    ['"before the tax" round', 'Round before the tax', true],
    ['"tax the"', 'Round before the tax', false],
    ['oun', 'Round', true],
    ['a(1).*[x]', 'see a(1).*[x]', true],
    ['"name":"x"', '{"name":"x"}', true],
    ['"name":"x"', 'name x', false],
    ['say "hi', 'say "hi"', true],
    ['""', 'a = ""', true],
    ['ПРИВЕТ οδος', 'привет, ΟΔΟΣ', true],
    ['"call total() first, not last."', 'Call `total()`\n**first**, _not_ __last__.', true],
    ['"one two"', '> one\n> two', true],
    ['"one two"', 'one > two', false],
    ['"FAIL cart"', '\x1b[31mFAIL\x1b[0m cart', true],
    ['"use **kwargs"', 'use `**kwargs`', true],
    ['"see the guide and the list."', 'See [the guide](https://example.com/g) and [the **list**](list.md).', true],
    ['"see [the guide](g.md)"', 'See [the guide](g.md)', true],
    ['“before the tax”', 'Round before the tax', true],
    ['“tax the”', 'Round before the tax', false],
    ['carts', 'two `Cart`s', true],
    ['**kwargs', 'kwargs', false],
    ['23', '2*3', false],
    ['foobar', 'foo_bar', false],
  ];
  for (const [query, text, found] of cases) {
    it(`${found ? 'finds' : 'does not find'} ${query} in ${JSON.stringify(text)}`, () =>
      assert.equal(new SearchQuery(query).snippetIn([text]) !== undefined, found));
  }

  it('takes a very long word or phrase', () => {
    for (const text of ['abc'.repeat(200), 'a. '.repeat(200), 'abc'.repeat(5000), 'ab cd '.repeat(2000)])
      assert.ok(new SearchQuery(`"${text}"`).snippetIn([text]));
  });
});

describe('searching sessions', () => {
  it('finds the code that each agent wrote, and not what it replaced', async () => {
    const box = sandbox();
    const file_path = join(box.root, 'a.ts');
    writeClaude(box, 1, (rows) => [
      rows.tool('Write', { file_path, content: 'quokka1' }, 'ok'),
      rows.tool('Edit', { file_path, old_string: 'wombat', new_string: 'quokka2' }, 'ok'),
      rows.tool('MultiEdit', { file_path, edits: [{ old_string: 'wombat', new_string: 'quokka3' }] }, 'ok'),
    ]);
    const changes = {
      [file_path]: { type: 'update', unified_diff: '@@ -1 +1,2 @@\n-wombat\n+quokka4\n+more\n' },
      [join(box.root, 'b.ts')]: { type: 'add', content: 'quokka5' },
    };
    codex.writeRollout(box, 1, [...codex.asked('Go'), codex.item('FileChange', { status: 'completed', changes })]);
    const args = { file_path, old_string: 'wombat', new_string: 'quokka6' };
    gemini.writeChat(box, 1, [...gemini.user(1, 'Go'), gemini.called(2, 'replace', args, 'success', { output: 'ok' })]);
    const expected = ['quokka1', 'quokka2', 'quokka3', 'quokka4 more', 'quokka5', 'quokka6'];
    assert.deepEqual((await snippets(box, 'quokka')).sort(), expected);
    assert.deepEqual(await snippets(box, 'wombat'), []);
    const workspace = await Workspace.open(box);
    for (const session of workspace.sessions())
      assert.doesNotMatch(JSON.stringify(await workspace.entries(session)), /quokka/);
  });

  it('finds a file by its absolute path, but not by the name of the project alone', async () => {
    const box = sandbox();
    writeClaude(box, 1, (rows) => rows.tool('Read', { file_path: 'src/cart.ts' }, 'ok'));
    assert.equal((await snippets(box, join(box.root, 'src', 'cart.ts'))).length, 1);
    assert.deepEqual(await snippets(box, 'shop'), []);
  });

  it('finds no secret, in a prompt or in written code', async () => {
    const box = sandbox();
    writeClaude(box, 1, (rows) => [
      rows.prompt('Deploy with password=Xk93jfLq02mZ'),
      rows.tool('Write', { file_path: '.env', content: 'API_TOKEN=Zr81hhQp55vB\n' }, 'ok'),
    ]);
    for (const text of ['Xk93', 'deploy Xk93j', 'Zr81', '"API_TOKEN=Z"'])
      assert.deepEqual(await snippets(box, text), []);
    assert.deepEqual(await snippets(box, 'api_token'), ['API_TOKEN=[masked]']);
  });

  it('gives the newest matches and counts them all', async () => {
    const box = sandbox();
    const path = writeClaude(box, 1, (rows) => Array.from({ length: 14 }, (_, n) => rows.reply(`quokka ${n}`)));
    const hits = [];
    const options = { perSession: 2, onHit: ({ snippet }) => hits.push(snippet) };
    assert.equal(await searchSessions([await Workspace.open(box)], 'quokka', options), 14);
    assert.deepEqual(hits, ['quokka 13', 'quokka 12']);
    const since = JSON.parse(fs.readFileSync(path, 'utf8').trim().split('\n').at(-3)).timestamp;
    assert.deepEqual(await snippets(box, 'quokka', { since }), ['quokka 13', 'quokka 12', 'quokka 11']);
  });

  it('merges several workspaces by time, and gives each session once', async () => {
    const [one, two] = [sandbox(), sandbox()];
    for (const [day, box] of [one, two, one].entries())
      writeClaude(box, day, (rows) => [rows.reply('quokka')], Date.UTC(2026, 0, day + 1));
    const hits = await hitsIn(await Promise.all([one, two, one].map((box) => Workspace.open(box))), 'quokka');
    assert.deepEqual(
      hits.map(({ project }) => project),
      [one.root, two.root, one.root],
    );
  });
});

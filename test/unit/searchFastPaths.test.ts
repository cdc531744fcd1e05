import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { filterFolder, indexFolder } from '../../src/catalog/searchFolders';
import { leaveJob, runIndexer } from '../../src/engine/search/indexer';
import { Prefilter } from '../../src/engine/search/prefilter';
import { entryText } from '../../src/model/entry';
import { pointerPrompt, sealed } from '../../src/model/handoff';
import { Workspace } from '../../src/catalog/workspace';
import { claudeProjectFolder, claudeRows } from '../support/claudeRows';
import * as codex from '../support/codexRollouts';
import * as gemini from '../support/geminiChats';
import { hitsIn, plainHitsIn } from '../support/plainSearch';
import { FIXTURES, jsonLines, sandbox, writeFile } from '../support/sandbox';

const ID = '00000001-0000-4000-8000-000000000000';
const noPause = async () => undefined;
const padding = (bytes) => ({ type: 'api-request', padding: '.'.repeat(bytes) });
const transcriptOf = (box) => join(claudeProjectFolder(box.home, box.root), `${ID}.jsonl`);
const prefilterFor = (workspace, ...terms) => new Prefilter(workspace, indexFolder(workspace.scope), terms, noPause);

async function index(box, paths) {
  assert.ok(leaveJob(indexFolder(box), new Map([[box.root, paths]])));
  assert.deepEqual(await runIndexer(indexFolder(box), noPause), []);
}

const escapeAll = (pattern) => (text) =>
  JSON.stringify(text).replace(/\\.|[^]/g, (c) =>
    c.length === 1 && pattern.test(c) ? `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}` : c,
  );
/** The ways in which programs write a JSON string. */
const SPELLINGS = [JSON.stringify, escapeAll(/[^ -~]/), escapeAll(/[^ -~]|[`*qk/]/)];
const PIECES = [
  'quo',
  'KKA',
  'Wombat',
  'привет',
  'ΟΔΟΣ',
  'οδος',
  'Straße',
  'µ',
  '日本語',
  '😀',
  'u0041',
  '42',
  'Image',
];
const MARKS = ['`', '**', '*', '_', ' ', ' ', '\n', '"', '\\', '/', '%C3', '.'];
const sentence = fc
  .array(fc.constantFrom(...PIECES, ...PIECES, ...MARKS), { minLength: 2, maxLength: 10 })
  .map((parts) => parts.join(''));
const scenario = fc.record({
  texts: fc.array(sentence, { minLength: 4, maxLength: 4 }),
  spelling: fc.constantFrom(...SPELLINGS),
  // The first text then lies near the end of the first piece that is scanned.
  offset: fc.integer({ min: 96 * 1024 - 3000, max: 96 * 1024 }),
  queries: fc.array(
    fc.record({ text: fc.nat(3), start: fc.nat(8), length: fc.integer({ min: 2, max: 14 }), form: fc.nat(3) }),
    { minLength: 6, maxLength: 6 },
  ),
});

function queryOf(texts, { text, start, length, form }) {
  const part = Array.from(texts[text])
    .slice(start, start + length)
    .join('');
  const shown = part.replace(/[`*]/g, '');
  return (
    [part, shown.toUpperCase(), `"${shown.toLowerCase()}"`, shown.split(' ').reverse().join(' ')][form].trim() || 'quo'
  );
}

describe('the fast paths of a search', () => {
  it('equal a plain parse, with no index and with one that is fresh, outgrown, stale or damaged', async () => {
    let found = 0;
    const property = fc.asyncProperty(scenario, async ({ texts, spelling, offset, queries }) => {
      const box = sandbox();
      const spelled = (text) => text.replace(/"§(\d)"/g, (_, n) => spelling(texts[n]));
      const rows = claudeRows({ id: ID, cwd: box.root });
      const opening = jsonLines([rows.prompt('Begin'), padding(offset)]);
      const claude = writeFile(transcriptOf(box), opening + spelled(jsonLines([rows.reply('§0')])));
      const rollout = codex.rolloutText(box, 1, [...codex.asked('Begin'), padding(offset), ...codex.answered('§1')]);
      const halves = [texts[2].slice(0, 2), texts[2].slice(2)].map((text) => ({ text }));
      const paths = [
        claude,
        writeFile(codex.rolloutPath(box, 1), spelled(rollout)),
        gemini.writeChat(box, 1, [...gemini.user(1, 'Begin'), padding(offset), ...gemini.message(2, 'user', halves)]),
      ];
      const compare = async (when) => {
        const workspace = await Workspace.open(box);
        for (const query of queries.map((each) => queryOf(texts, each))) {
          const expected = await plainHitsIn(workspace, query);
          found += expected.length;
          assert.deepEqual(await hitsIn(workspace, query), expected, `${query} ${when}`);
        }
      };
      await compare('with no index');
      await index(box, paths);
      await compare('with an index');
      fs.appendFileSync(claude, spelled(jsonLines(rows.tool('Write', { file_path: 'a.ts', content: '§3' }, 'ok'))));
      await compare('after an append');
      fs.writeFileSync(claude, spelled(jsonLines([rows.prompt('§3')])) + fs.readFileSync(claude, 'utf8'));
      await compare('after a rewrite');
      const folder = filterFolder(indexFolder(box), box.root);
      for (const place of fs.readdirSync(folder).map((name) => join(folder, name)))
        fs.writeFileSync(place, fs.readFileSync(place).fill(0, fs.readFileSync(place).indexOf('}\n') + 2));
      await compare('with a damaged index');
    });
    await fc.assert(property, { seed: 11, numRuns: 25 });
    assert.ok(found > 300, `only ${found} hits were compared`);
  });

  it('pass every word of every recorded session, also those that a parser adds', async () => {
    let words = 0;
    const homes = fs
      .readdirSync(FIXTURES, { recursive: true, encoding: 'utf8' })
      .filter((path) => /dot-(?:claude|codex|gemini)$/.test(path));
    for (const home of homes) {
      const box = sandbox();
      box.install(dirname(home), box.home);
      const workspace = await Workspace.open(box);
      for (const session of workspace.sessions()) {
        const entries = (await workspace.entries(session)).filter(({ kind }) => kind !== 'system');
        for (const word of new Set(entries.flatMap((entry) => entryText(entry).match(/[\p{L}\p{N}]+/gu) ?? []))) {
          words++;
          assert.ok(await prefilterFor(workspace, word).mayMatch(session), `${word} in ${session.key}`);
        }
      }
    }
    assert.ok(words > 500, `only ${words} words were tried`);
  });

  it('rule out a session without the word, and scan only the bytes that its filter lacks', async () => {
    const box = sandbox();
    const rows = claudeRows({ id: ID, cwd: box.root });
    const path = writeFile(transcriptOf(box), jsonLines([rows.prompt('Begin'), padding(200_000)]));
    const look = async () => {
      const workspace = await Workspace.open(box);
      const prefilter = prefilterFor(workspace, 'quokka');
      return {
        mayMatch: await prefilter.mayMatch(workspace.sessions()[0]),
        unindexed: prefilter.unindexed.get(path) ?? 0,
      };
    };
    assert.deepEqual(await look(), { mayMatch: false, unindexed: fs.statSync(path).size });
    await index(box, [path]);
    assert.deepEqual(await look(), { mayMatch: false, unindexed: 0 });
    fs.appendFileSync(path, jsonLines([rows.reply('A quokka')]));
    const grown = await look();
    assert.ok(grown.mayMatch && grown.unindexed < 5000);
    fs.writeFileSync(path, `\ufeff${fs.readFileSync(path, 'utf8')}`, 'utf16le');
    assert.deepEqual(await look(), { mayMatch: true, unindexed: 0 });
  });

  it('find what the user added to a briefing, which the transcript only points to', async () => {
    const box = sandbox();
    const name = 'baton-handoff-0123456789ab-abcdef.md';
    const file = writeFile(
      new Workspace(box).store.path('briefings', name),
      `${sealed('# Briefing (baton-handoff-0123456789ab)\nGo on.\n')}\nFeed the quokka.\n`,
    );
    writeFile(transcriptOf(box), jsonLines([claudeRows({ id: ID, cwd: box.root }).prompt(pointerPrompt(file, false))]));
    assert.equal((await hitsIn(await Workspace.open(box), 'quokka')).length, 1);
  });

  it('have one indexer at a time, which stops when its folder is deleted', async () => {
    const box = sandbox();
    const path = writeFile(transcriptOf(box), jsonLines([padding(1_000_000)]));
    const [folder, files] = [indexFolder(box), new Map([[box.root, [path]]])];
    leaveJob(folder, files);
    let pauses = 0;
    const problems = await runIndexer(folder, async () => {
      pauses++;
      assert.equal(leaveJob(folder, files), false);
      assert.deepEqual(await runIndexer(folder, () => assert.fail('A second indexer ran.')), []);
      fs.rmSync(folder, { recursive: true });
    });
    assert.deepEqual({ problems, pauses, exists: fs.existsSync(folder) }, { problems: [], pauses: 1, exists: false });
  });
});

import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { baton, batonAsync, batonJson } from '../support/cli';
import { stoppedMidTask, TOKEN } from '../support/sharing';
import { writeClaude } from '../support/spending';
import { LOG, traceEvents } from '../support/trace';
import { SPELLINGS, windowsBox } from './support';

const checkpointIds = (box, id) => batonJson(box, 'checkpoints', id).map((checkpoint) => checkpoint.id);

describe('the store on Windows', () => {
  it('keeps a recorded session with its notes, whichever way a path is spelled', () => {
    const box = windowsBox();
    batonJson(box, 'connect', 'aider');
    const spellings = Object.values(SPELLINGS);
    spellings.forEach((spell, index) => batonJson(box, 'record', 'modify', spell(box.write(`src/${index}.ts`, ''))));
    batonJson(box, 'note', 'decision', 'Keep cents as integers');
    batonJson(box, 'disconnect');
    const { files, decisions, status } = batonJson(box, 'show');
    assert.deepEqual(
      files.map(({ path }) => path).sort(),
      spellings.map((_, index) => `src/${index}.ts`),
    );
    assert.deepEqual([decisions.map(({ summary }) => summary), status], [['Keep cents as integers'], 'ended']);
  });

  it('regenerates a checkpoint, moves it to the trash, brings it back, and empties the trash', () => {
    const box = windowsBox();
    stoppedMidTask(box);
    const { id, path } = batonJson(box, 'checkpoint', 'vat', '--label', 'Before: rounding?');
    batonJson(box, 'regenerate', id);
    assert.match(fs.readFileSync(path, 'utf8'), /Round half up/);
    batonJson(box, 'clear', 'vat');
    assert.deepEqual(checkpointIds(box, 'vat'), []);
    batonJson(box, 'clear', '--undo');
    assert.deepEqual(checkpointIds(box, 'vat'), [id]);
    batonJson(box, 'clear', 'vat');
    assert.ok(batonJson(box, 'trash', '--empty', '--yes').freedBytes > 0);
    assert.deepEqual([batonJson(box, 'trash'), batonJson(box, 'doctor').problems], [[], []]);
  });

  it('keeps sessions apart whose ids Windows would take for one name, or for a device', () => {
    const box = windowsBox();
    const ids = ['abc', 'ABC', 'nul', 'a:b'];
    box.write(LOG, ids.map((id, index) => traceEvents(index, index + 1, { session_id: id })).join(''));
    for (const id of ids) batonJson(box, 'note', 'decision', id, '--session', `agent-trace:${id}`);
    const decisionsOf = (id) => batonJson(box, 'show', `agent-trace:${id}`).decisions.map(({ summary }) => summary);
    assert.deepEqual(ids.flatMap(decisionsOf), ids);
  });

  it('works where its paths are longer than 260 characters', () => {
    const box = windowsBox('My Shop '.repeat(18).trim());
    const id = randomUUID();
    stoppedMidTask(box, id);
    const { path } = batonJson(box, 'checkpoint', id);
    assert.ok(path.length > 260, path);
    assert.match(baton(box, 'resume', id, '--print').stdout, /Round half up/);
  });

  it('shares a session as a file that names neither the home nor the project’s folder', () => {
    const [desk, laptop] = [windowsBox(), windowsBox('Other Place', 'Other User')];
    stoppedMidTask(desk);
    const paths = [desk.root, desk.home].map((folder) => join(folder, 'tax.md'));
    const spelled = paths.flatMap((path) => [path, path.toLowerCase(), path.replaceAll('\\', '/')]);
    batonJson(desk, 'note', 'instruction', `Read ${spelled.join(' and ')}`, '--session', 'vat');
    const file = join(desk.base, 'The Session.json');
    batonJson(desk, 'export', 'vat', '--out', file);
    const text = fs.readFileSync(file, 'utf8');
    assert.doesNotMatch(text, new RegExp(`Dev.{1,3}User|baton-test|${TOKEN}`, 'i'));

    batonJson(laptop, 'import', file);
    const [here, there] = [desk, laptop].map((box) => batonJson(box, 'show', 'vat'));
    for (const field of ['turnCount', 'lastRequest', 'todos', 'stopReason'])
      assert.deepEqual(there[field], here[field], field);
    assert.deepEqual(there.files.map(({ path }) => path).sort(), ['cart.js', 'src/round.js']);
  });

  it('loses nothing when several processes write at once', async () => {
    const box = windowsBox();
    writeClaude(box, 'one', (rows) => [rows.prompt('Go'), rows.reply('Done.')]);
    const texts = Array.from({ length: 8 }, (_, index) => `Decision ${index}`);
    const commands = [
      ...texts.map((text) => ['note', 'decision', text, '--session', 'one']),
      ...['a', 'b', 'c'].map((label) => ['checkpoint', 'one', '--label', label]),
    ];
    const results = await Promise.all(commands.map((args) => batonAsync(box, args)));
    assert.deepEqual(
      results.filter(({ status }) => status !== 0),
      [],
    );
    const { decisions, problems } = batonJson(box, 'show', 'one');
    assert.deepEqual([decisions.map(({ summary }) => summary).sort(), problems], [texts, []]);
    assert.equal(checkpointIds(box, 'one').length, 3);
  });
});

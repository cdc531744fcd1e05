import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { baton, batonJson } from '../support/cli';
import { editJson, G3_SAMPLES as IDS, g3Path, installG3 } from '../support/g3Sessions';
import { sandbox } from '../support/sandbox';

describe('baton with g3 sessions', () => {
  let box;
  beforeEach(() => (box = installG3(sandbox())));

  const launch = (...args) => batonJson(box, 'resume', ...args, '--dry-run');

  it('lists and shows them without writing anything', () => {
    const sessions = batonJson(box, 'list');
    assert.deepEqual(sessions.map(({ id }) => id).sort(), Object.values(IDS).sort());
    assert.deepEqual(
      sessions.filter(({ current }) => current).map(({ id }) => id),
      [IDS.current],
    );
    const { stopReason, context, errors } = batonJson(box, 'show', 'why_does');
    assert.deepEqual([stopReason, context.percent, errors[0].message], ['context_full', 46.6, 'prompt is too long']);
    assert.deepEqual(fs.readdirSync(box.root), ['.g3']);
  });

  it('shows what fills the context', () => {
    const lines = baton(box, 'show', IDS.full, '--format', 'context').stdout.trimEnd().split('\n');
    assert.equal(lines[2], 'usr,   11 🟢, Migrate the orders table to UUID keys');
    assert.equal(lines.at(-1), '--- TOTAL: 172K / 200K (86.4%) ---');
  });

  it('resumes natively, with the name of an agent', () => {
    const { command, args, cwd } = launch(IDS.current, '--in', 'g3');
    assert.deepEqual([command, args, cwd], ['g3', ['--resume', IDS.current], box.root]);
    assert.deepEqual(launch('--agent', 'fowler', '--in', 'g3').args, ['--agent', 'fowler', '--resume', IDS.agent]);
  });

  it('resumes by briefing where the transcript is gone', () => {
    fs.rmSync(g3Path(box, IDS.agent, 'session.json'));
    const { args, briefingFile } = launch(IDS.agent, '--in', 'g3');
    assert.deepEqual([args.length, args[0].endsWith(briefingFile)], [1, true]);
    assert.match(fs.readFileSync(briefingFile, 'utf8'), /Split the cart module[^]*Move shipping rules/);
  });

  it('clears the link to the current session and nothing else, and can undo that', () => {
    const link = join(box.root, '.g3', 'session');
    const files = () => fs.readdirSync(join(box.root, '.g3', 'sessions'), { recursive: true }).sort();
    const before = [files(), fs.readlinkSync(link)];
    batonJson(box, 'clear', '--current');
    assert.deepEqual([fs.readdirSync(join(box.root, '.g3')), files()], [['sessions'], before[0]]);
    assert.ok(batonJson(box, 'list').every(({ current }) => !current));
    batonJson(box, 'clear', '--undo');
    assert.deepEqual([files(), fs.readlinkSync(link)], before);
  });

  it('keeps later figures out of an earlier checkpoint', () => {
    const { id } = batonJson(box, 'checkpoint', IDS.current);
    editJson(g3Path(box, IDS.current, 'session.json'), ({ context_window: window }) => {
      window.used_tokens = 99_000;
      window.conversation_history.push({ role: 'user', content: 'Now the server' });
    });
    assert.match(fs.readFileSync(batonJson(box, 'regenerate', id).path, 'utf8'), /8,910/);
    assert.match(fs.readFileSync(batonJson(box, 'regenerate', IDS.current).path, 'utf8'), /99,000/);
  });
});

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { baton, batonJson } from '../support/cli';
import { dataFolder, installOlderFiles, SAMPLES } from '../support/opencodeSessions';
import { sandbox, writeFile } from '../support/sandbox';

describe('OpenCode on the command line', () => {
  it('lists the older files on a Node that has no SQLite, and says what the database needs', () => {
    const box = sandbox();
    if (parseInt(process.versions.node) >= 22) box.env.NODE_OPTIONS = '--no-experimental-sqlite';
    installOlderFiles(box);
    box.install('lean-ctx', join(box.home, '.lean-ctx'));
    const database = writeFile(join(dataFolder(box), 'opencode.db'), '');
    const listed = batonJson(box, 'list');
    assert.ok(listed.some(({ id }) => id === SAMPLES.older) && listed.some(({ source }) => source === 'lean-ctx'));
    const { stdout } = baton(box, 'doctor');
    assert.ok(stdout.includes(`skipped ${database}: reading it needs Node 22.15 or newer`), stdout);
  });

  it('connects for the user beside the user’s own server, and leaves the settings as they were', () => {
    const box = sandbox();
    const folder = join(box.home, '.config', 'opencode');
    const own = '\ufeff{\r\n  // Mine.\r\n  "mcp": { "notes": { "type": "local", "command": ["notes"] } }\r\n}\r\n';
    const settings = writeFile(join(folder, 'opencode.json'), own);
    assert.equal(batonJson(box, 'setup', 'opencode', '--user').files.length, 2);
    assert.match(fs.readFileSync(settings, 'utf8'), /"baton": \{"type":"local","command":\[.*mcp.*--user/);
    assert.match(fs.readFileSync(join(folder, 'plugins', 'baton.js'), 'utf8'), /hook opencode --user/);
    assert.deepEqual(batonJson(box, 'setup', 'opencode', '--user').files, []);
    batonJson(box, 'setup', 'opencode', '--user', '--remove');
    assert.deepEqual([fs.readFileSync(settings, 'utf8'), fs.readdirSync(folder)], [own, ['opencode.json']]);
  });
});

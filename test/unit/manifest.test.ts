import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import manifest from '../../package.json';
import { REPOSITORY } from '../support/sandbox';

describe('the manifest', () => {
  const declared = manifest.contributes.commands.map(({ command }) => command);

  it('declares exactly the commands that have a handler', () => {
    const folder = join(REPOSITORY, 'src');
    const sources = fs
      .readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((path) => /^(editor.*|extension)\.ts$/.test(path));
    const handled = sources.flatMap((path) => [
      ...fs.readFileSync(join(folder, path), 'utf8').matchAll(/'(baton\.\w+)':/g),
    ]);
    assert.deepEqual(handled.map(([, id]) => id).sort(), declared.toSorted());
  });

  it('uses only declared commands in its menus and links', () => {
    const used = JSON.stringify(manifest.contributes).match(/(?<=[cC]ommand"?:"?)baton\.\w+/g);
    assert.deepEqual(
      used.filter((id) => !declared.includes(id)),
      [],
    );
  });

  it('keeps programs and endpoints out of a workspace’s reach', () => {
    const { properties } = manifest.contributes.configuration;
    // Any setting that can hold text could name a program or an address, whatever it is called.
    const holdsText = ({ type }) => !['boolean', 'integer', 'number'].includes(type);
    const texts = Object.entries(properties).filter(([, setting]) => holdsText(setting));
    assert.ok(texts.some(([name]) => name === 'baton.summaries.endpoint'));
    const inReach = texts.filter(([, { scope }]) => scope !== 'machine').map(([name]) => name);
    assert.deepEqual(inReach, []);
  });
});

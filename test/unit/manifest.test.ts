import assert from 'node:assert/strict';
import manifest from '../../package.json';
import { COMMAND_IDS } from '../../src/editor/commandIds';

describe('the manifest', () => {
  const declared = manifest.contributes.commands.map(({ command }) => command);

  it('declares exactly the commands that have a handler', () => {
    // The compiler demands a handler for each of these ids.
    assert.deepEqual(Object.values(COMMAND_IDS).flat().sort(), declared.toSorted());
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

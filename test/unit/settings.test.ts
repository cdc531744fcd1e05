import assert from 'node:assert/strict';
import fc from 'fast-check';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { batonCommands } from '../../src/engine/agents/launcher';
import { connectorFor } from '../../src/sources/connectors';
import { findTheirs, hasBaton, withBaton, withoutBaton } from '../../src/sources/settings/edit';

const filesOf = (agent, home = '/home/a b') => {
  const connector = connectorFor(agent);
  return connector.settings(batonCommands(connector, home, { platform: 'linux', spellOut: true }));
};
const [gemini] = filesOf('gemini');
const [claude, mcpJson] = filesOf('claude');
const [, toml] = filesOf('codex');

function assertReversible(text, file) {
  const theirs = findTheirs(text, file, undefined);
  const added = withBaton(text, file).text;
  assert.ok(hasBaton(added, file) && !hasBaton(text, file));
  assert.equal(withBaton(added, file).text, added);
  assert.deepEqual(findTheirs(added, file, theirs), theirs);
  assert.equal(withoutBaton(added, file, theirs), text);
  return added;
}

describe('editing JSON settings', () => {
  const samples = {
    'no file': '',
    'an empty object': '{}\n',
    'one line': '{"theme":"dark"}',
    'tabs and CRLF': '{\r\n\t"a": [1,   2],\r\n\t"hooks": {}\r\n}\r\n',
    comments: '// top\n{\n    /* a */ "a": 1, // one\n    "b": 2 // two\n    // last\n}\n// end',
    'only a comment inside': '{\n  // later\n}\n',
    'trailing commas': '{\n  "mcpServers": {\n    "x": { "command": "x", },\n  },\n}\n',
    'their own hooks and lists':
      '{\n  "hooks": { "SessionEnd": [], "SessionStart": [{ "hooks": [{ "command": "baton hook x" }] }] },\n' +
      '  "permissions": { "allow": ["Read"] },\n  "enabledMcpjsonServers": ["baton"]\n}',
    'retention already off': '{ "general": { "sessionRetention": { "enabled": false } } }',
  };
  for (const [name, text] of Object.entries(samples)) {
    it(`adds once and gives the same bytes back: ${name}`, () => {
      for (const file of [gemini, claude, mcpJson]) assertReversible(text, file);
    });
  }

  it('does so for any settings in any layout', () => {
    const settings = fc.record(
      {
        other: fc.jsonValue({ maxDepth: 2 }),
        general: fc.constantFrom({}, { vim: true }, { sessionRetention: {} }, { sessionRetention: { maxAge: '1d' } }),
        hooks: fc.constantFrom({}, { AfterTool: [] }, { AfterTool: [{ hooks: [] }] }),
        mcpServers: fc.constantFrom({}, { other: { command: 'x' } }),
      },
      { requiredKeys: [] },
    );
    const layout = fc.tuple(fc.constantFrom(0, 2, 4, '\t'), fc.constantFrom('\n', '\r\n', ' // a, "b" }\n'));
    const property = fc.property(settings, layout, (value, [indent, newline]) => {
      const text = JSON.stringify(value, null, indent).replaceAll('\n', newline);
      const added = parseJsonc(assertReversible(text, gemini));
      assert.equal(JSON.stringify(added.other), JSON.stringify(parseJsonc(text).other));
      assert.equal(added.general.sessionRetention.enabled, false);
    });
    fc.assert(property, { seed: 6, numRuns: 100 });
  });

  it("follows the file's indentation and line ends", () => {
    const added = withBaton(samples['tabs and CRLF'], mcpJson).text;
    assert.match(added, /\{\},\r\n\t"mcpServers": \{\r\n\t\t"baton": \{\r\n\t\t\t"type"/);
  });

  it('keeps what the user adds later, also inside a group that Baton made', () => {
    const settings = JSON.parse(withBaton('', gemini).text);
    settings.hooks.AfterTool[0].hooks.push({ command: 'lint' });
    settings.hooks.AfterAgent.push({ hooks: [{ command: 'chime' }] });
    settings.mcpServers.baton.trust = false;
    settings.theme = 'dark';
    const edited = JSON.stringify(settings, null, 2);
    assert.equal(withBaton(edited, gemini).text, edited);
    assert.deepEqual(JSON.parse(withoutBaton(edited, gemini, [])), {
      hooks: { AfterTool: [{ hooks: [{ command: 'lint' }] }], AfterAgent: [{ hooks: [{ command: 'chime' }] }] },
      theme: 'dark',
    });
  });

  it('replaces the commands written on another machine', () => {
    const [elsewhere] = filesOf('gemini', '/Users/other');
    const moved = withBaton(withBaton('', elsewhere).text, gemini).text;
    assert.deepEqual(JSON.parse(moved), JSON.parse(withBaton('', gemini).text));
  });

  it("warns of, and keeps, the user's choice to have retention on", () => {
    const { text, notes } = withBaton('{"general":{"sessionRetention":{"enabled":true}}}', gemini);
    assert.equal(JSON.parse(text).general.sessionRetention.enabled, true);
    assert.match(notes.join(), /leaves it so/);
  });

  it('leaves retention off where it cannot tell who turned it off', () => {
    const left = withoutBaton(withBaton('', gemini).text, gemini, undefined);
    assert.deepEqual(JSON.parse(left), { general: { sessionRetention: { enabled: false } } });
  });

  it('refuses what it cannot edit, without quoting it', () => {
    assert.throws(
      () => withBaton('{\n"token": "hunter2" oops', gemini),
      /^Error: it is not valid JSON \(\w+ on line 2/,
    );
    assert.throws(() => withBaton('[]', gemini), /does not hold a JSON object/);
    assert.throws(() => withBaton('{"hooks":[]}', gemini), /"hooks" is not an object/);
    assert.throws(() => withBaton('{"hooks":{"AfterTool":{}}}', gemini), /"hooks.AfterTool" is not a list/);
    assert.throws(() => withBaton('{"mcpServers":{"baton":{"command":"x"}}}', gemini), /Baton did not add/);
  });
});

describe('editing TOML settings', () => {
  const samples = [
    '',
    '# mine\nmodel = "x"  # why\n',
    'model = "x"',
    'big = 9007199254740993\r\n\r\n[mcp_servers.other]\r\ncommand = "x"\r\n\r\n',
    '[mcp_servers.baton-two]\ncommand = "x"\n# the end\n',
  ];
  it('adds once and gives the same bytes back', () => {
    for (const text of samples) {
      const added = parseToml(assertReversible(text, toml), { integersAsBigInt: 'asNeeded' });
      assert.equal(added.mcp_servers.baton.command, '/home/a b/.baton/bin/baton');
    }
  });

  it("removes the server's own sub-tables and keeps the tables and comments after it", () => {
    const theirs = '\n# fast\n[profiles.fast]\nmodel = "y"\n';
    const text = `${withBaton('a = 1\n', toml).text}\n[mcp_servers.baton.env]\nX = "1"\n${theirs}`;
    assert.equal(withoutBaton(text, toml, []), `a = 1\n${theirs}`);
  });

  it('refuses what it cannot edit', () => {
    assert.throws(() => withBaton('a = 1\nkey = "hunter2', toml), /^Error: it is not valid TOML \(line 2\)$/);
    assert.throws(() => withBaton('mcp_servers = { x = { command = "x" } }\n', toml), /cannot edit "mcp_servers"/);
  });
});

describe('the commands written on Windows', () => {
  const on = (agent) => batonCommands(connectorFor(agent), "C:/Users/A O'B", { platform: 'win32' });
  const slashes = (text) => text.replace(/\\(?!')/g, '/');

  it('are quoted for the shell that each agent uses', () => {
    assert.equal(slashes(on('codex').hook), "& 'C:/Users/A O''B/.baton/bin/baton.cmd' hook codex");
    assert.equal(on('claude').hook, String.raw`'C:/Users/A O'\''B/.baton/bin/baton' hook claude`);
    assert.equal(on('gemini').server.command, 'cmd.exe');
  });

  it('are recognised again', () => {
    for (const agent of ['claude', 'codex', 'gemini', 'opencode']) {
      const connector = connectorFor(agent);
      const forUser = batonCommands(connector, "C:/Users/A O'B", { platform: 'win32', reach: 'user' });
      const files = [...connector.settings(on(agent)), ...connector.userSettings(forUser, { home: 'C:/', env: {} })];
      for (const file of files) assertReversible('', file);
    }
  });
});

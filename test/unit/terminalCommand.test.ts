import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { terminalCommand } from '../../src/editor/resume/terminalCommand';
import { sandbox, writeFile } from '../support/sandbox';

const ARGS = ['$(touch x) `touch y`; "a" \'b\'', '%PATH% !PATH! & ^ |', '', 'C:\\a b\\', '*'];

describe('the command of an agent’s terminal', () => {
  it('gives the agent its arguments as they are, notes how it ended, and starts it once', () => {
    const box = sandbox();
    const files = { ticket: writeFile(join(box.base, 'the ticket'), ''), outcome: join(box.base, 'the outcome') };
    const agent = box.write('agent.cjs', 'console.log(JSON.stringify(process.argv.slice(2))); process.exitCode = 3;');
    const run = { label: 'Codex', command: process.execPath, args: [agent, ...ARGS], ...files };
    const { shellPath, shellArgs, env } = terminalCommand(run, process.platform);
    const options = { cwd: box.root, env: { ...box.env, ...env }, input: '\n', windowsVerbatimArguments: true };
    const start = () => String(spawnSync(shellPath, [shellArgs].flat(), options).stdout);

    const first = start();
    assert.deepEqual(JSON.parse(first.split('\n')[0]), ARGS);
    assert.match(first, /Codex has ended/);
    assert.equal(fs.readFileSync(files.outcome, 'utf8').trim(), '3');
    assert.match(start(), /^\s*Codex was not started a second time/);
  });

  it('keeps all text out of the line that cmd.exe parses, and quotes it for the agent', () => {
    const of = (args) =>
      terminalCommand({ label: args[0], command: args[1], args, ticket: 't', outcome: 'o' }, 'win32');
    assert.equal(of(ARGS).shellArgs, of(['a', 'b']).shellArgs);
    const { BATON_ARGUMENTS } = of(['--resume', 'R&D', 'say \\"hi"', '', 'C:\\a b\\']).env;
    assert.equal(BATON_ARGUMENTS, String.raw`--resume R&D "say \\\"hi\"" "" "C:\a b\\"`);
  });
});

import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { REPOSITORY, writeFile } from '../../support/sandbox';
import { openAgentLab } from './agentLab';
import { MODEL_URL } from './network';

const VERSION = '1.19.5';
/** `opencode-ai` only starts the program in this package. */
const PACKAGE = `opencode-linux-${process.arch}`;
const PREFIX = join(REPOSITORY, '.cache', 'interop', 'opencode');
const PROGRAM = join(PREFIX, 'node_modules', PACKAGE, 'bin', 'opencode');
const TURNED_OFF = ['AUTOUPDATE', 'MODELS_FETCH', 'LSP_DOWNLOAD', 'DEFAULT_PLUGINS', 'SHARE'];

function install() {
  const manifest = join(PREFIX, 'node_modules', PACKAGE, 'package.json');
  if (fs.existsSync(PROGRAM) && JSON.parse(fs.readFileSync(manifest, 'utf8')).version === VERSION) return;
  const flags = ['--prefix', PREFIX, '--ignore-scripts', '--no-audit', '--no-fund'];
  execFileSync('npm', ['install', ...flags, `${PACKAGE}@${VERSION}`], { stdio: 'inherit' });
}

/** The agents' lab, with the real OpenCode in it too. It asks before it runs `mkdir`. */
export async function openOpencodeLab() {
  install();
  const lab = await openAgentLab();
  const { env, home } = lab.box;
  Object.assign(env, Object.fromEntries(TURNED_OFF.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])), {
    PATH: [dirname(PROGRAM), env.PATH].join(delimiter),
    // It tries to install its plugin library at each start, and goes on once the mock has said that there is none.
    npm_config_registry: MODEL_URL,
  });
  const mock = {
    npm: '@ai-sdk/openai-compatible',
    options: { baseURL: `${MODEL_URL}/opencode`, apiKey: 'dummy' },
    models: { m1: { tool_call: true, limit: { context: 200_000, output: 8000 } } },
  };
  const settings = {
    model: 'mock/m1',
    enabled_providers: ['mock'],
    provider: { mock },
    permission: { bash: { '*': 'allow', 'mkdir *': 'ask' } },
  };
  writeFile(join(home, '.config', 'opencode', 'opencode.jsonc'), JSON.stringify(settings));
  return lab;
}

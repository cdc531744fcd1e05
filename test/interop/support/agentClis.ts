import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { REPOSITORY, writeFile } from '../../support/sandbox';
import { MODEL_URL } from './network';

const CACHE = join(REPOSITORY, '.cache', 'interop');
/** Holds a link to each installed CLI, for a sandbox's PATH. */
export const AGENT_PROGRAMS = join(CACHE, 'agents');
const json = (path, value) => writeFile(path, JSON.stringify(value, null, 2));

/** The real CLIs: where each comes from, how to point it at the mock model, and how it runs with no terminal. */
export const AGENTS = {
  claude: {
    source: 'claude-code',
    package: '@anthropic-ai/claude-code',
    version: '2.1.358',
    // Its install script only copies this file into place, and no install script is run here.
    program: `@anthropic-ai/claude-code-linux-${process.arch}/claude`,
    env: {
      ANTHROPIC_BASE_URL: MODEL_URL,
      ANTHROPIC_AUTH_TOKEN: 'dummy',
      CLAUDE_CODE_MAX_RETRIES: '1',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_TELEMETRY: '1',
      DISABLE_AUTOUPDATER: '1',
      DISABLE_ERROR_REPORTING: '1',
    },
    configure(home, folders) {
      const projects = Object.fromEntries(folders.map((folder) => [folder, { hasTrustDialogAccepted: true }]));
      json(join(home, '.claude.json'), { hasCompletedOnboarding: true, theme: 'dark', projects });
      json(join(home, '.claude', 'settings.json'), {
        permissions: { allow: ['Bash(npm test)'], defaultMode: 'default', disableAutoMode: 'disable' },
      });
    },
    headless: (prompt, id) => ['-p', prompt, ...(id ? ['--resume', id] : []), '--permission-mode', 'acceptEdits'],
    /** On the screen once it takes input. */
    ready: /❯/,
    quit: '/exit',
  },
  codex: {
    source: 'codex',
    package: '@openai/codex',
    version: '0.177.3',
    program: '.bin/codex',
    env: { MOCK_API_KEY: 'dummy' },
    configure(home, folders) {
      const settings = [
        'model_provider = "mock"',
        'check_for_update_on_startup = false',
        'analytics = { enabled = false }',
        // Its background server would outlive the test.
        'features = { daemon_auto_start = false }',
        '[model_providers.mock]',
        'name = "mock"',
        `base_url = "${MODEL_URL}/v1"`,
        'env_key = "MOCK_API_KEY"',
        'wire_api = "responses"',
        'request_max_retries = 0',
        'stream_max_retries = 0',
        ...folders.map((folder) => `[projects.${JSON.stringify(folder)}]\ntrust_level = "trusted"`),
      ];
      writeFile(join(home, '.codex', 'config.toml'), `${settings.join('\n')}\n`);
    },
    headless: (prompt, id) => ['exec', ...(id ? ['resume', id] : []), prompt],
    ready: /›/,
    quit: '/quit',
  },
  gemini: {
    source: 'gemini-cli',
    package: '@google/gemini-cli',
    version: '0.72.0',
    program: '.bin/gemini',
    env: { GEMINI_API_KEY: 'dummy', GOOGLE_GEMINI_BASE_URL: MODEL_URL, GEMINI_MODEL: 'gemini-2.5-pro' },
    configure(home, folders) {
      json(join(home, '.gemini', 'settings.json'), {
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        security: { auth: { selectedType: 'gemini-api-key' } },
      });
      json(
        join(home, '.gemini', 'trustedFolders.json'),
        Object.fromEntries(folders.map((folder) => [folder, 'TRUST_FOLDER'])),
      );
      writeFile(
        join(home, '.gemini', 'policies', 'tests.toml'),
        '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = ["npm test"]\ndecision = "allow"\npriority = 100\n',
      );
    },
    headless: (prompt, id) => [...(id ? ['--resume', id] : []), '--approval-mode', 'auto_edit', '-p', prompt],
    ready: /Type your message/,
    quit: '/quit',
  },
};

/** Installs whichever CLI is missing. Only npm sees the caller's environment, for its registry settings. */
export function installAgents(agents = AGENTS) {
  fs.mkdirSync(AGENT_PROGRAMS, { recursive: true });
  for (const [name, agent] of Object.entries(agents)) {
    const prefix = join(CACHE, name);
    const manifest = join(prefix, 'node_modules', agent.package, 'package.json');
    const program = join(prefix, 'node_modules', agent.program);
    if (!fs.existsSync(program) || JSON.parse(fs.readFileSync(manifest, 'utf8')).version !== agent.version) {
      const flags = ['--prefix', prefix, '--ignore-scripts', '--no-audit', '--no-fund'];
      execFileSync('npm', ['install', ...flags, `${agent.package}@${agent.version}`], { stdio: 'inherit' });
    }
    const link = join(AGENT_PROGRAMS, name);
    if (fs.existsSync(link)) continue;
    fs.rmSync(link, { force: true });
    fs.symlinkSync(program, link);
  }
}

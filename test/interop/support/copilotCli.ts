import { join } from 'node:path';
import { writeFile } from '../../support/sandbox';
import { MODEL_URL } from './network';

/** GitHub Copilot CLI, which needs no login while it is offline and has a provider of its own. */
export const copilot = {
  source: 'copilot-cli',
  package: '@github/copilot',
  version: '1.0.102',
  program: `@github/copilot-linux-${process.arch}/copilot`,
  env: {
    COPILOT_OFFLINE: 'true',
    COPILOT_AUTO_UPDATE: 'false',
    COPILOT_MODEL: 'claude-sonnet-4.5',
    COPILOT_PROVIDER_BASE_URL: `${MODEL_URL}/copilot/v1`,
    COPILOT_PROVIDER_API_KEY: 'dummy',
  },
  configure(home, folders) {
    writeFile(join(home, '.copilot', 'config.json'), JSON.stringify({ trustedFolders: folders }));
  },
  headless: (prompt, id) => [
    '-p',
    prompt,
    ...(id ? [`--resume=${id}`] : []),
    '--allow-tool=write',
    '--allow-tool=shell(npm test)',
  ],
  ready: /❯/,
  quit: '/exit',
};

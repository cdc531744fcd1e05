import * as fs from 'node:fs';
import { join } from 'node:path';
import { isProcessAlive } from '../../../src/disk/processes';
import { until, writeFile } from '../../support/sandbox';
import { AGENT_PROGRAMS, AGENTS } from './agentClis';
import { openAgentLab } from './agentLab';
import { MODEL_URL } from './network';

const cline = {
  package: 'cline',
  version: '3.0.76',
  program: `@cline/cli-linux-${process.arch}/bin/cline`,
  env: { CLINE_NO_AUTO_UPDATE: '1', CLINE_TELEMETRY_DISABLED: '1', CLINE_DISABLE_CLINE_PASS_NOTICE: '1' },
  configure(home) {
    const settings = {
      provider: 'anthropic',
      apiKey: 'dummy',
      model: 'claude-sonnet-4-5',
      baseUrl: `${MODEL_URL}/cline`,
    };
    const providers = { anthropic: { updatedAt: new Date().toISOString(), tokenSource: 'manual', settings } };
    writeFile(
      join(home, '.cline', 'data', 'settings', 'providers.json'),
      JSON.stringify({ version: 1, lastUsedProvider: 'anthropic', providers }),
    );
  },
  headless: (prompt) => ['--act', prompt],
};

/** A lab with Cline and Claude Code. Closing it also ends the background servers that Cline has started in it. */
export async function openClineLab() {
  const lab = await openAgentLab(undefined, { cline, claude: AGENTS.claude });
  const { box } = lab;

  /** A server leaves its terminal's process group, so it is known by working inside this lab's own folder. */
  const servers = () => fs.readdirSync('/proc').filter(isServer).map(Number);
  function isServer(pid) {
    try {
      const [program, folder] = ['exe', 'cwd'].map((link) => fs.readlinkSync(`/proc/${pid}/${link}`));
      return program === fs.realpathSync(join(AGENT_PROGRAMS, 'cline')) && folder.startsWith(`${box.base}/`);
    } catch (error) {
      if (['ENOENT', 'ENOTDIR', 'ESRCH', 'EACCES'].includes(error.code)) return false;
      throw error;
    }
  }
  const stopServers = () =>
    until(() => {
      const running = servers();
      for (const pid of running.filter(isProcessAlive)) process.kill(pid, 'SIGKILL');
      return running.length === 0;
    }, 'Cline’s servers to end');

  return {
    ...lab,
    servers,
    /** Each run has its own network, so it cannot reach the server of the run before. */
    stopServers,
    async close() {
      await lab.close();
      await stopServers();
    },
  };
}

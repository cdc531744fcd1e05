import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** An editor that opens on the work, asks nothing and calls nobody. */
const QUIET = {
  'chat.disableAIFeatures': true,
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'git.openRepositoryInParentFolders': 'never',
  'json.schemaDownload.enable': false,
  'npm.fetchOnlinePackageInfo': false,
  'remote.autoForwardPorts': false,
  'telemetry.telemetryLevel': 'off',
  'typescript.disableAutomaticTypeAcquisition': true,
  'update.mode': 'none',
  'workbench.enableExperiments': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
};

/** The settings and extensions of a throwaway editor, desktop or code-server, all under `folder`. */
export class Profile {
  #changed;

  constructor(folder, settings = {}) {
    this.folder = folder;
    this.userData = join(folder, 'data');
    this.args = ['--user-data-dir', this.userData, '--extensions-dir', join(folder, 'extensions')];
    this.reset(settings);
  }

  /** Replaces all settings, also those that the editor has saved since. */
  reset(settings) {
    this.#changed = {};
    this.#write('User', { ...QUIET, ...settings });
    this.configure(settings);
  }

  /** Changes settings in code-server, which follows only this file and takes machine-scoped settings from no other. */
  configure(changes) {
    this.#write('Machine', Object.assign(this.#changed, changes));
  }

  #write(scope, settings) {
    mkdirSync(join(this.userData, scope), { recursive: true });
    writeFileSync(join(this.userData, scope, 'settings.json'), JSON.stringify(settings, null, 2));
  }
}

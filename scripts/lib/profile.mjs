import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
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
  #settings = QUIET;

  constructor(folder, settings = {}) {
    this.folder = folder;
    this.userData = join(folder, 'data');
    this.args = ['--user-data-dir', this.userData, '--extensions-dir', join(folder, 'extensions')];
    mkdirSync(join(this.userData, 'User'), { recursive: true });
    this.configure(settings);
  }

  /** Changes user settings; `undefined` removes one. A running editor follows. */
  configure(changes) {
    this.#settings = { ...this.#settings, ...changes };
    const draft = join(this.folder, 'settings.json');
    writeFileSync(draft, JSON.stringify(this.#settings, null, 2));
    renameSync(draft, join(this.userData, 'User', 'settings.json'));
  }
}

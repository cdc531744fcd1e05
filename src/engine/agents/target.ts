import { dirname, join, resolve } from 'node:path';
import { confined, realPath, relativeInside } from '../../disk/paths';
import type { Connector, Reach } from '../../sources/connector';
import type { SettingsFile } from '../../sources/settings/settingsFile';
import type { Workspace } from '../../catalog/workspace';
import { batonCommands, launcherFolder } from './launcher';

/** One of the two ways to connect an agent, with the files that it takes. */
export interface Target {
  files: TargetFile[];
  /** This file records which settings the user already had. Its time is that of the setup. */
  receipt: string;
}

export interface TargetFile {
  /** The name that the user is shown. It is relative to the workspace, or starts with `~`, or is absolute. */
  path: string;
  /** Throws if a link lies on the way to a project's file. */
  locate(): string;
  settings: SettingsFile;
  /** A project's settings may spell the home folder out. They stay so, since Codex would ask to approve a change. */
  spelledOut?: SettingsFile;
}

export const targetOf = (workspace: Workspace, connector: Connector, reach: Reach): Target =>
  reach === 'user' ? userTarget(workspace, connector) : projectTarget(workspace, connector);

function userTarget({ root, scope }: Workspace, connector: Connector): Target {
  const { home } = scope;
  const files = connector.userSettings(batonCommands(connector, home, { reach: 'user' }), scope).map((settings) => {
    const file = resolve(root, settings.path);
    const inHome = relativeInside(home, file);
    // A link is followed here, because the user made it, often to keep settings in a repository.
    return { path: inHome === undefined ? file : `~/${inHome}`, locate: () => realPath(file), settings };
  });
  return { files, receipt: join(dirname(launcherFolder(home)), 'connections', `${connector.name}.json`) };
}

function projectTarget({ root, scope, store }: Workspace, connector: Connector): Target {
  const spelledOut = connector.settings(batonCommands(connector, scope.home, { spellOut: true }));
  const files = connector.settings(batonCommands(connector, scope.home)).map((settings, index) => ({
    path: settings.path,
    locate: () => confined(root, settings.path),
    settings,
    spelledOut: spelledOut[index],
  }));
  return { files, receipt: store.connectionFile(`${connector.name}.json`) };
}

/** In the home folder, the project settings of some agents are the very files that they read for every project. */
export function isUserFolder(workspace: Workspace, connector: Connector): boolean {
  const userFiles = userTarget(workspace, connector).files.map((file) => file.locate());
  const projectFiles = connector.settings(batonCommands(connector, workspace.scope.home));
  return projectFiles.some(({ path }) => userFiles.includes(resolve(workspace.scope.root, path)));
}

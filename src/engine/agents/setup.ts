import { rmdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { FileError, onFile } from '../../disk/fileError';
import { confined } from '../../disk/paths';
import { listFolder, readBytes, readJson, statIfPresent } from '../../disk/read';
import { remove, writeAtomic, writeJson } from '../../disk/write';
import { asArray, asObject, type Json } from '../../base/json';
import { messageOf } from '../../base/problem';
import { listOf } from '../../base/text';
import type { Connector } from '../../sources/connector';
import { connectorFor, CONNECTORS } from '../../sources/connectors';
import { findTheirs, withBaton, withoutBaton } from '../../sources/settings/edit';
import type { SettingsFile } from '../../sources/settings/settingsFile';
import type { Workspace } from '../../catalog/workspace';
import { enable } from '../transaction';
import { batonCommands, installLauncher, launcherFolder, type Installation } from './launcher';

/** A plan tells what a setup would do. Making a plan changes nothing. */
export interface SetupPlan {
  agent: string;
  label: string;
  remove: boolean;
  /** The plan lists only the files that would change. */
  changes: SettingsChange[];
  /** What the user should know before agreeing. */
  notes: string[];
  /** What the user must then do in the agent. */
  approvals: string[];
  /** For each file, this lists the settings that Baton needs and that the user already had. */
  theirs: Record<string, string[]>;
}

export interface SettingsChange {
  /** Relative to the workspace. */
  path: string;
  file: string;
  /** The text is null where the file is not there. */
  before: string | null;
  after: string | null;
}

export const CONNECTABLE_AGENTS = CONNECTORS.map(({ name }) => name);

const BYTE_ORDER_MARK = '\ufeff';

/** Throws if any of the files cannot be edited, so that an agent is never half connected. */
export function planSetup(workspace: Workspace, agent: string, { remove = false } = {}): SetupPlan {
  const connector = connectorFor(agent);
  const receipt = asObject(readJson(receiptFile(workspace, agent)));
  const approvals = remove ? [] : connector.approvals;
  const plan: SetupPlan = { agent, label: connector.label, remove, changes: [], notes: [], approvals, theirs: {} };
  const shared: string[] = [];
  for (const settings of settingsOf(workspace, connector)) {
    const { path } = settings;
    const known = knownIn(receipt, path);
    const change = editSettings(workspace, path, (text) => {
      if (remove) return withoutBaton(text, settings, known);
      const edited = withBaton(text, settings);
      plan.theirs[path] = findTheirs(text, settings, known);
      plan.notes.push(...edited.notes);
      return edited.text;
    });
    if (change.after === change.before) continue;
    plan.changes.push(change);
    if (!remove && !settings.personal) shared.push(path);
  }
  if (shared.length > 0) {
    plan.notes.push(`Baton’s part of ${listOf(shared)} holds a path on this machine, so leave it out of your commits.`);
  }
  if (!remove && plan.changes.length > 0) {
    plan.notes.push(`${connector.label} may call Baton’s tools without asking. None of them restores or deletes.`);
  }
  return plan;
}

export async function applySetup(workspace: Workspace, plan: SetupPlan, installation: Installation): Promise<void> {
  if (!plan.remove) {
    await enable(workspace);
    installLauncher(launcherFolder(workspace.scope.home), installation);
  }
  // The plan may have been on the screen for a while.
  const moved = plan.changes.find(({ file, before }) => readSettings(file) !== before);
  if (moved) throw new FileError(moved.file, 'it has changed in the meantime, so nothing was written; try again');
  const receipt = receiptFile(workspace, plan.agent);
  if (!plan.remove && plan.changes.length > 0) writeJson(receipt, plan.theirs);
  for (const { file, after } of plan.changes) {
    if (after === null) removeSettings(file, workspace.root);
    else writeAtomic(file, after);
  }
  if (plan.remove) remove(receipt);
}

export const settingsOf = (workspace: Workspace, connector: Connector): SettingsFile[] =>
  connector.settings(batonCommands(connector, workspace.scope.home));

/** Runs `edit` on a file's text and writes nothing. An edit that empties the file counts as deleting it. */
export function editSettings(workspace: Workspace, path: string, edit: (text: string) => string): SettingsChange {
  const file = confined(workspace.root, path);
  const before = readSettings(file);
  const mark = before?.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : '';
  const text = before?.slice(mark.length) ?? '';
  try {
    const edited = edit(text);
    return { path, file, before, after: edited === text ? before : edited === '' ? null : mark + edited };
  } catch (error) {
    throw new FileError(file, `${messageOf(error)}. Baton left it as it is`, { cause: error });
  }
}

/** When the agent was last set up on this machine, in milliseconds since 1970. */
export const setUpTime = (workspace: Workspace, agent: string): number | undefined =>
  statIfPresent(receiptFile(workspace, agent))?.mtimeMs;

const receiptFile = (workspace: Workspace, agent: string): string => workspace.store.connectionFile(`${agent}.json`);

const knownIn = (receipt: Json, path: string): string[] | undefined =>
  path in receipt ? asArray(receipt[path]).map(String) : undefined;

function readSettings(file: string): string | null {
  const bytes = readBytes(file);
  if (!bytes) return null;
  const text = bytes.toString();
  if (!bytes.equals(Buffer.from(text))) throw new FileError(file, 'it is not saved as UTF-8. Baton left it as it is');
  return text;
}

function removeSettings(file: string, root: string): void {
  remove(file);
  const folder = dirname(file);
  if (folder !== root && listFolder(folder).length === 0) onFile(folder, () => rmdirSync(folder));
}

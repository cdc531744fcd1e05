import { rmdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { FileError, onFile } from '../../disk/fileError';
import { realPath } from '../../disk/paths';
import { listFolder, readJson } from '../../disk/read';
import { remove, writeAtomic, writeJson } from '../../disk/write';
import { asArray, asObject, type Json } from '../../base/json';
import { listOf } from '../../base/text';
import { describeReaches } from '../../render/wording';
import type { Reach } from '../../sources/connector';
import { connectorFor, CONNECTORS } from '../../sources/connectors';
import { findTheirs, withBaton, withoutBaton } from '../../sources/settings/edit';
import type { Workspace } from '../../catalog/workspace';
import { enable } from '../transaction';
import { readConnection } from './connections';
import { gitBashNotes } from './gitBash';
import { installLauncher, launcherFolder, type Installation } from './launcher';
import { commitWarning, isHidden, setHidden } from './outOfGit';
import { editSettings, readSettings, settingsFor, type SettingsChange } from './settingsEdit';
import { isUserFolder, targetOf, type Target, type TargetFile } from './target';

export interface SetupOptions {
  reach?: Reach;
  remove?: boolean;
  /** A project's own connection always turns its checkpoints on. The user's does so only with this. */
  enable?: boolean;
}

/** A plan tells what a setup would do. Making a plan changes nothing. */
export interface SetupPlan {
  agent: string;
  label: string;
  reach: Reach;
  remove: boolean;
  /** The setup turns this workspace's checkpoints on. */
  enables: boolean;
  /** The plan lists only the files that would change. */
  changes: SettingsChange[];
  /** Each warning names a file whose change git could commit. The user must see them before agreeing. */
  warnings: string[];
  /** What else the user should know. */
  notes: string[];
  /** What the user must then do in the agent. */
  approvals: string[];
}

interface FileEdit {
  change: SettingsChange;
  notes: string[];
  /** These are the settings that Baton needs and that the user already had. */
  theirs: string[];
}

export const CONNECTABLE_AGENTS = CONNECTORS.map(({ name }) => name);

/** The user's settings may come to hold keys. */
const PRIVATE = 0o600;
const EXECUTABLE = 0o755;

/** Throws if any of the files cannot be edited, so that an agent is never half connected. */
export async function planSetup(workspace: Workspace, agent: string, options: SetupOptions = {}): Promise<SetupPlan> {
  const { remove = false } = options;
  const connector = connectorFor(agent);
  const { label } = connector;
  const asked = options.reach ?? 'project';
  const reach = isUserFolder(workspace, connector) ? 'user' : asked;
  const target = targetOf(workspace, connector, reach);
  const receipt = asObject(readJson(target.receipt));
  const edits = target.files.map((file) => editFile(file, receipt, remove));
  const changes = edits.map(({ change }) => change).filter(({ before, after }) => after !== before);
  const plan = { agent, label, reach, remove, changes };
  if (remove) {
    const others = readConnection(workspace, connector).reaches.filter((other) => other !== reach);
    const notes = others.map((other) => `${label} stays connected for ${describeReaches([other])}.`);
    return { ...plan, enables: false, warnings: [], notes, approvals: [] };
  }

  const isOff = !workspace.store.isEnabled();
  const enables = isOff && (reach === 'project' || options.enable === true);
  const notes = [...gitBashNotes(connector, workspace.scope.env), ...edits.flatMap((edit) => edit.notes)];
  if (reach !== asked) notes.push(`${label} reads this folder’s settings in every project.`);
  if (reach === 'project') notes.push(...gitNotes(workspace, agent, target, changes));
  else notes.push('Baton acts only in projects whose checkpoints are on. Enable (baton init) turns them on.');
  if (changes.length > 0 && !connector.asksBeforeTools)
    notes.push(`${label} may call Baton’s tools without asking. None of them restores or deletes.`);
  const warnings = await gitWarnings(workspace, reach, changes);
  return { ...plan, enables, warnings, notes, approvals: connector.approvals[reach] };
}

export async function applySetup(workspace: Workspace, plan: SetupPlan, installation: Installation): Promise<void> {
  const { root, scope } = workspace;
  const connector = connectorFor(plan.agent);
  const isProject = plan.reach === 'project';
  if (plan.enables || (isProject && !plan.remove)) await enable(workspace);
  if (!plan.remove) installLauncher(launcherFolder(scope.home), installation);
  const target = targetOf(workspace, connector, plan.reach);
  const receipt = asObject(readJson(target.receipt));
  // The plan may have been on the screen for a while.
  const restless = target.files.filter(({ settings }) => settings.restless).map(({ path }) => path);
  plan.changes.filter(({ path }) => !restless.includes(path)).forEach(checkUnchanged);
  const edits = target.files.map((file) => editFile(file, receipt, plan.remove));
  const changes = edits.map(({ change }) => change).filter(({ before, after }) => after !== before);
  const paths = target.files.map(({ path }) => path);
  // Editing a large file takes long enough for its agent to write it again.
  changes.forEach(checkUnchanged);

  // The receipt and the ignore rules come first and go last, so that a setup which is cut off can be removed.
  if (!plan.remove && isProject) setHidden(workspace, plan.agent, paths);
  if (!plan.remove && changes.length > 0) {
    const theirs = Object.fromEntries(edits.map((edit) => [edit.change.path, edit.theirs]));
    writeJson(target.receipt, { ...receipt, ...theirs });
  }
  // Codex does not start if the folder that its variable names is missing.
  const keepsFolder = !isProject && scope.variable(connector.homeVariable) !== undefined;
  const programs = target.files
    .filter(({ settings }) => settings.format === 'whole' && settings.executable)
    .map(({ path }) => path);
  for (const { path, file, before, after } of changes) {
    const mode = before === null && !isProject ? PRIVATE : undefined;
    if (after !== null) writeAtomic(file, after, programs.includes(path) ? EXECUTABLE : mode);
    else if (keepsFolder || [root, realPath(scope.home)].includes(dirname(file))) remove(file);
    else removeWithEmptyFolder(file);
  }
  if (plan.remove && isProject) setHidden(workspace, plan.agent, []);
  if (plan.remove) forget(target.receipt, receipt, paths);
}

function editFile(file: TargetFile, receipt: Json, remove: boolean): FileEdit {
  const known = file.path in receipt ? asArray(receipt[file.path]).map(String) : undefined;
  const found: Omit<FileEdit, 'change'> = { notes: [], theirs: [] };
  const change = editSettings(file, (text) => {
    if (remove) return withoutBaton(text, file.settings, known);
    const settings = settingsFor(text, file);
    const edited = withBaton(text, settings);
    found.theirs = findTheirs(text, settings, known);
    found.notes = edited.notes;
    return edited.text;
  });
  return { change, ...found };
}

function checkUnchanged({ file, before }: SettingsChange): void {
  if (readSettings(file) === before) return;
  throw new FileError(file, 'it has changed in the meantime, so nothing was written; try again');
}

function gitNotes(workspace: Workspace, agent: string, { files }: Target, changes: SettingsChange[]): string[] {
  const hidden = isHidden(workspace, agent);
  const names = listOf(files.map(({ path }) => path));
  if (hidden === false) return [`The repository’s info/exclude lists ${names} until the agent is disconnected.`];
  if (hidden || changes.length === 0) return [];
  return [`Baton’s part of ${names} works only where Baton is installed, so leave it out of your commits.`];
}

async function gitWarnings({ scope }: Workspace, reach: Reach, changes: SettingsChange[]): Promise<string[]> {
  const hidden = reach === 'project';
  const warnings = await Promise.all(changes.map((change) => commitWarning(change, scope.env, { hidden })));
  return warnings.flatMap((warning) => warning ?? []);
}

function removeWithEmptyFolder(file: string): void {
  remove(file);
  const folder = dirname(file);
  if (listFolder(folder).length === 0) onFile(folder, () => rmdirSync(folder));
}

/** The user's receipt may also cover another settings folder of the same agent. */
function forget(file: string, receipt: Json, paths: readonly string[]): void {
  const others = Object.entries(receipt).filter(([path]) => !paths.includes(path));
  if (others.length === 0) remove(file);
  else writeJson(file, Object.fromEntries(others));
}

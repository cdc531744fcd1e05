import * as vscode from 'vscode';
import type { SetupPlan } from '../../engine/api';
import { listOf } from '../../base/text';
import { editorUri } from '../folders/uris';
import type { Reports } from '../reports';

/** Shows the change as a diff, and asks. The question is a quick pick, because a dialog would keep the diff from scrolling. */
export async function previewAndAsk(plan: SetupPlan, reports: Reports): Promise<boolean> {
  const title = `${plan.remove ? 'Disconnect' : 'Connect'} ${plan.label}`;
  const unsaved = plan.changes.find(({ file }) =>
    vscode.workspace.textDocuments.some(({ isDirty, uri }) => isDirty && uri.fsPath === editorUri(file).fsPath),
  );
  if (unsaved) throw new Error(`${unsaved.path} has unsaved changes. Save or close it first.`);

  const side = (path: string, text: string | null, version: string): vscode.Uri | undefined =>
    text === null ? undefined : reports.publish(path.replace(/^\/+/, ''), text, version);
  const files = plan.changes.map(({ path, file, before, after }) => [
    editorUri(file),
    side(path, before, 'before'),
    side(path, after, 'after'),
  ]);
  await vscode.commands.executeCommand('vscode.changes', title, files);

  const paths = listOf(plan.changes.map(({ path }) => path));
  const label = `$(check) ${title}${plan.enables ? ' and turn checkpoints on' : ''}`;
  const yes = { label, description: paths };
  const answer = await vscode.window.showQuickPick([yes, { label: '$(close) Cancel' }], {
    placeHolder: 'Make the change shown below?',
    ignoreFocusOut: true,
  });
  const agreed = answer === yes && (await acceptsWarnings(plan));
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  await vscode.window.tabGroups.close(tabs.filter((tab) => tab.label.startsWith(title) && !tab.isDirty));
  return agreed;
}

async function acceptsWarnings({ warnings, reach }: SetupPlan): Promise<boolean> {
  if (warnings.length === 0) return true;
  const alternative = reach === 'project' ? ['Connecting for all projects changes no file of this project.'] : [];
  const detail = [...warnings, ...alternative].join('\n\n');
  const anyway = 'Connect Anyway';
  return (
    (await vscode.window.showWarningMessage('Git could commit this change', { modal: true, detail }, anyway)) === anyway
  );
}

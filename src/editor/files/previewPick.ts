import * as vscode from 'vscode';
import type { Preview, PreviewFile } from '../../engine/api';
import { CHANGE_VERBS, describeLines, describeOwner } from '../../render/wording';
import { messageOf } from '../../base/problem';
import { notify, withoutIcons } from '../messages';
import { openDiff } from './compare';
import { snapshotUri } from './snapshotFiles';

const ICONS: Record<PreviewFile['change'], string> = {
  added: 'diff-added',
  modified: 'diff-modified',
  deleted: 'diff-removed',
};

type FileItem = vscode.QuickPickItem & { file?: PreviewFile };

/** Shows what will happen to each file, with a tick box and a diff for each. Resolves with the ticked paths, if any. */
export async function tickFiles(root: string, preview: Preview, title: string): Promise<Set<string> | undefined> {
  const buttons = [{ iconPath: new vscode.ThemeIcon('diff'), tooltip: 'Show What Will Change' }];
  const itemOf = (file: PreviewFile): FileItem => ({
    file,
    buttons,
    label: `$(${ICONS[file.change]}) ${withoutIcons(file.path)}`,
    description: `${CHANGE_VERBS[file.change]} · ${describeLines(file)}`,
    detail:
      withoutIcons([file.owner && describeOwner(file.owner), file.remark].filter(Boolean).join(' · ')) || undefined,
  });
  const ticked = preview.files.filter((file) => file.ticked).map(itemOf);
  const doubtful = preview.files.filter((file) => !file.ticked).map(itemOf);
  const label = preview.isShared ? 'you have changed these too' : 'may not be this session’s doing';
  const separator = { label, kind: vscode.QuickPickItemKind.Separator };

  const pick = vscode.window.createQuickPick<FileItem>();
  Object.assign(pick, {
    title,
    placeholder: `Tick the files to ${preview.action}, then press Enter. It can be undone.`,
    canSelectMany: true,
    ignoreFocusOut: true,
    items: [...ticked, separator, ...doubtful],
    selectedItems: ticked,
  });
  pick.onDidTriggerItemButton(({ item: { file } }) => {
    if (file) showChange(root, preview, file.path).catch((error: unknown) => notify('error', messageOf(error)));
  });
  const chosen = await new Promise<readonly FileItem[] | undefined>((resolve) => {
    pick.onDidAccept(() => resolve(pick.selectedItems));
    pick.onDidHide(() => resolve(undefined));
    pick.show();
  }).finally(() => pick.dispose());
  return chosen && new Set(chosen.flatMap(({ file }) => file?.path ?? []));
}

function showChange(root: string, preview: Preview, path: string): Promise<void> {
  const change = preview.plan.changes.find((item) => item.path === path);
  const [before, after] = [change?.from?.blob, change?.to?.blob].map((version) =>
    version === undefined ? undefined : snapshotUri(path, { root, version }),
  );
  return openDiff(path, before, after, `before ↔ after the ${preview.action}`, { preserveFocus: true });
}

import * as vscode from 'vscode';
import { oneLine } from '../../base/text';
import type { CommandId } from '../commandIds';
import type { Target } from '../sessions/target';
import type { MarkIcon } from '../status/marks';

/** One row of the sidebar. Rows are plain values, made anew on each refresh and recognised by their ids. */
export interface TreeNode {
  /** Unique among its siblings. */
  name: string;
  /** Set where the row has to stay the same row under another parent. */
  id?: string;
  label: string;
  description?: string;
  tooltip?: string | vscode.MarkdownString;
  /** What a screen reader says after the label, where that is more than the description. */
  spoken?: string;
  icon?: string | MarkIcon;
  color?: string;
  /** The row gets its decorations, and its icon where the row has none. */
  resource?: vscode.Uri;
  /** What the manifest's menus match. */
  context?: string;
  target?: Target;
  /** Runs on a click, with the target unless it has arguments of its own. */
  command?: CommandId | 'vscode.open';
  arguments?: unknown[];
  expanded?: boolean;
  children?: () => TreeNode[] | Promise<TreeNode[]>;
  /** Its children come in pages, of which the first holds these. */
  firstPage?: (children: TreeNode[]) => TreeNode[];
}

export function toTreeItem(node: TreeNode, id: string, expanded: boolean): vscode.TreeItem {
  const { Expanded, Collapsed, None } = vscode.TreeItemCollapsibleState;
  const label = oneLine(node.label);
  const item = new vscode.TreeItem(label, node.children ? (expanded ? Expanded : Collapsed) : None);
  item.id = id;
  item.description = node.description && oneLine(node.description);
  item.tooltip = node.tooltip ?? label;
  item.contextValue = node.context;
  item.resourceUri = node.resource;
  const color = node.color === undefined ? undefined : new vscode.ThemeColor(node.color);
  item.iconPath = typeof node.icon === 'string' ? new vscode.ThemeIcon(node.icon, color) : node.icon;
  item.accessibilityInformation = { label: [label, node.spoken ?? item.description].filter(Boolean).join(', ') };
  if (node.command) item.command = { command: node.command, title: label, arguments: node.arguments ?? [node.target] };
  return item;
}

/** Differs whenever the row would look or act differently. */
export const appearanceOf = (node: TreeNode): string =>
  JSON.stringify({
    ...node,
    children: node.children !== undefined,
    // A URI's JSON grows once it has been used.
    resource: node.resource?.path,
    icon: typeof node.icon === 'object' ? node.icon.dark.path : node.icon,
    tooltip: typeof node.tooltip === 'object' ? node.tooltip.value : node.tooltip,
  });

// The extension tells the engine, its terminals and its MCP server of its own editor through these variables.

/** This is the editor's `User` folder, which a portable editor may keep anywhere. */
export const EDITOR_FOLDER_VARIABLE = 'BATON_EDITOR_DATA';
/** This is `ID:FOLDER`, since an editor in a browser does not record which folder a window's storage belongs to. */
const WINDOW_VARIABLE = 'BATON_EDITOR_WINDOW';

export interface EditorWindow {
  /** The name of the window's folder in `workspaceStorage`. */
  storageId: string;
  folder: string;
}

/** Both are always set, so that an editor which was started from another's terminal does not keep that one's. */
export const editorVariables = (userFolder: string, window: EditorWindow | undefined): Record<string, string> => ({
  [EDITOR_FOLDER_VARIABLE]: userFolder,
  [WINDOW_VARIABLE]: window ? `${window.storageId}:${window.folder}` : '',
});

export function windowIn(env: Readonly<Record<string, string | undefined>>): EditorWindow | undefined {
  const [, storageId, folder] = /^([^:]+):(.+)$/s.exec(env[WINDOW_VARIABLE] ?? '') ?? [];
  return storageId && folder ? { storageId, folder } : undefined;
}

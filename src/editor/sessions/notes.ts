import * as vscode from 'vscode';
import { NOTE_KINDS, type Note, type NoteKind } from '../../model/entry';
import { oneLine } from '../../base/text';
import type { Commands } from '../commandIds';
import type { OpenFolders } from '../folders/openFolders';
import { withBusyStatus, withoutIcons } from '../messages';
import { chooseSession, chooseSessionToSaveIn } from './pick';
import { parseTarget, type Located } from './target';

const TITLE = 'Add Note';
const KEEP_TITLE = 'Keep As';
const KEPT_KINDS: readonly NoteKind[] = ['instruction', 'decision', 'dead-end', 'finding', 'todo'];
/** A briefing lists notes with markers of its own. */
const LIST_MARKER = /^[-*•] /;

const KINDS: Record<NoteKind, { label: string; prompt: string }> = {
  task: { label: '$(target) Task', prompt: 'What this session is for' },
  instruction: { label: '$(pinned) Instruction', prompt: 'A rule that every later agent should keep to' },
  finding: { label: '$(lightbulb) Finding', prompt: 'Something learned about the code' },
  decision: { label: '$(law) Decision', prompt: 'What was decided' },
  'dead-end': { label: '$(circle-slash) Dead end', prompt: 'What was tried and should not be tried again' },
  progress: { label: '$(graph-line) Progress', prompt: 'What has been done' },
  next: { label: '$(debug-step-over) Next step', prompt: 'What comes next' },
  todo: { label: '$(circle-large-outline) Todo', prompt: 'Something still to do' },
  done: { label: '$(pass) Done', prompt: 'A todo that is finished' },
  test: { label: '$(beaker) Test result', prompt: 'The command that ran the tests' },
  error: { label: '$(error) Error', prompt: 'What went wrong' },
};

/** What the user writes on a session: notes, a name, a pin. */
export function noteCommands(folders: OpenFolders): Commands<'notes'> {
  const pin = (title: string, pinned: boolean) => async (argument: unknown) => {
    const located = await chooseSession(folders, argument, title, ({ session }) => session.pinned !== pinned);
    if (!located) return;
    const doing = pinned ? 'keeping a copy of the session' : 'unpinning';
    await withBusyStatus(doing, () => located.folder.engine.pinSession(located.session.key, pinned));
  };
  return {
    'baton.addNote': async (argument) => {
      const located = await chooseSessionToSaveIn(folders, argument, TITLE);
      const note = located && (await askForNote(located));
      if (note) await save(located, note);
    },

    'baton.keepAs': async (argument) => {
      const located = await chooseSessionToSaveIn(folders, argument, KEEP_TITLE);
      const kind = located && (await askForKind(KEEP_TITLE, KEPT_KINDS));
      if (!kind) return;
      const text = await vscode.window.showInputBox({
        title: KEEP_TITLE,
        value: oneLine(parseTarget(argument)?.text ?? '').replace(LIST_MARKER, ''),
        prompt: `${KINDS[kind].prompt}. Shorten it if you like`,
        ignoreFocusOut: true,
      });
      if (text?.trim()) await save(located, { kind, text });
    },

    'baton.renameSession': async (argument) => {
      const located = await chooseSession(folders, argument, 'Rename Session');
      if (!located) return;
      const prompt = 'Leave it empty to bring its own title back.';
      const name = await vscode.window.showInputBox({ title: 'Rename Session', value: located.session.title, prompt });
      if (name !== undefined) await located.folder.engine.renameSession(located.session.key, name);
    },

    'baton.pinSession': pin('Pin Session', true),
    'baton.unpinSession': pin('Unpin Session', false),
  };
}

async function save({ folder, session }: Located, note: Note): Promise<void> {
  await folder.engine.addNote(session.key, note, 'user');
  vscode.window.setStatusBarMessage('$(check) Baton: noted', 3000);
}

async function askForKind(title: string, kinds: readonly NoteKind[]): Promise<NoteKind | undefined> {
  const items = kinds.map((value) => ({ value, label: KINDS[value].label, description: KINDS[value].prompt }));
  return (await vscode.window.showQuickPick(items, { title, placeHolder: 'What kind of note?' }))?.value;
}

const ask = (prompt: string, validateInput?: (text: string) => string | undefined): Thenable<string | undefined> =>
  vscode.window.showInputBox({ title: TITLE, prompt, validateInput, ignoreFocusOut: true });

async function choose<T>(placeHolder: string, choices: [string, T][]): Promise<T | undefined> {
  const items = choices.map(([label, value]) => ({ label, value }));
  return (await vscode.window.showQuickPick(items, { title: TITLE, placeHolder }))?.value;
}

async function askForNote(located: Located): Promise<Note | undefined> {
  const kind = await askForKind(TITLE, NOTE_KINDS);
  if (!kind) return undefined;
  const open = kind === 'done' ? await located.folder.engine.openTodos(located.session.key) : [];
  const text =
    open.length > 0
      ? await choose(
          KINDS.done.prompt,
          open.map((todo) => [withoutIcons(todo.text), todo.text]),
        )
      : await ask(KINDS[kind].prompt);
  if (!text?.trim()) return undefined;
  const details = await askForDetails(kind, located);
  return details && { kind, text, ...details };
}

/** Undefined where the user backs out. */
async function askForDetails(kind: NoteKind, { folder, session }: Located): Promise<Partial<Note> | undefined> {
  if (kind === 'decision' || kind === 'dead-end' || kind === 'task') {
    const answer = await ask(kind === 'task' ? 'Its intent (optional)' : 'Why? (optional)');
    return answer === undefined
      ? undefined
      : { [kind === 'task' ? 'intent' : 'rationale']: answer.trim() || undefined };
  }
  if (kind === 'progress') {
    const answer = await ask('Percent of the task done (optional)', (text) =>
      /^(?:100|\d{0,2})$/.test(text) ? undefined : 'A number from 0 to 100',
    );
    return answer === undefined ? undefined : { percent: answer === '' ? undefined : Number(answer) };
  }
  if (kind === 'test')
    return choose<Partial<Note>>('How did it go?', [
      ['$(pass) Passed', { result: 'pass' }],
      ['$(error) Failed', { result: 'fail' }],
    ]);
  const editor = vscode.window.activeTextEditor;
  if (kind !== 'finding' || editor?.document.uri.scheme !== 'file') return {};
  if (!(await folder.engine.pathInCheckout(session, editor.document.uri.fsPath))) return {};
  const here = { file: editor.document.uri.fsPath, line: editor.selection.active.line + 1 };
  const place = withoutIcons(`${vscode.workspace.asRelativePath(editor.document.uri)}:${here.line}`);
  return choose<Partial<Note>>('Where is it?', [
    [`$(file) ${place}`, here],
    ['No particular file', {}],
  ]);
}

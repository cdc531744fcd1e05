import * as vscode from 'vscode';
import { NOTE_KINDS, type Note, type NoteKind } from '../../model/entry';
import { messageOf } from '../../base/problem';
import { rerunner } from '../../base/rerun';
import { oneLine } from '../../base/text';
import type { Commands } from '../commandIds';
import type { OpenFolders } from '../folders/openFolders';
import { notify, withBusyStatus, withoutIcons } from '../messages';
import { askForText, titleAbout } from '../questions';
import { accepted, chooseSession, chooseSessionToSaveIn } from './pick';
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
      if (!located) return;
      const title = titleAbout(KEEP_TITLE, located.session);
      const kind = await askForKind(title, KEPT_KINDS);
      if (!kind) return;
      const text = await askForText({
        title,
        value: oneLine(parseTarget(argument)?.text ?? '').replace(LIST_MARKER, ''),
        prompt: `${KINDS[kind].prompt}. Shorten it if you like`,
      });
      if (text?.trim()) await save(located, { kind, text });
    },

    'baton.renameSession': async (argument) => {
      const located = await chooseSession(folders, argument, 'Rename Session');
      if (!located) return;
      const prompt = 'Leave it empty to bring its own title back.';
      const name = await askForText({ title: 'Rename Session', value: located.session.title, prompt });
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

/** The list stays open, since closing it would throw away what was typed before. */
async function choose<T>(title: string, placeHolder: string, choices: [string, T][]): Promise<T | undefined> {
  const items = choices.map(([label, value]) => ({ label, value }));
  return (await vscode.window.showQuickPick(items, { title, placeHolder, ignoreFocusOut: true }))?.value;
}

async function askForNote(located: Located): Promise<Note | undefined> {
  const title = titleAbout(TITLE, located.session);
  const kind = await askForKind(title, NOTE_KINDS);
  if (!kind) return undefined;
  const { prompt } = KINDS[kind];
  const open = kind === 'done' ? await located.folder.engine.openTodos(located.session.key) : [];
  const todos = open.map(({ text }): [string, string] => [withoutIcons(text), text]);
  const text = todos.length > 0 ? await choose(title, prompt, todos) : await askForText({ title, prompt });
  if (!text?.trim()) return undefined;
  const details = await askForDetails(title, kind, located);
  return details && { kind, text, ...details };
}

/** Undefined where the user backs out. */
async function askForDetails(title: string, kind: NoteKind, located: Located): Promise<Partial<Note> | undefined> {
  if (kind === 'decision' || kind === 'dead-end' || kind === 'task') {
    const answer = await askForText({ title, prompt: kind === 'task' ? 'Its intent (optional)' : 'Why? (optional)' });
    return answer === undefined
      ? undefined
      : { [kind === 'task' ? 'intent' : 'rationale']: answer.trim() || undefined };
  }
  if (kind === 'progress') {
    const answer = await askForText({
      title,
      prompt: 'Percent of the task done (optional)',
      validateInput: (text) => (/^(?:100|\d{0,2})$/.test(text) ? undefined : 'A number from 0 to 100'),
    });
    return answer === undefined ? undefined : { percent: answer === '' ? undefined : Number(answer) };
  }
  if (kind === 'test')
    return choose<Partial<Note>>(title, 'How did it go?', [
      ['$(pass) Passed', { result: 'pass' }],
      ['$(error) Failed', { result: 'fail' }],
    ]);
  return kind === 'finding' ? askForPlace(title, located) : {};
}

type Place = vscode.QuickPickItem & { value: Partial<Note> };

/** Offers the cursor's line, and follows the cursor while the list is open. With no file of the session open, it asks nothing. */
async function askForPlace(title: string, located: Located): Promise<Partial<Note> | undefined> {
  const first = await placeOfCursor(located);
  if (!first) return {};
  const nowhere: Place = { label: 'No particular file', value: {} };
  const pick = vscode.window.createQuickPick<Place>();
  const placeholder = 'Where is it? Click in a file to choose another line';
  Object.assign(pick, { title, placeholder, ignoreFocusOut: true, items: [first, nowhere] });
  const follow = rerunner(
    async () => {
      const place = await placeOfCursor(located);
      if (place) pick.items = [place, nowhere];
    },
    (error) => notify('error', messageOf(error)),
  );
  const following = vscode.Disposable.from(
    vscode.window.onDidChangeTextEditorSelection(follow),
    vscode.window.onDidChangeActiveTextEditor(follow),
  );
  return (await accepted(pick).finally(() => void following.dispose()))?.value;
}

async function placeOfCursor({ folder, session }: Located): Promise<Place | undefined> {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.scheme !== 'file') return undefined;
  const { uri } = editor.document;
  if (!(await folder.engine.pathInCheckout(session, uri.fsPath))) return undefined;
  const { line } = editor.selection.active;
  return {
    label: `$(file) ${withoutIcons(`${vscode.workspace.asRelativePath(uri)}:${line + 1}`)}`,
    value: { file: uri.fsPath, line: line + 1 },
  };
}

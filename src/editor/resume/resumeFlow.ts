import * as vscode from 'vscode';
import { prepareHandoff, type Handoff } from '../../actions/resume/briefing';
import { subjectOfBriefing } from '../../actions/resume/briefingFile';
import { planLaunch, prepareLaunch, runningWarning, saveBriefing } from '../../actions/resume/launch';
import type { ResumeOption } from '../../actions/resume/options';
import { findUnfinished } from '../../actions/resume/unfinished';
import { isEdited } from '../../session/handoff';
import { rankForResume } from '../../session/ranking';
import { describeStop } from '../../session/wording';
import type { Workspace } from '../../workspace/workspace';
import { named, pickSession, type Chosen } from '../commands/pick';
import type { Commands } from '../commands/register';
import { saveNotes } from '../files/unsaved';
import type { Folders } from '../folders';
import { notify, withProgress } from '../messages';
import { settings } from '../settings';
import { targetOf } from '../target';
import { editorUri } from '../uris';
import { CHAT_COMMAND, destinationsFor } from './destinations';
import { runInTerminal } from './terminal';

const LAST_DESTINATION = 'baton.lastDestination';

/** A briefing that is open in an editor. */
interface Draft {
  workspace: Workspace;
  handoff: Handoff;
  file: vscode.Uri;
}

/** Resume: choose a session, read and change its briefing, choose where it goes. */
export class ResumeFlow {
  constructor(
    private readonly folders: Folders,
    private readonly memory: vscode.Memento,
  ) {}

  commands(): Commands {
    return {
      'baton.resume': async (argument) => this.begin(await this.choose(argument, 'Resume Session'), false),
      'baton.continueIn': async (argument) =>
        this.begin(await this.choose(argument, 'Continue in Another Agent'), true),
      'baton.resumeUnfinished': async () => this.begin(await this.unfinished(), false),
      'baton.sendBriefing': async (argument) => {
        const file = argument instanceof vscode.Uri ? argument : vscode.window.activeTextEditor?.document.uri;
        const chosen = file && (await this.subjectOf(file));
        if (!chosen) throw new Error('This is not the briefing of a session here. Run Resume Session for one.');
        await this.send({ workspace: chosen.workspace, handoff: await prepare(chosen), file }, false);
      },
    };
  }

  /** A briefing's name says what it is of, so it can be sent after the editor has restarted. */
  private async subjectOf(file: vscode.Uri): Promise<Chosen | undefined> {
    await this.folders.ready();
    for (const workspace of this.folders.workspaces()) {
      const found = subjectOfBriefing(workspace, file.path);
      if (found) return { workspace, ...found };
    }
    return undefined;
  }

  private async choose(argument: unknown, title: string): Promise<Chosen | undefined> {
    await this.folders.ready();
    const all = this.folders.sessions();
    const places = new Map(all.map((located) => [located.session, located]));
    const ranked = rankForResume([...places.keys()], Date.now()).flatMap((session) => places.get(session) ?? []);
    return named(this.folders, argument) ?? pickSession(title, ranked);
  }

  private async unfinished(): Promise<Chosen | undefined> {
    await this.folders.ready();
    const found = await withProgress('Looking for unfinished work', (signal) =>
      Promise.all(
        this.folders.workspaces().map(async (workspace) => {
          const session = await findUnfinished(workspace, undefined, signal);
          return session ? [{ workspace, session }] : [];
        }),
      ),
    );
    const [newest] = found.flat().sort((a, b) => b.session.updatedAt.localeCompare(a.session.updatedAt));
    if (!newest) notify('info', 'No session has open todos or was cut off.');
    return newest;
  }

  private async begin(chosen: Chosen | undefined, elsewhere: boolean): Promise<void> {
    if (!chosen) return;
    const { workspace } = chosen;
    const handoff = await prepare(chosen);
    const draft = { workspace, handoff, file: editorUri(saveBriefing(workspace, handoff)) };
    this.folders.markSeen(targetOf(chosen));
    await vscode.window.showTextDocument(draft.file, { preview: true });
    const { drift } = handoff.input;
    if (drift.length > 0) notify('info', `The workspace has moved on, and the briefing says so. ${drift.join(' ')}`);
    await this.send(draft, elsewhere);
  }

  private async send({ workspace, handoff, file }: Draft, elsewhere: boolean): Promise<void> {
    const { session } = handoff;
    const stopped =
      session.stop && session.stop.reason !== 'completed'
        ? `${session.agent} ${describeStop(session.stop, Date.now())}. `
        : '';
    const destinations = await destinationsFor(workspace, handoff, this.memory.get(LAST_DESTINATION), elsewhere);
    const destination = await vscode.window.showQuickPick(destinations, {
      title: 'Resume In',
      placeHolder: stopped + (runningWarning(workspace, session) ?? 'You can edit the briefing first.'),
      // It stays open while the user works in the briefing.
      ignoreFocusOut: true,
    });
    if (!destination) return;
    const document = await vscode.workspace.openTextDocument(file);
    if (document.isDirty) await document.save();
    const text = document.getText();
    if (destination.option) {
      if (!(await startAgent(workspace, handoff, destination.option, text))) return;
    } else {
      await prepareLaunch(workspace, handoff);
      await (destination.id === 'chat' ? fillChat(text) : copy(text, 'The briefing is on the clipboard.'));
    }
    await this.memory.update(LAST_DESTINATION, destination.id);
  }
}

async function prepare(chosen: Chosen): Promise<Handoff> {
  await saveNotes(chosen.workspace);
  const budget = settings.briefingBudget();
  return withProgress('Writing the briefing', (signal) => prepareHandoff(chosen.workspace, chosen, { budget, signal }));
}

/** False where nothing was started. `text` is the briefing as the editor has it. */
async function startAgent(
  workspace: Workspace,
  handoff: Handoff,
  option: ResumeOption,
  text: string,
): Promise<boolean> {
  const { cli, program } = option;
  if (!program) {
    notify('error', `${cli.label} was not found. Install it so that ${cli.name} is on PATH, or set its path.`, {
      'Set Path': () => vscode.commands.executeCommand('workbench.action.openSettings', `baton.agents.${cli.name}`),
      'Copy Briefing': () => copy(text, 'The briefing is on the clipboard.'),
    });
    return false;
  }
  const plan = await planLaunch(workspace, handoff, option, { edited: isEdited(text) ? text : undefined });
  const { launch } = plan;
  await prepareLaunch(workspace, handoff, plan);
  runInTerminal(cli.label, program, launch);
  const protect = {
    'Connect Agent': () => vscode.commands.executeCommand('baton.connectAgent', { root: workspace.root }),
  };
  if (launch.warnings.length > 0) notify('warning', launch.warnings.join(' '), launch.hazard ? protect : {});
  return true;
}

async function fillChat(text: string): Promise<void> {
  try {
    // Without the flag, the chat would send it at once.
    await vscode.commands.executeCommand(CHAT_COMMAND, { query: text, isPartialQuery: true });
  } catch (error) {
    await copy(text, `The chat could not be opened (${String(error)}), so the briefing is on the clipboard.`);
  }
}

async function copy(text: string, message: string): Promise<void> {
  await vscode.env.clipboard.writeText(text);
  notify('info', message);
}

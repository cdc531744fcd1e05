import * as vscode from 'vscode';
import type { HandoffSummary, ResumeWay } from '../../engine/api';
import { isEdited, isEmptied } from '../../model/handoff';
import { idsOf } from '../../model/ids';
import { rankForResume } from '../../model/ranking';
import type { Session } from '../../model/session';
import { describeStop } from '../../render/wording';
import type { Commands } from '../commandIds';
import { runCommand } from '../commands';
import { offerSharedFiles } from '../files/restore';
import { saveAllNotes } from '../files/unsaved';
import type { FolderModel } from '../folders/folderModel';
import type { OpenFolders } from '../folders/openFolders';
import { editorUri } from '../folders/uris';
import { notify, withProgress } from '../messages';
import { named, pickSession, type Chosen } from '../sessions/pick';
import { targetOf } from '../sessions/target';
import { settings } from '../settings';
import { destinationsFor, type Destination } from './destinations';
import { startInEditor } from './editorWays';
import { AgentTerminals } from './terminal';
import { lookAtWindow } from './thisWindow';

const LAST_DESTINATION = 'baton.lastDestination';

/** A briefing that is open in an editor. */
interface Draft {
  folder: FolderModel;
  handoff: HandoffSummary;
  file: vscode.Uri;
}

/** Resume: choose a session, read and change its briefing, choose where it goes. */
export class ResumeFlow {
  private readonly terminals: AgentTerminals;

  constructor(
    private readonly folders: OpenFolders,
    private readonly context: Pick<vscode.ExtensionContext, 'globalState' | 'storageUri' | 'logUri'>,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.terminals = new AgentTerminals(context.logUri, log);
  }

  commands(): Commands<'resume'> {
    return {
      'baton.resume': async (argument) => this.begin(await this.choose(argument, 'Resume Session'), false),
      'baton.continueIn': async (argument) =>
        this.begin(await this.choose(argument, 'Continue in Another Agent'), true),
      'baton.resumeUnfinished': async () => this.begin(await this.unfinished(), false),
      'baton.sendBriefing': async (argument) => {
        const file = argument instanceof vscode.Uri ? argument : vscode.window.activeTextEditor?.document.uri;
        const chosen = file && (await this.subjectOf(file));
        if (!chosen) throw new Error('This is not the briefing of a session here. Run Resume Session for one.');
        await this.send({ folder: chosen.folder, handoff: await prepare(chosen), file }, false);
      },
    };
  }

  /** Finds a briefing's session by the file's name, so that it can still be sent after the editor has restarted. */
  private async subjectOf(file: vscode.Uri): Promise<Chosen | undefined> {
    await this.folders.ready();
    for (const folder of this.folders.all()) {
      const found = await folder.engine.subjectOfBriefing(file.path);
      if (found) return { folder, ...found };
    }
    return undefined;
  }

  private async choose(argument: unknown, title: string): Promise<Chosen | undefined> {
    await this.folders.ready();
    const all = this.folders.sessions();
    const places = new Map<Session, Chosen>(all.map((located) => [located.session, located]));
    const ranked = rankForResume([...places.keys()], Date.now()).flatMap((session) => places.get(session) ?? []);
    return (await named(this.folders, argument)) ?? pickSession(title, ranked);
  }

  private async unfinished(): Promise<Chosen | undefined> {
    await this.folders.ready();
    const found = await withProgress('Looking for unfinished work', (signal) =>
      Promise.all(
        this.folders.all().map(async (folder) => {
          const session = await folder.engine.findUnfinished(undefined, signal);
          return session ? [{ folder, session }] : [];
        }),
      ),
    );
    const [newest] = found.flat().sort((a, b) => b.session.updatedAt.localeCompare(a.session.updatedAt));
    if (!newest) notify('info', 'No session has open todos or was cut off.');
    return newest;
  }

  private async begin(chosen: Chosen | undefined, elsewhere: boolean): Promise<void> {
    if (!chosen) return;
    if (!chosen.checkpoint && !(await offerSharedFiles(chosen))) return;
    const { folder } = chosen;
    const handoff = await prepare(chosen);
    const draft = { folder, handoff, file: editorUri(await folder.engine.saveBriefing(handoff.ref)) };
    const listed = this.folders.locate(targetOf(chosen));
    if (listed) this.folders.markSeen([listed.session]);
    await vscode.window.showTextDocument(draft.file, { preview: true });
    const { drift } = handoff;
    if (drift.length > 0) notify('info', `The workspace has moved on, and the briefing says so. ${drift.join(' ')}`);
    // The walkthrough ticks its step on this.
    void vscode.commands.executeCommand('setContext', 'baton.briefed', true);
    await this.send(draft, elsewhere);
  }

  /** `failedTool` has just failed to take this briefing, and is left out of the list. */
  private async send(draft: Draft, elsewhere: boolean, failedTool?: string): Promise<void> {
    const { folder, handoff, file } = draft;
    const { session } = handoff;
    const stopped =
      session.stop && session.stop.reason !== 'completed'
        ? `${session.agent} ${describeStop(session.stop, Date.now())}. `
        : '';
    const { destinations, reason } = await destinationsFor(folder.engine, handoff, {
      window: await lookAtWindow(this.context.storageUri),
      remembered: this.context.globalState.get(LAST_DESTINATION),
      elsewhere,
    });
    this.log.info(`Resuming ${session.key}: ${reason}`);
    const running = await folder.engine.runningWarning(session.key);
    const offered = destinations.filter(({ tool }) => failedTool === undefined || tool !== failedTool);
    const destination = await vscode.window.showQuickPick(offered, {
      title: 'Resume In',
      placeHolder: stopped + (running ?? 'You can edit the briefing first.'),
      // The list stays open while the user works in the briefing.
      ignoreFocusOut: true,
    });
    if (!destination) return;
    const document = await vscode.workspace.openTextDocument(file);
    if (document.isDirty) await document.save();
    const text = document.getText();
    if (isEmptied(text)) {
      notify('warning', 'The briefing is empty, so nothing was sent.', {
        'Write It Again': () => runCommand('baton.resume', { root: folder.root, ...handoff.ref.ids }),
      });
      return;
    }
    const delivered = await this.deliver(draft, destination, text);
    if (delivered) await this.context.globalState.update(LAST_DESTINATION, destination.id);
  }

  /** False where the briefing did not get there. `text` is the briefing as the editor has it. */
  private async deliver(draft: Draft, { way }: Destination, text: string): Promise<boolean> {
    const { folder, handoff } = draft;
    if (way && 'target' in way) return startInEditor(folder.engine, handoff, way, text);
    if (way) return this.startAgent(draft, way, text);
    await folder.engine.prepareLaunch(handoff.ref);
    await copyBriefing(text);
    return true;
  }

  private async startAgent(draft: Draft, way: ResumeWay, text: string): Promise<boolean> {
    const { folder, handoff } = draft;
    const { agent, label, program } = way;
    if (!program) {
      notify('error', `${label} was not found. Install it so that ${agent} is on PATH, or set its path.`, {
        'Set Path': () => vscode.commands.executeCommand('workbench.action.openSettings', `baton.agents.${agent}`),
        'Copy Briefing': () => copyBriefing(text),
      });
      return false;
    }
    const plan = await folder.engine.planLaunch(handoff.ref, way, { edited: isEdited(text) ? text : undefined });
    const { launch } = plan;
    await folder.engine.prepareLaunch(handoff.ref, plan);
    const failed = (exitCode: number): void =>
      notify('error', `${label} ended with exit code ${exitCode}. Its terminal shows what it said.`, {
        'Try Another Agent': () => this.send(draft, false, agent),
      });
    await this.terminals.start(folder.engine, { label, program, failed }, launch);
    const protect = {
      'Connect Agent': () => runCommand('baton.connectAgent', { root: folder.root }),
    };
    if (launch.warnings.length > 0) notify('warning', launch.warnings.join(' '), launch.hazard ? protect : {});
    return true;
  }
}

async function prepare(chosen: Chosen): Promise<HandoffSummary> {
  await saveAllNotes(chosen.folder);
  const budget = settings.briefingBudget();
  return withProgress('Writing the briefing', (signal) =>
    chosen.folder.engine.prepareHandoff(idsOf(chosen), { budget, signal }),
  );
}

async function copyBriefing(text: string): Promise<void> {
  await vscode.env.clipboard.writeText(text);
  notify('info', 'The briefing is on the clipboard.');
}

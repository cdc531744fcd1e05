import * as vscode from 'vscode';
import { mask } from '../analysis/secrets/mask';
import { messageOf } from '../base/problem';
import { oneLine } from '../base/text';

/** For a status bar item or a quick pick, where `$(name)` would become an icon. */
export const withoutIcons = (text: string): string => oneLine(text).replaceAll('$(', '\\$(');

/** For a notification, where `[text](command:…)` would become a live link. */
const withoutLinks = (text: string): string => oneLine(mask(text)).replaceAll('](', '] (');

export type Buttons = Record<string, () => unknown>;

const SHOW = {
  info: vscode.window.showInformationMessage,
  warning: vscode.window.showWarningMessage,
  error: vscode.window.showErrorMessage,
};

/** Shows a notification without waiting for it. A button's failure is shown in turn. */
export function notify(level: keyof typeof SHOW, message: string, buttons: Buttons = {}): void {
  const press = async (pressed: string | undefined): Promise<void> => {
    try {
      if (pressed !== undefined) await buttons[pressed]?.();
    } catch (error) {
      notify('error', messageOf(error));
    }
  };
  // Showing fails only once the window has closed. Reporting that would fail in turn, without end.
  SHOW[level](withoutLinks(message), ...Object.keys(buttons)).then(press, () => undefined);
}

/** A modal question with one way to say yes. */
export async function confirm(question: string, detail: string, yes: string): Promise<boolean> {
  return (await vscode.window.showWarningMessage(withoutLinks(question), { modal: true, detail }, yes)) === yes;
}

type Report = (howFar: string) => void;

/** Quick work shows nothing; slow work gets a notification with Cancel, which aborts the signal. */
export async function withProgress<T>(
  title: string,
  work: (signal: AbortSignal, report: Report) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  let shown: vscode.Progress<{ message: string }> | undefined;
  const result = work(controller.signal, (message) => shown?.report({ message }));
  const show = (): void => {
    const options = { location: vscode.ProgressLocation.Notification, title: withoutLinks(title), cancellable: true };
    void vscode.window.withProgress(options, (progress, token) => {
      shown = progress;
      token.onCancellationRequested(() => controller.abort());
      return Promise.allSettled([result]);
    });
  };
  const timer = setTimeout(show, 400);
  return result.finally(() => clearTimeout(timer));
}

/** For work that cannot be cancelled: a spinner in the status bar. */
export async function withBusyStatus<T>(doing: string, work: () => Promise<T>): Promise<T> {
  return vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title: `Baton: ${doing}` }, work);
}

export const isCancellation = (error: unknown): boolean => error instanceof Error && error.name === 'AbortError';

export const isWorkerDeath = (error: unknown): boolean => error instanceof Error && error.name === 'WorkerDiedError';

import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Action, Request, Subject, ToHost, ToPage } from './protocol';

/** What survives hiding the page and reloading the window. It belongs to one session. */
interface Saved {
  subject: Subject;
  values: Record<string, unknown>;
}

declare function acquireVsCodeApi(): {
  postMessage(message: ToHost): void;
  getState(): Saved | undefined;
  setState(state: Saved): void;
};

const editor = acquireVsCodeApi();
let saved = editor.getState();

export function announceReady(): void {
  editor.postMessage({ type: 'ready' });
}

export function switchTo(subject: Subject): void {
  if (saved?.subject.root !== subject.root || saved.subject.session !== subject.session)
    saved = { subject, values: {} };
  editor.setState(saved);
}

export function request(message: Request): void {
  if (saved) editor.postMessage({ ...message, subject: saved.subject });
}

export function act(action: Action, checkpoint?: string, file?: string): void {
  request({ type: 'act', action, checkpoint, file });
}

export const recall = <T>(name: string, otherwise: T): T => (saved?.values[name] as T | undefined) ?? otherwise;

export function remember(name: string, value: unknown): void {
  if (!saved) return;
  saved.values[name] = value;
  editor.setState(saved);
}

/** State that outlives the page. */
export function useRemembered<T>(name: string, initial: T): [T, (update: T | ((value: T) => T)) => void] {
  const [value, setValue] = useState(() => recall(name, initial));
  useEffect(() => remember(name, value), [name, value]);
  return [value, setValue];
}

export function useMessages(listener: (message: ToPage) => void): void {
  const latest = useRef(listener);
  latest.current = listener;
  // Before the first paint, so that no message slips past a part that has just appeared.
  useLayoutEffect(() => {
    const receive = ({ data }: MessageEvent<ToPage>): void => latest.current(data);
    window.addEventListener('message', receive);
    return () => window.removeEventListener('message', receive);
  }, []);
}

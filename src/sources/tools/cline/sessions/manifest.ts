import { asObject, asString, type Json } from '../../../../base/json';
import { oneLine } from '../../../../base/text';
import { parseTime } from '../../../../base/time';
import { listedText } from '../../../files';
import { documentKind, jsonFormat, type DocumentKind } from '../../../readers/documents';
import { endedBy, type Progress } from '../progress';
import { typedText } from './messages';

const ENDED = ['completed', 'failed', 'cancelled'];

/** A session's `<id>.json`. Its `pid` is left out, since it stays that of the first run when a session is resumed. */
export interface Manifest {
  cwd?: string;
  status?: string;
  startedAt: string | null;
  endedAt: string | null;
  title: string | null;
  prompt?: string;
  /** Cline found the session's server gone, and marks that as a failure even between turns. */
  wasOrphaned: boolean;
  /** The session carries on a task of the older format. */
  wasTask: boolean;
}

function readManifest(json: Json): Manifest {
  const metadata = asObject(json.metadata);
  const prompt = typedText(asString(json.prompt) ?? '');
  const title = oneLine(asString(metadata.title) ?? '');
  // The title is the start of the prompt until somebody changes it.
  const isOwnTitle = !oneLine(prompt).startsWith(title.replace(/(?:\.\.\.|…)$/, ''));
  return {
    cwd: asString(json.cwd) ?? asString(json.workspace_root),
    status: asString(json.status),
    startedAt: parseTime(json.started_at),
    endedAt: parseTime(json.ended_at),
    title: isOwnTitle ? listedText(title) : null,
    prompt: prompt || undefined,
    wasOrphaned: metadata.terminal_marker !== undefined,
    wasTask: Boolean(metadata.legacyTask),
  };
}

export const MANIFEST = documentKind(jsonFormat(readManifest));

export const LISTED_MANIFEST: DocumentKind<Manifest> = {
  savedAs: 'cline-manifest',
  ...documentKind(
    jsonFormat((json) => {
      const manifest = readManifest(json);
      return { ...manifest, prompt: manifest.prompt && listedText(manifest.prompt) };
    }),
  ),
};

export const isRunning = ({ status }: Manifest): boolean => status === 'running' || status === 'pending';
export const hasEnded = ({ status }: Manifest): boolean => ENDED.includes(status ?? '');

/** Corrects what the messages show. They record no interrupt and no wait for approval, and a prompt only with its reply. */
export function withStatus(progress: Progress, manifest: Manifest): Progress {
  const { status } = manifest;
  if (status === 'pending') return { ...progress, turn: 'waiting' };
  if (status === 'running') return progress.stop ? { turn: 'open', stop: progress.stop } : progress;
  if (progress.stop || (status !== 'idle' && !hasEnded(manifest))) return progress;
  return endedBy({ reason: status === 'failed' && !manifest.wasOrphaned ? 'error' : 'interrupted' });
}

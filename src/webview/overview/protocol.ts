/** What the overview's page and its host say to each other. As in the timeline, the page imports only types from here. */
import * as z from 'zod/mini';
import type { Attention } from '../../model/attention';
import type { Lane, ProjectSession } from '../../model/lanes';
import type { AgentLimit } from '../../model/limits';
import type { UsageRow } from '../../model/usage';

const query = z.object({
  reach: z.enum(['workspace', 'all']),
  /** The lanes show this stretch of time. */
  period: z.object({ start: z.number(), end: z.number() }),
  /** The keys of the lanes that show their files and tests. */
  unfolded: z.array(z.string()),
  costSince: z.number(),
});
export type OverviewQuery = z.infer<typeof query>;

export interface LaneDetail {
  /** The files that it changed last, and not always all of them. */
  files: string[];
  testCommand?: string;
}

export interface Lanes {
  period: OverviewQuery['period'];
  lanes: (Lane & { detail?: LaneDetail })[];
  /** So many older sessions of the period are not shown. */
  leftOut: number;
}

export interface EngineParts {
  /** The sessions that may need the user, newest first. */
  recent: (ProjectSession & { isTakenOver: boolean })[];
  limits: AgentLimit[];
  lanes: Lanes;
  usage: { since: number; rows: UsageRow[] };
  /** What is being read for the first time. */
  busy: string | null;
  problems: string[];
}

export interface OverviewParts extends Omit<EngineParts, 'recent'> {
  needs: { attention: Attention; session: ProjectSession }[];
  /** `keys` names the sessions of this window's folders, which alone have a timeline here. */
  window: { isTrusted: boolean; hasFolders: boolean; keys: string[] };
  failure: string | null;
}

const toHost = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.literal('ask'), query }),
  // The host looks the session up, and opens only what it finds.
  z.object({ type: z.literal('open'), key: z.string() }),
  z.object({ type: z.literal('resume'), key: z.string() }),
  z.object({ type: z.literal('openFile'), key: z.string(), path: z.string() }),
  z.object({ type: z.literal('markSeen') }),
]);
export type OverviewRequest = z.infer<typeof toHost>;

export const parseRequest = (message: unknown): OverviewRequest | undefined => toHost.safeParse(message).data;

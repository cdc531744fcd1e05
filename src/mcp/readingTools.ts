import * as z from 'zod';
import { DEFAULT_BUDGET, MIN_BUDGET } from '../render/briefing/compose';
import { idsOf } from '../model/ids';
import { UsageError } from '../base/problem';
import { STOP_LABELS, type Session } from '../model/session';
import { oneLine, plural, splitBytes } from '../base/text';
import { utcTime } from '../base/time';
import { defineTool, MAX_REPLY_BYTES } from './tool';

const DEFAULT_ROWS = 20;
/** A page is smaller than a reply, to leave room for the line that says how to get the next page. */
const PAGE_BYTES = MAX_REPLY_BYTES - 200;
const HITS_PER_SESSION = 3;
const NO_SESSIONS = 'There is no earlier work in this workspace.';

const limit = z.int().min(1).max(100).optional().describe(`The most rows to return. Default ${DEFAULT_ROWS}.`);

const getResumeContext = defineTool({
  name: 'get_resume_context',
  title: 'Get the briefing',
  description:
    'Get a briefing on earlier work in this workspace, by you or by another agent: what was saved, the last request and reply, the failing test, open todos, changed files and the story of its turns. Call it first when asked to continue or resume something, or when you have lost your context.',
  readOnly: true,
  input: z.object({
    session: z
      .string()
      .min(1)
      .optional()
      .describe(
        'A session id from list_sessions, or a checkpoint id. Default: the work you are most likely continuing.',
      ),
    budget: z
      .int()
      .min(MIN_BUDGET)
      .max(MAX_REPLY_BYTES)
      .optional()
      .describe(`The most bytes to return. Default ${DEFAULT_BUDGET}.`),
  }),
  async run({ session: id, budget }, { engine, call, signal }) {
    const own = await engine.callerSession(call);
    const { session, checkpoint } =
      id === undefined
        ? { session: await engine.likelyWork(own?.key), checkpoint: undefined }
        : await engine.findSessionOrCheckpoint(id);
    if (!session) return NO_SESSIONS;
    const options = { budget, signal, own: session.key === own?.key, overMcp: true };
    const { briefing } = await engine.prepareHandoff(idsOf({ session, checkpoint }), options);
    await engine.noteBriefing(call, session.key);
    return briefing.text;
  },
});

const turnNumber = z.int().min(1).optional();

const readSession = defineTool({
  name: 'read_session',
  title: 'Read a session',
  description:
    'Read more of a session than its briefing holds. It gives each turn’s request and final reply, uncut, or with `turn` one turn in full, with its commands, output and edits. A long answer comes in pages.',
  readOnly: true,
  input: z.object({
    session: z.string().min(1).optional().describe('A session id. Default: the work you are most likely continuing.'),
    turn: turnNumber.describe('The number of one turn to give in full.'),
    from: turnNumber.describe('The first turn of a range. Default: the start of the work.'),
    to: turnNumber.describe('The last turn of a range.'),
    page: z.int().min(1).optional().describe('Default 1.'),
  }),
  async run({ session: id, turn, from, to, page = 1 }, { engine, call, signal }) {
    const own = await engine.callerSession(call);
    const session = id === undefined ? await engine.likelyWork(own?.key) : await engine.findSession(id);
    if (!session) return NO_SESSIONS;
    const text =
      turn === undefined
        ? await engine.storyOf(session.key, { from, to, signal })
        : await engine.turnInFull(session.key, turn, signal);
    const pages = splitBytes(text, PAGE_BYTES);
    const shown = pages[page - 1];
    if (shown === undefined)
      throw new UsageError(`There is no page ${page}. This has ${plural(pages.length, 'page')}.`);
    const next = page < pages.length ? ` For more, call read_session again with page ${page + 1}.` : '';
    return pages.length === 1 ? shown : `${shown}\n(Page ${page} of ${pages.length}.${next})`;
  },
});

const listSessions = defineTool({
  name: 'list_sessions',
  title: 'List sessions',
  description:
    'List the sessions of every coding agent in this workspace, newest first: id, agent, status, last activity and title. Use it to pick a session for get_resume_context, or to see who else is working here.',
  readOnly: true,
  input: z.object({ limit }),
  async run({ limit = DEFAULT_ROWS }, { engine, call }) {
    const own = await engine.callerSession(call);
    const sessions = await engine.sessions();
    const rows = sessions.slice(0, limit).map((session) => sessionRow(session, session.key === own?.key));
    if (sessions.length > limit) rows.push(`${sessions.length - limit} older ones are not shown.`);
    return rows.join('\n') || NO_SESSIONS;
  },
});

function sessionRow({ key, agent, status, stop, updatedAt, title }: Session, isOwn: boolean): string {
  const state = stop && stop.reason !== 'completed' ? `${status}, ${STOP_LABELS[stop.reason]}` : status;
  return oneLine([key, isOwn ? `${agent} (you)` : agent, state, utcTime(updatedAt), title].join(' | '));
}

const search = defineTool({
  name: 'search_sessions',
  title: 'Search sessions',
  description:
    'Find where words occur in the prompts, replies, commands, notes, file names and written code of all sessions in this workspace, newest first. Use it to learn whether something was tried or decided before.',
  readOnly: true,
  input: z.object({
    query: z
      .string()
      .min(1)
      .max(500)
      .describe(
        'Words that must all occur in one message, in any order and any case. Put an exact phrase in double quotes.',
      ),
    limit,
  }),
  async run({ query, limit = DEFAULT_ROWS }, { engine, signal }) {
    const rows: string[] = [];
    const enough = new AbortController();
    let found = Infinity;
    try {
      found = await engine.searchSessions(query, {
        perSession: HITS_PER_SESSION,
        signal: AbortSignal.any([signal, enough.signal]),
        onHit({ sessionKey, agent, title, kind, snippet }) {
          if (rows.push(oneLine([sessionKey, agent, title, `${kind}: ${snippet}`].join(' | '))) > limit) enough.abort();
        },
      });
    } catch (error) {
      if (!enough.signal.aborted) throw error;
    }
    const more = found > Math.min(rows.length, limit) ? ['There are more matches.'] : [];
    return [...rows.slice(0, limit), ...more].join('\n') || 'Nothing matches.';
  },
});

export const READING_TOOLS = [getResumeContext, readSession, listSessions, search];

import { FileError } from '../../../disk/fileError';
import { readEnds, type FileEnds } from '../../../disk/jsonLines';
import { parseYaml } from '../../../disk/parseYaml';
import { readText } from '../../../disk/read';
import type { Stop } from '../../../model/entry';
import { asObject, asString } from '../../../base/json';
import { maskAll } from '../../../analysis/secrets/mask';
import type { Liveness } from '../../../model/status';
import { isoTime } from '../../../base/time';
import { listedText, NO_RECORDS, type FileKind } from '../../files';
import { eventOf, isTyped, mayMatter, promptText, type LogEvent } from './events';
import { Progress, startsRequest } from './progress';

// What a list needs from each of a session's files.

/** The folder that a session started in, which is all that is read of another project's log. */
export const ORIGIN: FileKind<{ cwd?: string }> = {
  savedAs: 'copilot-origin',
  read(path) {
    const [first] = readEnds(path, (ends) => ends.near('start', '"session.start"')) ?? [];
    return { cwd: asString(asObject(asObject(first?.data).context).cwd) };
  },
};

/** Copilot keeps the present folder and the title in `workspace.yaml`. */
export const WORKSPACE: FileKind<{ cwd?: string; name?: string; isUsersName: boolean }> = {
  savedAs: 'copilot-workspace',
  read(path) {
    const fields = asObject(parseYaml(readText(path) ?? '', 'it', 'failsafe'));
    const name = asString(fields.name ?? fields.summary);
    return { cwd: asString(fields.cwd), name: name && listedText(name), isUsersName: fields.user_named === 'true' };
  },
};

export interface Outline {
  firstPrompt: string;
  startedAt: string | null;
  updatedAt: string;
  stop: Stop | null;
  turn: Pick<Liveness, 'turn' | 'detail'>;
  hasExited: boolean;
}

export const OUTLINE: FileKind<Outline | { skipped: string }, Outline | { skipped: string } | undefined> = {
  savedAs: 'copilot-outline',
  read(path, { size, mtimeMs }) {
    if (size === 0) return { skipped: 'it is empty' };
    return readEnds(path, (ends) => {
      const { first, prompt } = openingOf(ends);
      if (!first) throw new FileError(path, NO_RECORDS);
      if (!prompt) return { skipped: 'it has no prompt' };
      const events = lastRequestOf(ends);
      const progress = new Progress();
      for (const event of events) progress.add(event);
      const { turn, detail } = progress.turn();
      return {
        firstPrompt: listedText(promptText(prompt.data)),
        startedAt: first.at,
        updatedAt: events.findLast(({ at }) => at !== null)?.at ?? isoTime(mtimeMs),
        stop: progress.stop && maskAll(progress.stop),
        turn: { turn, detail: detail && listedText(detail) },
        hasExited: progress.hasExited,
      };
    });
  },
};

function openingOf(ends: FileEnds): { first?: LogEvent; prompt?: LogEvent } {
  let first: LogEvent | undefined;
  for (const record of ends.fromStart(mayMatter)) {
    const event = eventOf(record);
    first ??= event;
    const isOwnMessage = event.type === 'user.message' && event.subagent === undefined;
    if (isOwnMessage && isTyped(event.data)) return { first, prompt: event };
  }
  return { first };
}

function lastRequestOf(ends: FileEnds): LogEvent[] {
  const events: LogEvent[] = [];
  for (const record of ends.fromEnd(mayMatter)) {
    const event = eventOf(record);
    events.push(event);
    if (startsRequest(event)) break;
  }
  return events.reverse();
}

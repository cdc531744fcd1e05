import { isBareCommand } from '../../../model/prompts';
import { STALE_AFTER_MS } from '../../../model/status';
import { byNewest, latest } from '../../../base/time';
import type { FoundSession } from '../../source';
import type { WriterLocks } from './locks';
import type { Part } from './reader';
import type { Rollout } from './rollout';
import type { Family } from './threads';

export function headOf(family: Family, name: string | undefined, locks: WriterLocks): FoundSession<Part[]> {
  const { own, parts, problems } = family;
  const { id } = own.value;
  const cwd = own.value.lastCwd ?? own.value.cwd ?? '';
  const main = parts.filter(({ stretch }) => !stretch.isSubagent).map(({ file }) => file.value);
  const subagents = parts.filter(({ stretch }) => stretch.isSubagent).map(({ file }) => file.value);
  const segments = main.filter((rollout) => rollout.id === id);
  const [first = own.value] = segments;
  const ranIn = segments.flatMap((rollout) => [rollout.cwd ?? cwd, rollout.lastCwd ?? cwd]);
  const updatedAt = latest(own.value.updatedAt, ...subagents.map((subagent) => subagent.updatedAt));
  const isLeftRunning = (subagent: Rollout): boolean =>
    outlasts(subagent, first, own.value) && locks.presenceOf(subagent) !== 'gone';
  const inBackground = own.value.progress.turn === 'finished' ? subagents.find(isLeftRunning) : undefined;
  const { turn, detail } = (inBackground ?? own.value).progress;
  const quotas = parts.flatMap(({ file }) => file.value.quota ?? []);
  const signatures = parts.map(({ file, stretch }) => stretch.endOrdinal ?? file.signature);
  return {
    source: 'codex',
    id,
    agent: 'codex',
    // A fork has its parent's first prompt, so its own tells the two apart.
    title: name || (first.base ? firstPromptOf(segments) : null),
    firstPrompt: firstPromptOf(main),
    cwd,
    earlierCwds: ranIn.filter((folder) => folder !== cwd),
    startedAt: first.startedAt,
    updatedAt,
    liveness: {
      turn,
      presence: locks.presenceOf(own.value),
      seenAt: updatedAt,
      detail,
    },
    stop: (segments.findLast(({ hasWork }) => hasWork) ?? own.value).stop,
    quota: quotas.sort((a, b) => byNewest(a.seenAt, b.seenAt))[0],
    file: own.path,
    files: parts.map(({ file }) => file.path),
    // A sub-agent that is killed changes the head and no rollout.
    revision: [...signatures, ...(inBackground ? [inBackground.id] : [])].join(),
    problems,
    parts: parts.map(({ file, stretch }) => ({ path: file.path, stretch })),
  };
}

/**
 * Whether a sub-agent is still working for this thread. One that a fork inherited works for the parent instead, and one
 * that stopped writing long before the thread did was cut off.
 */
function outlasts(subagent: Rollout, first: Rollout, last: Rollout): boolean {
  const isInherited = (subagent.startedAt ?? '') < (first.startedAt ?? '');
  const isCutOff = Date.parse(last.updatedAt) - Date.parse(subagent.updatedAt) > STALE_AFTER_MS;
  return subagent.progress.turn === 'open' && !isInherited && !isCutOff;
}

/** Finds the prompt that names the session. Prompts that a later rollout replaced are considered after all others. */
function firstPromptOf(rollouts: readonly Rollout[]): string | null {
  const standing = rollouts.filter(({ firstPrompt }, index) =>
    rollouts.slice(index + 1).every(({ base }) => (firstPrompt?.ordinal ?? -1) < (base?.endOrdinal ?? 0)),
  );
  const prompts = [...standing, ...rollouts].flatMap(({ firstPrompt }) => firstPrompt?.text ?? []);
  return prompts.find((text) => !isBareCommand(text)) ?? prompts[0] ?? null;
}

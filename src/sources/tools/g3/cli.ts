import { existsSync } from 'node:fs';
import { realPath } from '../../../disk/paths';
import type { SessionHead } from '../../../model/session';
import type { Files } from '../../files';
import type { Scope } from '../../scope';
import { isPlainArgument, type AgentCli } from '../../source';
import { documentsOf, OUTLINE } from './documents';
import { chosenProject, placeOf, sessionPlaces } from './layout';

/** Without `latest.json`, g3 treats a session as a named agent's only if the agent's name in its id has this form. */
const NAME_IN_ID = /^[a-z0-9]+$/;

export const g3Cli: AgentCli = {
  name: 'g3',
  label: 'g3',
  readsIgnoredFiles: true,
  resumesOnlyInPlace: true,
  start: ({ prompt }) => [prompt],
  resume(head, scope, news, files) {
    const accepted = acceptedAs(head, scope, files);
    if (!accepted) return undefined;
    const resume = ['--resume', head.id];
    // Outside agent mode, a prompt makes g3 ignore --resume.
    if (accepted.agent === undefined) return { args: resume, newsLeftOut: news !== undefined };
    return { args: ['--agent', accepted.agent, ...resume, ...(news ? [news.prompt] : [])] };
  },
};

/** Follows g3's own lookup. Undefined where that would fail, or would restore nothing of the conversation. */
function acceptedAs(head: SessionHead, scope: Scope, files: Files): { agent?: string } | undefined {
  const place = placeOf(head);
  const cwd = realPath(head.cwd);
  if (place.legacy || !isPlainArgument(place.id) || place.project !== (chosenProject(scope) ?? cwd)) return undefined;
  const { transcript, record } = documentsOf(place, OUTLINE, files);
  if (!transcript?.value || transcript.value.empty || transcript.problems.length > 0) return undefined;
  // g3 takes the id for a prefix, and gives up if a longer id starts with it.
  if (sessionPlaces(place.project).some(({ id }) => id !== place.id && id.startsWith(place.id))) return undefined;
  if (!record) return { agent: head.agent !== 'g3' && NAME_IN_ID.test(head.agent) ? head.agent : undefined };

  const { loadable, workingDirectory, logPath = '', agent } = record.value ?? {};
  const found = loadable && record.problems.length === 0 && workingDirectory === cwd && existsSync(logPath);
  return found && (agent === undefined || isPlainArgument(agent)) ? { agent } : undefined;
}

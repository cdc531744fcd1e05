import { basename, dirname, join } from 'node:path';
import { parse } from 'jsonc-parser';
import { realPath, relativeInside } from '../../../disk/paths';
import { listFolder, readText } from '../../../disk/read';
import { asObject } from '../../../base/json';
import { attempt } from '../../../base/problem';
import type { SessionHead } from '../../../model/session';
import type { Scope } from '../../scope';
import { isPlainArgument, type AgentCli, type Conversation, type ImportedSession } from '../../source';
import { geminiHome, sandboxHome } from './projects';

const WARNING =
  'Gemini CLI may delete a resumed session the next time that it starts another one in this folder. ' +
  'Baton turns checkpoints on and keeps a copy first, so you can resume it even then. ' +
  'To prevent it, run `baton setup gemini` (Connect Agent in the editor), which turns Gemini’s session clean-up off for this project.';

export const geminiAgent: AgentCli = {
  name: 'gemini',
  label: 'Gemini CLI',
  readsIgnoredFiles: false,
  resumesOnlyInPlace: true,
  start: ({ file, prompt, outsideCwd }) => [
    ...(outsideCwd ? ['--include-directories', dirname(file)] : []),
    '-i',
    prompt,
  ],
  resume(head, scope, news) {
    // A short id comes from a stub whose session is gone, and the CLI would take a number for a position in its list.
    if (!isPlainArgument(head.id) || head.id.length <= 8 || /^\d+$/.test(head.id)) return undefined;
    // The CLI finds a session that ran in the sandbox only from inside the sandbox.
    const sandbox = ranInSandbox(head, scope) ? ['--sandbox'] : [];
    return {
      // The CLI would send a prompt argument without the history, so the user has to paste the news. The briefing's
      // folder is still included, so that the agent can read it.
      args: [
        ...sandbox,
        '--resume',
        head.id,
        ...(news?.outsideCwd ? ['--include-directories', dirname(news.file)] : []),
      ],
      newsLeftOut: news !== undefined,
      hazard: cleansUp(head.cwd, scope) ? { files: filesAtRisk(head), warning: WARNING } : undefined,
    };
  },
  importSession,
};

/** A sandbox folder that is only a link to the usual one says nothing of how a session ran. */
function ranInSandbox({ file }: SessionHead, scope: Scope): boolean {
  const isIn = (home: string): boolean => relativeInside(realPath(join(home, 'tmp')), file) !== undefined;
  return isIn(sandboxHome(scope)) && !isIn(geminiHome(scope));
}

/** Gemini CLI copies the file into the project's chats. With a prompt, it would send that without the history. */
function importSession({ id, at, exchanges, folder }: Conversation): ImportedSession {
  const file = join(folder, `conversation-${id}.jsonl`);
  const messages = exchanges.flatMap(({ prompt, reply }) => [
    // Gemini CLI drops a prompt that starts like one of its commands, so such a prompt gets a prefix.
    { type: 'user', content: /^\s*[/?]/.test(prompt) ? `User: ${prompt}` : prompt },
    { type: 'gemini', content: reply },
  ]);
  return {
    file,
    rows: [
      { sessionId: id, projectHash: 'baton', startTime: at, lastUpdated: at },
      ...messages.map((message, index) => ({ id: `copied-${index}`, timestamp: at, ...message })),
    ],
    args: ['--session-file', file, '--include-directories', folder],
    promptLeftOut: true,
  };
}

/** The settings of the launch folder come before the user's. Clean-up is on unless one of them turns it off. */
function cleansUp(cwd: string, scope: Scope): boolean {
  const choices = [join(cwd, '.gemini'), geminiHome(scope)].map((folder) => {
    const file = join(folder, 'settings.json');
    // Settings that cannot be read turn nothing off.
    const settings = asObject(attempt([], file, () => parse(readText(file) ?? '') as unknown));
    return asObject(asObject(settings.general).sessionRetention).enabled;
  });
  return choices.find((choice) => choice !== undefined) !== false;
}

/** Clean-up removes every file whose name ends like the stub's, and the session's sub-agents. */
function filesAtRisk({ id, file }: SessionHead): string[] {
  const filesIn = (folder: string): string[] =>
    listFolder(folder).flatMap((entry) => (entry.isFile() ? [join(folder, entry.name)] : []));
  const sameEnding = (path: string): boolean =>
    basename(path)
      .replace(/\.jsonl?$/, '')
      .endsWith(`-${id.slice(0, 8)}`);
  return [...new Set([file, ...filesIn(dirname(file)).filter(sameEnding), ...filesIn(join(dirname(file), id))])];
}

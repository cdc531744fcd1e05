import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';

export const REASON = 'Agents cannot modify reference documents';

/** A history as the agent-trace program keeps it, made by real git. Times are in seconds. */
export function traceHistory(box, place = '.agent-trace/repo/.git') {
  const folder = join(box.root, place);
  const git = (args, input) =>
    execFileSync('git', ['--git-dir', folder, ...args], { env: { ...box.env, GIT_CONFIG_NOSYSTEM: '1' }, input });
  fs.mkdirSync(folder, { recursive: true });
  git(['init', '--quiet', '--bare', '--initial-branch=master']);
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  let pending = '';

  function commit(message, files, at = Math.floor(Date.now() / 1000)) {
    const continues = pending === '' && fs.existsSync(join(folder, 'refs/heads/master'));
    pending += `commit refs/heads/master\ncommitter a <a@agent-trace> ${at} +0000\n${data(message)}`;
    if (continues) pending += 'from refs/heads/master^0\n';
    for (const [path, text] of Object.entries(files))
      pending += text === null ? `D ${path}\n` : `M 100644 inline ${path}\n${data(text)}`;
  }

  const history = {
    folder,
    git,
    /** `files` gives each path's text, or null to delete it. With no session, the user wrote them. */
    write(files, session, { at, actor = session ? 'agent:aider' : 'user' } = {}) {
      const lines = Object.keys(files).map((path) => `file:\t${path}\tmodify\tplan\n`);
      const who = `actor: ${actor}\n${session ? `agent: aider\nsession: ${session}\n` : ''}`;
      commit(`[agent-trace] modify plan: x\n\nsummary: a write\n${who}${lines.join('')}`, files, at);
      return history;
    },
    /** `copy` is the text that the program saves in `rejected/`, and `files` is what it commits. */
    violation(path, { at = Math.floor(Date.now() / 1000), agent = 'aider', copy, files = {} } = {}) {
      const stem = path.replace(/^.*\/|\.\w+$/g, '');
      if (copy !== undefined) box.write(`.agent-trace/rejected/${stem}-${at}.rejected`, copy);
      const summary = `violation: agent:${agent} attempted modify on ${path} — ${REASON}`;
      const body = `summary: ${summary}\nactor: system\nagent: ${agent}\nfile:\t${path}\tmodify\treference\n`;
      commit(`[agent-trace] violation reference: ${path}\n\n${body}`, files, at);
      return history;
    },
    /** Writes the commits so far as single objects, as the program does. */
    save() {
      git(['-c', 'fastimport.unpackLimit=100000', 'fast-import', '--quiet'], pending);
      pending = '';
      return history;
    },
  };
  return history;
}

export const manifestText = (types) =>
  Object.entries(types)
    .map(([path, type]) => `[[document]]\nid = "1"\npath = ${JSON.stringify(path)}\ndoc_type = "${type}"\n`)
    .join('\n');

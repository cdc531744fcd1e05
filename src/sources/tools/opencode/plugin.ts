import { HOOK_TIMEOUT_S } from '../../connector';

/** OpenCode has plugins in place of hooks. This one passes a few of its events to `hook`, a line for the shell. */
export const pluginText = (
  hook: string,
): string => `// Written by Baton's Connect Agent, and removed by Disconnect Agent.
import { execFile } from 'node:child_process';

const HOOK = ${JSON.stringify(hook)};
const [SHELL, ...FLAGS] = process.platform === 'win32' ? ['powershell.exe', '-NoProfile', '-Command'] : ['/bin/sh', '-c'];
const PASSED_ON = /^(?:permission|question)\\.(?:asked|updated|replied|rejected)$/;

/** A hook that fails gives no text, so that OpenCode always goes on. Baton's doctor reports the failure. */
const run = (input) =>
  new Promise((resolve) => {
    const options = { timeout: ${HOOK_TIMEOUT_S * 1000}, windowsHide: true };
    const child = execFile(SHELL, [...FLAGS, HOOK], options, (_error, output) => resolve(output));
    child.stdin.on('error', () => {}).end(JSON.stringify(input));
  })
    .then((output) => JSON.parse(output).hookSpecificOutput?.additionalContext)
    .catch(() => undefined);

export const Baton = async ({ directory }) => {
  const parents = new Map();
  const sessions = new Map();
  let queue = Promise.resolve();

  const rootOf = (id) => (parents.has(id) ? rootOf(parents.get(id)) : id);
  const stateOf = (id) => sessions.get(id) ?? sessions.set(id, {}).get(id);
  /** Hooks run one after another, so that the last event is also the last that Baton hears of. */
  const send = (name, id, details) =>
    (queue = queue.then(async () => {
      const input = { hook_event_name: name, session_id: rootOf(id), cwd: directory, subagent: parents.has(id) };
      const briefing = await run({ ...details, ...input, context_window: stateOf(id).window });
      if (briefing) stateOf(id).briefing = briefing;
    }));

  return {
    async event({ event: { type, properties } }) {
      const { sessionID: id, info, status, error } = properties ?? {};
      if (type.startsWith('session.') && info?.parentID) parents.set(info.id, info.parentID);
      if (!id) return;
      if (PASSED_ON.test(type)) return send(type, id, { permission: properties.permission, patterns: properties.patterns });
      if (!type.startsWith('session.')) return;
      const state = stateOf(id);
      if (type === 'session.error') state.error = error;
      if (type === 'session.compacted') state.isCompacted = true;
      if (type === 'session.status' && status.type !== 'idle' && (state.isRetrying || status.type === 'retry')) {
        state.isRetrying = status.type === 'retry';
        return send(type, id, { status });
      }
      if (type === 'session.idle' && state.isBusy) {
        state.isBusy = state.isRetrying = false;
        return send(type, id, { error: state.error });
      }
    },
    async 'chat.message'({ sessionID: id }) {
      // A prompt that is queued belongs to the turn under way.
      if (parents.has(id) || stateOf(id).isBusy) return;
      Object.assign(stateOf(id), { isBusy: true, error: undefined });
      await send('chat.message', id);
    },
    async 'experimental.session.compacting'({ sessionID: id }) {
      stateOf(id).briefing = undefined;
      if (!parents.has(id)) await send('session.compacting', id);
    },
    async 'experimental.chat.system.transform'({ sessionID: id, model }, { system }) {
      if (!id) return;
      const state = stateOf(id);
      state.window = model?.limit?.context;
      if (state.isCompacted && !state.briefing) await send('session.compacted', id);
      state.isCompacted = false;
      if (state.briefing) system.push(state.briefing);
    },
    async dispose() {
      for (const [id, { isBusy }] of sessions) if (isBusy !== undefined) send('dispose', id);
      await queue;
    },
  };
};
`;

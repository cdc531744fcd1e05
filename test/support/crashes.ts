import { Session } from 'node:inspector';

/** What the engine throws when code meets a value that it did not expect. Baton's own errors are of other classes. */
const ENGINE_ERRORS = ['TypeError', 'RangeError', 'ReferenceError'];

/**
 * Resolves with the messages of the engine's errors that were thrown during `work`, caught or not.
 * A reader turns every error into a problem, so only the debugger can tell a crash from a report by its class.
 */
export async function crashesDuring(work) {
  const messages = new Set<string>();
  const session = new Session();
  session.connect();
  session.on('Debugger.paused', ({ params: { data } }) => {
    if (ENGINE_ERRORS.includes(data?.className)) messages.add(messageIn(data.description));
    session.post('Debugger.resume');
  });
  session.post('Debugger.enable');
  session.post('Debugger.setPauseOnExceptions', { state: 'all' });
  try {
    await work();
  } finally {
    session.disconnect();
  }
  return [...messages];
}

/** The debugger describes an error by its stack: "Class: message", then the frames. */
const messageIn = (stack) => stack.split('\n')[0].replace(/^.*?: /, '');

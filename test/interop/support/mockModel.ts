import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readAll } from 'node:stream/consumers';
import { MODEL_APIS } from './modelApis';

const DEFAULT_TOKENS = 12_000;

/**
 * A scripted model that speaks the APIs of all three agents, on a Unix socket. Each request takes the next step:
 *
 *     { say }  { run: command }  { read: path }  { write: path, content }  { tool: name, input }  { limitUntil: epochSeconds }
 *
 * `say` and `tokens` can go with any call. A step can also be a function, even an async one, from the request to a step.
 * With no step left it says "Done.". Requests on the side, such as for titles, take no step and are not recorded.
 */
export async function startMockModel(socket) {
  const steps = [];
  const requests = [];

  async function respond(path, text) {
    const api = MODEL_APIS.find((each) => each.serves(path));
    if (!api) return { status: 404, type: 'application/json', body: '{}' };
    const body = JSON.parse(text);
    if (api.isSideCall(body, path)) return api.answer({ text: '<untitled/>', tokens: 100 }, body, path);
    const request = { agent: api.agent, body, text: stringsIn(body).join('\n') };
    requests.push(request);
    // A limit lasts, however often the agent tries again.
    const next = steps[0]?.limitUntil ? steps[0] : (steps.shift() ?? { say: 'Done.' });
    const step = typeof next === 'function' ? await next(request) : next;
    if (step.limitUntil) return api.limit(step.limitUntil);
    return api.answer({ text: step.say, call: callIn(step, api), tokens: step.tokens ?? DEFAULT_TOKENS }, body, path);
  }

  const server = createServer(async (request, response) => {
    const { status, type, body, headers } = await respond(request.url.split('?')[0], await readAll(request));
    response.writeHead(status, { 'content-type': type, ...headers }).end(body);
  });
  await once(server.listen(socket), 'listening');

  return {
    /** What was asked since the last `script`, as `{ agent, body, text }`. `text` holds every string in the body. */
    requests,
    script(...next) {
      steps.splice(0, Infinity, ...next);
      requests.length = 0;
    },
    async close() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}

function callIn(step, api) {
  if (step.run) return api.run(step.run);
  if (step.read) return api.read(step.read);
  if (step.write) return api.write(step.write, step.content);
  return step.tool && [step.tool, step.input ?? {}];
}

function stringsIn(value) {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}
